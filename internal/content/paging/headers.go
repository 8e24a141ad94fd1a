package paging

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"example.com/trawl/internal/text/envvar"
	"example.com/trawl/internal/text/tomlfile"
)

// Header is a line of the [headers] table. Its Value may hold placeholders and ${NAME}.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Withheld says that the value may be a secret, and is only in the job file.
	Withheld bool `json:"withheld,omitempty"`
}

var (
	environmentVariable = regexp.MustCompile(`\$\{[^}]*\}`)
	secretHeader        = regexp.MustCompile(`(?i)auth|cookie|token|key|secret|session|sign|password|csrf|xsrf`)
)

func (r *Request) readHeaders(entries []tomlfile.Entry, depth int) error {
	return tomlfile.Each(entries, depth, func(name string, own []tomlfile.Entry) error {
		return tomlfile.Plain(func(v tomlfile.Value) error {
			h := Header{Name: http.CanonicalHeaderKey(name), Value: v.Text}
			switch {
			case !httpguts.ValidHeaderFieldName(name):
				return errors.New("no header can have this name; write it without a colon or spaces")
			case !v.Is(tomlfile.Text, tomlfile.Integer) || !httpguts.ValidHeaderFieldValue(v.Text):
				return errors.New("expected text in quotes, on one line")
			case slices.Contains([]string{"Content-Length", "Transfer-Encoding", "Connection", "Accept-Encoding"}, h.Name):
				return errors.New("this header is set for you; remove it")
			}
			r.Headers = append(r.Headers, h)
			return grammar{variables: r.Variables}.checkText(environmentVariable.ReplaceAllString(v.Text, ""))
		})(own, depth+1)
	})
}

func (p *Pager) compileHeaders(r Request) error {
	for _, h := range r.Headers {
		value, err := p.grammar.parse(environmentVariable.ReplaceAllString(h.Value, ""), charset{}.encode, inHeader)
		if err != nil {
			return r.errorf("headers", "%s: %w", h.Name, err)
		}
		p.headers = append(p.headers, namedTemplate{h.Name, value})
	}
	return nil
}

// inHeader leaves ASCII as it is, which a token needs, and escapes the rest as a URL would have it.
func inHeader(value string) (string, error) {
	if !httpguts.ValidHeaderFieldValue(value) {
		return "", fmt.Errorf("%.60q has a control character, which no header can hold; remove it", value)
	}
	return charset{}.ofURL(value)
}

// WithoutSecrets returns the request as it may be stored.
func (r Request) WithoutSecrets() Request {
	r.Headers = slices.Clone(r.Headers)
	for i, h := range r.Headers {
		if secretHeader.MatchString(h.Name) && !placeholder.MatchString(h.Value) && !environmentVariable.MatchString(h.Value) {
			r.Headers[i] = Header{Name: h.Name, Withheld: true}
		}
	}
	return r
}

// WithSecrets returns the request as it is sent: with the values that its headers take from
// the environment, and those that were left in the job file.
func (r Request) WithSecrets(file string, getenv func(string) string) (_ Request, err error) {
	asText := func(name string) string { return placeholder.ReplaceAllString(getenv(name), "{$0}") }
	r.Headers = slices.Clone(r.Headers)
	for i := range r.Headers {
		h := &r.Headers[i]
		if h.Withheld {
			h.Value, err = headerIn(file, h.Name)
		}
		if err == nil {
			h.Value, err = envvar.Expand(h.Value, asText)
		}
		if err == nil && !httpguts.ValidHeaderFieldValue(h.Value) {
			err = errors.New("its variable has a line break or a control character; remove that")
		}
		if err != nil {
			return r, r.errorf("headers", "%s: %w", h.Name, err)
		}
	}
	return r, nil
}

func headerIn(file, name string) (string, error) {
	const remedy = "write it as ${NAME}, and set that variable wherever the pages are fetched"
	saved, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("a secret is not stored with the crawl, and is read from the job file: %w; %s", err, remedy)
	}
	entries, err := tomlfile.Read(file, saved)
	if err != nil {
		return "", err
	}
	for _, e := range entries {
		if len(e.Path) == 2 && e.Path[0] == "headers" && strings.EqualFold(e.Path[1], name) {
			return e.Value.Text, nil
		}
	}
	return "", fmt.Errorf("%s no longer has it, and an unfinished segment needs it; put it back, or %s", file, remedy)
}
