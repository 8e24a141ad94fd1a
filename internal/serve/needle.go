package serve

import (
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/trawl/internal/url/urlkey"
)

// needle is what a person has typed into a filter, in lower case.
type needle string

func newNeedle(typed string) needle { return needle(strings.ToLower(strings.TrimSpace(typed))) }

func (n needle) inText(text string) bool { return strings.Contains(strings.ToLower(text), string(n)) }

func (n needle) inHost(host string) bool { return n.inText(host) || n.inText(inOwnScript(host)) }

func (n needle) inURL(address string) bool { return strings.Contains(urlForms(address), string(n)) }

// inOwnScript returns an international host name as its owners write it.
func inOwnScript(host string) string {
	name, _ := idna.ToUnicode(host) // it converts the labels that it can
	return name
}

// urlForms returns a URL in each form in which a person may type a part of it, one
// a line and in lower case: as it is stored, as it is shown, and with all its escapes undone.
func urlForms(address string) string {
	forms := address
	if strings.Contains(address, "xn--") {
		host := urlkey.Host(address)
		address = strings.Replace(address, host, inOwnScript(host), 1)
		forms += "\n" + address
	}
	if !strings.ContainsAny(address, "%+") {
		return strings.ToLower(forms)
	}
	plain := unescape(address)
	forms += "\n" + plain
	if strings.Contains(plain, "+") {
		forms += "\n" + strings.ReplaceAll(plain, "+", " ")
	}
	if shown := readable(address); shown != plain && shown != address {
		forms += "\n" + shown
	}
	if mayBeGBK(plain) {
		text, _ := simplifiedchinese.GB18030.NewDecoder().String(plain) // it replaces what it cannot read
		forms += "\n" + text
	}
	return strings.ToLower(forms)
}

// mayBeGBK reports whether some bytes may be Chinese as older sites put it in their
// URLs. A few such words are valid UTF-8 by chance, but not for Chinese characters.
func mayBeGBK(text string) bool {
	isASCII := !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
	return !utf8.ValidString(text) || !isASCII && !strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// unescape undoes percent-encoding. Unlike net/url, it lets a stray % stand, as sites do.
func unescape(text string) string {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := [1]byte{text[i]}
		if text[i] == '%' && i+2 < len(text) {
			if _, err := hex.Decode(c[:], []byte(text[i+1:i+3])); err == nil {
				i += 2
			}
		}
		out = append(out, c[0])
	}
	return string(out)
}
