package fetch

import (
	"cmp"
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/stage/parse"
)

// Visits wait in a queue, which lets fetching go on while a recorder sorts or syncs.
// A body takes a place for each placeBytes, so that few large ones wait, but no more
// than mostPlaces, so that it leaves room for other hosts' pages.
const (
	visitBuffer = 64
	placeBytes  = 32 << 10
	mostPlaces  = visitBuffer / 2
)

// visitQueue holds visits for one or more recorders.
type visitQueue struct {
	visits chan Delivery
	room   *semaphore.Weighted
}

func newVisitQueue() visitQueue {
	return visitQueue{make(chan Delivery, visitBuffer), semaphore.NewWeighted(visitBuffer)}
}

func (d Delivery) places() int64 {
	if d.Visit.Body == nil {
		return 1
	}
	return int64(min(1+len(d.Visit.Body.Body)/placeBytes, mostPlaces))
}

// pipeline joins a fetcher to the recorders of what it emits.
type pipeline struct {
	task
	segment *segdir.Segment
	source  Source
	chained bool
	tools   *parse.Tools
	watch   *watcher
	counter *counter

	fetcher *polite.Fetcher
	// The recorders share one queue, unless the visits are chained. Each then has its own.
	queues []visitQueue
	// broken ends when storing has failed.
	broken context.Context
	// refusal is the one that has stopped the fetching, if any has.
	refusal atomic.Pointer[Refusal]
}

// run runs the job and stores what it emits. A failure to store stops the
// fetching; the end of ctx does not stop the storing.
func (p *pipeline) run(ctx context.Context, job polite.Job) (_ Report, err error) {
	storing, broken := errgroup.WithContext(context.WithoutCancel(ctx))
	fetching, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	context.AfterFunc(broken, func() { fail(context.Cause(broken)) })
	p.broken = broken
	checkpoint := job.Settings.Fetch.Checkpoint
	journal := newJournal(p.segment, p.Partition, job.Now)
	job.Persist = journal.persist
	if job.Resumed {
		if err := noteAskedJustNow(journal, job.Hosts, job.Now()); err != nil {
			return Report{}, err
		}
	}
	recorders := make([]*Recorder, p.Writers)
	for i := range recorders {
		if i == 0 || p.chained {
			p.queues = append(p.queues, newVisitQueue())
		}
		queue := p.queues[len(p.queues)-1]
		r := newRecorder(p.segment, p.task, p.source, p.tools, journal)
		recorders[i] = r
		storing.Go(func() error { return r.run(fetching, queue, checkpoint) })
	}
	ended := make(chan struct{})
	storing.Go(func() error { return journal.run(ended, checkpoint) })

	steerer, steers := p.source.(steering)
	job.Emit = func(v polite.Visit) {
		if err := journal.add(v.Hosts...); err != nil {
			fail(err)
		}
		if steers {
			steerer.noteHosts(v.Hosts)
		}
		if len(v.Rows) > 0 {
			if err := p.visited(fetching, v); err != nil {
				fail(err)
			}
		}
	}
	p.fetcher = polite.New(job)
	finish := func() error { return nil }
	if steers {
		finish = steerer.steer(p.fetcher)
	}
	defer p.watch.follow(p.fetcher, p.counter)()
	unpublish := p.publish(job.Now)
	defer func() { unpublish(err == nil) }()
	result, fetchErr := p.fetcher.Run(fetching)
	if fetchErr != nil && fetching.Err() != nil {
		fetchErr = context.Cause(fetching)
	}
	journalErr := journal.add(result.Hosts...)
	for _, queue := range p.queues {
		close(queue.visits)
	}
	close(ended)
	storeErr := storing.Wait()
	for _, queue := range p.queues {
		for d := range queue.visits {
			d.Visit.Release()
		}
	}

	progress := p.fetcher.Progress()
	report := Report{
		Left: result.Left, EndedEarly: result.EndedEarly, Requests: progress.Requests, Bytes: progress.Bytes,
		MeanActive: result.MeanActive, PeakActive: progress.PeakActive, LongestQueue: p.watch.longestQueue(),
	}
	if refusal := p.refusal.Load(); refusal != nil {
		report.Refused = refusal.Why
	}
	for _, r := range recorders {
		report.add(r.report)
	}
	return report, cmp.Or(storeErr, journalErr, journal.flush(), finish(), fetchErr)
}

// visited passes a visit to the source, and requests what follows from it.
func (p *pipeline) visited(ctx context.Context, v polite.Visit) error {
	p.counter.count(v.Rows)
	p.watch.noteVisit()
	next, err := p.source.Visited(ctx, v, p.deliver)
	if next.Unfinished {
		p.counter.unfinished.Add(1)
	}
	next.Refusal.Apply(p.fetcher)
	if next.Refusal != nil && next.Refusal.Stop {
		p.refusal.Store(next.Refusal)
	}
	if next.Entry.URL != "" {
		p.fetcher.Add(next.Entry)
	}
	return err
}

// deliver queues a visit for a recorder. If storing has failed, it releases the
// visit and returns false.
func (p *pipeline) deliver(d Delivery) bool {
	queue := p.queues[d.Chain%len(p.queues)]
	if queue.room.Acquire(p.broken, d.places()) != nil {
		d.Visit.Release()
		return false
	}
	queue.visits <- d
	return true
}
