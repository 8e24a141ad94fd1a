package display

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsFormula reports whether a spreadsheet might run text. East Asian editions
// take the full-width signs too. It looks past apostrophes, so that a reader
// can always tell the one that was added.
func IsFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '\'' || unicode.IsSpace(r) || unicode.IsControl(r)
	}))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}
