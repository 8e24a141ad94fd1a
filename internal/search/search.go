// Package search answers queries from a crawl's search index.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"example.com/trawl/internal/crawldir/searchindex"
	"example.com/trawl/internal/search/indexstore"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/shell"
	"example.com/trawl/internal/text/textrange"
)

// ErrNoIndex matches the error of a Search before the first trawl index has ended.
var ErrNoIndex = indexstore.ErrMissing

// The types of a search's results.
type (
	Results = searchindex.Results
	Hit     = searchindex.Hit
	Snippet = searchindex.Snippet
	Piece   = searchindex.Piece
)

// Index searches the latest version of a crawl's index. It neither waits for
// trawl index nor holds it up, and is safe for concurrent use.
type Index struct {
	folder indexstore.Folder
	// remedy is the command that makes the index.
	remedy string

	mu      sync.Mutex
	current *shared
}

// shared is an open version with a reference count. Its last user closes it.
type shared struct {
	*indexstore.Version
	users int
}

// Open returns the index of a crawl folder, which the caller closes. indexDir is
// the value of --index-dir, or empty. The index need not exist yet.
func Open(crawlDir, indexDir string) *Index {
	args := []string{"index", crawlDir}
	if indexDir == "" && storage.IsS3(crawlDir) {
		args = append(args, "--index-dir", "PATH")
	} else if indexDir != "" {
		args = append(args, "--index-dir", indexDir)
	}
	return &Index{folder: indexstore.Of(crawlDir, indexDir), remedy: shell.Command(args...)}
}

// Remedy returns the command that makes the index.
func (x *Index) Remedy() string { return x.remedy }

// AsOf returns when the version of the CrawlDB was made that the index reflects.
func (x *Index) AsOf() (time.Time, error) { return x.folder.AsOf() }

// Matches finds the words of a query in a text, in order and apart. best is the index of the
// one that starts the passage with the most of the query.
func (*Index) Matches(query, text string) (matches []textrange.Range, best int) {
	const passageBytes = 2 * snippetBytes
	m := newMarker(parse(query))
	passage := m.best(text, passageBytes)
	for _, mark := range m.marks(text) {
		if last := len(matches) - 1; last >= 0 && mark.start <= matches[last].End {
			matches[last].End = max(matches[last].End, mark.end)
		} else {
			matches = append(matches, textrange.Range{Start: mark.start, End: mark.end})
		}
	}
	if passage != nil {
		best = slices.IndexFunc(matches, func(r textrange.Range) bool { return r.End > passage[0].Start })
	}
	return matches, max(best, 0)
}

// Close frees the index's files, once the searches under way have ended.
func (x *Index) Close() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.current.release()
	x.current = nil
}

func (s *shared) release() {
	if s == nil {
		return
	}
	if s.users--; s.users == 0 {
		s.Close()
	}
}

func (x *Index) acquire() (*shared, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if m, err := x.folder.Manifest(); err != nil || x.current == nil || x.current.Name != m.Name {
		x.current.release()
		x.current = nil
		version, err := x.folder.Open()
		if err != nil {
			return nil, err
		}
		x.current = &shared{version, 1}
	}
	x.current.users++
	return x.current, nil
}

// Search returns at most limit hits, after the first offset. Any text is a query.
func (x *Index) Search(ctx context.Context, text string, limit, offset int) (Results, error) {
	results := Results{Hits: []Hit{}}
	version, err := x.acquire()
	if err != nil {
		return results, x.explain(err)
	}
	defer func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		version.release()
	}()
	limit, offset = min(max(limit, 0), version.Pages), min(max(offset, 0), version.Pages)
	q := parse(text)
	err = version.Guard(func() error {
		best, total, err := rank(ctx, version.Version, q, offset+limit)
		if err != nil {
			return err
		}
		results.Total = total
		best = best[min(offset, len(best)):]
		places, err := locate(ctx, version.Version, q, best)
		if err != nil {
			return err
		}
		marker := newMarker(q)
		for _, c := range best {
			page, err := version.Stored(c.url)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			results.Hits = append(results.Hits, Hit{
				URL: c.url, Title: oneLine(page.Title), Snippet: marker.snippetOf(page, places[c.doc]), Score: math.Round(c.score*1e4) / 1e4,
			})
		}
		return nil
	})
	return results, x.explain(err)
}

func (x *Index) explain(err error) error {
	if _, unusable := errors.AsType[*indexstore.UnusableError](err); unusable {
		return fmt.Errorf("%w; make it again with: %s --rebuild", err, x.remedy)
	} else if errors.Is(err, ErrNoIndex) {
		return fmt.Errorf("%w; make one with: %s", err, x.remedy)
	}
	return err
}
