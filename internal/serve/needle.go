package serve

import (
	"encoding/hex"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/trawl/internal/url/urlkey"
)

// needle is what a person has typed into a filter. It is found in any case.
type needle struct {
	lower string
	// gbk is the same as older Chinese sites escape it in their URLs, or "" if that is no different.
	gbk string
}

func newNeedle(typed string) needle {
	typed = strings.TrimSpace(typed)
	n := needle{lower: strings.ToLower(typed)}
	if gbk, err := simplifiedchinese.GB18030.NewEncoder().String(typed); err == nil && gbk != typed {
		n.gbk = gbk
	}
	return n
}

func (n needle) inText(text string) bool {
	return strings.Contains(strings.ToLower(text), n.lower)
}

// inHost also looks at an international name in its own script.
func (n needle) inHost(host string) bool {
	if n.inText(host) {
		return true
	} else if !strings.Contains(host, "xn--") {
		return false
	}
	name, _ := idna.ToUnicode(host) // it converts the labels that it can
	return n.inText(name)
}

// inURL looks at a URL as it is stored, as it is shown, and with all its escapes undone.
func (n needle) inURL(address string) bool {
	if n.inText(address) || strings.Contains(address, "xn--") && n.inHost(urlkey.Host(address)) {
		return true
	} else if !strings.ContainsAny(address, "%+") {
		return false
	}
	plain := unescape(address)
	return n.inText(plain) || n.inText(strings.ReplaceAll(plain, "+", " ")) ||
		n.gbk != "" && strings.Contains(plain, n.gbk) ||
		strings.Contains(n.lower, "%") && n.inText(readable(address))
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
