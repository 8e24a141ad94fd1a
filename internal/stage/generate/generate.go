// Package generate picks the URLs that are due and writes them as a new segment.
package generate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/crawldir/worth"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
	"example.com/trawl/internal/text/units"
)

// MaxPartitions bounds the files that generate has open at once.
const MaxPartitions = 256

// NothingDue starts the error of a Run that found no URL due.
const NothingDue = "nothing is due"

// BudgetSpent starts the error of a Run whose TopN is a budget, and used up.
const BudgetSpent = "the budget of --top-n is spent"

// Options says what to generate.
type Options struct {
	stage.Env
	stage.RuleFlags
	CrawlDB, Segments string
	// TopN is 0 for no limit, and Partitions 0 for one.
	TopN, Partitions int
	// Ahead takes what falls due within this long as due.
	Ahead time.Duration
	// AsOf, if set, is when the caller's loop began. What is due is judged as of
	// then, and URLs tried since are left out. If the order spends a budget, they
	// also count against TopN: see SpendsBudget.
	AsOf time.Time
	// AnyDepth says that the caller does not count rounds as link levels. fetch may then
	// follow links, and end the round early.
	AnyDepth bool
	// NextWanted, if set, is when the caller will have URLs for another such round.
	NextWanted time.Time
	// Also, if set, returns URLs of a part to list though they were tried since AsOf.
	Also Chooser
	// Alone says that it runs as a command of its own, so updatedb may have other settings.
	Alone bool
}

func (o Options) order() order { return orderNamed(o.Settings.Generate.Order) }

// limit is the most URLs that a list may have.
func (o Options) limit() int { return cmp.Or(o.TopN, math.MaxInt) }

// Report describes the new segment, or says why there is none.
type Report struct {
	Segment    string `json:"segment,omitempty"`
	URLs       int    `json:"urls"`
	Hosts      int    `json:"hosts"`
	Partitions int    `json:"partitions"`
	// Skipped counts due URLs that were looked at and left out.
	Skipped display.Counts `json:"skipped,omitempty"`
	NextDue time.Time      `json:"next_due,omitzero"`
}

// String is the segment's path alone, for scripts.
func (r Report) String() string {
	return r.Segment
}

// Summary describes the segment to a person.
func (r Report) Summary() string {
	return fmt.Sprintf("generated %s on %s in %s%s", display.Plural(r.URLs, "URL"), display.Plural(r.Hosts, "host"),
		display.Plural(r.Partitions, "partition"), r.Skipped.Clause("skipped"))
}

// Run writes a segment. With nothing due, its error is a stage.NothingError.
func Run(ctx context.Context, opts Options) (Report, error) {
	if err := opts.order().check(opts); err != nil {
		return Report{}, err
	}
	began := opts.Now()
	tx, others, err := begin(ctx, opts)
	if err != nil {
		return Report{}, err
	}
	defer tx.Close()

	now := opts.Now()
	picked, err := pick(ctx, opts, tx, others.pending, now)
	report := Report{Skipped: picked.Skipped}
	if err != nil {
		return report, err
	}
	if opts.Also != nil {
		runs, err := sortAllChosen(ctx, opts, tx, opts.Also)
		if err != nil {
			return report, err
		}
		picked.byPool[0] = append(picked.byPool[0], runs...)
	}
	if picked.Spent > 0 && picked.Spent >= opts.TopN {
		return report, &stage.NothingError{Why: fmt.Sprintf("%s: %s tried in this run", BudgetSpent, display.Plural(picked.Spent, "URL"))}
	}
	if picked.empty() {
		report.NextDue = picked.NextDue
		return report, whyNothing(opts, picked.tally, others.pending, now)
	}

	report, err = publish(ctx, opts, tx, others, func(l *list) error {
		l.began = began
		l.onTrial = picked.Skipped[string(worth.HeldTrial)] > 0
		return opts.order().fill(ctx, l, picked.byPool, opts.limit()-picked.Spent)
	})
	report.Skipped.Merge(picked.Skipped)
	return report, err
}

// publish makes a segment of the URLs that fill adds to its list.
func publish(ctx context.Context, opts Options, tx *versioned.Tx, others siblings, fill func(*list) error) (Report, error) {
	now := opts.Now()
	name := segdir.NextName(now, others.latest)
	seg := &segdir.Segment{Store: opts.Store, Dir: storage.Join(opts.Segments, name), Name: name, Info: segdir.Info{
		Format: table.Format, Created: now.UTC(), Partitions: max(1, opts.Partitions),
		Policy: opts.Settings.Queue.Policy, Revision: 1, TopN: opts.TopN, MaxPerHost: opts.Settings.Generate.MaxPerHost,
		Lean: opts.Settings.Generate.Lean,
	}}
	for _, s := range others.pending {
		seg.Pending = append(seg.Pending, s.Name)
	}
	l := newList(opts, tx, seg)
	err := fill(l)
	if err == nil {
		err = l.write(ctx)
	}
	if err != nil {
		_ = opts.Store.Remove(seg.Dir) // if this fails, the next generate removes it
		return Report{}, err
	}
	report := Report{Segment: seg.Dir, URLs: seg.URLs, Hosts: len(l.hosts), Partitions: seg.Partitions}
	report.Skipped.Add(overHostLimit, l.overLimit)
	return report, nil
}

// whyNothing returns the error of a Run that picked no URL.
func whyNothing(opts Options, picked tally, pending []*segdir.Segment, now time.Time) error {
	var unfinished string
	if len(pending) > 0 {
		var names []string
		for _, s := range pending {
			names = append(names, s.Dir)
		}
		command, err := finishCommand(opts, pending[0])
		if err != nil {
			return err
		}
		unfinished = fmt.Sprintf("%s (%s); run: %s", display.Plural(len(pending), "unfinished segment"), strings.Join(names, ", "), command)
	}
	if picked.Skipped[inUnfinished] > 0 {
		return fmt.Errorf("all that is due is in %s", unfinished)
	}
	why := NothingDue + picked.Skipped.Clause("skipped")
	if wait := picked.NextDue.Sub(now); wait > 0 {
		why += fmt.Sprintf("; the next URL falls due at %s, in %s", picked.NextDue.Format(time.RFC3339), units.FormatDuration(display.Roughly(wait)))
	} else if !picked.NextDue.IsZero() {
		why += "; more has fallen due since --as-of"
	}
	if unfinished != "" {
		why += "; that leaves " + unfinished
	}
	return &stage.NothingError{Why: why}
}

// finishCommand returns the command that takes a segment further.
func finishCommand(opts Options, s *segdir.Segment) (string, error) {
	crawlDB := storage.Clean(opts.CrawlDB)
	dir := storage.Dir(crawlDB)
	isCrawlFolder := storage.Join(dir, "crawldb") == crawlDB && storage.Join(dir, "segments") == storage.Clean(opts.Segments)
	if isCrawlFolder {
		return shell.Command("resume", dir), nil
	}
	at, err := s.Stage()
	switch at {
	case segdir.Generated:
		return shell.Command("fetch", s.Dir), err
	case segdir.Fetched:
		return shell.Command("parse", s.Dir), err
	}
	return shell.Command("updatedb", opts.CrawlDB, s.Dir), err
}
