// Package crawl drives the stages in a loop.
package crawl

import (
	"context"
	"fmt"
	"io"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/alarm"
	"example.com/trawl/internal/crawldir/duckviews"
	"example.com/trawl/internal/crawldir/resident"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/crawldir/trouble"
	"example.com/trawl/internal/harvest/walk"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/fetch"
	"example.com/trawl/internal/stage/generate"
	"example.com/trawl/internal/stage/inject"
	"example.com/trawl/internal/stage/rounds"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/url/seeds"
)

// Options says what to crawl and when to stop.
type Options struct {
	stage.Env
	Dir crawldir.Folder
	// URLs and Seeds are injected first.
	URLs, Seeds []string
	SeedFormat  seeds.Format
	Stdin       io.Reader

	Limits
	// Partitions is how many lists a round is cut into, or 0 for one.
	Partitions int
	Progress   func(line string)
	// Index ends the run by updating the search index, which IndexDir may put outside Dir.
	Index    bool
	IndexDir string
}

// Limits say what is due and when to stop. A limit of 0 is no limit.
type Limits struct {
	Rounds, TopN, MaxPages int
	Ahead, TimeLimit       time.Duration
	// All makes every stored URL due as the run begins.
	All bool
}

// Memory is what a run carries from one round to the next.
type Memory struct {
	// Start is when it began. URLs tried since AsOf are not tried again.
	Start, AsOf time.Time
	Run         crawldir.Run
	// Listed counts the URLs of its segments, for --max-pages.
	Listed int
	// EndedEarly says that the last round left URLs for the next.
	EndedEarly bool
	// Established says that the crawl had stored a page before this run.
	Established bool
	// Unfinished are the segments that earlier runs left.
	Unfinished []string
	// AllPending says that --all has yet to make the URLs due.
	AllPending bool
	Retries    Retries
	// Accepted has an alarm for each outage that updatedb accepted as a real change.
	Accepted alarm.Collector
	Report   Report
}

// driver is a crawl under way.
type driver struct {
	Options
	*Memory
	session *fetch.Session
	// sorted, if set, are the seeds.
	sorted *inject.Sorted
	// last is the run before this one.
	last   crawldir.Run
	unlock func()
	// findings is the trouble in the version of the CrawlDB that was last surveyed.
	findings trouble.Findings
	surveyed int
}

func begin(opts Options, m *Memory) (*driver, error) {
	opts.Env = opts.KeepingRules()
	session, err := fetch.NewSession(opts.Env)
	if err != nil {
		return nil, err
	}
	if m.Start.IsZero() {
		m.Start = opts.Now().Truncate(time.Microsecond)
		m.AsOf, m.Report.Dir = m.Start, string(opts.Dir)
	}
	return &driver{Options: opts, Memory: m, session: session, unlock: func() {}}, nil
}

func (d *driver) deadline() time.Time {
	if d.TimeLimit == 0 {
		return time.Time{}
	}
	return d.Start.Add(d.TimeLimit)
}

func (d *driver) lock() error {
	unlock, err := d.Dir.Lock(d.Store)
	if err != nil {
		return err
	}
	d.unlock = unlock
	if d.Cluster == nil { // no other machine writes the crawl's files
		store := resident.New(d.Store, d.Dir)
		d.Store = store
		d.unlock = func() {
			store.Close()
			unlock()
		}
	}
	return nil
}

func (d *driver) close() {
	d.session.Close()
	d.unlock()
}

// Run injects the seeds, finishes what an earlier run left, fetches round after
// round, and inverts the links.
func Run(ctx context.Context, opts Options) (Report, error) {
	if err := opts.checkIndex(); err != nil {
		return Report{}, err
	}
	d, err := begin(opts, &Memory{})
	if err != nil {
		return Report{}, err
	}
	defer d.close()
	for done := false; !done; {
		if done, err = d.step(ctx); err != nil {
			return d.Report, err
		}
	}
	return d.conclude(ctx)
}

// checkIndex finds an unusable index before the crawl, which may take days.
func (o Options) checkIndex() error {
	if !o.Index {
		return nil
	}
	search, err := o.Search()
	if err != nil {
		return fmt.Errorf("--index: %w", err)
	}
	return search.Check(string(o.Dir), o.IndexDir)
}

