package serve

import (
	"strings"
	"unicode/utf8"

	"example.com/trawl/internal/text/textrange"
	"example.com/trawl/segments"
)

// maxText bounds the bytes of each part of a page's text that are shown.
const maxText = 256 << 10

// shownText is a page's main content, or the rest of its text, with the words of a search marked.
type shownText struct {
	Pieces []textPiece
	// IsCut says that there is more, and HasFirst that the page opens at one of the pieces.
	IsCut, HasFirst bool
}

type textPiece struct {
	Text string
	// IsFirst marks the match at which the page opens.
	IsMatch, IsFirst bool
}

// layOutText splits a page's text into its main content and the rest. query is that of the
// search which led to the page, or empty.
func (s *server) layOutText(row *segments.ParseText, query string) (main, rest shownText) {
	// The best match is sought in both parts at once, and the main content wins a tie.
	mainText := row.MainText()
	text := mainText + "\n" + row.MainRanges.Rest(row.Text)
	var matches []textrange.Range
	var first textrange.Range
	if query != "" && s.index != nil {
		var best int
		if matches, best = s.index.Matches(query, text); len(matches) > 0 {
			first = matches[best]
		}
	}
	main = show(text, textrange.Range{End: len(mainText)}, matches, first)
	rest = show(text, textrange.Range{Start: len(mainText) + 1, End: len(text)}, matches, first)
	return main, rest
}

// show cuts a part of a text into pieces. Of a long part it takes the start, or what lies around the first match.
func show(text string, part textrange.Range, matches []textrange.Range, first textrange.Range) shownText {
	shown := shownText{IsCut: part.End-part.Start > maxText}
	if shown.IsCut {
		if first.Start < part.End && first.End > part.Start+maxText {
			part.Start = runeStart(text, max(first.Start-maxText/2, part.Start))
		}
		part.End = runeStart(text, min(part.Start+maxText, part.End))
	}
	add := func(end int, piece textPiece) {
		if end > part.Start {
			piece.Text = strings.Clone(text[part.Start:end])
			shown.Pieces = append(shown.Pieces, piece)
			shown.HasFirst = shown.HasFirst || piece.IsFirst
			part.Start = end
		}
	}
	for _, match := range matches {
		if match.Start >= part.Start && match.Start < part.End {
			add(match.Start, textPiece{})
			add(min(match.End, part.End), textPiece{IsMatch: true, IsFirst: match == first})
		}
	}
	add(part.End, textPiece{})
	return shown
}

// runeStart moves an offset back to the start of its character.
func runeStart(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
