package changes

import (
	"strings"
	"unicode/utf8"
)

const (
	// An abridged line has about maxLineBytes at most, and keeps contextBytes on either side of a changed word.
	maxLineBytes = 4 << 10
	contextBytes = 150
	ellipsis     = " … "
	// leftOut is written as the remarks of a unified diff are.
	leftOut = `\ more lines`
)

// Abridge returns the Rows of a diff in about so many bytes. The old lines and the
// new have equal shares, so that neither side crowds out the other.
func Abridge(diff string, limit int) (rows []Row, isWhole bool) {
	if len(diff) <= limit {
		return Rows(diff), true
	}
	var kept strings.Builder
	olds, nows, others := 2*limit/5, 2*limit/5, limit/5
	isShort := false
	for text := range strings.Lines(diff) {
		room := &others
		switch text[0] {
		case '-':
			room = &olds
		case '+':
			room = &nows
		}
		if *room > 0 {
			*room -= min(len(text), maxLineBytes)
			kept.WriteString(text)
		} else {
			isShort = true
		}
	}
	rows = Rows(kept.String())
	for i, row := range rows {
		rows[i] = Row{Heading: row.Heading, Same: shorten(row.Same, contextBytes), Old: shortenLine(row.Old), New: shortenLine(row.New)}
	}
	if isShort {
		rows = append(rows, Row{Heading: leftOut})
	}
	return rows, false
}

// shortenLine leaves out the middle of what is unchanged in a long line, and then its end.
func shortenLine(pieces []Piece) (kept []Piece) {
	length := 0
	for _, p := range pieces {
		length += len(p.Text)
	}
	room := maxLineBytes
	for _, p := range pieces {
		if room <= 0 {
			return append(kept, Piece{Text: ellipsis})
		}
		ends := maxLineBytes / 2
		if length > maxLineBytes && len(pieces) > 1 && !p.Changed {
			ends = contextBytes
		}
		p.Text = shorten(p.Text, ends)
		room -= len(p.Text)
		kept = append(kept, p)
	}
	return kept
}

// shorten returns a copy of a text that keeps about so many bytes at each end.
func shorten(text string, ends int) string {
	if len(text) <= 2*ends+len(ellipsis) {
		return strings.Clone(text)
	}
	head, tail := ends, len(text)-ends
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return text[:head] + ellipsis + text[tail:]
}
