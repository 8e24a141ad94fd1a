package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/lookup"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

const (
	// maxInlinks bounds the links collected: every page of a site may have one.
	maxInlinks = 1000
	// maxCandidates bounds the links that wait to be sifted.
	maxCandidates = 50_000
	// unknownDepth is that of a link from the LinkDB, which keeps none.
	unknownDepth = -1

	kindRedirect = "redirect"
	kindSitemap  = "sitemap"
)

// link notes a link, unless another from the same source has been.
func (t *teller) link(l Inlink) {
	in := &t.story.Inlinks
	switch {
	case t.linked[l.From]:
	case len(in.Links) == maxInlinks:
		in.More = true
	default:
		t.linked[l.From] = true
		in.Links = append(in.Links, l)
	}
}

// consider takes a link to a URL that some version of a page has had, and reports whether
// there is room for more. Links are sifted in batches, which grow while most turn out to be old.
func (t *teller) consider(l Inlink, to string) (more bool, err error) {
	if t.linked[l.From] {
		return true, nil
	}
	l.From, l.Anchor = strings.Clone(l.From), strings.Clone(l.Anchor)
	if to != t.story.URL {
		l.Through = to
	}
	t.candidates = append(t.candidates, l)
	if len(t.candidates) > min(maxInlinks+t.dropped, maxCandidates) {
		err = t.sift()
	}
	return !t.story.Inlinks.More, err
}

// sift keeps the candidates that their pages still have. It takes them in the order of the
// CrawlDB, so that no row group is read twice.
func (t *teller) sift() error {
	slices.SortStableFunc(t.candidates, func(a, b Inlink) int { return urlkey.Compare(a.From, b.From) })
	for _, l := range t.candidates {
		source, err := t.sources.Get(urlkey.Key{URL: l.From})
		if err != nil {
			return err
		}
		if t.isCurrent(l, source) {
			t.link(l)
		} else {
			t.dropped++
			t.wentWithSource = t.wentWithSource || source == nil && l.Rejected == ""
		}
	}
	t.candidates = t.candidates[:0]
	return nil
}

// isCurrent reports whether a link is in the latest version of its source, whose record may be nil.
func (t *teller) isCurrent(l Inlink, source *crawldb.Record) bool {
	switch {
	case l.Segment != "" && !t.merged(l.Segment):
		return true // it is later than any record
	case source == nil:
		return false
	case l.Kind == kindRedirect:
		return source.Location == t.story.URL
	case source.Signature == "":
		return false
	case l.Segment == "":
		// If the LinkDB has yet to see the latest version, that version's segment has the say.
		return t.isInLinkDB(source.Segment) || !slices.Contains(t.segments, source.Segment)
	}
	return source.Segment == l.Segment
}

// openLinks opens what the search for links reads. A crawl need not have a LinkDB.
func (t *teller) openLinks() (err error) {
	schema := dbtables.URLs().Schema.Only("url", "signature", "segment", "location")
	t.sources = versioned.NewIndex(t.Store, schema, t.crawlDB.Tables[versioned.Main])
	t.linkDB, err = t.story.Damage.LinkDB(t.Store, t.Dir)
	return err
}

// isInLinkDB reports whether the LinkDB has those links of a merged segment that passed.
func (t *teller) isInLinkDB(segment string) bool {
	return t.merged(segment) && t.linkDB.Merged[segment] >= t.crawlDB.Merged[segment]
}

// readLinkDB takes the LinkDB's links to a URL.
func (t *teller) readLinkDB(to string) error {
	for l, err := range lookup.At(t.Store, t.linkDB, dbtables.Links(), to) {
		if err != nil {
			return err
		}
		if more, err := t.consider(Inlink{From: l.From, Anchor: l.Anchor, depth: unknownDepth}, to); !more || err != nil {
			return err
		}
	}
	return t.sift()
}

// findLinks seeks a URL in the sorted runs of some segments' outlinks.
func (t *teller) findLinks(ctx context.Context, to string, names []string, budget *budget) error {
	for _, name := range names {
		if t.story.Inlinks.More || !budget.allows(name, fileCost) {
			continue
		}
		files, err := t.files(name, segdir.Outlinks)
		if err != nil {
			return err
		}
		for _, file := range files {
			if t.story.Inlinks.More || !budget.allows(name, seekCost) {
				break
			}
			if err := cmp.Or(ctx.Err(), t.readRun(to, name, file)); err != nil {
				return err
			}
		}
	}
	return t.sift()
}

func (t *teller) readRun(to, name, file string) error {
	// Most runs lack the URL, and one column is enough to tell.
	for l, err := range lookup.From(t.Store, table.Of[segments.Outlink]().Only("to_url"), file, to) {
		if err != nil || l.To != to {
			return err
		}
		break
	}
	schema := table.Of[segments.Outlink]().Only("from_url", "to_url", "anchor", "rejected", "rule", "kind", "depth")
	for l, err := range lookup.From(t.Store, schema, file, to) {
		if err != nil || l.To != to {
			return err
		}
		found := Inlink{From: l.From, Anchor: l.Anchor, Kind: l.Kind, Segment: name, Rejected: l.Rejected, Rule: l.Rule, depth: l.Depth}
		if more, err := t.consider(found, to); !more || err != nil {
			return err
		}
	}
	return nil
}

// eachRow visits a table of every segment, the latest first. Each row comes with its segment's name.
func eachRow[T any](ctx context.Context, t *teller, folder string, schema table.Schema[T], visit func(string, *T)) error {
	for _, name := range t.segments {
		files, err := t.files(name, folder)
		if err != nil {
			return err
		}
		for row, err := range table.Scan(t.Store, schema, files...) {
			if err != nil {
				return err
			}
			visit(name, row)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
