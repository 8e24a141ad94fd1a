package batch

import (
	"io"
	"strings"
	"unicode"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"example.com/trawl/internal/text/display"
)

type csvSink struct {
	out          io.Writer
	text, nested cells
}

// NewCSV returns a Sink that writes CSV under a header. Text is always quoted,
// which encoding/csv cannot do: that tells an empty string from NULL, and keeps
// a spreadsheet from splitting a cell at a semicolon. Without a byte order
// mark, Excel takes UTF-8 for the local code page.
func NewCSV(out io.Writer, schema *arrow.Schema, byteOrderMark bool) Sink {
	s := &csvSink{out: out}
	if byteOrderMark {
		s.text.WriteString("\uFEFF")
	}
	for i, field := range schema.Fields() {
		if i > 0 {
			s.text.WriteByte(',')
		}
		// Some readers miss a quote that follows a byte order mark.
		if strings.ContainsFunc(field.Name, func(r rune) bool { return r != '_' && !unicode.In(r, unicode.L, unicode.N) }) {
			s.quote(field.Name)
		} else {
			s.text.WriteString(field.Name)
		}
	}
	s.text.WriteByte('\n')
	return s
}

func (s *csvSink) Write(batch arrow.Record) error {
	for row := range int(batch.NumRows()) {
		for i, column := range batch.Columns() {
			if i > 0 {
				s.text.WriteByte(',')
			}
			if column.IsValid(row) {
				s.cell(column, row)
			}
		}
		s.text.WriteByte('\n')
	}
	return s.Finish()
}

func (s *csvSink) cell(column arrow.Array, row int) {
	switch column := column.(type) {
	case *array.String:
		s.quote(column.Value(row))
	case array.ListLike:
		s.nested.Reset()
		s.nested.json(column, row)
		s.quote(s.nested.String())
	default:
		s.text.bare(column, row)
	}
}

func (s *csvSink) quote(text string) {
	s.text.WriteByte('"')
	if display.IsFormula(text) {
		s.text.WriteByte('\'')
	}
	s.text.WriteString(strings.ReplaceAll(text, `"`, `""`))
	s.text.WriteByte('"')
}

func (s *csvSink) Finish() error {
	_, err := s.text.WriteTo(s.out)
	return err
}
