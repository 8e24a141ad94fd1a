package paging

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// charset is the encoding of the text in a URL or a form.
type charset struct {
	name string
	enc  encoding.Encoding // nil for UTF-8
}

func charsetOf(label string) (charset, error) {
	if label == "" {
		return charset{}, nil
	}
	enc, err := htmlindex.Get(label)
	name := ""
	if err == nil {
		name, err = htmlindex.Name(enc)
	}
	switch {
	case err != nil || enc == encoding.Replacement || strings.HasPrefix(name, "utf-16"):
		return charset{}, fmt.Errorf("%q is no encoding for URLs; use a WHATWG label such as utf-8, gbk, big5 or shift_jis", label)
	case name == "utf-8":
		return charset{}, nil
	}
	return charset{name, enc}, nil
}

// encode refuses to send other text than it was given: a search for the
// substitute would pass for the results of the keyword.
func (c charset) encode(text string) (string, error) {
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("%.60q is not UTF-8; write it in UTF-8", text)
	}
	if c.enc == nil {
		return text, nil
	}
	encoded, ok := c.roundTrip(text)
	if ok {
		return encoded, nil
	}
	odd := strings.TrimLeftFunc(text, func(r rune) bool {
		_, ok := c.roundTrip(string(r))
		return ok
	})
	return "", fmt.Errorf("%.60q has %.1q, which %s cannot hold; remove it, or choose another charset", text, odd, c.name)
}

func (c charset) roundTrip(text string) (string, bool) {
	encoded, err := c.enc.NewEncoder().String(text)
	if err != nil {
		return "", false
	}
	back, err := c.enc.NewDecoder().String(encoded)
	return encoded, err == nil && back == text
}

func (c charset) inForm(text string) (string, error) {
	encoded, err := c.encode(text)
	return url.QueryEscape(encoded), err
}

// inURL writes a space as %20, which unlike + means one in a path and a query alike.
func (c charset) inURL(text string) (string, error) {
	escaped, err := c.inForm(text)
	return strings.ReplaceAll(escaped, "+", "%20"), err
}

var notASCII = regexp.MustCompile(`[^\x00-\x7f]+`)

// ofURL keeps the punctuation and the escapes that the user typed.
func (c charset) ofURL(text string) (string, error) {
	if _, err := c.encode(text); err != nil {
		return "", err
	}
	return notASCII.ReplaceAllStringFunc(text, func(run string) string {
		escaped, _ := c.inURL(run) // the whole was encoded above
		return escaped
	}), nil
}
