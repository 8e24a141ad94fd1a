// Package recordset keeps harvested records in segments, and reads the latest
// of them back.
package recordset

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
)

// These end the names of the stored tables that hold another's detail pages, and its files.
const (
	DetailSuffix = ".detail"
	FilesSuffix  = ".files"
)

// IsPart reports whether a stored table is read only as a part of another.
func IsPart(name string) bool {
	return strings.HasSuffix(name, DetailSuffix) || strings.HasSuffix(name, FilesSuffix)
}

// Layout describes a stored table. Each file carries its own, as the rules may
// change from one parse to the next.
type Layout struct {
	// The columns are the fields, then those that Trawl adds.
	dynrow.Table
	// Link names the column by which rows meet their details, if they have any.
	Link string `json:"link,omitempty"`
	// Variables names the columns that hold a harvest's variables, and Downloads those that lead to files.
	Variables []string `json:"variables,omitempty"`
	Downloads []string `json:"downloads,omitempty"`
}

// NewLayout returns the layout for some fields.
func NewLayout(fields dynrow.Table, variables []string) Layout {
	l := Layout{Table: fields, Variables: variables}
	l.Columns = slices.Clone(l.Columns)
	for _, name := range variables {
		l.Columns = append(l.Columns, dynrow.Column{Name: name, Type: dynrow.Text})
	}
	if len(l.Key) == 0 {
		l.Columns = append(l.Columns, dynrow.Column{Name: dynrow.ID, Type: dynrow.Text})
		l.Key = []string{dynrow.ID}
	}
	l.Columns = append(l.Columns,
		dynrow.Column{Name: dynrow.SourceURL, Type: dynrow.URL}, dynrow.Column{Name: dynrow.Keyword, Type: dynrow.Text},
		dynrow.Column{Name: dynrow.Page, Type: dynrow.Int}, dynrow.Column{Name: dynrow.FetchedAt, Type: dynrow.Time})
	return l
}

// sourceColumns is how many columns at the end of a layout say where a row is from.
const sourceColumns = 4

// Source says where rows are from. Page is 0 outside a harvest's result pages.
type Source struct {
	URL, Keyword string
	Variables    map[string]string
	Page         int
	UnixMicro    int64
}

// Complete makes a row of some fields, in their own array if that has room.
func (l *Layout) Complete(fields dynrow.Row, from Source) dynrow.Row {
	row := slices.Grow(fields, len(l.Columns)-len(fields))
	for _, name := range l.Variables {
		row = append(row, dynrow.Value{Valid: true, Text: from.Variables[name]})
	}
	if l.Key[0] == dynrow.ID {
		var all []byte
		for i := range row {
			all = appendSortable(all, &row[i], l.Columns[i].Type)
		}
		id := xxh3.Hash128(all).Bytes()
		row = append(row, dynrow.Value{Valid: true, Text: hex.EncodeToString(id[:])})
	}
	hasKeyword := from.Keyword != "" || slices.Contains(l.Key, dynrow.Keyword) // no part of a key is NULL
	return append(row,
		dynrow.Value{Valid: true, Text: from.URL}, dynrow.Value{Valid: hasKeyword, Text: from.Keyword},
		dynrow.Value{Valid: from.Page > 0, Int: int64(from.Page)}, dynrow.Value{Valid: true, Int: from.UnixMicro})
}

// The places of the columns that say where a row is from, counted from its end.
const keywordFromEnd, pageFromEnd, timeFromEnd = 3, 2, 1

func fetchedAt(row dynrow.Row) int64 { return row[len(row)-timeFromEnd].Int }

// chainOf returns the name of the chain that found a row.
func (l *Layout) chainOf(row dynrow.Row) string {
	q := harveststate.Query{Keyword: row[len(row)-keywordFromEnd].Text}
	for _, name := range l.Variables {
		q.Variables = append(q.Variables, harveststate.Variable{Name: name, Value: row[l.Index(name)].Text})
	}
	return q.String()
}

// Index returns the place of a column, or -1.
func (l *Layout) Index(name string) int {
	return slices.IndexFunc(l.Columns, func(c dynrow.Column) bool { return c.Name == name })
}

// AppendKey appends text that is the same for rows of one key, and sorts as keys do.
func (l *Layout) AppendKey(to []byte, row dynrow.Row) []byte {
	for _, name := range l.Key {
		i := l.Index(name)
		to = appendSortable(to, &row[i], l.Columns[i].Type)
	}
	return to
}

func appendSortable(to []byte, v *dynrow.Value, t dynrow.Type) []byte {
	bits := uint64(v.Int) ^ 1<<63
	switch {
	case !v.Valid:
		return append(to, 1, 0)
	case t == dynrow.Text || t == dynrow.URL:
		return append(append(to, v.Text...), 0)
	case t == dynrow.List:
		return append(append(strconv.AppendInt(to, int64(len(v.List)), 10), "\x00"+strings.Join(v.List, "\x00")...), 0)
	case t == dynrow.Float && v.Float < 0:
		bits = ^math.Float64bits(v.Float)
	case t == dynrow.Float:
		bits = math.Float64bits(v.Float) | 1<<63
	}
	digits := strconv.FormatUint(bits, 16)
	return append(append(to, "0000000000000000"[len(digits):]...), digits...)
}

// Schema returns the schema of the table's files.
func (l *Layout) Schema() table.Schema[dynrow.Row] {
	description, _ := json.Marshal(l) // strings alone, which cannot fail
	return table.Schema[dynrow.Row]{Description: string(description), Columns: cells(l.Columns, func(r *dynrow.Row) *dynrow.Row { return r })}
}

// cells binds columns to a row within T, which is made when it is first read into.
func cells[T any](columns []dynrow.Column, rowOf func(*T) *dynrow.Row) []table.Column[T] {
	bound := make([]table.Column[T], len(columns))
	for i, c := range columns {
		bound[i] = table.Cell(c, func(t *T) *dynrow.Value {
			row := rowOf(t)
			if *row == nil {
				*row = make(dynrow.Row, len(columns))
			}
			return &(*row)[i]
		})
	}
	return bound
}

// File is a file of records.
type File struct {
	Layout
	Path, Segment string
	Rows          int
	job           string
}

// OpenFile reads a file's description.
func OpenFile(store storage.Store, name string) (File, error) {
	r, err := table.Open(store, name, table.Schema[dynrow.Row]{})
	if err != nil {
		return File{}, err
	}
	defer r.Close()
	f := File{Path: name, Rows: r.Rows()}
	if json.Unmarshal([]byte(r.Description()), &f.Layout) != nil || len(f.Columns) <= sourceColumns || len(f.Key) == 0 {
		return f, &storage.DamagedError{Name: name, Cause: errors.New("it does not describe its records")}
	}
	return f, nil
}

// schemaFor reads the file into rows of another layout, by column name. It
// begins with a column that every file has.
func (f *File) schemaFor(l *Layout) table.Schema[dynrow.Row] {
	schema := l.Schema()
	slices.Reverse(schema.Columns)
	return schema
}
