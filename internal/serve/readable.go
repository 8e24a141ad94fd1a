package serve

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/trawl/internal/text/display"
)

// readable shows the escaped letters of other scripts as themselves. ASCII
// stays escaped, and so do GBK and what cannot be seen.
func readable(address string) string {
	var out strings.Builder
	for i := 0; i < len(address); {
		end := i
		for end+3 <= len(address) && address[end] == '%' && address[end+1] >= '8' {
			end += 3
		}
		text, err := url.PathUnescape(address[i:end])
		if end == i {
			text, end = address[i:i+1], i+1
		} else if err != nil || strings.ContainsFunc(text, isUnseen) || isGBKByChance(text) {
			text = address[i:end]
		}
		out.WriteString(text)
		i = end
	}
	return display.Printable(out.String())
}

func isUnseen(r rune) bool { return r == utf8.RuneError || !strconv.IsPrint(r) }

// isGBKByChance reports whether valid UTF-8 is more likely Chinese in GBK, as 通知 and 目录 are.
// Those read as characters of two bytes that make no word of any one script.
func isGBKByChance(text string) bool {
	const leastLastByte = 0xA1 // of a common Chinese character
	if utf8.RuneCountInString(text) < 2 {
		return false
	}
	for i, r := range text {
		if utf8.RuneLen(r) != 2 || text[i+1] < leastLastByte {
			return false
		}
	}
	scripts := []*unicode.RangeTable{unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Armenian, unicode.Hebrew, unicode.Arabic}
	return !slices.ContainsFunc(scripts, func(script *unicode.RangeTable) bool {
		return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.Is(script, r) })
	})
}
