// Package crawl drives the stages in a loop.
package crawl

import (
	"context"
	"fmt"
	"io"
	"time"

	"example.com/trawl/internal/fetch"
	"example.com/trawl/internal/folder"
	"example.com/trawl/internal/generate"
	"example.com/trawl/internal/index"
	"example.com/trawl/internal/inject"
	"example.com/trawl/internal/linkdb"
	"example.com/trawl/internal/segment"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/textindex"
	"example.com/trawl/internal/updatedb"
	"example.com/trawl/internal/views"
)

// Options says what to crawl and when to stop. A limit of 0 is no limit.
type Options struct {
	stage.Env
	Dir folder.Folder
	// URLs and Seeds are injected first.
	URLs, Seeds []string
	Stdin       io.Reader

	Rounds, TopN, MaxPages int
	Ahead, TimeLimit       time.Duration
	Progress               func(line string)
	// Index ends the run by updating the search index, which IndexDir may put outside Dir.
	Index    bool
	IndexDir string
}

// driver is a crawl under way.
type driver struct {
	Options
	session  *fetch.Session
	start    time.Time
	deadline time.Time
	report   Report
	// last is the run before this one. URLs tried since asOf are not tried again.
	last folder.Run
	asOf time.Time
	// listed counts the URLs of this run's segments, for --max-pages.
	listed int
	// established says that the crawl had a page before this run.
	established bool
	unlock      func()
}

func begin(opts Options) (*driver, error) {
	session, err := fetch.NewSession(opts.Env)
	if err != nil {
		return nil, err
	}
	d := &driver{Options: opts, session: session, start: opts.Now().Truncate(time.Microsecond), report: Report{Dir: string(opts.Dir)}, unlock: func() {}}
	d.asOf = d.start
	if opts.TimeLimit > 0 {
		d.deadline = d.start.Add(opts.TimeLimit)
	}
	return d, nil
}

func (d *driver) lock() error {
	unlock, err := d.Dir.Lock(d.Store)
	if err == nil {
		d.unlock = unlock
	}
	return err
}

func (d *driver) close() {
	d.session.Close()
	d.unlock()
}

// Run injects the seeds, finishes what an earlier run left, fetches round after
// round, and inverts the links.
func Run(ctx context.Context, opts Options) (Report, error) {
	if opts.Index { // before the crawl, which may take days
		if err := textindex.Of(string(opts.Dir), opts.IndexDir).Check(); err != nil {
			return Report{}, err
		}
	}
	d, err := begin(opts)
	if err != nil {
		return Report{}, err
	}
	defer d.close()
	if err := d.inject(ctx); err != nil {
		return d.report, err
	}
	run, err := d.recordRun()
	if err != nil {
		return d.report, err
	}
	if err := d.resume(ctx); err != nil {
		return d.report, err
	}
	if err := d.loop(ctx); err != nil {
		return d.report, err
	}
	if err := d.finish(ctx); err != nil {
		return d.report, err
	}
	run.Ended = d.Now().UTC()
	if err := d.Dir.SaveRun(d.Store, run); err != nil {
		return d.report, err
	}
	if d.Index {
		indexed, err := index.Run(ctx, index.Options{Env: d.Env, Dir: d.Dir, IndexDir: d.IndexDir, Progress: d.Progress})
		if err != nil {
			return d.report, err
		}
		d.report.Index = &indexed
	}
	if len(d.report.Logins) > 0 {
		return d.report, &LoginError{d.report.Logins}
	}
	return d.report, d.checkSeeds()
}

// Resume finishes and merges every unfinished segment, and generates nothing.
func Resume(ctx context.Context, opts Options) (Report, error) {
	if _, err := opts.Dir.Open(opts.Store); err != nil {
		return Report{}, err
	}
	d, err := begin(opts)
	if err != nil {
		return Report{}, err
	}
	defer d.close()
	if err := d.lock(); err != nil {
		return d.report, err
	}
	if err := d.resume(ctx); err != nil {
		return d.report, err
	}
	if err := d.finish(ctx); err != nil || len(d.report.Logins) == 0 {
		return d.report, err
	}
	return d.report, &LoginError{d.report.Logins}
}

// inject puts in the seeds, and takes the folder's lock. That is first if the
// folder is there, and else only once the seeds have proved usable.
func (d *driver) inject(ctx context.Context) (err error) {
	db, missing := d.Dir.Open(d.Store)
	if missing == nil {
		if err := d.lock(); err != nil {
			return err
		}
		if d.established, err = d.hadPage(db); err != nil {
			return err
		}
	} else if err := d.Dir.RefusePart(d.Store); err != nil {
		return err
	}
	if err := d.readLastRun(); err != nil {
		return err
	}
	if len(d.URLs)+len(d.Seeds) == 0 {
		return missing
	}
	retry := !d.last.CutShort() // going on with a run gives no seed a second turn
	var fate seedFate
	if missing == nil {
		if fate, err = d.seedFate(db); err != nil {
			return err
		}
	}
	report, err := inject.Run(ctx, inject.Options{
		Env: d.Env, CrawlDB: d.Dir.CrawlDB(), Paths: d.Seeds, URLs: d.URLs, Stdin: d.Stdin,
		Retry: retry, RetryAll: retry && !fate.fetched, // checkSeeds told the user to run this again
	})
	if err != nil {
		return err
	}
	if report.Added+len(report.Dropped) > 0 {
		d.Note(report.String())
	}
	if missing != nil {
		return d.lock()
	}
	return nil
}

