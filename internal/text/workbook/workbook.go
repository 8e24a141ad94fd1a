// Package workbook says what Trawl asks of .xlsx files. It stands apart from
// excel, which links a large library, so that a build can leave that out.
package workbook

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"example.com/trawl/internal/version"
)

// Library reads and writes workbooks.
type Library interface {
	// ReadSheet returns a sheet as a table of text with tabs between the cells. Each
	// row is the line of its number. With no name it is the first visible sheet.
	ReadSheet(file io.Reader, sheet string) (io.Reader, error)
	// NewWriter starts a workbook with one table, whose sheet is named after title.
	NewWriter(title string, columns []Column) (Writer, error)
}

// Absent is the Library of a build that has none.
type Absent struct{}

var errAbsent = version.SlimError{Component: "the library for .xlsx files"}

// ReadSheet fails.
func (Absent) ReadSheet(io.Reader, string) (io.Reader, error) { return nil, errAbsent }

// NewWriter fails.
func (Absent) NewWriter(string, []Column) (Writer, error) { return nil, errAbsent }

// ErrOldFormat is the error for an .xls file. A workbook with a password starts in the same way.
var ErrOldFormat = errors.New(`it is an .xls file, or a workbook with a password; save it as .xlsx without one, or as "CSV UTF-8"`)

// Is reports whether a file is a workbook, by its first bytes, which it leaves unread.
func Is(name string, file *bufio.Reader) (bool, error) {
	start, err := file.Peek(4)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return false, err
	case bytes.Equal(start, []byte("PK\x03\x04")):
		return true, nil
	case bytes.Equal(start, []byte("\xd0\xcf\x11\xe0")), strings.EqualFold(filepath.Ext(name), ".xls"):
		return false, ErrOldFormat
	}
	return false, nil
}

// Kind is the type of a column.
type Kind int

// The kinds.
const (
	Text Kind = iota
	Int
	Float
	Bool
	Date
	Time
)

// Column is a column of a table.
type Column struct {
	Name string
	Kind Kind
}

// Cell has the field set that its column's kind calls for. The zero Cell is empty.
type Cell struct {
	Valid bool
	Text  string
	Int   int64
	Float float64
	Bool  bool
	Time  time.Time
}

// Writer takes the rows of a table.
type Writer interface {
	Add(row []Cell) error
	// Finish writes the workbook, and says what did not fit a sheet as it was.
	Finish(out io.Writer) (Adjustments, error)
	// Close removes the temporary files, whether or not Finish was called.
	Close()
}

// Adjustments counts what was done to fit a table into a workbook.
type Adjustments struct {
	// ExtraSheets hold the rows past the end of the first.
	ExtraSheets int `json:"extra_sheets,omitempty"`
	// CutCells were longer than a cell can be.
	CutCells int `json:"cut_cells,omitempty"`
	// ReplacedCells had characters that XML cannot hold.
	ReplacedCells int `json:"replaced_cells,omitempty"`
	// TextCells are numbers and dates that only text can hold exactly.
	TextCells int `json:"text_cells,omitempty"`
}
