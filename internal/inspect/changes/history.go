package changes

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

// runGap is the pause that parts two runs of which there is no record: harvests,
// stages that were run by hand, and the crawls of earlier releases.
const runGap = 10 * time.Minute

// PastRun is a run that changed something. It counts the steps in the log.
type PastRun struct {
	Since time.Time `json:"since"`
	// Until is when the next run began, and zero for the last.
	Until time.Time `json:"until,omitzero"`
	Counts
}

// Period returns the period of this run alone.
func (r PastRun) Period() Period { return Period{Start: r.Since, End: r.Until} }

// Counts counts pages by what happened to them.
type Counts struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
}

func (c *Counts) count(change string) {
	switch change {
	case dbtables.Added:
		c.Added++
	case dbtables.Removed:
		c.Removed++
	default:
		c.Changed++
	}
}

func (c *Counts) merge(other Counts) {
	c.Added += other.Added
	c.Changed += other.Changed
	c.Removed += other.Removed
}

// Summary leaves out the counts that are zero.
func (c Counts) Summary() string {
	part := func(n int, word string) string { return display.If(n > 0, display.Number(n)+" "+word) }
	return display.Join(", ", part(c.Added, "added"), part(c.Changed, "changed"), part(c.Removed, "removed"))
}

// History returns the runs that changed some page, the latest first.
func History(ctx context.Context, store storage.Store, dir crawldir.Folder, crawlDB *versioned.Snapshot) ([]PastRun, error) {
	last, err := dir.LastRun(store)
	if err != nil && !storage.IsDamaged(err) { // without it, the runs are parted by runGap
		return nil, err
	}
	recorded := last.Spans()
	stretches := map[stretchKey]*stretch{}
	log := dbtables.Changes()
	entries := table.Scan(store, log.Schema.Only("change", "changed_at", "kind"), versioned.Paths(crawlDB.Tables[log.Folder])...)
	err = pages.Drain(ctx, entries, func(c *dbtables.Change) error {
		if c.Kind != "" {
			return nil
		}
		key := stretchAt(recorded, c.At)
		if stretches[key] == nil {
			stretches[key] = &stretch{stretchKey: key, first: c.At, last: c.At}
		}
		stretches[key].add(c)
		return nil
	})
	runs := runsOf(recorded, slices.SortedFunc(maps.Values(stretches), func(a, b *stretch) int { return a.first.Compare(b.first) }))
	slices.Reverse(runs)
	return runs, err
}

// stretchKey names a recorded run, or a minute that lies in none.
type stretchKey struct {
	// begun counts the recorded runs that had begun by then.
	begun  int
	inRun  bool
	minute int64
}

func stretchAt(recorded []crawldir.Span, at time.Time) stretchKey {
	begun, _ := slices.BinarySearchFunc(recorded, at.Add(1), func(s crawldir.Span, t time.Time) int { return s.Started.Compare(t) })
	if begun > 0 && (recorded[begun-1].Ended.IsZero() || !at.After(recorded[begun-1].Ended)) {
		return stretchKey{begun: begun, inRun: true}
	}
	return stretchKey{begun: begun, minute: at.Unix() / 60}
}

// stretch sums up some neighbouring entries of the log.
type stretch struct {
	stretchKey
	first, last time.Time
	Counts
}

func (s *stretch) add(c *dbtables.Change) {
	s.count(c.Change)
	if c.At.Before(s.first) {
		s.first = c.At
	} else if c.At.After(s.last) {
		s.last = c.At
	}
}

// runsOf joins the stretches that belong to one run. Both are in the order of time.
func runsOf(recorded []crawldir.Span, stretches []*stretch) []PastRun {
	runs := []PastRun{}
	for i, s := range stretches {
		if i > 0 && s.goesOnFrom(stretches[i-1]) {
			runs[len(runs)-1].merge(s.Counts)
			continue
		}
		run := PastRun{Since: s.first.UTC(), Counts: s.Counts}
		if s.inRun {
			run.Since = recorded[s.begun-1].Started.UTC()
		}
		if len(runs) > 0 {
			runs[len(runs)-1].Until = run.Since
		}
		runs = append(runs, run)
	}
	return runs
}

func (s *stretch) goesOnFrom(before *stretch) bool {
	return !s.inRun && !before.inRun && s.begun == before.begun && s.first.Sub(before.last) <= runGap
}
