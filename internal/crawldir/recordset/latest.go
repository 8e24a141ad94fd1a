package recordset

import (
	"context"
	"math"
	"slices"

	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/scratch"
)

// reading says which rows of a set to read, and how.
type reading struct {
	dir    scratch.Dir
	wanted func(segment string) bool
	// before leaves out what was fetched from then on, in microseconds.
	before int64
	// take makes one entry of the rows of a key.
	take func(*extsort.Merge[entry]) entry
}

func newReading(dir scratch.Dir) reading {
	return reading{dir: dir, wanted: func(string) bool { return true }, before: math.MaxInt64, take: takeLatest}
}

// Each yields the latest row of each key, in bounded memory. If wanted is not
// nil, it skips the rows that owe nothing to a wanted segment.
func (s *Set) Each(ctx context.Context, wanted func(segment string) bool, do func(dynrow.Row) error) error {
	dir, err := scratch.New()
	if err != nil {
		return err
	}
	defer dir.Remove()
	r := newReading(dir)
	if wanted != nil {
		r.wanted = wanted
	}
	rows := s.whole(ctx, r)
	if s.byKeyword {
		rows = s.listings(ctx, r)
	}
	return rows(func(e entry) error {
		if !e.wanted {
			return nil
		}
		return do(e.row)
	})
}

// whole streams the latest row of each key, with all the columns of Table.
func (s *Set) whole(ctx context.Context, r reading) stream {
	return func(do func(entry) error) error {
		paths, err := s.readPaths(ctx, r)
		if err != nil {
			return err
		}
		main := &s.main.layout
		rows := inOrder(ctx, r.dir, main.Columns, s.rowsOf(ctx, s.main, r), main.AppendKey, r.take)
		if len(s.details.files) > 0 {
			rows = s.withDetails(ctx, r, rows)
		}
		return rows(func(e entry) error {
			paths.addTo(&e)
			e.row = s.withTimes(e)
			return do(e)
		})
	}
}

func (s *Set) rowsOf(ctx context.Context, p part, r reading) stream {
	return func(do func(entry) error) error {
		return s.stored(ctx, p, r.wanted)(func(e entry) error {
			if fetchedAt(e.row) >= r.before {
				return nil
			}
			return do(e)
		})
	}
}

// withTimes returns an entry's row with the columns of Table that follow fetched_at.
func (s *Set) withTimes(e entry) dynrow.Row {
	row := slices.Grow(slices.Clip(e.row), len(s.Table.Columns)-len(e.row))
	for _, c := range s.Table.Columns[len(e.row):] {
		if c.Name == dynrow.FirstSeen {
			row = append(row, e.first)
		} else {
			row = append(row, e.row[len(e.row)-timeFromEnd])
		}
	}
	return row
}

// withDetails gives each row the fields of the page that it links to.
func (s *Set) withDetails(ctx context.Context, r reading, rows stream) stream {
	main, layout := &s.main.layout, &s.details.layout
	link, end, width := main.Index(main.Link), len(main.Columns)-sourceColumns, len(s.detailColumns())
	byLink := func(to []byte, row dynrow.Row) []byte { return appendSortable(to, &row[link], dynrow.URL) }
	return func(do func(entry) error) error {
		details, err := sorted(ctx, r.dir, layout.Columns, s.rowsOf(ctx, s.details, r), layout.AppendKey)
		if err != nil {
			return err
		}
		defer details.Close()
		var detail entry
		return inOrder(ctx, r.dir, main.Columns, rows, byLink, takeOne)(func(e entry) error {
			for details.Row() != nil && details.Row().sort <= e.sort {
				detail = takeLatest(details)
			}
			if details.Err() != nil {
				return details.Err()
			}
			more := make(dynrow.Row, width)
			if detail.sort == e.sort {
				more = detail.row[1 : 1+width]
				e.wanted = e.wanted || detail.wanted
			}
			e.row = slices.Concat(e.row[:end], more, e.row[end:])
			return do(e)
		})
	}
}
