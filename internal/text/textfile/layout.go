package textfile

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// TopRows is how far down a table its header and its separator are looked for.
const TopRows = 50

// Dialect is what one kind of file accepts as a table. Its methods find a
// table's layout from the start of its text.
type Dialect struct {
	// Separators are those to try, in order of preference.
	Separators string
	// Trim takes the padding off a cell.
	Trim func(string) string
	// SkipSepLine skips a first line such as "sep=;", by which Excel names a separator.
	SkipSepLine bool
}

// Layout says how a table is cut into cells, and which of them is wanted.
type Layout struct {
	Separator rune
	Column    int // from 0
	Header    Row // zero if there is none
}

// Width returns the number of cells, without the empty ones at the end.
func (r Row) Width() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1] == "" {
		n--
	}
	return n
}

// TrimCells trims a row's cells in place.
func (d Dialect) TrimCells(r Row) {
	for i, cell := range r.Cells {
		r.Cells[i] = d.Trim(cell)
	}
}

// NextRow returns the next row that has a fault or, once trimmed, something in it.
func (d Dialect) NextRow(t *Table) (Row, error) {
	for {
		row, err := t.Read()
		if err != nil || row.Fault != nil {
			return row, err
		}
		d.TrimCells(row)
		if row.Width() == 0 {
			continue
		}
		isSepLine := row.Line == 1 && strings.HasPrefix(row.Cells[0], "sep=")
		if !d.SkipSepLine || !isSepLine {
			return row, nil
		}
	}
}

// Top returns the first rows that a separator makes of text, without the faulty ones.
func (d Dialect) Top(text string, separator rune) []Row {
	var rows []Row
	table := NewTable(strings.NewReader(text), separator)
	for range TopRows {
		row, err := d.NextRow(table)
		if err != nil {
			break
		}
		if row.Fault == nil {
			row.Cells = slices.Clone(row.Cells)
			rows = append(rows, row)
		}
	}
	return rows
}

// LayoutsByName yields a layout for each separator that gives some row a cell
// with the wanted column's name. The first such row is the header.
func (d Dialect) LayoutsByName(text string, isName func(cell string) bool) iter.Seq[Layout] {
	hasName := func(row Row) bool { return slices.ContainsFunc(row.Cells, isName) }
	return func(yield func(Layout) bool) {
		for _, separator := range d.Separators {
			rows := d.Top(text, separator)
			i := slices.IndexFunc(rows, hasName)
			if i >= 0 && !yield(Layout{separator, slices.IndexFunc(rows[i].Cells, isName), rows[i]}) {
				return
			}
		}
	}
}

// LayoutByName takes for the header the first row that has a name, with the separator
// that gives it the most cells. The result has no Header if no row has the name.
func (d Dialect) LayoutByName(text, name string) (best Layout) {
	for l := range d.LayoutsByName(text, func(cell string) bool { return SameName(cell, name) }) {
		if len(l.Header.Cells) > len(best.Header.Cells) {
			best = l
		}
	}
	return best
}

// SameName compares the names of columns, in which case, spaces, _ and - do not matter.
func SameName(a, b string) bool {
	words := func(name string) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r == '_' || r == '-' })
	}
	return slices.EqualFunc(words(a), words(b), strings.EqualFold)
}

// CommonestSeparator returns the separator that cuts the most rows into the
// same number of cells. rival is another that does as well, or 0.
func (d Dialect) CommonestSeparator(text string) (best, rival rune) {
	best = rune(d.Separators[0])
	most := 0
	for _, separator := range d.Separators {
		rows := d.Top(text, separator)
		alike := mostAlike(rows)
		switch {
		case 2*alike <= len(rows): // a character that only some rows have is part of their text
		case alike > most:
			best, rival = separator, 0
			most = alike
		case alike == most:
			rival = separator
		}
	}
	return best, rival
}

// mostAlike returns the largest number of rows that have as many cells as each other, and more than one.
func mostAlike(rows []Row) int {
	most := 0
	rowsWith := map[int]int{}
	for _, row := range rows {
		if cells := len(row.Cells); cells > 1 {
			rowsWith[cells]++
			most = max(most, rowsWith[cells])
		}
	}
	return most
}
