package try

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/textrange"
)

// What is printed without --all: lines at each end of a stretch of main content,
// stretches, and characters of a line.
const (
	shownEndLines  = 2
	shownStretches = 15
	shownLineText  = 70
)

// stretch is a part of the text that is all main content, or all outside it.
type stretch struct {
	lines  []string
	isMain bool
}

func stretchesOf(text string, main textrange.Set) (stretches []stretch) {
	add := func(part string, isMain bool) {
		part = strings.Trim(part, " \n")
		if part == "" {
			return
		}
		lines := strings.Split(part, "\n")
		if last := len(stretches) - 1; last >= 0 && stretches[last].isMain == isMain {
			stretches[last].lines = append(stretches[last].lines, lines...)
		} else {
			stretches = append(stretches, stretch{lines: lines, isMain: isMain})
		}
	}
	end := 0
	for _, r := range main.In(len(text)) {
		add(text[end:r.Start], false)
		add(text[r.Start:r.End], true)
		end = r.End
	}
	add(text[end:], false)
	return stretches
}

// writeText prints the page's text, with "> " before each line of its main content.
func (t Trial) writeText(out *display.Sheet) {
	if t.Text == "" {
		return
	}
	out.Field("Main content",
		fmt.Sprintf("%s of %s, marked >", display.Number(utf8.RuneCountInString(t.MainText)), display.Plural(utf8.RuneCountInString(t.Text), "character")),
		display.If(t.IncludeMissed, "no include selector of content.rules matches text on this page, so the model chose"))
	var lines []string
	stretches := stretchesOf(t.Text, t.main)
	for i, s := range stretches {
		if !t.all && i == shownStretches {
			lines = append(lines, "  ... (--all shows the rest)")
			break
		}
		mark := "  "
		if s.isMain {
			mark = "> "
		}
		if !t.all {
			s.lines = s.abridged()
		}
		for _, line := range s.lines {
			lines = append(lines, mark+line)
		}
	}
	out.Field("Text", lines...)
}

// abridged returns the two ends of a stretch, with its lines cut short.
func (s stretch) abridged() (shown []string) {
	atEachEnd := 1
	if s.isMain {
		atEachEnd = shownEndLines
	}
	hidden := len(s.lines) - 2*atEachEnd
	for i, line := range s.lines {
		switch {
		case hidden <= 1 || i < atEachEnd || i >= atEachEnd+hidden:
			shown = append(shown, shortened(line))
		case i == atEachEnd:
			shown = append(shown, "... ("+display.Plural(hidden, "line")+")")
		}
	}
	return shown
}

func shortened(line string) string {
	return fmt.Sprintf("%.*s", shownLineText, line) + display.If(utf8.RuneCountInString(line) > shownLineText, "...")
}