// step does the next thing: the seeds, one segment, a wait, or the links.
func (d *driver) step(ctx context.Context) (done bool, err error) {
	switch {
	case d.Run.Started.IsZero():
		return false, d.open(ctx)
	case len(d.Unfinished) > 0:
		return false, d.resumeOne(ctx)
	case d.AllPending:
		return false, d.makeAllDue(ctx)
	case d.Report.Stopped == "" && d.Retries.underWay():
		return false, d.retry(ctx)
	case d.Report.Stopped == "":
		return false, d.round(ctx)
	}
	if err := d.finish(ctx); err != nil {
		return false, err
	}
	d.Run.Ended, d.Run.StoppedBy = d.Now().UTC(), limitIn(d.Report.Stopped)
	return true, d.Dir.SaveRun(d.Store, d.Run)
}

func (d *driver) open(ctx context.Context) (err error) {
	if err := d.inject(ctx); err != nil {
		return err
	}
	if d.Run, err = d.recordRun(); err != nil {
		return err
	}
	d.AllPending = d.All
	return d.findUnfinished()
}

// conclude does the last part of a run, which stays on the user's machine even if the
// rounds ran on a cluster.
func (d *driver) conclude(ctx context.Context) (Report, error) {
	if d.Index {
		search, err := d.Search()
		if err != nil {
			return d.Report, err
		}
		indexed, err := search.Update(ctx, d.Env, string(d.Dir), d.IndexDir, d.Progress)
		if err != nil {
			return d.Report, err
		}
		d.Report.Index = &indexed
	}
	if len(d.Report.Logins) > 0 {
		return d.Report, &LoginError{d.Report.Logins}
	}
	return d.Report, d.checkSeeds()
}

// Resume finishes and merges every unfinished segment, and generates nothing.
func Resume(ctx context.Context, opts Options) (Report, error) {
	if _, err := opts.Dir.Open(opts.Store); err != nil {
		return Report{}, err
	}
	d, err := begin(opts, &Memory{})
	if err != nil {
		return Report{}, err
	}
	defer d.close()
	if err := d.lock(); err != nil {
		return d.Report, err
	}
	for err = d.findUnfinished(); err == nil && len(d.Unfinished) > 0; {
		err = d.resumeOne(ctx)
	}
	if err != nil {
		return d.Report, err
	}
	if err := d.finish(ctx); err != nil {
		return d.Report, err
	}
	if err := d.recordResume(); err != nil || len(d.Report.Logins) == 0 {
		return d.Report, err
	}
	return d.Report, &LoginError{d.Report.Logins}
}

