// Package harvest drives the stages through a job's keywords and pages.
package harvest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/harvest/jobfile"
	"example.com/trawl/internal/harvest/walk"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/fetch"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/stage/rounds"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
	"example.com/trawl/internal/url/urlkey"
)

const (
	// A round ends after roundTime, so that the CrawlDB and the sink keep up.
	// It takes at most roundChains, which fetch holds in memory.
	roundTime   = 5 * time.Minute
	roundChains = 100_000
	// maxSweeps bounds how often one run comes back to the pages that failed.
	maxSweeps = 5
)

// Options says what to harvest.
type Options struct {
	stage.Env
	Dir crawldir.Folder
	// File is where Job was read from.
	File string
	Job  *jobfile.Job
	// Keywords, if any, take the place of the job's.
	Keywords []string
	Refresh  Refresh
	Progress func(line string)
}

// driver is a harvest under way.
type driver struct {
	Options
	// id names the job in the CrawlDB. A job that asks for other pages is another job.
	id      string
	spec    parse.Job
	pager   *paging.Pager
	session *fetch.Session
	// keywords iterates over this run's keywords, and chosen is the set of them.
	keywords func(ctx context.Context, visit func(string) error) error
	chosen   urlkey.Set
	sweeps   sweeps
	tally    tally
	report   Report
	// underOtherChecks has the job's segments that were fetched with another paging.expect or paging.total.
	underOtherChecks []*segdir.Segment
	// sinkErr is why the sink is behind, if it is.
	sinkErr error
}

// sweeps is how far a run has come. A sweep is a series of rounds that ends when each
// chain is done or has failed. Further sweeps retry the failed ones for as long as
// that yields new pages.
type sweeps struct {
	Count int
	// Start is when the first sweep began, and Since when the present one did. Pages
	// is how many pages had been harvested by then.
	Start, Since time.Time
	Pages        int64
	// Refused says why the site seems to block the harvest, once it does. That ends the run.
	Refused string
}

// begin returns a driver with a session, which the caller closes.
func begin(opts Options) (*driver, error) {
	d, err := newDriver(opts)
	if err == nil {
		d.session, err = fetch.NewSession(opts.Env)
	}
	return d, err
}

func newDriver(opts Options) (*driver, error) {
	d := &driver{Options: opts, id: opts.Job.Name + "-" + opts.Job.Request.ID(), report: Report{Job: opts.Job.Name, Dir: string(opts.Dir)}}
	file, err := filepath.Abs(opts.File)
	if err != nil {
		return nil, err
	}
	d.spec = parse.Job{File: file, Request: opts.Job.Request.WithoutSecrets(), Rules: opts.Job.Rules}
	if d.pager, err = opts.Job.Request.Compile(); err != nil {
		return nil, err
	}
	if len(opts.Keywords) > 0 && d.pager.KeywordKey() == "" {
		return nil, fmt.Errorf("%s has no {keyword} for --keyword to fill; add one to its url", opts.File)
	}
	d.keywords = opts.eachGiven
	return d, nil
}

func (o Options) eachGiven(ctx context.Context, visit func(string) error) error {
	if len(o.Keywords) == 0 {
		return o.Job.Keywords.Each(ctx, visit)
	}
	for _, keyword := range o.Keywords {
		if err := o.Job.Keywords.Cross(keyword, visit); err != nil {
			return err
		}
	}
	return nil
}

// eachKeyword visits a new chain for each keyword of this run.
func (d *driver) eachKeyword(ctx context.Context, visit func(harveststate.State) error) error {
	return d.keywords(ctx, func(name string) error {
		s := harveststate.State{Job: d.id, Kind: harveststate.Keyword, Name: name}
		if _, _, err := walk.CallOf(d.pager, &s); err != nil {
			return err
		}
		return errors.Join(visit(s), ctx.Err())
	})
}

// seeds marks the origins that the job names as a seed's, which exempts them from the address guard.
func (d *driver) seeds() (states []hosts.State) {
	for _, origin := range d.pager.Origins() {
		states = append(states, hosts.Seeds(origin)...)
	}
	return states
}