func (d *driver) resume(ctx context.Context) error {
	db, err := d.Dir.Open(d.Store)
	if err != nil {
		return err
	}
	all, err := segment.List(d.Store, d.Dir.Segments())
	if err != nil {
		return err
	}
	for _, s := range all {
		at, err := s.Stage()
		if err != nil {
			return err
		}
		if at < segment.Parsed || db.Merged[s.Name] < s.Revision {
			d.report.Resumed++
			if err := d.complete(ctx, s.Dir, "resumed "+s.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *driver) loop(ctx context.Context) error {
	for {
		if d.report.Stopped = d.limitReached(); d.report.Stopped != "" {
			return nil
		}
		topN := d.TopN
		left := d.MaxPages - d.listed
		if d.Settings.Generate.Order == "freshness" {
			left = d.MaxPages // generate takes off what this run has spent
		}
		if d.MaxPages > 0 && (topN == 0 || left < topN) {
			topN = left
		}
		generated, err := generate.Run(ctx, generate.Options{
			Env: d.Env, CrawlDB: d.Dir.CrawlDB(), Segments: d.Dir.Segments(), TopN: topN,
			Ahead: d.Ahead + d.start.Sub(d.asOf), AsOf: d.asOf,
		})
		if stage.IsNothing(err) {
			d.report.Stopped, d.report.NextDue = err.Error(), generated.NextDue
			if len(d.session.Logins.Troubles()) > 0 {
				d.report.Stopped = "nothing else is due, but some URLs wait for a login"
			}
			return nil
		} else if err != nil {
			return err
		}
		d.report.Rounds++
		before := d.report.Outcomes.Total()
		if err := d.complete(ctx, generated.Segment, fmt.Sprintf("round %d", d.report.Rounds)); err != nil {
			return err
		}
		if d.report.Outcomes.Total() == before && d.limitReached() == "" {
			d.report.Stopped = "stopped, as fetch.time_limit ended a round before any URL was tried"
			return nil
		}
	}
}

func (d *driver) limitReached() string {
	switch {
	case d.Rounds > 0 && d.report.Rounds >= d.Rounds:
		return "stopped at --depth; run it again to go on"
	case d.MaxPages > 0 && d.listed >= d.MaxPages:
		return "stopped at --max-pages; run it again to go on"
	case !d.deadline.IsZero() && !d.Now().Before(d.deadline):
		return "stopped at --time-limit; run it again to go on"
	}
	return ""
}

// complete takes a segment through whatever it lacks of fetch, parse and updatedb.
func (d *driver) complete(ctx context.Context, dir, label string) error {
	var maxURLs *int
	if d.MaxPages > 0 {
		maxURLs = new(d.MaxPages - d.listed)
	}
	fetched, err := fetch.Run(ctx, fetch.Options{
		Env: d.Env, Segment: dir, Partition: fetch.AllPartitions, Parse: true, Deadline: d.deadline, MaxURLs: maxURLs, Session: d.session,
		Progress: func(line string) { d.progress(label + ": " + line) },
	})
	if err != nil {
		return err
	}
	d.progress(label + ": updating the CrawlDB")
	merged, err := updatedb.Run(ctx, updatedb.Options{Env: d.Env, CrawlDB: d.Dir.CrawlDB(), Segments: segment.Choice{Paths: []string{dir}}})
	if err != nil {
		return err
	}
	d.listed += fetched.Listed
	d.report.add(fetched, merged)
	d.Note(fmt.Sprintf("%s: %s; %s", label, fetched.Brief(), stage.Plural(merged.Discovered, "new URL")) + fetched.OnRecords())
	return nil
}

func (d *driver) progress(line string) {
	if d.Progress != nil {
		d.Progress(line)
	}
}

func (d *driver) finish(ctx context.Context) error {
	names, err := segment.Names(d.Store, d.Dir.Segments())
	if err != nil {
		return err
	}
	if len(names) > 0 {
		d.progress("inverting the links")
		inverted, err := linkdb.Run(ctx, linkdb.Options{Env: d.Env, LinkDB: d.Dir.LinkDB(), Segments: segment.Choice{Dir: d.Dir.Segments()}})
		if err != nil {
			return err
		}
		d.report.Links = inverted.Total
	}
	db, err := d.Dir.Open(d.Store)
	if err != nil {
		return err
	}
	d.report.total(db)
	d.report.Logins = d.session.Logins.Troubles()
	d.report.Seconds = d.Now().Sub(d.start).Seconds()
	return views.Renew(d.Store, d.Dir) // the folder may have been moved
}
