package audit

import (
	"context"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

// titles finds the pages that have no title, or that of another page of their host.
type titles struct {
	// candidates has a finding for every page, sorted by host and title.
	candidates *findings
}

func newTitles(dir scratch.Dir) *titles { return &titles{newFindings(dir)} }

// add takes an HTML page, unless it asks not to be listed under its URL. Its title then shows nowhere.
func (t *titles) add(page *segments.ParseData) error {
	if page.NoIndex || page.Canonical != "" && page.Canonical != page.URL {
		return nil
	}
	fault := auditstore.Fault{Problem: auditstore.RepeatedTitle, URL: page.URL, Detail: page.Title}
	key := urlkey.Key{URL: "title://" + urlkey.Host(page.URL) + "/" + page.Title, Then: page.URL}
	return t.candidates.addAt(key, fault, auditstore.Place{Page: page.URL})
}

func (t *titles) report(ctx context.Context, into *findings) error {
	// first is the first page with the latest title.
	var first auditstore.Finding
	return pages.Drain(ctx, t.candidates.sorted(ctx), func(page *auditstore.Finding) error {
		if page.Detail == "" {
			fault := auditstore.Fault{Problem: auditstore.MissingTitle, URL: page.URL, Detail: "the page has no title"}
			return into.add(fault, page.Place)
		}
		if page.Detail != first.Detail || urlkey.Host(page.URL) != urlkey.Host(first.URL) {
			first = *page
			return nil
		}
		if err := into.add(first.Fault, first.Place); err != nil { // a report has it once, however often it is added
			return err
		}
		return into.add(first.Fault, page.Place)
	})
}
