package harvest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/harvest/walk"
	"example.com/trawl/internal/store/versioned"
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
	rejected, err := d.checkDetailsAgain(ctx, in)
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
		lacksRows := s.Records == 0 && s.End == harveststate.NoRecords || s.IsShort()
		switch {
		case s.Kind == harveststate.Keyword && check != nil && check.isRejected(d):
			revised = s.Restarted()
			revised.Pass = max(s.Pass, pass) // a pass of --new would stop short of the rows that were missed
		case s.Kind == harveststate.File && d.isMissing(s.Saved), s.Kind == harveststate.Detail && rejected.Has(s.Name):
			revised = s.Restarted()
		case hasOtherRules(s, rules):
			revised.Rules = rules
		case s.Kind != harveststate.Keyword || s.Pass < pass:
			continue
		case s.End == harveststate.Unlike:
			revised.End = ""
		case s.Ended(known) == harveststate.NeedsScripts, lacksRows && s.Rules != rules:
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