// Run harvests what is not harvested yet. If it gets as far as a report, an
// error is an *UnfinishedError.
func Run(ctx context.Context, opts Options) (Report, error) {
	start := opts.Now()
	d, err := begin(opts)
	if err != nil {
		return Report{}, err
	}
	defer d.session.Close()
	if err := d.Dir.RefusePart(d.Store); err != nil {
		return d.report, err
	}
	if d.pager.UsesBrowser() { // one that is missing shows before any segment is made
		if _, err := d.session.Tabs(); err != nil {
			return d.report, err
		}
	}
	unlock, err := d.Dir.Lock(d.Store)
	if err != nil {
		return d.report, err
	}
	defer unlock()
	// What an earlier run left comes first: it belongs to the pass before a refresh.
	for _, step := range []func(context.Context) error{d.resume, d.inject, d.fill, d.sweep, d.invert, d.fillAll, d.conclude} {
		if err := step(ctx); err != nil {
			return d.report, err
		}
	}
	d.report.Seconds = d.Now().Sub(start).Seconds()
	return d.report, d.report.shortfall(d.sinkErr)
}

// resume finishes this job's segments, and says when its rules have changed.
func (d *driver) resume(ctx context.Context) error {
	all, err := segdir.List(d.Store, d.Dir.Segments())
	if err != nil || len(all) == 0 {
		return err
	}
	own := slices.DeleteFunc(all, func(s *segdir.Segment) bool { return s.Job != d.id })
	unfinished, err := d.runner().Unfinished(own)
	if err != nil {
		return err
	}
	stale := 0
	for _, s := range own {
		old, err := parse.ReadJob(s)
		if err != nil {
			return err
		}
		if old.RulesID() != d.spec.RulesID() {
			stale++
		}
		if old.Request.ChecksID() != d.spec.Request.ChecksID() {
			d.underOtherChecks = append(d.underOtherChecks, s)
		}
	}
	for _, s := range unfinished {
		if _, err := d.complete(ctx, s.Dir, "resumed "+s.Name); err != nil {
			return err
		}
	}
	if stale > 0 && !d.Refresh.All && d.sweeps.Start.IsZero() {
		d.Note(fmt.Sprintf(`the rules have changed since %s; to apply them to the stored pages, run: for s in %s/*; do trawl parse --force "$s"; done; if keywords ended too soon under the old ones, use --refresh`,
			display.Plural(stale, "earlier segment"), shell.Quote(d.Dir.Segments())))
	}
	return nil
}

func (d *driver) sweep(ctx context.Context) (err error) {
	d.sweeps.Start = d.Now()
	for more := true; more && err == nil; {
		more, err = d.round(ctx)
	}
	return err
}

// round runs one round, if any chain is left in this sweep, and reports whether to go on.
func (d *driver) round(ctx context.Context) (more bool, err error) {
	at := &d.sweeps
	if at.Refused != "" {
		return false, nil
	}
	if at.Since.IsZero() {
		at.Since, at.Pages = d.Now(), d.tally.pages.Load()
	}
	dir, err := d.generate(ctx, func(s *harveststate.State) bool {
		return s.Error == "" || s.TriedAt.Before(at.Start) || !s.Lasting && s.TriedAt.Before(at.Since)
	})
	if dir != "" && err == nil {
		d.report.Rounds++
		if more, err = d.complete(ctx, dir, fmt.Sprintf("round %d", d.report.Rounds)); err == nil {
			err = d.fill(ctx)
		}
	}
	if more || err != nil {
		return more, err
	}
	at.Count++
	at.Since = time.Time{}
	return at.Count < maxSweeps && d.tally.pages.Load() != at.Pages, nil
}

// complete takes a segment through the stages, and reports whether it tried any page.
func (d *driver) complete(ctx context.Context, dir, label string) (bool, error) {
	fetched, _, err := d.runner().Complete(ctx, fetch.Options{
		Segment: dir, Deadline: d.Now().Add(roundTime), Session: d.session,
		Progress: func(line string) { d.progress(d.tally.String() + "; " + line) },
		Harvest:  walk.Mode(), Gained: d.tally.add,
	})
	if err != nil {
		return false, err
	}
	d.report.add(fetched)
	d.sweeps.Refused = cmp.Or(d.sweeps.Refused, fetched.Refused)
	fetched.Left = 0 // the next round takes them
	d.Note(label + ": " + fetched.Brief())
	return fetched.Listed > 0, nil
}

func (d *driver) invert(ctx context.Context) error {
	_, err := d.runner().InvertLinks(ctx)
	return err
}

func (d *driver) runner() rounds.Runner {
	return rounds.Runner{Env: d.Env, Dir: d.Dir, Progress: d.progress}
}

func (d *driver) progress(line string) {
	if d.Progress != nil {
		d.Progress(line)
	}
}
