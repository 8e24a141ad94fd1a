package jobfile

import (
	"errors"
	"io"
	"slices"
	"strings"

	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/textfile"
)

// dialect is what a file of keywords accepts as a table.
func (f *file) dialect() textfile.Dialect {
	// A table with no separator in it has one column, and is likeliest a CSV.
	separators := "," + strings.ReplaceAll(textfile.Separators, ",", "")
	if f.separator != 0 {
		separators = string(f.separator)
	}
	return textfile.Dialect{Separators: separators, Trim: trim, SkipSepLine: true}
}

// layoutByName finds the header by the column's name. Rows above it are titles.
func (f *file) layoutByName(start string) (textfile.Layout, error) {
	best := f.dialect().LayoutByName(start, f.name)
	isName := func(cell string) bool { return textfile.SameName(cell, f.name) }
	if best.Header.Cells == nil {
		return best, f.noColumn(start)
	}
	if slices.ContainsFunc(best.Header.Cells[best.Column+1:], isName) {
		return best, place{f.path, best.Header.Line}.errorf("two columns are named %q; rename one, or give the column's number and header = true", f.name)
	}
	return best, nil
}

func (f *file) noColumn(start string) error {
	// The header may be there, in another encoding.
	lines := strings.Split(start, "\n")
	for i, line := range lines[:min(textfile.TopRows, len(lines))] {
		if err := f.checkText(line, place{f.path, i + 1}); err != nil {
			return err
		}
	}
	var first textfile.Row
	separator, _ := f.dialect().CommonestSeparator(start)
	if rows := f.dialect().Top(start, separator); len(rows) > 0 {
		first = rows[0]
	}
	return f.at.Errorf("%q has no column %q, and starts with %.80q; use a name from its header, or the column's number%s",
		f.path, f.name, strings.Join(first.Cells, ", "), display.If(f.isSheet, `, or name another sheet, as in sheet = "Sheet2"`))
}

func (f *file) layout(start string) (textfile.Layout, error) {
	if f.name != "" {
		return f.layoutByName(start)
	}
	separator, rival := f.dialect().CommonestSeparator(start)
	if rival != 0 {
		return textfile.Layout{}, f.at.Errorf(`the cells of %q could be separated by %q or by %q; say which, as in separator = ";"`, f.path, separator, rival)
	}
	l := textfile.Layout{Separator: separator, Column: max(f.number, 1) - 1}
	if !f.header {
		return l, nil
	}
	// A title has one cell filled, where the header of several columns has more.
	rows := f.dialect().Top(start, l.Separator)
	if i := slices.IndexFunc(rows, func(r textfile.Row) bool { return r.Width() > 1 }); i >= 0 && f.number > 0 {
		l.Header = rows[i]
	} else if len(rows) > 0 {
		l.Header = rows[0]
	}
	return l, nil
}

func (f *file) eachCell(in io.Reader, start string, yield func(string, place) error) error {
	l, err := f.layout(start)
	if err != nil {
		return err
	}
	dialect := f.dialect()
	rows := textfile.NewTable(in, l.Separator)
	for {
		r, err := dialect.NextRow(rows)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return f.unreadable(err)
		}
		at := place{f.path, r.Line}
		keyword, err := f.cell(l, r, at)
		if err == nil {
			err = yield(keyword, at)
		}
		if err != nil {
			return err
		}
	}
}

// cell returns a row's keyword, or "" if it has none.
func (f *file) cell(l textfile.Layout, r textfile.Row, at place) (string, error) {
	switch names := l.Header.Cells; {
	case r.Line <= l.Header.Line:
		return "", nil
	case r.Fault != nil:
		return "", at.errorf("%w", r.Fault)
	case l.Column >= len(r.Cells):
		return "", nil
	case len(names) > 1 && slices.Equal(r.Cells, names): // files were joined
		return "", nil
	case f.name == "" && f.number == 0 && r.Width() > 1:
		return "", at.errorf(`the row has several cells; choose one with column = "NAME" or column = 1 in keywords = { file = … }%s`,
			display.If(!f.isSheet, ", or put quotes around the keyword"))
	case names != nil && !f.isSheet && r.Width() > len(names):
		return "", at.errorf("the row has %d cells and the header %d; put quotes around a cell that holds %q", r.Width(), len(names), l.Separator)
	case strings.ContainsRune(r.Cells[l.Column], '\n'):
		return "", at.errorf("the keyword runs over several lines; close its quote, or put each keyword in a row of its own")
	}
	return r.Cells[l.Column], f.checkText(r.Cells[l.Column], at)
}
