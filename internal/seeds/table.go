package seeds

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/trawl/internal/textfile"
)

// table is the layout that a header line announces.
type table struct {
	separator rune
	names     []string
	url       int // index of the url column
}

func isURLColumn(name string) bool { return strings.EqualFold(strings.TrimSpace(name), "url") }

// parseHeader takes a line of two or more names, one of them url. Below a lone
// name, commas are part of the URLs.
func parseHeader(line string) (table, bool) {
	if strings.Contains(line, "://") || !strings.Contains(strings.ToLower(line), "url") {
		return table{}, false
	}
	for _, separator := range textfile.Separators {
		t := table{separator: separator}
		names, err := textfile.NewCSV(strings.NewReader(line), separator).Read()
		if t.url = slices.IndexFunc(names, isURLColumn); err != nil || t.url < 0 || len(names) < 2 {
			continue
		}
		for _, name := range names {
			t.names = append(t.names, strings.TrimSpace(name))
		}
		return t, true
	}
	return table{}, false
}

// readTable reads the rows below a header on line headerLine.
func (s source) readTable(in io.Reader, t table, headerLine int) error {
	rows := textfile.NewCSV(in, t.separator)
	if t.url == 0 {
		rows.Comment = '#' // in any other column, "#1" can be a value
	}
	for {
		cells, err := rows.Read()
		var line int
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			line = headerLine + bad.StartLine
			s.report(line, badQuote(bad, headerLine, len(cells) > t.url))
			if len(cells) <= t.url {
				continue
			}
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return s.unreadable(err)
		} else {
			line, _ = rows.FieldPos(0)
			line += headerLine
		}
		if seed, ok := s.parseRow(t, cells, line); ok {
			if err := s.seed(seed); err != nil {
				return err
			}
		}
	}
}

func badQuote(bad *csv.ParseError, headerLine int, hasURL bool) Problem {
	lost := "the rest of the row"
	if bad.Line > bad.StartLine {
		lost = fmt.Sprintf("everything up to line %d", headerLine+bad.Line)
	}
	return Problem{Reason: "bad row", Kept: hasURL && bad.Line == bad.StartLine,
		Message: "a stray quote hides " + lost + `; put the cell in quotes and write each " in it as ""`}
}

func (s source) parseRow(t table, cells []string, line int) (Seed, bool) {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	url := ""
	if t.url < len(cells) {
		url = cells[t.url]
	}
	switch {
	case len(cells) == 0, isURLColumn(url), strings.HasPrefix(cells[0], "#") && (url == "" || strings.Contains(url, " ")):
		return Seed{}, false // an empty row, the header again, or a comment
	case len(cells) > len(t.names):
		s.report(line, Problem{Reason: "bad row", Message: fmt.Sprintf(
			"the row has %d cells and the header %d; put quotes around a cell that holds %q", len(cells), len(t.names), t.separator)})
		return Seed{}, false
	case url == "":
		s.report(line, Problem{Reason: "bad row", Message: "the row has nothing in the url column; fill it in or remove the row"})
		return Seed{}, false
	}
	seed, ok := s.newSeed(url, line)
	for i, cell := range cells {
		if ok && i != t.url && cell != "" {
			s.set(&seed, t.names[i], cell)
		}
	}
	return seed, ok
}
