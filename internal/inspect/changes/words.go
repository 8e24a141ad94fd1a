package changes

import (
	"strings"
	"time"
	"unicode"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// maxWordTime bounds the comparison of two lines. After it, more is marked than has changed.
const maxWordTime = 100 * time.Millisecond

// Piece is a stretch of a line, which the other side has or has not.
type Piece struct {
	Text    string
	Changed bool
}

// splitWords cuts a line into words, and the single characters between them.
// In scripts without spaces, each character is a word.
func splitWords(text string) (words []string) {
	start, wasJoined := 0, false
	for i, r := range text {
		standsAlone := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		joins := (unicode.IsLetter(r) || unicode.IsDigit(r)) && !standsAlone
		if unicode.IsMark(r) {
			continue // it belongs to the character before
		}
		if i > 0 && (!joins || !wasJoined) {
			words, start = append(words, text[start:i]), i
		}
		wasJoined = joins
	}
	if start < len(text) {
		words = append(words, text[start:])
	}
	return words
}

// markWords returns two versions of a line, with the words set apart that only one has.
func markWords(old, now string) (oldPieces, nowPieces []Piece) {
	oldWords, nowWords := splitWords(old), splitWords(now)
	if len(oldWords)+len(nowWords) > maxLines {
		return []Piece{{Text: old}}, []Piece{{Text: now}}
	}
	differ, codes := diffmatchpatch.New(), wordCodes{}
	differ.DiffTimeout = maxWordTime
	var a, b marker
	for _, d := range differ.DiffMainRunes(codes.of(oldWords), codes.of(nowWords), false) {
		n, changed := len([]rune(d.Text)), d.Type != diffmatchpatch.DiffEqual
		if d.Type != diffmatchpatch.DiffInsert {
			a.add(strings.Join(oldWords[:n], ""), changed)
			oldWords = oldWords[n:]
		}
		if d.Type != diffmatchpatch.DiffDelete {
			b.add(strings.Join(nowWords[:n], ""), changed)
			nowWords = nowWords[n:]
		}
	}
	return a.pieces, b.pieces
}

// wordCodes gives each distinct word a rune, since that is what go-diff compares.
type wordCodes map[string]rune

func (c wordCodes) of(words []string) []rune {
	const first = 0x10000 // past the surrogates, which a string cannot hold
	runes := make([]rune, len(words))
	for i, word := range words {
		if c[word] == 0 {
			c[word] = first + rune(len(c))
		}
		runes[i] = c[word]
	}
	return runes
}

// marker gathers pieces. A mark takes in the spaces between changed words, but not those around them.
type marker struct {
	pieces []Piece
}

func (m *marker) add(text string, changed bool) {
	core := strings.Trim(text, " ")
	if !changed || core == "" {
		m.join(text, changed)
		return
	}
	before, after, _ := strings.Cut(text, core)
	m.join(before, false)
	if n := len(m.pieces); n >= 2 && strings.Trim(m.pieces[n-1].Text, " ") == "" {
		core, m.pieces = m.pieces[n-1].Text+core, m.pieces[:n-1]
	}
	m.join(core, true)
	m.join(after, false)
}

func (m *marker) join(text string, changed bool) {
	if n := len(m.pieces); n > 0 && m.pieces[n-1].Changed == changed {
		m.pieces[n-1].Text += text
	} else if text != "" {
		m.pieces = append(m.pieces, Piece{text, changed})
	}
}
