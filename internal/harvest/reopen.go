package harvest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/harvest/walk"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/segments"
)

// reopen passes to revise a new state for each chain that has ended, and should not stay as it is.
func (d *driver) reopen(ctx context.Context, in *versioned.Snapshot, pass int, revise func(harveststate.State) error) error {
	known, err := d.known(in)
	if err != nil {
		return err
	}
	checked, err := d.checkAgain(ctx, in)
	if err != nil {
		return err
	}
	rules := d.spec.RulesID()
	for s, err := range d.stored(in) {
		if err != nil {
			return err
		}
		if s.End == "" || !d.concerns(s) {
			continue
		}
		revised, check := *s, checked[s.Name]
		revised.Revision++
		switch {
		case s.Kind == harveststate.Keyword && check != nil && check.isRejected(d):
			revised = s.Restarted()
			revised.Pass = max(s.Pass, pass) // a pass of --new would stop short of the rows that were missed
		case s.Kind == harveststate.File && d.isMissing(s.Saved):
			revised = s.Restarted()
		case s.Kind != harveststate.Keyword || s.Pass < pass:
			continue
		case s.End == harveststate.Unlike:
			revised.End = ""
		case s.Ended(known) == harveststate.NeedsScripts, (s.Records == 0 && s.End == harveststate.NoRecords || s.IsShort()) && s.Rules != rules:
			revised = s.Restarted()
		case check != nil:
			revised.Checks, revised.Total = d.spec.Request.ChecksID(), check.total
		case s.IsShort() && !s.Retried && s.End != harveststate.CaughtUp:
			revised = s.Restarted()
			revised.Retried = true
		default:
			continue
		}
		if err := revise(revised); err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) isMissing(saved string) bool {
	_, err := os.Stat(walk.PathOf(filepath.Dir(d.spec.File), saved))
	return saved != "" && errors.Is(err, fs.ErrNotExist)
}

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
	for _, segment := range d.underOtherChecks {
		if len(checks) == 0 {
			break
		}
		err := pages.Drain(ctx, segdir.Scan(segment, segdir.Content, table.Of[segments.Content]()), func(c *segments.Content) error {
			if check := checks[d.pager.NameOf(c.Keyword, c.Variables)]; check != nil {
				d.checkPage(check, c)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return checks, nil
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
