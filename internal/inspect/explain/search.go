package explain

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/crawldir/lookup"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

// The budget for a stored URL, in URLs scanned. Opening a file and seeking in
// it costs about as much as scanning fileCost.
const (
	quickSearch = 600_000
	fileCost    = 4_000
	// seekCost is that of a seek in outlinks, which decodes half a row group of wide rows.
	seekCost = 4 * fileCost
	// extraSearch is a second budget, for the links that a stored URL's verdict does not rest
	// on: those that were not followed, and those to its redirects.
	extraSearch = 400 * seekCost
	// quickSegments bounds the segments in which those are sought for a page that is there.
	quickSegments = 70
)

// budget bounds the reading of segments.
type budget struct {
	left      int
	unlimited bool
	// skipped names the segments that it did not reach.
	skipped map[string]bool
}

// allows pays for some reading of a segment, if it can.
func (b *budget) allows(segment string, cost int) bool {
	if b.unlimited || cost <= b.left {
		b.left -= cost
		return true
	}
	b.skipped[segment] = true
	return false
}

func (t *teller) dir(name string) string { return storage.Join(t.Dir.Segments(), name) }

// open returns a segment, or nil if it is not there, or not yet. One that is damaged is named and left out.
func (t *teller) open(name string) (*segdir.Segment, error) {
	s, err := t.catalog.Open(name)
	if storage.IsDamaged(err) && !slices.Contains(t.story.Damage, err.Error()) {
		t.story.Damage = append(t.story.Damage, err.Error())
	}
	if segdir.IsMissing(err) || storage.IsDamaged(err) {
		return nil, nil
	}
	return s, err
}

// files returns the files that a segment has of a table, if any.
func (t *teller) files(name, folder string) ([]string, error) {
	s, err := t.catalog.At(name)
	if err != nil {
		return nil, err
	}
	return lookup.Files(s, folder)
}

func (t *teller) merged(name string) bool { return t.crawlDB.Merged[name] > 0 }

func (t *teller) searchStored(ctx context.Context) error {
	// A segment's name is the time of its making, so one that is named well
	// after the record's latest try was not part of it. The slack is for names
	// that ran ahead of a clock which was set back.
	const slack = time.Minute
	last := segdir.NextName(t.record.LastTry.Add(slack), "")
	names := slices.DeleteFunc(slices.Clone(t.segments), func(name string) bool {
		return t.merged(name) && (t.record.LastTry.IsZero() || name > last && name != t.record.Segment && !t.All)
	})
	// The budget goes first to the segment that is known to hold the page.
	if i := slices.Index(names, t.record.Segment); i > 0 {
		names = slices.Insert(slices.Delete(names, i, i+1), 0, t.record.Segment)
	}
	if err := t.findFetches(ctx, names); err != nil {
		return err
	}
	if err := t.readLinkDB(t.story.URL); err != nil {
		return err
	}
	if err := t.findLinks(ctx, t.story.URL, slices.DeleteFunc(slices.Clone(t.segments), t.isInLinkDB), &t.budget); err != nil {
		return err
	}
	// The LinkDB lacks the links that were not followed, such as those marked nofollow.
	inLinkDB := slices.DeleteFunc(slices.Clone(t.segments), func(name string) bool { return !t.isInLinkDB(name) })
	if t.isSoundAndQuick() && len(inLinkDB) > quickSegments {
		for _, name := range inLinkDB[quickSegments:] {
			t.extraBudget.skipped[name] = true
		}
		inLinkDB = inLinkDB[:quickSegments]
	}
	return t.findLinks(ctx, t.story.URL, inLinkDB, &t.extraBudget)
}

// isSoundAndQuick reports whether the search for links may stay close to the URL. It
// goes further for one that is no page, since whoever asks then has links to mend.
func (t *teller) isSoundAndQuick() bool { return !t.All && t.record != nil && t.record.Status.Live() }

