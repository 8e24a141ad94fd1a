package paging

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"example.com/trawl/internal/url/urlnorm"
)

// Call is one request.
type Call struct {
	URL string // in normal form
	// A Call with a ContentType is a POST.
	Body, ContentType string
	Header            map[string]string
}

// callTemplate makes Calls from the text of a URL and a body.
type callTemplate struct {
	url, body   template
	contentType string
}

// compileCall compiles a URL and at most one body. Their keys start with prefix.
func (r Request) compileCall(g grammar, prefix, url string, form []FormField, body string) (t callTemplate, err error) {
	if t.url, err = g.parseURL(url); err != nil {
		return t, r.errorf(prefix+"url", "%w", err)
	}
	switch {
	case body != "" && len(form) > 0:
		return t, r.errorf(prefix+"post.json", "a request has one body; keep either form or json")
	case body != "":
		t.contentType = "application/json"
		t.body, err = g.parseJSON(body)
	case len(form) > 0:
		t.contentType = "application/x-www-form-urlencoded"
		t.body, err = g.parseForm(form)
	}
	if err != nil {
		return t, r.errorf(prefix+"post", "%w", err)
	}
	if _, err := t.fill(g.sample()); err != nil {
		return t, r.errorf(prefix+"url", "%w", err)
	}
	return t, nil
}

var origin = regexp.MustCompile(`(?i)^https?://[^/?\\]+`)

func (g grammar) parseURL(text string) (template, error) {
	text, fragment, _ := strings.Cut(strings.TrimSpace(text), "#")
	site := origin.FindString(text)
	switch _, err := urlnorm.Parse(site); {
	case placeholder.MatchString(site):
		return nil, errors.New("a placeholder cannot stand in the host; put it after the first / or ?, and write a job for each site")
	case strings.Contains(site, "@"):
		return nil, errors.New("a user name or password would not be sent; remove it from the URL")
	case err != nil:
		return nil, errors.New(`expected an http or https URL, such as "https://example.com/search?q={keyword}"`)
	case placeholder.MatchString(fragment):
		return nil, errors.New("what follows # is never sent to the site; use the URL that the page's script asks for, or write # as %23")
	}
	t, err := g.parse(text[len(site):], g.charset.ofURL, g.charset.inURL)
	if err != nil {
		return nil, err
	}
	t[0].text = site + t[0].text
	return t, nil
}

func (t callTemplate) fill(v values) (Call, error) {
	call := Call{ContentType: t.contentType}
	url, err := t.url.fill(v)
	if err != nil {
		return Call{}, err
	}
	// Escaped or not, such a part would lead to another folder of the site.
	if hasDots(url) {
		return Call{}, fmt.Errorf("the URL for the keyword %.60q has . or .. as a part of its path; leave that out", v.Query)
	}
	if call.URL, err = urlnorm.Parse(url); err != nil {
		return Call{}, fmt.Errorf("the URL for the keyword %.60q is %w; keep it under %d KiB", v.Query, err, urlnorm.MaxLength>>10)
	}
	if call.Body, err = t.body.fill(v); err != nil {
		return Call{}, err
	}
	return call, nil
}

func hasDots(url string) bool {
	path, _, _ := strings.Cut(url, "?")
	return strings.Contains(path+"/", "/./") || strings.Contains(path+"/", "/../")
}
