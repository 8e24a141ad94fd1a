package audit

import (
	"context"
	"strings"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/lookup"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/shelf"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/segments"
)

// landings knows the crawl's redirects that set a fragment of their own. The CrawlDB has
// their targets without it, so they are sought in the segments, once a link needs them.
type landings struct {
	*auditor
	isRead bool
	// byURL has the latest such redirect of each URL.
	byURL shelf.Shelf[auditstore.Answer]
}

// fragmentOf returns the fragment that one of the crawl's redirects sets, or "".
func (l *landings) fragmentOf(ctx context.Context, redirect *auditstore.Answer) (string, error) {
	if !l.isRead {
		l.isRead = true
		if err := l.read(ctx); err != nil {
			return "", err
		}
	}
	landing, _, err := l.byURL.Get(redirect.URL)
	if !landing.At.Equal(redirect.At) {
		return "", err
	}
	return landing.Fragment, err
}

func (l *landings) read(ctx context.Context) error {
	all, err := segdir.List(l.Store, l.Dir.Segments())
	if err != nil {
		return err
	}
	schema := table.Of[segments.Fetch]().Only("url", "fetched_at", "headers")
	for _, s := range all {
		err := pages.Drain(ctx, lookup.Scan(s, segdir.Fetch, schema), func(row *segments.Fetch) error {
			if fragment := fragmentSetBy(row); fragment != "" {
				l.byURL.Put(strings.Clone(row.URL), auditstore.Answer{At: row.FetchedAt, Fragment: fragment})
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fragmentSetBy returns the fragment of a redirect's Location, with its "#", or "".
func fragmentSetBy(row *segments.Fetch) string {
	if _, fragment, found := strings.Cut(row.Headers["location"], "#"); found {
		return "#" + fragment
	}
	return ""
}