func (t *teller) searchUnstored(ctx context.Context) error {
	if err := t.findLinks(ctx, t.story.URL, t.segments, &t.budget); err != nil {
		return err
	}
	if _, err := Normal(t.story.URL, t.rules.Schemes); err != nil {
		return nil //nolint:nilerr // text that is not a URL can only be found among the links
	}
	if err := t.readLinkDB(t.story.URL); err != nil {
		return err
	}
	if err := t.findFetches(ctx, t.segments); err != nil {
		return err
	}
	if err := t.findRedirects(ctx); err != nil {
		return err
	}
	if err := t.findRemoval(ctx); err != nil {
		return err
	}
	if len(t.story.Inlinks.Links) == 0 {
		if err := t.findUnread(ctx); err != nil {
			return err
		}
	}
	return t.findSimilar()
}

// findFetches collects the URL's outcomes. An unfinished segment is searched
// whatever it costs, as the record knows nothing of it.
func (t *teller) findFetches(ctx context.Context, names []string) error {
	for _, name := range names {
		if t.merged(name) && !t.budget.allows(name, fileCost) {
			continue
		}
		if err := cmp.Or(ctx.Err(), t.searchSegment(name)); err != nil {
			return err
		}
	}
	slices.SortStableFunc(t.story.Fetches, func(a, b Fetch) int { return b.FetchedAt.Compare(a.FetchedAt) })
	return nil
}

func (t *teller) searchSegment(name string) error {
	s, err := t.openIfHostIn(name)
	if s == nil {
		return err
	}
	if !t.merged(name) {
		if listed, err := t.isListed(s); err != nil {
			return err
		} else if listed {
			t.story.Listed = name
		}
	} else if !t.budget.allows(name, s.URLs+fileCost) {
		return nil
	}
	row, err := lookup.InSegment(s, segdir.Fetch, table.Of[segments.Fetch]().Without("headers"), t.story.URL)
	if row == nil {
		return err
	}
	t.story.Fetches = append(t.story.Fetches, FetchOf(name, row))
	if !t.merged(name) {
		t.story.Listed = name
	}
	if t.record == nil || name != t.record.Segment || t.record.Signature == "" || !t.budget.allows(name, s.URLs+fileCost) {
		return nil
	}
	data, err := lookup.InSegment(s, segdir.ParseData, table.Of[segments.ParseData](), t.story.URL)
	if err != nil {
		return err
	}
	t.story.Page = PageOf(data)
	return t.readCutMark(s)
}

func (t *teller) isListed(s *segdir.Segment) (bool, error) {
	entry, err := lookup.InSegment(s, segdir.Generate, table.Of[segments.Entry]().Only("url"), t.story.URL)
	return entry != nil, err
}

// openIfHostIn returns a segment unless its list of hosts rules the URL out:
// fetch follows no redirect to another host.
func (t *teller) openIfHostIn(name string) (*segdir.Segment, error) {
	files, err := t.files(name, segdir.KnownHosts)
	if err != nil {
		return nil, err
	}
	host, present := urlkey.Host(t.story.URL), len(files) == 0
	for _, file := range files {
		for state, err := range lookup.From(t.Store, hosts.Schema().Only("origin"), file, urlkey.First(host)) {
			if err != nil {
				return nil, err
			}
			present = present || urlkey.Host(state.Origin) == host
			break
		}
	}
	if !present {
		return nil, nil
	}
	return t.open(name)
}

// findRemoval looks in the change log, which outlives the segments.
func (t *teller) findRemoval(ctx context.Context) error {
	log := dbtables.Changes()
	for _, file := range versioned.Paths(t.crawlDB.Tables[log.Folder]) {
		for c, err := range table.Scan(t.Store, log.Schema.Only("url", "status", "changed_at"), file) {
			if err != nil {
				return err
			}
			if c.Status == "" && c.URL == t.story.URL {
				t.removed = c.At
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
