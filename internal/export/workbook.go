package export

import (
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"example.com/trawl/internal/export/batch"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/workbook"
)

func (j *job) workbookSink(out *output, schema *arrow.Schema) (batch.Sink, error) {
	w, err := j.Workbooks().NewWriter(strings.TrimPrefix(j.Table, recordsPrefix), batch.WorkbookColumns(schema))
	if err != nil {
		return nil, err
	}
	abort := out.abort
	out.abort = func() {
		w.Close()
		abort()
	}
	return batch.NewWorkbook(out, w, &j.report.Adjustments), nil
}

// describeAdjustments says what did not fit a sheet as it was.
func describeAdjustments(a workbook.Adjustments) (lines []string) {
	add := func(count int, before, noun, after string) {
		if count > 0 {
			lines = append(lines, before+display.Plural(count, noun)+after)
		}
	}
	add(a.ExtraSheets, "the rows go on in ", "more sheet", ", as one holds 1,048,576")
	add(a.CutCells, "cut ", "cell", " to 32,767 characters, which other formats keep whole")
	add(a.ReplacedCells, "replaced control characters in ", "cell", "")
	add(a.TextCells, "wrote ", "cell", " as text, for a number of over 15 digits or a date before March 1900")
	return lines
}
