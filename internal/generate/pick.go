package generate

import (
	"context"
	"strings"
	"time"

	"example.com/trawl/internal/rules"
	"example.com/trawl/internal/runs"
	"example.com/trawl/internal/segment"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/storage"
	"example.com/trawl/internal/table"
	"example.com/trawl/internal/urlkey"
	"example.com/trawl/internal/versioned"
	"example.com/trawl/segments"
)

// The reasons for skipping a due URL, besides those of the URL rules.
const (
	inUnfinished  = "in unfinished segments"
	overHostLimit = "past generate.max_per_host"
)

// maxInMemory is the largest --top-n that a task picks without sorting on disk.
const maxInMemory = 1 << 17

// task picks the best due URLs of some parts.
type task struct {
	Parts   []versioned.Part
	Scratch string
	Order   order
	// TopN and PerHost are 0 for no limit.
	TopN, PerHost int
	// A URL is due if its next fetch is by Horizon, its hold has ended by Now,
	// and it was not tried since AsOf.
	Now, Horizon, AsOf time.Time
}

// picks holds runs of candidates, best first.
type picks struct {
	Runs    []string
	Skipped stage.Counts
	NextDue time.Time
}

func (p *picks) fallsDue(t time.Time) {
	if !t.IsZero() && (p.NextDue.IsZero() || t.Before(p.NextDue)) {
		p.NextDue = t
	}
}

func pick(ctx context.Context, opts Options, tx *versioned.Tx, pending []*segment.Segment, now time.Time) (picks, error) {
	var all picks
	r, err := opts.Rules(opts.RuleFlags)
	if err != nil {
		return all, err
	}
	held, err := heldBy(pending)
	if err != nil {
		return all, err
	}
	template := task{
		Scratch: tx.Scratch, Order: order(opts.Settings.Generate.Order), TopN: opts.TopN,
		PerHost: opts.Settings.Generate.MaxPerHost, Now: now, Horizon: now.Add(opts.Ahead), AsOf: opts.AsOf,
	}
	if !opts.AsOf.IsZero() {
		template.Horizon = opts.AsOf.Add(opts.Ahead)
	}
	var tasks []task
	for _, t := range tx.Plan(versioned.Main, nil, stage.Workers()) {
		template.Parts = t.Parts
		tasks = append(tasks, template)
	}
	results, err := stage.Run(ctx, tasks, func(ctx context.Context, t task) (picks, error) { return t.run(ctx, opts.Store, r, held) })
	for _, p := range results {
		all.Runs = append(all.Runs, p.Runs...)
		all.Skipped.Merge(p.Skipped)
		all.fallsDue(p.NextDue)
	}
	return all, err
}

func heldBy(pending []*segment.Segment) (*urlkey.Set, error) {
	held := &urlkey.Set{}
	for _, s := range pending {
		for entry, err := range segment.Scan(s, segment.Generate, table.Of[segments.Entry]().Only("url")) {
			if err != nil {
				return nil, err
			}
			held.Add(entry.URL)
		}
	}
	held.Seal()
	return held, nil
}

// picker is a task under way. A candidate passes through the best of its host,
// if hosts are limited, and the best of all, if they fit in memory, to the sorter.
type picker struct {
	task
	picks
	rules  *rules.Rules
	held   *urlkey.Set
	host   string
	ofHost best
	seen   int // candidates of this host
	ofAll  best
	sorter *runs.Sorter[candidate]
}

func (t task) run(ctx context.Context, store storage.Store, r *rules.Rules, held *urlkey.Set) (picks, error) {
	p := &picker{task: t, rules: r, held: held, ofHost: best{n: t.PerHost}, sorter: runs.NewSorter(store, t.Scratch, candidateSchema())}
	if t.TopN <= maxInMemory {
		p.ofAll.n = t.TopN
	}
	schema := recordSchema()
	for _, part := range t.Parts {
		if next := part.Stats.NextFetch; part.Stats.Untried == 0 && (next.IsZero() || next.After(t.Horizon)) {
			p.fallsDue(part.Stats.NextFetch)
			continue
		}
		if !p.ofAll.admits(t.Order.bound(part.Stats)) {
			continue
		}
		for r, err := range table.Scan(store, schema, part.Path) {
			if err != nil {
				return picks{}, err
			}
			if at := (place{t.Order.priority(r.Score, r.Depth), r.URL}); p.ofAll.admits(at) {
				if err := p.consider(r, at); err != nil {
					return picks{}, err
				}
			}
		}
		if err := ctx.Err(); err != nil {
			return picks{}, err
		}
	}
	err := p.finish()
	return p.picks, err
}

func (t *task) due(r *record) bool {
	if r.LastTry.IsZero() {
		return true // it may have been discovered since AsOf
	}
	return !r.NextFetch.IsZero() && !r.NextFetch.After(t.Horizon) && !r.NotBefore.After(t.Now) && (t.AsOf.IsZero() || r.LastTry.Before(t.AsOf))
}

func (p *picker) consider(r *record, at place) error {
	if !p.due(r) {
		p.fallsDue(r.NextFetch)
		return nil
	}
	if p.held.Has(r.URL) {
		p.Skipped.Add(inUnfinished, 1)
		return nil
	}
	// The rules may have changed since the URL came in.
	if verdict := p.rules.Check(r.URL); verdict.Rejected != "" {
		p.Skipped.Add(verdict.Rejected, 1)
		return nil
	}
	if p.PerHost == 0 {
		return p.offer(newCandidate(r, at))
	}
	if host := urlkey.Host(r.URL); host != p.host {
		if err := p.endHost(); err != nil {
			return err
		}
		p.host = host
	}
	if p.seen++; p.ofHost.admits(at) {
		p.ofHost.add(newCandidate(r, at))
	}
	return nil
}

func newCandidate(r *record, at place) candidate {
	c := candidate{priority: at.priority, Content: r.Segment, Entry: segments.Entry{
		URL: strings.Clone(r.URL), Depth: r.Depth, ETag: strings.Clone(r.ETag), LastModified: strings.Clone(r.LastModified),
	}}
	if r.LastFetch.IsZero() {
		c.Score = r.Score
	}
	return c
}

func (p *picker) endHost() error {
	kept := p.ofHost.take()
	p.Skipped.Add(overHostLimit, p.seen-len(kept))
	p.seen = 0
	for _, c := range kept {
		if err := p.offer(c); err != nil {
			return err
		}
	}
	return nil
}

func (p *picker) offer(c candidate) error {
	if p.ofAll.n == 0 {
		return p.keep(c)
	}
	if p.ofAll.admits(c.place()) {
		p.ofAll.add(c)
	}
	return nil
}

func (p *picker) keep(c candidate) error {
	c.Sort = c.place().text()
	return p.sorter.Add(c, c.size())
}

func (p *picker) finish() (err error) {
	if p.PerHost > 0 {
		if err := p.endHost(); err != nil {
			return err
		}
	}
	if p.ofAll.n > 0 {
		for _, c := range p.ofAll.take() {
			if err := p.keep(c); err != nil {
				return err
			}
		}
	}
	p.Runs, err = p.sorter.Finish()
	return err
}
