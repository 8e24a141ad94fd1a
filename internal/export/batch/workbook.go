package batch

import (
	"io"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"example.com/trawl/internal/text/workbook"
)

// workbookKinds has the types that are not written as text.
var workbookKinds = map[arrow.Type]workbook.Kind{
	arrow.INT32: workbook.Int, arrow.INT64: workbook.Int, arrow.FLOAT64: workbook.Float,
	arrow.BOOL: workbook.Bool, arrow.DATE32: workbook.Date, arrow.TIMESTAMP: workbook.Time,
}

// WorkbookColumns returns the columns of the Writer that NewWorkbook needs.
func WorkbookColumns(schema *arrow.Schema) (columns []workbook.Column) {
	for _, field := range schema.Fields() {
		columns = append(columns, workbook.Column{Name: field.Name, Kind: workbookKinds[field.Type.ID()]})
	}
	return columns
}

type workbookSink struct {
	out      io.Writer
	writer   workbook.Writer
	adjusted *workbook.Adjustments
	nested   cells
}

// NewWorkbook returns a Sink that writes an .xlsx file. Its Finish fills in adjusted.
func NewWorkbook(out io.Writer, w workbook.Writer, adjusted *workbook.Adjustments) Sink {
	return &workbookSink{out: out, writer: w, adjusted: adjusted}
}

func (s *workbookSink) Write(batch arrow.Record) error {
	row := make([]workbook.Cell, batch.NumCols())
	for n := range int(batch.NumRows()) {
		for i, column := range batch.Columns() {
			row[i] = s.cell(column, n)
		}
		if err := s.writer.Add(row); err != nil {
			return err
		}
	}
	return nil
}

func (s *workbookSink) cell(column arrow.Array, row int) workbook.Cell {
	c := workbook.Cell{Valid: column.IsValid(row)}
	switch column := column.(type) {
	case *array.String:
		c.Text = column.Value(row)
	case *array.Int32:
		c.Int = int64(column.Value(row))
	case *array.Int64:
		c.Int = column.Value(row)
	case *array.Float64:
		c.Float = column.Value(row)
	case *array.Boolean:
		c.Bool = column.Value(row)
	case *array.Date32:
		c.Time = column.Value(row).ToTime()
	case *array.Timestamp:
		c.Time = time.UnixMicro(int64(column.Value(row))).UTC()
	default:
		s.nested.Reset()
		s.nested.json(column, row)
		c.Text = s.nested.String()
	}
	return c
}

func (s *workbookSink) Finish() (err error) {
	*s.adjusted, err = s.writer.Finish(s.out)
	return err
}
