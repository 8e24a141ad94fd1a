package serve

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/searchindex"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
)

const (
	hitsPerPage = 10
	// maxSearchPage bounds memory, since all hits ahead of a page are ranked.
	maxSearchPage = 100
)

type hitList struct {
	// Indexed is false until trawl index has run, and there are then no hits.
	Indexed bool `json:"indexed"`
	paging
	Hits []searchindex.Hit `json:"hits"`
	// Behind counts the pages that were added, changed or removed since the index was made.
	Behind int `json:"behind"`
	// Remedy is the command that makes the index, or brings it up to date.
	Remedy string `json:"-"`
	// Unavailable says why this build cannot search, or is empty.
	Unavailable string `json:"unavailable,omitempty"`
}

func (s *server) readSearch(ctx context.Context, r request) (list hitList, err error) {
	if list.paging, err = r.paging("page", maxSearchPage); err != nil {
		return list, err
	}
	list.PerPage = hitsPerPage
	if _, missing := s.Search(); missing != nil {
		list.Unavailable = missing.Error()
		return list, nil
	}
	results, err := inTurn(ctx, s.lookups, func() (searchindex.Results, error) {
		return s.index.Search(ctx, strings.TrimSpace(r.Get("q")), list.PerPage, list.offset())
	})
	list.Indexed = !errors.Is(err, searchindex.ErrMissing)
	list.Remedy = s.index.Remedy()
	list.Total, list.Hits = results.Total, results.Hits
	if !list.Indexed {
		return list, nil
	} else if err != nil {
		return list, err
	}
	list.Behind, err = s.changesSinceIndex(ctx, r)
	return list, err
}

// indexedAsOf returns the time up to which the index knows the crawl, or zero if there is none that can be read.
func (s *server) indexedAsOf() time.Time {
	if s.index == nil {
		return time.Time{}
	}
	asOf, _ := s.index.AsOf() // a search says what is wrong with the index
	return asOf
}

type lagKey struct {
	version
	asOf int64
}

// changesSinceIndex goes by the records, as a new version of the CrawlDB need not change any page.
func (s *server) changesSinceIndex(ctx context.Context, r request) (int, error) {
	asOf := s.indexedAsOf()
	if asOf.IsZero() || asOf.Equal(r.crawlDB.Created) {
		return 0, nil
	}
	return s.indexLag.get(ctx, s, lagKey{r.version, asOf.UnixNano()}, untilReplaced, func() (n int, _ error) {
		schema := dbtables.URLs().Schema.Only("last_change", "kind")
		records := table.Scan(s.Store, schema, versioned.Paths(r.crawlDB.Tables[versioned.Main])...)
		err := pages.Drain(ctx, records, func(record *crawldb.Record) error {
			if record.Kind == "" && record.LastChange.After(asOf) {
				n++
			}
			return nil
		})
		return n, err
	})
}
