package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/trawl/internal/words"
)

const (
	// A snippet has about snippetBytes, of which up to leadBytes come before its first match.
	snippetBytes, leadBytes = 220, 40
)

// marker finds a query's terms in the texts of hits.
type marker struct {
	scanner words.Scanner
	// wanted numbers the terms.
	wanted map[string]int
	// follows has each two terms that are neighbours in the query.
	follows map[[2]int]bool
	// shown has those that are marked: not the common words that a page may lack.
	shown map[string]bool
}

type match struct {
	words.Token
	term int
}

func newMarker(q query) *marker {
	m := &marker{wanted: map[string]int{}, follows: map[[2]int]bool{}, shown: map[string]bool{}}
	for _, p := range slices.Concat(q.required...) {
		for _, t := range p.terms {
			m.shown[t.text] = true
		}
	}
	for i, t := range q.scored {
		if _, ok := m.wanted[t.text]; !ok {
			m.wanted[t.text] = len(m.wanted)
			m.scanner.Initials += t.text[:1]
		}
		if i > 0 {
			m.follows[[2]int{m.wanted[q.scored[i-1].text], m.wanted[t.text]}] = true
		}
	}
	return m
}

// best returns the matches in the first passage that has the most of the query's
// terms and of its neighbouring terms.
func (m *marker) best(text string) (best []match) {
	if len(m.wanted) == 0 {
		return nil
	}
	m.scanner.Trim()
	var window []match
	seen, bestWorth := make([]bool, len(m.wanted)), 0
	for token := range m.scanner.Scan(text) {
		term, ok := m.wanted[m.scanner.Term(token.ID)]
		if !ok {
			continue
		}
		window = append(window, match{token, term})
		for len(window) > 1 && token.End-window[0].Start > snippetBytes-leadBytes {
			window = window[1:]
		}
		if worth := m.worth(window, seen); worth > bestWorth {
			if best, bestWorth = window, worth; worth >= 2*len(m.wanted)-1 {
				break
			}
		}
	}
	return best
}

func (m *marker) worth(window []match, seen []bool) (worth int) {
	clear(seen)
	run, longest := 0, 0
	for i, at := range window {
		if !seen[at.term] {
			seen[at.term] = true
			worth++
		}
		if i > 0 && at.Position == window[i-1].Position+1 && m.follows[[2]int{window[i-1].term, at.term}] {
			run++
		} else {
			run = 0
		}
		longest = max(longest, run)
	}
	return worth + longest
}

func (m *marker) snippet(text string) (s Snippet) {
	start, needed := 0, 0
	if best := m.best(text); best != nil {
		start, needed = lead(text, best[0].Start), best[len(best)-1].End
	}
	end := tail(text, min(needed, start+snippetBytes-utf8.UTFMax), start+snippetBytes)
	passage := oneLine(text[start:end])
	add := func(text string, match bool) {
		if n := len(s); n > 0 && s[n-1].Match == match {
			s[n-1].Text += text
		} else if text != "" {
			s = append(s, Piece{text, match})
		}
	}
	if start > 0 {
		add("… ", false)
	}
	done := 0
	for token := range m.scanner.Scan(passage) {
		if m.shown[m.scanner.Term(token.ID)] && token.End > done {
			from := max(done, token.Start)
			add(passage[done:from], false)
			add(passage[from:token.End], true)
			done = token.End
		}
	}
	add(passage[done:], false)
	if end < len(text) {
		add(" …", false)
	}
	return s
}

// lead returns where a passage should start to show what is at an offset: at the
// start of its line or of a word, if one is near.
func lead(text string, at int) int {
	start := max(at-leadBytes, 0)
	if i := strings.LastIndexByte(text[start:at], '\n'); i >= 0 {
		return start + i + 1
	}
	if i := strings.IndexByte(text[start:at], ' '); i >= 0 && start > 0 {
		return start + i + 1
	}
	for start < at && !utf8.RuneStart(text[start]) {
		start++
	}
	return start
}

// tail returns where a passage should end: from least to most, and after a word if one is near.
func tail(text string, least, most int) int {
	if most >= len(text) {
		return len(text)
	}
	from := max(least, most-leadBytes/2)
	if i := strings.LastIndexAny(text[from:most+1], " \n"); i >= 0 {
		return from + i
	}
	for most > least && !utf8.RuneStart(text[most]) {
		most--
	}
	return most
}

// oneLine makes one space of each run of spaces and of what a terminal would obey.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}
