package harvest

import (
	"cmp"
	"context"
	"time"

	"example.com/trawl/internal/harvest/jobfile"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
)

// State is a run on a cluster, as it is stored between steps. The sink is no part of
// it, since the Client fills that.
type State struct {
	ID, Name string
	Spec     parse.Job
	// Keywords is the path of the file that holds the keywords.
	Keywords                  string
	Refresh, OnlyNew, Restart bool

	Start          time.Time
	Sweeps         sweeps
	Swept          bool
	Pages, Records int64
	Report         Report
}

func keywordSchema() table.Schema[string] {
	return table.Schema[string]{Columns: []table.Column[string]{table.Text("keyword", table.Free, func(k *string) *string { return k })}}
}

// Client is the part of such a run that stays on the user's machine: reading
// the keywords, and filling the sink.
type Client struct {
	d *driver
}

// NewClient returns the Client for a job.
func NewClient(opts Options) (Client, error) {
	d, err := newDriver(opts)
	return Client{d}, err
}

// Prepare copies the keywords into a folder.
func (c Client) Prepare(ctx context.Context, dir string) (*State, error) {
	d := c.d
	if err := d.Dir.RefusePart(d.Store); err != nil {
		return nil, err
	}
	s := &State{ID: d.id, Name: d.Job.Name, Spec: d.spec, Keywords: storage.Join(dir, "keywords.parquet"), Report: d.report}
	s.Refresh, s.OnlyNew, s.Restart = d.Refresh.All, d.Refresh.OnlyNew, d.Refresh.Restart
	w, err := table.Create(d.Store, s.Keywords, keywordSchema(), table.Zstd)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	if err := d.keywords(ctx, func(keyword string) error { return w.Add(&keyword) }); err != nil {
		return nil, err
	}
	return s, w.Commit()
}

// Owns reports whether s is a run of the client's job.
func (c Client) Owns(s *State) bool { return s.ID == c.d.id }

// Fill brings the sink up to date.
func (c Client) Fill(ctx context.Context) error { return c.d.fill(ctx) }

// Conclude ends a run whose steps are done, as Run does.
func (c Client) Conclude(ctx context.Context, s *State) (Report, error) {
	d := c.d
	s.Report.Dir, s.Report.Written = d.report.Dir, d.report.Written
	d.report = s.Report
	d.sweeps = s.Sweeps
	for _, step := range []func(context.Context) error{d.choose, d.fillAll, d.conclude} {
		if err := step(ctx); err != nil {
			return d.report, err
		}
	}
	return d.report, d.report.shortfall(d.sinkErr)
}

func (d *driver) choose(ctx context.Context) error {
	defer d.chosen.Seal()
	return d.keywords(ctx, func(keyword string) error {
		d.chosen.Add(keyword)
		return nil
	})
}

// Step moves s on by one round. After an error, it can be called again with s as
// it was before.
func Step(ctx context.Context, opts Options, s *State) (done bool, err error) {
	opts.Job = &jobfile.Job{Name: s.Name, Request: s.Spec.Request, Rules: s.Spec.Rules}
	opts.File = s.Spec.File
	opts.Refresh = Refresh{All: s.Refresh, OnlyNew: s.OnlyNew, Restart: s.Restart}
	d, err := begin(opts)
	if err != nil {
		return false, err
	}
	defer d.session.Close()
	unlock, err := d.Dir.Lock(d.Store)
	if err != nil {
		return false, err
	}
	defer unlock()
	d.id = s.ID
	d.sweeps = s.Sweeps
	d.report = s.Report
	s.Start = cmp.Or(s.Start, d.Now())
	d.tally.pages.Store(s.Pages)
	d.tally.records.Store(s.Records)
	d.keywords = func(_ context.Context, visit func(string) error) error {
		for keyword, err := range table.Scan(d.Store, keywordSchema(), s.Keywords) {
			if err == nil {
				err = visit(*keyword)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	if err := d.resume(ctx); err != nil {
		return false, err
	}
	switch {
	case d.sweeps.Start.IsZero():
		err = d.inject(ctx)
		d.sweeps.Start = d.Now()
	case s.Swept:
		done, err = true, d.invert(ctx)
	default:
		more := false
		if err = d.choose(ctx); err == nil {
			more, err = d.round(ctx)
		}
		s.Swept = !more
	}
	d.report.Seconds = d.Now().Sub(s.Start).Seconds()
	s.Sweeps = d.sweeps
	s.Report = d.report
	s.Pages = d.tally.pages.Load()
	s.Records = d.tally.records.Load()
	return done, err
}
