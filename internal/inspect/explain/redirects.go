package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

const (
	// maxRedirects bounds the redirects collected: every lost page of a site may lead to its front page.
	maxRedirects = 100
	// quickRecords bounds the records that a quick search looks through for redirects.
	quickRecords = 1_000_000
)

// findRedirects finds the redirects to the URL in the segments, which say why one was not followed.
func (t *teller) findRedirects(ctx context.Context) error {
	schema := table.Of[segments.Fetch]().Only("url", "location", "error", "depth")
	err := eachRow(ctx, t, segdir.Fetch, schema, func(name string, row *segments.Fetch) {
		if row.Location != t.story.URL || len(t.candidates) == maxCandidates {
			return
		}
		l := Inlink{From: strings.Clone(row.URL), Kind: kindRedirect, Segment: name, depth: row.Depth}
		if reason, rule, _ := strings.Cut(row.Error, ": "); Reason(reason) == Filter || Reason(reason) == Trap {
			l.Rejected, l.Rule = reason, rule
		}
		t.candidates = append(t.candidates, l)
	})
	return cmp.Or(err, t.sift())
}

// findLinksThroughRedirects adds the URLs that redirect to this one, in any number of
// steps, and the pages that link to those.
func (t *teller) findLinksThroughRedirects(ctx context.Context) error {
	in := &t.story.Inlinks
	for ends := []string{t.story.URL}; len(ends) > 0 && !in.More; {
		known := len(in.Redirects)
		if err := t.findRedirectsTo(ctx, ends); err != nil {
			return err
		}
		ends = in.Redirects[known:]
		for _, url := range ends {
			if err := t.readLinkDB(url); err != nil {
				return err
			}
		}
	}
	// A page's links that passed are in the LinkDB, so the segments have their turn last.
	for _, url := range in.Redirects {
		if err := t.findLinks(ctx, url, t.segments, &t.extraBudget); err != nil {
			return err
		}
	}
	return nil
}

func (t *teller) findRedirectsTo(ctx context.Context, ends []string) error {
	in := &t.story.Inlinks
	records := table.Scan(t.Store, dbtables.URLs().Schema.Only("url", "location"), t.partsWithRedirects()...)
	return pages.Drain(ctx, records, func(r *crawldb.Record) error {
		switch {
		case r.Location == "", !slices.Contains(ends, r.Location), r.URL == t.story.URL:
		case len(in.Redirects) == maxRedirects:
			in.MoreRedirects = true
		default:
			in.Redirects = append(in.Redirects, strings.Clone(r.URL))
		}
		return nil
	})
}

// partsWithRedirects returns the parts of the CrawlDB to search. A quick search takes those that
// lie nearest to the URL, and for a page that is there, only those of its domain.
func (t *teller) partsWithRedirects() []string {
	all := t.crawlDB.Tables[versioned.Main]
	parts := slices.Clone(all)
	if t.isSoundAndQuick() {
		parts = slices.DeleteFunc(parts, func(p versioned.Part) bool { return !mayHoldDomainOf(p, t.story.URL) })
	}
	for !t.All && len(parts) > 1 && versioned.Rows(parts) > quickRecords {
		if urlkey.Compare(t.story.URL, parts[len(parts)/2].First.URL) >= 0 {
			parts = parts[1:]
		} else {
			parts = parts[:len(parts)-1]
		}
	}
	t.story.Inlinks.MoreRedirects = t.story.Inlinks.MoreRedirects || len(parts) < len(all)
	return versioned.Paths(parts)
}

// mayHoldDomainOf relies on the order of keys, which keeps a domain's hosts together.
func mayHoldDomainOf(p versioned.Part, url string) bool {
	domainOf := func(url string) string { return urlkey.Domain(urlkey.Host(url)) }
	surrounds := urlkey.Compare(p.First.URL, url) <= 0 && urlkey.Compare(url, p.Last.URL) <= 0
	return surrounds || domainOf(p.First.URL) == domainOf(url) || domainOf(p.Last.URL) == domainOf(url)
}
