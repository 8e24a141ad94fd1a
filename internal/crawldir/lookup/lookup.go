// Package lookup finds one URL's rows in a crawl's tables, for commands that
// take no lock and may meet a writer at any moment.
package lookup

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"time"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
)

const (
	maxAttempts = 20
	// settle lets a writer finish removing a folder.
	settle = 100 * time.Millisecond
)

// Steady runs read again when a file has vanished under it, as files do when a
// commit or gc overtakes a reader. The same file missing twice is damage.
func Steady[T any](ctx context.Context, read func() (T, error)) (T, error) {
	seen := map[string]bool{}
	for {
		result, err := read()
		_, damaged := errors.AsType[*storage.DamagedError](err)
		if !damaged && !errors.Is(err, fs.ErrNotExist) || seen[err.Error()] || len(seen) == maxAttempts {
			return result, err
		}
		seen[err.Error()] = true
		select {
		case <-ctx.Done():
			return result, ctx.Err()
		case <-time.After(settle):
		}
	}
}

// Files returns the files of a segment's table, be it finished, under way or dropped.
func Files(s *segdir.Segment, folder string) ([]string, error) {
	if s.Bundle != "" {
		return s.FilesSoFar(folder)
	}
	store, dir := s.Store, s.Path(folder)
	files, err := table.Finished(store, dir)
	if errors.Is(err, fs.ErrNotExist) {
		files, err = table.Present(store, dir)
	}
	return table.Paths(dir, files), err
}

// From yields the rows of a sorted file from a URL on. It decodes no more of a
// row group than the caller takes.
func From[T any](store storage.Store, schema table.Schema[T], file, url string) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		rows, err := extsort.Open(store, schema, []string{file}, urlkey.Range{From: urlkey.Key{URL: url}})
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		rows.Rest(yield)
	}
}

// At yields a URL's rows in a table of the CrawlDB or the LinkDB, opening only
// the parts whose key range holds it.
func At[T any](store storage.Store, snapshot *versioned.Snapshot, t versioned.Table[T], url string) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for _, part := range snapshot.Tables[t.Folder] {
			if part.Rows == 0 || urlkey.Compare(part.Last.URL, url) < 0 {
				continue
			}
			if urlkey.Compare(part.First.URL, url) > 0 {
				return
			}
			for row, err := range From(store, t.Schema, part.Path, url) {
				if err == nil && t.Schema.Key(row).URL != url || !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

// Get returns a URL's only row in a table of the CrawlDB, or nil.
func Get[T any](store storage.Store, snapshot *versioned.Snapshot, t versioned.Table[T], url string) (*T, error) {
	for row, err := range At(store, snapshot, t, url) {
		if err != nil {
			return nil, err
		}
		return new(*row), nil
	}
	return nil, nil
}

// Find returns the first row of an unsorted table whose url is the one given,
// or nil. It reads the other columns only of the row group that holds it.
func Find[T any](store storage.Store, schema table.Schema[T], files []string, url string) (*T, error) {
	for _, file := range files {
		group, offset, err := locate(store, file, url)
		if err != nil {
			return nil, err
		}
		if offset >= 0 {
			return rowAt(store, schema, file, group, offset)
		}
	}
	return nil, nil
}

// locate returns a URL's row group and its place in it, which is -1 for none.
func locate(store storage.Store, file, url string) (group, offset int, err error) {
	r, err := table.Open(store, file, table.Schema[string]{Columns: []table.Column[string]{
		table.RequiredText("url", table.Free, func(s *string) *string { return s }),
	}})
	if err != nil {
		return 0, -1, err
	}
	defer r.Close()
	for {
		rows, err := r.Next()
		if len(rows) == 0 {
			return 0, -1, err
		}
		for i := range rows {
			if rows[i] == url {
				return group, offset + i, nil
			}
		}
		offset += len(rows)
		if r.AtGroupEnd() {
			group++
			offset = 0
		}
	}
}

func rowAt[T any](store storage.Store, schema table.Schema[T], file string, group, offset int) (*T, error) {
	r, err := table.Open(store, file, schema)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	r.SkipTo(group)
	for {
		rows, err := r.Next()
		if len(rows) == 0 {
			return nil, err
		}
		if offset < len(rows) {
			return new(rows[offset]), nil
		}
		offset -= len(rows)
	}
}

// InSegment is Find over one of a segment's tables.
func InSegment[T any](s *segdir.Segment, folder string, schema table.Schema[T], url string) (*T, error) {
	files, err := Files(s, folder)
	if err != nil {
		return nil, err
	}
	return Find(s.Store, schema, files, url)
}

// Scan yields the rows that one of a segment's tables has so far.
func Scan[T any](s *segdir.Segment, folder string, schema table.Schema[T]) iter.Seq2[*T, error] {
	files, err := Files(s, folder)
	if err != nil {
		return func(yield func(*T, error) bool) { yield(nil, err) }
	}
	return table.Scan(s.Store, schema, files...)
}
