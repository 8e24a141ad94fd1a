package draft

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
)

// Literal returns a URL as a template that has no placeholder.
func Literal(address string) string {
	return strings.NewReplacer("{", "%7B", "}", "%7D").Replace(address)
}

var ascii = regexp.MustCompile(`[\x00-\x7f]+`)

// Escape makes text fit for a query. It leaves what is not ASCII, which a job's charset encodes.
func Escape(text string) string { return ascii.ReplaceAllStringFunc(text, url.QueryEscape) }

var (
	originOfURL = regexp.MustCompile(`^\w+://[^/?]*`)
	// A value is a part of the path, or what follows a parameter's name.
	valueInURL = regexp.MustCompile(`=[^&]*|/[^/?]*`)
	separators = regexp.MustCompile(`[^\pL\d%+]`)
)

// WithKeyword returns the request for a URL with {keyword} where the keyword stands, and whether it
// stands anywhere. It may be escaped in UTF-8 or in one of the charsets, which the request then has.
func WithKeyword(address, keyword string, charsets ...string) (Request, bool) {
	address = Literal(address)
	start := len(originOfURL.FindString(address))
	values := valueInURL.FindAllStringIndex(address[start:], -1)
	slices.Reverse(values) // the query is a likelier place than the path
	for _, whole := range []bool{true, false} {
		for _, charset := range append([]string{""}, charsets...) {
			for _, at := range values {
				from, to := start+at[0]+1, start+at[1]
				if i, j := find(address[from:to], keyword, charset, whole); j > 0 {
					return Request{URL: address[:from+i] + "{keyword}" + address[from+j:], Keyword: keyword, Charset: charset}, true
				}
			}
		}
	}
	return Request{URL: address}, false
}

// find returns where a keyword stands in an escaped value: as the whole, or else between two separators.
func find(value, keyword, charset string, whole bool) (from, to int) {
	const maxSeparators = 20
	starts, ends := []int{0}, []int{len(value)}
	if !whole {
		for _, at := range separators.FindAllStringIndex(value, maxSeparators) {
			starts, ends = append(starts, at[1]), append(ends, at[0])
		}
	}
	for _, from := range starts {
		for _, to := range ends {
			if from < to && spells(value[from:to], keyword, charset) {
				return from, to
			}
		}
	}
	return 0, 0
}

func spells(escaped, keyword, charset string) bool {
	for _, unescape := range []func(string) (string, error){url.QueryUnescape, url.PathUnescape} {
		text, _ := unescape(escaped)
		if enc, err := htmlindex.Get(charset); err == nil {
			text, _ = enc.NewDecoder().String(text)
		}
		if utf8.ValidString(text) && strings.EqualFold(text, keyword) {
			return true
		}
	}
	return false
}

// At returns the same search as a plain GET of another URL. It reports false if that URL lacks the keyword.
func (r Request) At(address string) (Request, bool) {
	if r.Keyword == "" {
		return Request{URL: Literal(address)}, true
	}
	other, found := WithKeyword(address, r.Keyword, r.Charset)
	other.Charset = r.Charset
	return other, found
}
