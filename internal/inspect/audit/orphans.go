package audit

import (
	"context"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/url/urlkey"
)

// orphans finds the pages that a sitemap lists and no other page links to.
type orphans struct {
	// marks is sorted by the URL at which links have ended. There, a row without a
	// problem says that a page links to it, and comes before the entries of sitemaps.
	marks      *findings
	lastLinked string
}

func newOrphans(dir scratch.Dir) *orphans { return &orphans{marks: newFindings(dir)} }

// add takes a link that has come to its end. A site's front page needs no link to be found.
func (o *orphans) add(l *link, works bool) error {
	switch {
	case l.IsEntry && works && urlkey.Path(l.At) != "/":
		fault := auditstore.Fault{Problem: auditstore.Orphan, Detail: "no crawled page links to it"}
		fault.URL, fault.Redirects = l.route()
		return o.marks.addAt(urlkey.Key{URL: l.At, Then: l.Page + " " + fault.URL}, fault, l.Place)
	case l.Kind == kindSitemap, l.Kind == kindFeed, l.Kind == kindSeed, l.Page == l.At, l.At == o.lastLinked:
		return nil
	}
	o.lastLinked = l.At
	return o.marks.addAt(urlkey.Key{URL: l.At}, auditstore.Fault{}, auditstore.Place{})
}

func (o *orphans) report(ctx context.Context, into *findings) error {
	linked := ""
	return pages.Drain(ctx, inOrder(ctx, o.marks.sorter), func(mark *ranked) error {
		if mark.Problem == "" {
			linked = mark.key.URL
		}
		if mark.key.URL == linked {
			return nil
		}
		return into.add(mark.Fault, mark.Place)
	})
}