// inject puts in the seeds, and takes the folder's lock. An existing crawl is locked
// first. A new one is locked afterwards, so that unusable seeds leave no folder behind.
func (d *driver) inject(ctx context.Context) (err error) {
	db, missing := d.Dir.Open(d.Store)
	if missing == nil {
		if err := d.lock(); err != nil {
			return err
		}
		if d.Established, err = d.hadPage(db); err != nil {
			return err
		}
	} else if err := d.Dir.RefusePart(d.Store); err != nil {
		return err
	}
	if err := d.readLastRun(); err != nil {
		return err
	}
	if len(d.URLs)+len(d.Seeds) == 0 && d.sorted == nil {
		return missing
	}
	retry := !d.last.CutShort() // a run that resumes an interrupted one does not retry its seeds
	var fate seedFate
	if missing == nil {
		if fate, err = d.seedFate(db); err != nil {
			return err
		}
	}
	report, err := inject.Run(ctx, inject.Options{
		Env: d.Env, CrawlDB: d.Dir.CrawlDB(), Paths: d.Seeds, URLs: d.URLs, Stdin: d.Stdin, Sorted: d.sorted,
		Format: d.SeedFormat,
		Retry:  retry, RetryAll: retry && !fate.fetched, // checkSeeds told the user to run this again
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

func (d *driver) findUnfinished() error {
	all, err := segdir.List(d.Store, d.Dir.Segments())
	if err != nil {
		return err
	}
	unfinished, err := d.runner().Unfinished(all)
	for _, s := range unfinished {
		d.Unfinished = append(d.Unfinished, s.Name)
	}
	return err
}

func (d *driver) resumeOne(ctx context.Context) error {
	name := d.Unfinished[0]
	d.Unfinished = d.Unfinished[1:]
	d.Report.Resumed++
	return d.complete(ctx, storage.Join(d.Dir.Segments(), name), "resumed "+name, false)
}

// round crawls what is due, or says in the report why it does not.
func (d *driver) round(ctx context.Context) error {
	if limit := d.limitReached(); limit != "" {
		return d.retryOrStop(ctx, limit)
	}
	topN := d.TopN
	left := d.MaxPages - d.Listed
	if generate.SpendsBudget(d.Settings.Generate) {
		left = d.MaxPages // generate takes off what this run has spent
	}
	if d.MaxPages > 0 && (topN == 0 || left < topN) {
		topN = left
	}
	d.progress(fmt.Sprintf("round %d: choosing URLs", d.Report.Rounds+1))
	wanted, err := d.planAlongside(ctx)
	if err != nil {
		return err
	}
	retried, endRetries := d.pickAlongside()
	generated, err := generate.Run(ctx, generate.Options{
		Env: d.Env, CrawlDB: d.Dir.CrawlDB(), Segments: d.Dir.Segments(), TopN: topN, Partitions: d.Partitions,
		Ahead: d.Ahead + d.Start.Sub(d.AsOf), AsOf: d.AsOf, AnyDepth: d.Rounds == 0, Also: retried, NextWanted: wanted,
	})
	endRetries()
	if stage.IsNothing(err) {
		d.Report.NextDue = generated.NextDue
		if len(d.Report.Logins) > 0 {
			return d.retryOrStop(ctx, "nothing else is due, but some URLs wait for a login")
		}
		return d.retryOrStop(ctx, err.Error())
	} else if err != nil {
		return err
	}
	return d.completeRound(ctx, generated.Segment)
}

func (d *driver) completeRound(ctx context.Context, dir string) error {
	label := fmt.Sprintf("retry %d", d.Retries.Count)
	if !d.Retries.underWay() {
		d.Report.Rounds++
		label = fmt.Sprintf("round %d", d.Report.Rounds)
	}
	before := d.Report.Outcomes.Total()
	// On a cluster, a worker that is lost takes its counts with it.
	if err := d.complete(ctx, dir, label, d.Cluster != nil); err != nil {
		return err
	}
	triedNone := d.Report.Outcomes.Total() == before && !d.EndedEarly
	if triedNone && !d.outOfTime() && (d.Retries.underWay() || d.limitReached() == "") {
		d.Report.Stopped = stoppedByFetchLimit
	}
	return nil
}

func (d *driver) outOfTime() bool {
	return d.TimeLimit > 0 && !d.Now().Before(d.deadline())
}

func (d *driver) limitReached() string {
	switch {
	case d.outOfTime():
		return stoppedAtTimeLimit
	case d.Rounds > 0 && d.Report.Rounds >= d.Rounds:
		return stoppedAtDepth
	case d.MaxPages > 0 && d.Listed >= d.MaxPages:
		return stoppedAtMaxPages
	}
	return ""
}

// complete takes a segment through whatever it lacks of fetch, parse and updatedb.
func (d *driver) complete(ctx context.Context, dir, label string, recount bool) error {
	var maxURLs *int
	if d.MaxPages > 0 && !d.Retries.underWay() {
		maxURLs = new(d.MaxPages - d.Listed)
	}
	fetched, merged, err := d.runner().Complete(ctx, fetch.Options{
		Segment: dir, Parse: true, Deadline: d.deadline(), MaxURLs: maxURLs, KeepLevel: d.Rounds > 0, Session: d.session,
		Harvest: walk.Mode(), Recount: recount, Progress: func(line string) { d.progress(label + ": " + line) },
	})
	if err != nil {
		return err
	}
	if d.Retries.underWay() {
		d.Report.Retried += fetched.Listed
	} else {
		d.Listed += fetched.Listed + fetched.Followed
	}
	d.EndedEarly = fetched.EndedEarly
	d.noteOutages(merged.Outages)
	d.Report.add(fetched, merged)
	if d.Cluster == nil { // the session knows which logins have since come right
		d.Report.Logins = d.session.Logins.Troubles()
	}
	d.Note(fmt.Sprintf("%s: %s; %s", label, fetched.Brief(), display.Plural(merged.Discovered, "new URL")) + fetched.OnRecords())
	return nil
}

func (d *driver) runner() rounds.Runner {
	return rounds.Runner{Env: d.Env, Dir: d.Dir, Progress: d.progress}
}

func (d *driver) progress(line string) {
	if d.Progress != nil {
		d.Progress(line)
	}
}

func (d *driver) finish(ctx context.Context) error {
	links, err := d.runner().InvertLinks(ctx)
	if err != nil {
		return err
	}
	d.Report.Links = links
	db, err := d.Dir.Open(d.Store)
	if err != nil {
		return err
	}
	d.Report.total(db)
	if err := d.setAsideHeldBack(ctx, db); err != nil {
		return err
	}
	if err := d.assess(ctx, db); err != nil {
		return err
	}
	if d.Report.Advice, err = d.adviseOnDeadEnds(ctx, db); err != nil {
		return err
	}
	d.assessWaste(ctx, db)
	d.Report.Seconds = d.Now().Sub(d.Start).Seconds()
	return duckviews.Renew(d.Store, d.Dir) // the folder may have been moved
}
