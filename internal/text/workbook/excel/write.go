package excel

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"example.com/trawl/internal/text/workbook"
)

// looks has the number format and the column width of each kind. In the general
// format a long whole number shows as 9.78702E+12, and in a narrow column a date as ####.
var looks = map[workbook.Kind]struct {
	format string
	width  float64
}{
	workbook.Text:  {"@", 30},
	workbook.Int:   {"0", 17},
	workbook.Float: {"General", 14},
	workbook.Bool:  {"General", 10},
	workbook.Date:  {"yyyy-mm-dd", 12},
	workbook.Time:  {"yyyy-mm-dd hh:mm:ss", 20},
}

type writer struct {
	book    *excelize.File
	title   string
	columns []workbook.Column
	styles  map[workbook.Kind]int
	bold    int

	sheet *excelize.StreamWriter
	// rows counts those of the sheet, with its header, up to maxRows.
	rows, maxRows int
	values        []any
	adjusted      workbook.Adjustments
}

// NewWriter implements workbook.Library.
func (Library) NewWriter(title string, columns []workbook.Column) (workbook.Writer, error) {
	return newWriter(title, columns, excelize.TotalRows)
}

func newWriter(title string, columns []workbook.Column, maxRows int) (_ workbook.Writer, err error) {
	if len(columns) > excelize.MaxColumns {
		return nil, fmt.Errorf("the table has %d columns, and a sheet holds 16,384; export it as csv or parquet", len(columns))
	}
	w := &writer{book: excelize.NewFile(), title: sheetName(title), columns: columns, styles: map[workbook.Kind]int{}, maxRows: maxRows}
	for kind := workbook.Text; kind <= workbook.Time; kind++ {
		if w.styles[kind], err = w.book.NewStyle(&excelize.Style{CustomNumFmt: new(looks[kind].format)}); err != nil {
			return nil, err
		}
	}
	if w.bold, err = w.book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}}); err != nil {
		return nil, err
	}
	if err := w.book.SetSheetName(w.book.GetSheetName(0), w.title); err != nil {
		return nil, err
	}
	return w, w.startSheet(w.title)
}

// sheetName leaves room for a number within the 31 characters of a name.
func sheetName(title string) string {
	if strings.EqualFold(title, "history") { // Excel keeps that name for itself
		return title + "_"
	}
	name, _ := cut(title, 25)
	return name
}

func (w *writer) startSheet(name string) (err error) {
	if w.sheet, err = w.book.NewStreamWriter(name); err != nil {
		return err
	}
	header := make([]any, len(w.columns))
	for i, c := range w.columns {
		header[i] = excelize.Cell{StyleID: w.bold, Value: c.Name}
		if err := w.sheet.SetColWidth(i+1, i+1, looks[c.Kind].width); err != nil {
			return err
		}
	}
	if err := w.sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	w.rows = 1
	return w.sheet.SetRow("A1", header)
}

func (w *writer) nextSheet() error {
	if err := w.sheet.Flush(); err != nil {
		return err
	}
	w.adjusted.ExtraSheets++
	name := fmt.Sprintf("%s (%d)", w.title, w.adjusted.ExtraSheets+1)
	if _, err := w.book.NewSheet(name); err != nil {
		return err
	}
	return w.startSheet(name)
}

func (w *writer) Add(row []workbook.Cell) error {
	if w.rows == w.maxRows {
		if err := w.nextSheet(); err != nil {
			return err
		}
	}
	w.values = w.values[:0]
	for i, c := range row {
		w.values = append(w.values, w.value(c, w.columns[i].Kind))
	}
	w.rows++
	return w.sheet.SetRow("A"+strconv.Itoa(w.rows), w.values)
}

// A spreadsheet keeps 15 digits of a number. Its days start in 1900, whose February it gets wrong.
const maxExact = 999_999_999_999_999

var firstDay = time.Date(1900, time.March, 1, 0, 0, 0, 0, time.UTC)

// value returns what the library takes for a cell, which is nil for an empty one.
func (w *writer) value(c workbook.Cell, kind workbook.Kind) any {
	cell := excelize.Cell{StyleID: w.styles[kind]}
	switch {
	case !c.Valid, math.IsNaN(c.Float), math.IsInf(c.Float, 0):
		return nil
	case kind == workbook.Text:
		return w.text(c.Text)
	case kind == workbook.Float:
		cell.Value = c.Float
	case kind == workbook.Bool:
		cell.Value = c.Bool
	case kind == workbook.Int && -maxExact <= c.Int && c.Int <= maxExact:
		cell.Value = c.Int
	case kind == workbook.Int:
		return w.asText(strconv.FormatInt(c.Int, 10))
	case !c.Time.Before(firstDay):
		cell.Value = c.Time
	case kind == workbook.Date:
		return w.asText(c.Time.Format(time.DateOnly))
	default:
		return w.asText(c.Time.Format(time.DateTime))
	}
	return cell
}

func (w *writer) asText(text string) excelize.Cell {
	w.adjusted.TextCells++
	return w.text(text)
}

// text gives a string, which is never run as a formula. Its format keeps it text when the cell is edited.
func (w *writer) text(text string) excelize.Cell {
	text, wasCut := cut(text, excelize.TotalCellChars)
	if wasCut {
		w.adjusted.CutCells++
	}
	if strings.ContainsFunc(text, isNotXML) { // the library writes U+FFFD for them
		w.adjusted.ReplacedCells++
	}
	const longestInTextFormat = 255 // older versions of Excel show a longer one as ####
	if len(text) > longestInTextFormat {
		return excelize.Cell{Value: text}
	}
	return excelize.Cell{StyleID: w.styles[workbook.Text], Value: text}
}

func isNotXML(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff
}

// cut shortens text to a number of characters as Excel counts them, where an emoji is two.
func cut(text string, most int) (_ string, wasCut bool) {
	if len(text) <= most {
		return text, false
	}
	for at, r := range text {
		if most -= utf16.RuneLen(r); most < 0 {
			return text[:at], true
		}
	}
	return text, false
}

func (w *writer) Finish(out io.Writer) (workbook.Adjustments, error) {
	if err := w.sheet.Flush(); err != nil {
		return w.adjusted, err
	}
	return w.adjusted, w.book.Write(out)
}

func (w *writer) Close() { w.book.Close() }
