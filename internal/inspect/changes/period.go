package changes

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/units"
)

// Period runs from a time, or from a segment, until its End.
type Period struct {
	Start time.Time
	// Segment, if set, is the first that counts.
	Segment string
	// End is left out. It is zero for a period that lasts until now.
	End time.Time
	// Idle says that the period is that of the latest trawl crawl, which fetched nothing.
	Idle bool
	// origin says why a period was chosen for the user.
	origin string
}

// ParsePeriod reads a segment's name or path, or a time.
func ParsePeriod(text string) (Period, error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "since ") // as a heading is copied
	if name := path.Base(text); segdir.IsName(name) {
		if start, err := nameTime(name); err == nil {
			return Period{Start: start, Segment: name}, nil
		}
	}
	start, err := units.ParseTime(text)
	if err != nil {
		return Period{}, errors.New("give a segment, or a time such as 2026-01-31 or 2026-01-31T22:00:00Z")
	}
	return Period{Start: start}, nil
}

func nameTime(name string) (time.Time, error) {
	return units.ParseTime(name[:len("yyyyMMddHHmmss")])
}

// Until returns the period with an end.
func (p Period) Until(end time.Time) (Period, error) {
	if !end.After(p.Start) {
		return p, errors.New("the period would end before it starts; give a later time")
	}
	p.End = end
	return p, nil
}

func (p Period) String() string {
	until := display.If(!p.End.IsZero(), " until "+display.Time(p.End))
	switch {
	case p.Segment != "":
		return "from segment " + p.Segment + " on" + until
	case p.Start.IsZero():
		return "from the start" + until
	}
	return "since " + display.Time(p.Start) + until + p.origin
}

func (p Period) holds(c *dbtables.Change) bool {
	if !p.End.IsZero() && !c.At.Before(p.End) {
		return false
	}
	// Segments can share a second, so their names order them better than times.
	isNewParse := c.Change == dbtables.Changed && c.Segment == c.Previous // which may come long after its segment
	if p.Segment != "" && c.Segment != "" && !isNewParse {
		return c.Segment >= p.Segment
	}
	return !c.At.Before(p.Start)
}

// DefaultPeriod is that of the latest trawl crawl. If there was none, or stages have been run
// by hand since, it is the last day, whose start is rounded down to a multiple of step.
func DefaultPeriod(store storage.Store, dir crawldir.Folder, crawlDB *versioned.Snapshot, now time.Time, step time.Duration) (Period, error) {
	lastDay := Period{Start: now.Add(-24 * time.Hour).Truncate(step), origin: " (the last day)"}
	run, err := dir.LastRun(store)
	if err != nil || run.Started.IsZero() || run.InFuture(now) {
		return lastDay, err
	}
	latest := Period{Start: run.Started, origin: " (the latest trawl crawl)"}
	if !run.Ended.IsZero() && len(crawlDB.Merged) > 0 {
		made, err := created(store, dir, slices.Max(slices.Collect(maps.Keys(crawlDB.Merged))))
		if err != nil || made.After(run.Ended) {
			return lastDay, err
		}
		latest.Idle = made.Before(run.Started)
	}
	return latest, nil
}

// created goes by the name of a segment that is gone or damaged.
func created(store storage.Store, dir crawldir.Folder, name string) (time.Time, error) {
	s, err := segdir.Open(store, storage.Join(dir.Segments(), name))
	switch {
	case err == nil:
		return s.Created, nil
	case !segdir.IsMissing(err) && !storage.IsDamaged(err):
		return time.Time{}, err
	case segdir.IsName(name):
		return nameTime(name)
	}
	return time.Time{}, nil
}
