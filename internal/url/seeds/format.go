package seeds

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"

	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/textfile"
	"example.com/trawl/internal/text/workbook"
)

// Format is what a user has said about the seed files. Each field may be empty.
type Format struct {
	// Column is the name of the column of URLs, or its number from 1.
	Column string
	// Encoding is a WHATWG label.
	Encoding string
	// Sheet is the name or the number of a workbook's sheet.
	Sheet string
}

// Check finds the mistakes that show without a file.
func (f Format) Check() error {
	if n, err := strconv.Atoi(f.Column); err == nil && n < 1 {
		return errors.New("--column: columns are counted from 1")
	}
	_, err := f.encoding()
	return err
}

func (f Format) encoding() (encoding.Encoding, error) {
	if f.Encoding == "" {
		return nil, nil
	}
	enc, err := textfile.Encoding(f.Encoding)
	if err != nil {
		return nil, fmt.Errorf("--encoding: %w", err)
	}
	return enc, nil
}

// open returns the text of a file, or of a workbook's sheet. A workbook that cannot be
// read is reported and has no text, so that the other files of a folder still go in.
func (s source) open(r io.Reader) (in *bufio.Reader, isSheet bool, err error) {
	enc, err := s.Format.encoding()
	if err != nil {
		return nil, false, err
	}
	raw := bufio.NewReader(r)
	r = raw
	isSheet, err = workbook.Is(s.name, raw)
	if isSheet {
		enc = nil
		r, err = cmp.Or(s.Workbooks, workbook.Library(workbook.Absent{})).ReadSheet(raw, s.Format.Sheet)
	}
	if isSheet && err != nil || errors.Is(err, workbook.ErrOldFormat) {
		s.report(0, Problem{Reason: "not text", Message: display.Line(err.Error())})
		r, err = strings.NewReader(""), nil
	}
	if err == nil {
		in, err = textfile.Open(r, enc)
	}
	if err != nil {
		return nil, false, s.unreadable(err)
	}
	return in, isSheet, nil
}

// readColumn reads a table whose column of URLs the user has named.
func (s source) readColumn(in *bufio.Reader, isSheet bool) error {
	peeked, err := in.Peek(textfile.MaxLine)
	if err != nil && !errors.Is(err, io.EOF) {
		return s.unreadable(err)
	}
	if len(peeked) == 0 {
		return nil
	}
	start, name, d := string(peeked), s.Format.Column, dialect
	d.SkipSepLine = true
	if isSheet {
		d.Separators = "\t"
	}
	t := table{ragged: isSheet}
	if number, err := strconv.Atoi(name); err == nil {
		t.Layout, t.ragged = layoutByNumber(d, start, number), true
	} else if t.Layout = d.LayoutByName(start, name); t.Header.Cells == nil {
		first, _, _ := strings.Cut(strings.TrimSpace(start), "\n")
		remedy := "give --column a name from its header, or a number"
		if isGarbled(start[:strings.LastIndexByte(start, '\n')+1]) {
			remedy = "name its encoding, as in --encoding gbk"
		}
		return fmt.Errorf("seeds %q: there is no column %q, and it starts with %s; %s", s.name, name, quote(first), remedy)
	}
	t.above = t.Header.Line
	return s.readTable(in, t, 0)
}

// layoutByNumber takes for the header the widest row above the first URL, if there is one.
func layoutByNumber(d textfile.Dialect, start string, number int) textfile.Layout {
	l := textfile.Layout{Column: number - 1}
	l.Separator, _ = d.CommonestSeparator(start)
	var header textfile.Row
	for _, row := range d.Top(start, l.Separator) {
		if row.Width() < number {
			continue
		}
		if url, _ := parseURL(row.Cells[l.Column], nil); url != "" {
			l.Header = header
			break
		}
		if header.Cells == nil || row.Width() > header.Width() {
			header = row
		}
	}
	return l
}
