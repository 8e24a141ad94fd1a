package serve

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/inspect/changes"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/units"
)

const (
	maxDiff = 32 << 10
	// maxRuns bounds the runs that are offered.
	maxRuns = 400
)

type changeList struct {
	form
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	changes.Counts
	Runs []changes.PastRun `json:"runs"`
	// Idle says that the latest run fetched nothing, and that an earlier one is shown in its place.
	Idle bool `json:"idle,omitempty"`
	// Damage says why there are no diffs, if a segment cannot be read.
	Damage string `json:"damage,omitempty"`
	paging
	Changes []shownChange `json:"changes"`
}

type shownChange struct {
	changes.Change
	Rows []changes.Row `json:"-"`
}

type changeCaches struct {
	runs  cache[runsKey, []changes.PastRun]
	lists cache[changesKey, *listing[changes.Counts]]
	diffs cache[diffsKey, []shownChange]
}

// runsKey has the times of the latest run, as those change without a new version.
type runsKey struct {
	version
	started, ended int64
}

type changesKey struct {
	version
	period changes.Period
}

type diffsKey struct {
	changesKey
	kind string
	page int
}

func (s *server) readChanges(ctx context.Context, r request) (list changeList, err error) {
	list.Changes = []shownChange{}
	if list.paging, err = r.paging("page", maxPage); err != nil {
		return list, err
	}
	kind := r.Get("change")
	if !slices.Contains([]string{"", dbtables.Added, dbtables.Changed, dbtables.Removed}, kind) {
		return list, badQuery("change must be added, changed or removed")
	}
	runs, err := s.pastRuns(ctx, r)
	if err != nil {
		return list, err
	}
	list.Runs = runs[:min(len(runs), maxRuns)]
	period, err := r.period(runs)
	if err != nil {
		list.Mistake = err.Error()
	}
	if err != nil || r.crawlDB.Version == 0 {
		return list, err
	}
	if period == (changes.Period{}) {
		if period, list.Idle, err = s.usualPeriod(r, runs); err != nil {
			return list, err
		}
	}
	err = list.fill(ctx, s, diffsKey{changesKey{r.version, period}, kind, list.Page})
	return list, err
}

func (s *server) pastRuns(ctx context.Context, r request) ([]changes.PastRun, error) {
	last, err := s.Dir.LastRun(s.Store)
	if err != nil && !storage.IsDamaged(err) { // the overview names it
		return nil, err
	}
	key := runsKey{r.version, last.Started.UnixNano(), last.Ended.UnixNano()}
	return s.changes.runs.get(ctx, s, key, untilReplaced, func() ([]changes.PastRun, error) {
		return changes.History(ctx, s.Store, s.Dir, r.crawlDB)
	})
}

// period reads the parameter "run", or else "since" and "until". Without any, it is zero.
func (r request) period(runs []changes.PastRun) (period changes.Period, err error) {
	if text := r.Get("run"); text != "" {
		at, err := units.ParseTime(text)
		i := slices.IndexFunc(runs, func(run changes.PastRun) bool { return !run.Since.After(at) })
		if err != nil || i < 0 {
			return period, badQuery("run: the crawl has no run at that time; choose one from the list")
		}
		return runs[i].Period(), nil
	}
	if text := strings.TrimSpace(r.Get("since")); text != "" {
		if period, err = changes.ParsePeriod(text); err != nil {
			return period, badQuery("since: %v", err)
		}
	}
	if text := strings.TrimSpace(r.Get("until")); text != "" {
		end, err := units.ParseTime(text)
		if err == nil {
			period, err = period.Until(end)
		}
		if err != nil {
			return period, badQuery("until: %v", err)
		}
	}
	return period, nil
}

// usualPeriod is that of trawl changes. But if the latest run found nothing due, it is the last that changed something.
func (s *server) usualPeriod(r request, runs []changes.PastRun) (_ changes.Period, isIdle bool, err error) {
	// A last day that moves on with each request could not be cached, so it begins on the hour.
	period, err := changes.DefaultPeriod(s.Store, s.Dir, r.crawlDB, s.Now(), time.Hour)
	if storage.IsDamaged(err) {
		return period, false, nil // the last day
	}
	if period.Idle && len(runs) > 0 {
		return runs[0].Period(), true, err
	}
	return period, false, err
}

// fill gives a list the page that is asked for.
func (l *changeList) fill(ctx context.Context, s *server, key diffsKey) error {
	all, err := s.changes.lists.get(ctx, s, key.changesKey, untilReplaced, func() (*listing[changes.Counts], error) {
		return s.listChanges(ctx, key.period)
	})
	if err != nil {
		return err
	}
	l.Since, l.Until, l.Counts = key.period.Start.UTC(), key.period.End.UTC(), all.about
	some, err := pageOf[changes.Change](ctx, s, all, scratch.Query{Group: key.kind}, &l.paging)
	if err != nil {
		return err
	}
	l.Changes, err = s.changes.diffs.get(ctx, s, key, untilReplaced, func() ([]shownChange, error) { return s.compare(ctx, some) })
	if storage.IsDamaged(err) { // the list itself needs no segment
		l.Damage = err.Error()
		return nil
	}
	return err
}

func (s *server) listChanges(ctx context.Context, period changes.Period) (*listing[changes.Counts], error) {
	return newListing(func(add func(scratch.Entry) error) (changes.Counts, error) {
		report, err := changes.Run(ctx, changes.Options{Env: s.Env, Dir: s.Dir, Since: &period, Each: func(c changes.Change) error {
			value, err := json.Marshal(c)
			if err != nil {
				return err
			}
			return add(scratch.Entry{Values: []string{string(value)}, Group: c.Change})
		}})
		return report.Counts, err
	})
}

func (s *server) compare(ctx context.Context, some []changes.Change) ([]shownChange, error) {
	rows := map[string][]changes.Row{}
	err := changes.Compare(ctx, pages.Reader{Store: s.Store, Segments: s.Dir.Segments()}, some, func(c *changes.Change) {
		var isWhole bool
		if rows[c.URL], isWhole = changes.Abridge(c.Diff, maxDiff); !isWhole {
			c.Diff, c.Note = changes.Unified(rows[c.URL], false), "the diff is shortened; trawl changes --diff prints all of it"
		}
	})
	shown := make([]shownChange, len(some))
	for i, c := range some {
		shown[i] = shownChange{c, rows[c.URL]}
	}
	return shown, err
}

// Shows reports whether the list is that of one run.
func (l changeList) Shows(run changes.PastRun) bool {
	return run.Since.Equal(l.Since) && run.Until.Equal(l.Until)
}

// ShowsRun reports whether it is that of any.
func (l changeList) ShowsRun() bool { return slices.ContainsFunc(l.Runs, l.Shows) }

// Fate says why a page was removed, or what else has happened to it than an edit.
func (c shownChange) Fate() string {
	switch {
	case c.Reason == changes.Redirects:
		return "now redirects"
	case c.Reason != "" || c.Change.Change != dbtables.Removed:
		return c.Reason
	case c.Status == "":
		return "dropped by a filter"
	}
	return string(c.Status)
}
