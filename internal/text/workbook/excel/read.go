// Package excel reads and writes .xlsx files with excelize.
package excel

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Library implements workbook.Library.
type Library struct{}

// maxBytes bounds a workbook once it is unzipped, and a sheet as text.
const maxBytes = 512 << 20

var errTooLarge = errors.New(`the workbook is larger than 512 MiB once unpacked; save the sheet as "CSV UTF-8"`)

// ReadSheet implements workbook.Library.
func (Library) ReadSheet(file io.Reader, sheet string) (text io.Reader, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library trusts the indexes in a file
			text, err = nil, damaged(fmt.Errorf("%v", cause))
		}
	}()
	book, err := excelize.OpenReader(file, excelize.Options{
		UnzipSizeLimit: maxBytes,
		// A file does not say how these look: that depends on the language of the computer.
		ShortDatePattern: "yyyy-mm-dd",
		CultureInfo:      excelize.CultureNameZhCN,
	})
	if err != nil && strings.Contains(err.Error(), "unzip size exceeds") {
		return nil, errTooLarge
	} else if err != nil {
		return nil, damaged(err)
	}
	defer book.Close()
	if sheet, err = findSheet(book, sheet); err != nil {
		return nil, err
	}
	return sheetText(book, sheet)
}

func damaged(cause error) error {
	return fmt.Errorf(`it cannot be read as an .xlsx workbook (%w); save it again as .xlsx, or as "CSV UTF-8"`, cause)
}

func findSheet(book *excelize.File, wanted string) (string, error) {
	names := book.GetSheetList()
	if len(names) == 0 {
		return "", damaged(errors.New("it has no sheets"))
	}
	at := slices.IndexFunc(names, func(name string) bool {
		if wanted == "" {
			visible, _ := book.GetSheetVisible(name) // a name that is not allowed is passed over
			return visible
		}
		return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(wanted))
	})
	if number, err := strconv.Atoi(wanted); at < 0 && err == nil && number <= len(names) {
		at = number - 1
	}
	if at < 0 {
		return "", fmt.Errorf("the workbook has no sheet %q; name one of %q", wanted, names)
	}
	return names[at], nil
}

// sheetText reads each row twice: as it is shown, and as it is stored.
func sheetText(book *excelize.File, sheet string) (io.Reader, error) {
	shown, err := book.Rows(sheet)
	if err != nil {
		return nil, damaged(err)
	}
	defer shown.Close()
	stored, err := book.Rows(sheet)
	if err != nil {
		return nil, damaged(err)
	}
	defer stored.Close()

	var text bytes.Buffer
	table := csv.NewWriter(&text)
	table.Comma = '\t'
	for shown.Next() && stored.Next() {
		cells, errShown := shown.Columns()
		values, errStored := stored.Columns(excelize.Options{RawCellValue: true})
		if err := errors.Join(errShown, errStored); err != nil {
			return nil, damaged(err)
		}
		for i := range min(len(cells), len(values)) {
			cells[i] = lineEnds.Replace(withAllDigits(cells[i], values[i]))
		}
		_ = table.Write(cells) // text into memory cannot fail
		if text.Len() > maxBytes {
			return nil, errTooLarge
		}
	}
	table.Flush()
	if err := shown.Error(); err != nil {
		return nil, damaged(err)
	}
	return &text, nil
}

var (
	lineEnds   = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ")
	scientific = regexp.MustCompile(`^-?\d(\.\d+)?E[+-]\d+$`)
)

// withAllDigits gives 9787020002207 for the number that a narrow cell shows as 9.78702E+12.
func withAllDigits(shown, stored string) string {
	if shown == stored || !scientific.MatchString(shown) {
		return shown
	}
	n, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return shown
	case !strings.ContainsAny(stored, ".eE"):
		return stored
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}
