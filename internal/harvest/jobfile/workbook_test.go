package jobfile

import (
	"errors"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// termsWorkbook has a list on its first sheet, and a table under a title on its second.
func termsWorkbook(t *testing.T) string {
	book := excelize.NewFile()
	_, err := book.NewSheet("2024")
	err = errors.Join(err,
		book.SetSheetCol("Sheet1", "A1", &[]any{`a, "b"`, nil, 9787020002207}),
		book.SetSheetRow("2024", "A1", &[]any{"Terms of the year"}),
		book.SetSheetRow("2024", "A3", &[]any{"id", "Term"}),
		book.SetSheetRow("2024", "A4", &[]any{1, "书", "a note"}))
	file, errWrite := book.WriteToBuffer()
	if err := errors.Join(err, errWrite); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestWorkbooks(t *testing.T) {
	files := []string{"k.xlsx", termsWorkbook(t), "k.xls", "\xd0\xcf\x11\xe0", "k.txt", "a"}
	for keywords, want := range map[string]string{
		`"k.xlsx"`: `a, "b"|9787020002207`,
		`{file = "k.xlsx", sheet = 2024, column = "term"}`:        "书",
		`{file = "k.xlsx", sheet = 2, column = 2, header = true}`: "书",
		`{file = "k.xlsx", sheet = "2024"}`:                       "k.xlsx:3: the row has several cells",
		`{file = "k.xlsx", column = "term"}`:                      "or name another sheet",
		`{file = "k.xlsx", sheet = "Terms"}`:                      `name one of ["Sheet1" "2024"]`,
		`{file = "k.txt", sheet = 1}`:                             "has no sheets",
		`"k.xls"`:                                                 "save it as .xlsx",
	} {
		got := load(t, search+"keywords = "+keywords+records, files...)
		if isWantedError := strings.Contains(got, "; ") && strings.Contains(got, want); got != want && !isWantedError {
			t.Errorf("%s: got %s, want %s", keywords, got, want)
		}
	}
}
