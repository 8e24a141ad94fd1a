package seeds

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/trawl/internal/text/textfile"
)

// dialect is what a seed file accepts as a table.
var dialect = textfile.Dialect{Separators: textfile.Separators, Trim: strings.TrimSpace}

// table is the layout that a header line announces. Its Column is the url column.
type table struct {
	textfile.Layout
	// above is how many lines are still to be passed over, for titles and the header.
	above int
	// ragged says that a row may have more cells than the header.
	ragged bool
}

func isURLColumn(name string) bool { return strings.EqualFold(strings.TrimSpace(name), "url") }

// parseHeader accepts a line of two or more names, one of them url. A lone name does
// not start a table, since commas in the lines below it are part of the URLs.
func parseHeader(line string) (table, bool) {
	if strings.Contains(line, "://") || !strings.Contains(strings.ToLower(line), "url") {
		return table{}, false
	}
	for layout := range dialect.LayoutsByName(line, isURLColumn) {
		if len(layout.Header.Cells) >= 2 {
			return table{Layout: layout}, true
		}
	}
	return table{}, false
}

// readTable reads the rows below a header on line headerLine.
func (s source) readTable(in io.Reader, t table, headerLine int) error {
	rows := textfile.NewTable(in, t.Separator)
	rows.Comments = t.Column == 0 // in any other column, "#1" can be a value
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return s.unreadable(err)
		}
		if row.Line <= t.above {
			continue
		}
		line := headerLine + row.Line
		if row.Fault != nil {
			hasURL := len(row.Cells) > t.Column
			s.report(line, Problem{Reason: "bad row", Kept: hasURL, Message: row.Fault.Error()})
			if !hasURL {
				continue
			}
		}
		if t.hidesRows(row.Cells) {
			s.report(line, Problem{Reason: "bad row", Kept: true,
				Message: "a quoted cell runs over lines that look like rows, which are not read as seeds; if they are rows, close the quote on this line"})
		}
		if seed, ok := s.parseRow(t, row, line); ok {
			if err := s.seed(seed); err != nil {
				return err
			}
		}
	}
}

// hidesRows reports whether a cell has a line with a URL in the url column.
// That happens when one stray quote is closed by another, which is valid CSV.
func (t table) hidesRows(cells []string) bool {
	for _, cell := range cells {
		_, laterLines, _ := strings.Cut(cell, "\n")
		for line := range strings.Lines(laterLines) {
			hidden := strings.Split(line, string(t.Separator))
			if len(hidden) > max(t.Column, 1) && strings.HasPrefix(strings.TrimSpace(hidden[t.Column]), "http") {
				return true
			}
		}
	}
	return false
}

func (s source) parseRow(t table, row textfile.Row, line int) (Seed, bool) {
	dialect.TrimCells(row)
	cells := row.Cells[:row.Width()]
	names := t.Header.Cells
	url := ""
	if t.Column < len(cells) {
		url = cells[t.Column]
	}
	if len(cells) == 0 {
		return Seed{}, false
	}
	isHeaderAgain := isURLColumn(url) || slices.Equal(row.Cells, names)
	isComment := strings.HasPrefix(cells[0], "#") && (url == "" || strings.Contains(url, " "))
	switch {
	case isHeaderAgain, isComment:
		return Seed{}, false
	case len(cells) > len(names) && !t.ragged:
		s.report(line, Problem{Reason: "bad row", Message: fmt.Sprintf(
			"the row has %d cells and the header %d; put quotes around a cell that holds %q", len(cells), len(names), t.Separator)})
		return Seed{}, false
	case url == "":
		s.report(line, Problem{Reason: "bad row", Message: "the row has nothing in the url column; fill it in or remove the row"})
		return Seed{}, false
	}
	seed, ok := s.newSeed(url, line)
	for i, cell := range cells[:min(len(cells), len(names))] {
		if ok && i != t.Column && cell != "" {
			s.set(&seed, names[i], cell)
		}
	}
	return seed, ok
}
