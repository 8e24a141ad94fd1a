// Package textfile reads the files that users write.
package textfile

import (
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns the text of r as UTF-8. A byte order mark selects UTF-8 or
// UTF-16 and is removed. Without one, bytes that are not UTF-8 become U+FFFD.
func NewReader(r io.Reader) io.Reader { return decode(r, nil) }

// Encoding returns the encoding that a user has named.
func Encoding(label string) (encoding.Encoding, error) {
	enc, err := htmlindex.Get(label)
	if err != nil || enc == encoding.Replacement {
		return nil, fmt.Errorf("unknown encoding %q; use a WHATWG label such as gbk, big5, shift_jis or windows-1252", label)
	}
	return enc, nil
}

func decode(r io.Reader, enc encoding.Encoding) io.Reader {
	var decoder transform.Transformer = quickUTF8{unicode.UTF8.NewDecoder()}
	if enc != nil {
		decoder = enc.NewDecoder()
	}
	return transform.NewReader(r, unicode.BOMOverride(decoder))
}

// quickUTF8 copies valid text whole, where its decoder would go a byte at a time.
type quickUTF8 struct{ transform.Transformer }

func (d quickUTF8) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	if len(dst) >= len(src) && utf8.Valid(src) {
		return copy(dst, src), len(src), nil
	}
	return d.Transformer.Transform(dst, src, atEOF)
}
