package excel

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"example.com/trawl/internal/text/workbook"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(t *testing.T, maxRows int, kind workbook.Kind, cells ...workbook.Cell) (*excelize.File, workbook.Adjustments) {
	w := must(newWriter("书", []workbook.Column{{Name: "v", Kind: kind}}, maxRows))
	defer w.Close()
	for _, c := range cells {
		c.Valid = true
		if err := w.Add([]workbook.Cell{c}); err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	adjusted := must(w.Finish(&file))
	return must(excelize.OpenReader(&file)), adjusted
}

func TestCells(t *testing.T) {
	long := strings.Repeat("😀", 16383)
	for _, c := range []struct {
		kind     workbook.Kind
		cell     workbook.Cell
		shown    string
		isText   bool
		adjusted workbook.Adjustments
	}{
		{workbook.Text, workbook.Cell{Text: "=1+1"}, "=1+1", true, workbook.Adjustments{}},
		{workbook.Text, workbook.Cell{Text: " 007\n<_x0041_>"}, " 007\n<_x0041_>", true, workbook.Adjustments{}},
		{workbook.Text, workbook.Cell{Text: "a\x1bb\uffff"}, "a\ufffdb\ufffd", true, workbook.Adjustments{ReplacedCells: 1}},
		{workbook.Text, workbook.Cell{Text: long + "😀"}, long, true, workbook.Adjustments{CutCells: 1}},
		{workbook.Int, workbook.Cell{Int: 9787020002207}, "9787020002207", false, workbook.Adjustments{}},
		{workbook.Int, workbook.Cell{Int: math.MinInt64}, "-9223372036854775808", true, workbook.Adjustments{TextCells: 1}},
		{workbook.Float, workbook.Cell{Float: 30005000.5}, "30005000.5", false, workbook.Adjustments{}},
		{workbook.Bool, workbook.Cell{Bool: true}, "TRUE", false, workbook.Adjustments{}},
		{workbook.Time, workbook.Cell{Time: time.Unix(1709641801, 0).UTC()}, "2024-03-05 12:30:01", false, workbook.Adjustments{}},
		{workbook.Date, workbook.Cell{Time: firstDay}, "1900-03-01", false, workbook.Adjustments{}},
		{workbook.Date, workbook.Cell{Time: firstDay.AddDate(0, 0, -1)}, "1900-02-28", true, workbook.Adjustments{TextCells: 1}},
	} {
		book, adjusted := written(t, 10, c.kind, c.cell)
		shown, isText := must(book.GetCellValue("书", "A2")), must(book.GetCellType("书", "A2")) == excelize.CellTypeInlineString
		if shown != c.shown || isText != c.isText || adjusted != c.adjusted || must(book.GetCellFormula("书", "A2")) != "" {
			t.Errorf("want %.30q; got %.30q, text: %v, %+v", c.shown, shown, isText, adjusted)
		}
	}
}

func TestLimitsOfASheet(t *testing.T) {
	book, adjusted := written(t, 3, workbook.Text, workbook.Cell{Text: "a"}, workbook.Cell{Text: "b"}, workbook.Cell{Text: "c"})
	got := slices.Concat(slices.Concat(must(book.GetRows("书")), must(book.GetRows("书 (2)")))...)
	if strings.Join(got, " ") != "v a b v c" || adjusted.ExtraSheets != 1 {
		t.Errorf("got %q, %+v", got, adjusted)
	}
	if _, err := (Library{}).NewWriter("t", make([]workbook.Column, 16385)); err == nil {
		t.Error("too many columns are taken")
	}
}

func TestCellsAreReadAsShown(t *testing.T) {
	book, day := excelize.NewFile(), time.Date(2024, 3, 5, 0, 0, 0, 0, time.UTC)
	sheet := must(book.NewStreamWriter("Sheet1"))
	styled := func(value any, style excelize.Style) any {
		return excelize.Cell{Value: value, StyleID: must(book.NewStyle(&style))}
	}
	row := []any{
		9787020002207, styled(9787020002207, excelize.Style{CustomNumFmt: new("General")}), "1E+5", 0.30000000000000004, "a\nb",
		styled(42, excelize.Style{CustomNumFmt: new("00000")}), styled(day, excelize.Style{NumFmt: 14}),
		styled(day, excelize.Style{CustomNumFmt: new(`yyyy"年"m"月"d"日"`)}),
	}
	if sheet.SetRow("B3", row) != nil || sheet.Flush() != nil {
		t.Fatal("the workbook cannot be made")
	}
	file := must(book.WriteToBuffer()).Bytes()
	got := string(must(io.ReadAll(must(Library{}.ReadSheet(bytes.NewReader(file), "sheet1")))))
	if want := "\n\n\t9787020002207\t9787020002207\t1E+5\t0.3\ta b\t00042\t2024-03-05\t2024年3月5日\n"; got != want {
		t.Errorf("got %q", got)
	}
	if _, err := (Library{}).ReadSheet(bytes.NewReader(file[:len(file)/2]), ""); err == nil || !strings.Contains(err.Error(), "save it again") {
		t.Errorf("half a file gives %v", err)
	}
}
