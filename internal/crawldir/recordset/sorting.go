package recordset

import (
	"context"

	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/url/urlkey"
)

// entry is a row on its way through a sort.
type entry struct {
	sort   string
	wanted bool
	// job is the one that found the row.
	job string
	// first is when its key was first seen, and gone when it was found missing, if it was.
	// Both are in microseconds, and are set by takeLatest.
	first, gone dynrow.Value
	row         dynrow.Row
}

func entrySchema(columns []dynrow.Column) table.Schema[entry] {
	return table.Schema[entry]{
		Key: func(e *entry) urlkey.Key { return urlkey.Key{Then: e.sort} },
		Columns: append([]table.Column[entry]{
			// No field can have these names.
			table.RequiredText(".sort", table.Sorted, func(e *entry) *string { return &e.sort }),
			table.Bool(".wanted", func(e *entry) *bool { return &e.wanted }),
			table.Text(".job", table.Few, func(e *entry) *string { return &e.job }),
			table.Cell(dynrow.Column{Name: ".first", Type: dynrow.Time}, func(e *entry) *dynrow.Value { return &e.first }),
			table.Cell(dynrow.Column{Name: ".gone", Type: dynrow.Time}, func(e *entry) *dynrow.Value { return &e.gone }),
		}, cells(columns, func(e *entry) *dynrow.Row { return &e.row })...),
	}
}

// size is about what an entry holds in memory.
func size(e entry) int {
	const valueBytes = 64
	n := len(e.sort) + valueBytes*(len(e.row)+2)
	for i := range e.row {
		n += len(e.row[i].Text)
		for _, item := range e.row[i].List {
			n += len(item) + 16
		}
	}
	return n
}

// stream passes entries to do, until that fails.
type stream func(do func(entry) error) error

// stored streams the rows of a stored table as they lie.
func (s *Set) stored(ctx context.Context, p part, wanted func(segment string) bool) stream {
	return func(do func(entry) error) error {
		for _, f := range p.files {
			e := entry{wanted: wanted(f.Segment), job: f.job}
			for row, err := range table.Scan(s.store, f.schemaFor(&p.layout), f.Path) {
				if err == nil {
					err = ctx.Err()
				}
				if err == nil {
					e.row = *row
					err = do(e)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// sorted returns a stream's entries in the order of a text that by makes of each. Equal ones keep their order.
func sorted(ctx context.Context, dir scratch.Dir, columns []dynrow.Column, from stream, by sortKey) (*extsort.Merge[entry], error) {
	sorter := scratch.NewSorter(dir, entrySchema(columns))
	var key []byte
	err := from(func(e entry) error {
		key = by(key[:0], e.row)
		e.sort = string(key)
		return sorter.AddSized(e, size(e))
	})
	if err != nil {
		return nil, err
	}
	return sorter.Sorted(ctx)
}

// sortKey appends the text by which a row is sorted.
type sortKey func(to []byte, row dynrow.Row) []byte

// inOrder streams what sorted returns. take removes one or more entries from the front, and makes one of them.
func inOrder(ctx context.Context, dir scratch.Dir, columns []dynrow.Column, from stream, by sortKey, take func(*extsort.Merge[entry]) entry) stream {
	return func(do func(entry) error) error {
		rows, err := sorted(ctx, dir, columns, from, by)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Row() != nil && ctx.Err() == nil {
			e := take(rows)
			if rows.Err() != nil {
				break
			}
			if err := do(e); err != nil {
				return err
			}
		}
		if rows.Err() != nil {
			return rows.Err()
		}
		return ctx.Err()
	}
}

func takeOne(rows *extsort.Merge[entry]) entry {
	e := *rows.Row()
	rows.Advance()
	return e
}

// takeLatest takes the rows of one key from a stream, and returns the one that
// was fetched last. Within a page, that is the first.
func takeLatest(rows *extsort.Merge[entry]) entry {
	return takeLatestSeeing(rows, func(*entry) {})
}

// takeLatestSeeing is takeLatest, which shows each of the rows to see.
func takeLatestSeeing(rows *extsort.Merge[entry], see func(*entry)) entry {
	latest := *rows.Row()
	first := fetchedAt(latest.row)
	for ; rows.Row() != nil && rows.Row().sort == latest.sort; rows.Advance() {
		e := rows.Row()
		see(e)
		first = min(first, fetchedAt(e.row))
		if fetchedAt(e.row) > fetchedAt(latest.row) {
			latest = *e
		}
	}
	latest.first = dynrow.Value{Valid: true, Int: first}
	return latest
}
