// Package status sums up a crawl folder.
package status

import (
	"context"
	"slices"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/lookup"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
)

// DefaultLimit is how many hosts and segments are shown unless more are asked for.
const DefaultLimit = 10

// Options says what to sum up.
type Options struct {
	Store storage.Store
	Dir   crawldir.Folder
	Now   time.Time
	// Limit is how many of the largest hosts to name, and of the latest segments to print.
	Limit int
	// Settings loads the crawl's. It is called only if some round was lean.
	Settings func() (*conf.Settings, error)
}

// Status is the state of a crawl at one version of its CrawlDB.
type Status struct {
	Dir string    `json:"dir"`
	At  time.Time `json:"at"`
	Census
	Links int `json:"links"`
	Outlook
	State State `json:"state"`
	// CrawlStarted and CrawlEnded are those of the latest trawl crawl.
	CrawlStarted time.Time `json:"crawl_started,omitzero"`
	CrawlEnded   time.Time `json:"crawl_ended,omitzero"`
	Segments     []Segment `json:"segments"`
	Damage       Damage    `json:"damage,omitempty"`
	Next         Next      `json:"next"`

	limit int
	// clockWasAhead says that the latest trawl crawl is dated in the future.
	clockWasAhead bool
}

// Next is the command to run next.
type Next struct {
	Command string `json:"command"`
	Why     string `json:"why"`
}

// Read sums up a crawl. It takes no lock.
func Read(ctx context.Context, opts Options) (Status, error) {
	counter := NewCounter(opts.Store, opts.Now, opts.Limit)
	return lookup.Steady(ctx, func() (Status, error) {
		s := Status{Dir: string(opts.Dir), At: opts.Now.UTC(), limit: opts.Limit}
		crawlDB, err := opts.Dir.Open(opts.Store)
		if err != nil {
			return s, err
		}
		linkDB, err := s.Damage.LinkDB(opts.Store, opts.Dir)
		if err != nil {
			return s, err
		}
		s.Links = versioned.Rows(linkDB.Tables[versioned.Main])
		run, err := s.Damage.LastRun(opts.Store, opts.Dir)
		if err != nil {
			return s, err
		}
		s.CrawlStarted, s.CrawlEnded = run.Started, run.Ended
		s.clockWasAhead = run.InFuture(opts.Now)
		if s.Segments, err = ListSegments(ctx, opts.Store, opts.Dir.Segments(), crawlDB.Merged); err != nil {
			return s, err
		}
		s.Damage = append(s.Damage, DamageIn(s.Segments)...)
		s.Census, err = counter.Count(ctx, crawlDB)
		if err != nil {
			return s, err
		}
		if s.Outlook, err = Assess(ctx, opts, crawlDB, run, &s.Census); err != nil {
			return s, err
		}
		s.State, err = ReadState(opts, crawlDB, s.Outlook, func() ([]Segment, error) { return s.Segments, nil })
		s.Next = s.next(opts.Dir, linkDB.Merged)
		return s, err
	})
}

func (s *Status) next(dir crawldir.Folder, inverted map[string]int) Next {
	crawl := s.crawlCommand(dir)
	switch {
	case s.State.Name == Running:
		return Next{shell.Command("serve", s.Dir), "to watch it run"}
	case len(s.Damage) > 0:
		return Next{shell.Command("check", s.Dir), "for the remedy to the damage"}
	case s.clockWasAhead:
		return Next{crawl, "once you have checked this machine's clock: the latest crawl is dated in the future"}
	case s.State.Name == Stopped:
		return Next{s.State.GoOn, "to go on from where it stopped"}
	case s.URLs == 0:
		return Next{shell.Command("crawl", "URL", "--dir", s.Dir), "as the CrawlDB is empty"}
	case s.Due.Now == 0 && s.Due.Next.IsZero():
		return Next{shell.Command("harvest", "JOB.toml", "--dir", s.Dir), "to go on or to see how it stands: only harvests use this folder"}
	case s.Due.Now > 0:
		return Next{crawl, "to fetch what is due"}
	case slices.ContainsFunc(s.Segments, func(g Segment) bool { return inverted[g.Name] < g.Revision }):
		return Next{shell.Command("linkdb", dir.LinkDB(), "--dir", dir.Segments()), "to bring the LinkDB up to date"}
	}
	return Next{crawl, "once more falls due, at " + display.When(s.Due.Next, s.At)}
}
