package harvest

import (
	"context"
	"strings"
	"time"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

// This file tries a job's new rules on the pages that are stored.

// check is what new rules for paging.expect and paging.total make of a keyword's stored pages.
type check struct {
	state harveststate.State
	// total is that of its first page. hasLast says that its last is still stored, and lastFails that expect rejects it.
	total              *int
	hasLast, lastFails bool
}

// isRejected also holds where gc has taken the empty page that ended the keyword.
func (c *check) isRejected(d *driver) bool {
	return c.lastFails || !c.hasLast && c.state.End == harveststate.NoRecords && d.pager.Expects()
}

// checkAgain applies new checks to the keywords that have ended under others.
func (d *driver) checkAgain(ctx context.Context, in *versioned.Snapshot) (map[string]*check, error) {
	checks, id := map[string]*check{}, d.spec.Request.ChecksID()
	if len(d.underOtherChecks) == 0 {
		return checks, nil
	}
	for s, err := range d.stored(in) {
		if err != nil {
			return nil, err
		}
		if s.Kind == harveststate.Keyword && s.End != "" && s.End != harveststate.Unlike && s.Checks != id && d.concerns(s) {
			checks[s.Name] = &check{state: harveststate.State{End: s.End, Pages: s.Pages, Began: s.Began, TriedAt: s.TriedAt}}
		}
	}
	if len(checks) == 0 {
		return checks, nil
	}
	return checks, eachPage(ctx, d.underOtherChecks, func(c *segments.Content) {
		if check := checks[d.pager.NameOf(c.Keyword, c.Variables)]; check != nil {
			d.checkPage(check, c)
		}
	})
}

func (d *driver) checkPage(check *check, c *segments.Content) {
	s := &check.state
	if c.Page == 1 && !c.NoRecords && !c.FetchedAt.Before(s.Began) {
		check.total = d.pager.Total(d.session.Tools.Source(c))
	}
	if c.Page > 0 && c.Page == s.Pages && !c.FetchedAt.Before(s.TriedAt) {
		check.hasLast = true
		check.lastFails = d.pager.Check(d.session.Tools.Source(c)) != nil
	}
}

// hasOtherRules reports whether a chain is a detail page that was taken under other rules than the given ones.
func hasOtherRules(s *harveststate.State, rules string) bool {
	return s.Kind == harveststate.Detail && s.End == harveststate.Fetched && s.Rules != rules
}

// checkDetailsAgain returns the detail pages that earlier rules took, and from which the present ones get nothing.
func (d *driver) checkDetailsAgain(ctx context.Context, in *versioned.Snapshot) (*urlkey.Set, error) {
	rejected, rules := new(urlkey.Set), d.spec.RulesID()
	fetchedAt := map[string]time.Time{}
	for s, err := range d.stored(in) {
		if err != nil {
			return nil, err
		}
		if hasOtherRules(s, rules) {
			fetchedAt[strings.Clone(s.Name)] = s.TriedAt
		}
	}
	if len(fetchedAt) == 0 {
		return rejected, nil
	}
	extractor, err := extract.Compile(d.spec.Rules)
	if err != nil {
		return nil, err
	}
	own, err := d.ownSegments()
	if err != nil {
		return nil, err
	}
	defer rejected.Seal()
	return rejected, eachPage(ctx, own, func(c *segments.Content) {
		at, wanted := fetchedAt[c.Requested]
		if !wanted || c.NoRecords || c.FetchedAt.Before(at) {
			return
		}
		if givesNothing(extractor, d.session.Tools.Source(c)) {
			rejected.Add(c.Requested)
		}
	})
}

func givesNothing(extractor *extract.Extractor, page *extract.Page) bool {
	applied := false
	for i := range extractor.Tables() {
		result := extractor.Details(page, i)
		if len(result.Rows) > 0 {
			return false
		}
		applied = applied || result.Applied
	}
	return applied
}

func eachPage(ctx context.Context, in []*segdir.Segment, visit func(*segments.Content)) error {
	for _, segment := range in {
		err := pages.Drain(ctx, segdir.Scan(segment, segdir.Content, table.Of[segments.Content]()), func(c *segments.Content) error {
			visit(c)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
