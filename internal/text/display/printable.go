package display

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable escapes what a terminal would obey rather than show, apart from
// tabs, line feeds and direction marks.
func Printable(text string) string {
	obeyed := func(r rune) bool {
		return r != '\n' && r != '\t' && !isDirectionMark(r) && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, obeyed) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if obeyed(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// isDirectionMark reports whether a character is an unseen letter of some direction, which
// is usual in Hebrew and Arabic. It has no more effect on its neighbours than a seen one.
func isDirectionMark(r rune) bool { return r == '\u200e' || r == '\u200f' || r == '\u061c' }

// Readable is Printable for a web page. It drops the controls that embed or isolate a stretch of text,
// which a reader is not meant to see. Those that override the direction of letters are still shown.
func Readable(text string) string {
	return Printable(strings.Map(func(r rune) rune {
		if '\u202a' <= r && r <= '\u202c' || '\u2066' <= r && r <= '\u2069' {
			return -1
		}
		return r
	}, text))
}

// Line is Printable for text that must stay on one line.
func Line(text string) string {
	return strings.ReplaceAll(Printable(text), "\n", "; ")
}
