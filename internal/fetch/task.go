package fetch

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/trawl/internal/fetcher"
	"example.com/trawl/internal/segment"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/storage"
)

// task fetches one partition.
type task struct {
	Segment   string
	Partition int
	Parse     bool
	Deadline  time.Time
	// Threads is this task's share of fetch.threads. Writers is how many
	// goroutines compress and parse what arrives.
	Threads, Writers int
}

// visitBuffer is how many visits may wait for a writer, which lets fetching go
// on while one sorts or syncs.
const visitBuffer = 64

func (t task) run(ctx context.Context, env stage.Env, session *Session, watch *watcher) (Report, error) {
	s, err := segment.Open(env.Store, t.Segment)
	if err != nil {
		return Report{}, err
	}
	unlock, err := lockPartition(s, t.Partition)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	if done, err := storage.Exists(s.Store, s.Path(segment.Fetch, segment.DoneMark(t.Partition))); done || err != nil {
		return Report{}, err
	}

	list, err := openList(s, t.Partition)
	if err != nil {
		return Report{}, err
	}
	known, interrupted, err := knownHosts(s, t.Partition)
	if err != nil {
		return Report{}, err
	}
	if err := storage.WriteFile(s.Store, s.Path(segment.Fetch, startedMark(t.Partition)), nil); err != nil {
		return Report{}, err
	}
	settings := *env.Settings
	settings.Fetch.Threads = t.Threads
	watch.done.Add(int64(list.done.Len()))
	report, err := t.fetch(ctx, s, session, watch, fetcher.Job{
		Settings: &settings, Client: session.Client, Rules: session.Tools.Rules, Now: env.Now,
		List: list.each, Claim: list.claim, Hosts: known, Deadline: t.Deadline, Note: session.noteOnce,
		// A group's last request may have been to a host that is not on this list.
		Resumed: interrupted || grouped(settings.Queue.Policy),
	})
	if err != nil {
		return report, err
	}
	return report, storage.WriteFile(s.Store, s.Path(segment.Fetch, segment.DoneMark(t.Partition)), nil)
}

// fetch runs the job and stores what it emits. A failure to store stops the
// fetching; the end of ctx does not stop the storing.
func (t task) fetch(ctx context.Context, s *segment.Segment, session *Session, watch *watcher, job fetcher.Job) (Report, error) {
	storing, broken := errgroup.WithContext(context.WithoutCancel(ctx))
	fetching, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(broken, stop)
	checkpoint := job.Settings.Fetch.Checkpoint
	journal := newJournal(s, t.Partition, job.Now)
	visits := make(chan fetcher.Visit, visitBuffer)
	recorders := make([]*recorder, t.Writers)
	for i := range recorders {
		recorders[i] = newRecorder(s, t, session.Tools)
		storing.Go(func() error { return recorders[i].run(fetching, visits, checkpoint) })
	}
	ended := make(chan struct{})
	storing.Go(func() error { return journal.run(ended, checkpoint) })

	job.Emit = func(v fetcher.Visit) {
		journal.add(v.Hosts)
		if len(v.Rows) == 0 {
			return
		}
		watch.count(v.Rows)
		select {
		case visits <- v:
		case <-broken.Done():
			release(v)
		}
	}
	f := fetcher.New(job)
	defer watch.follow(f)()
	result, fetchErr := f.Run(fetching)
	close(visits)
	close(ended)
	storeErr := storing.Wait()
	for v := range visits {
		release(v)
	}

	p := f.Progress()
	report := Report{Left: result.Left, Requests: p.Requests, Bytes: p.Bytes, MeanActive: result.MeanActive, PeakActive: p.PeakActive, LongestQueue: watch.longestQueue()}
	for _, r := range recorders {
		report.add(r.report)
	}
	return report, cmp.Or(errors.Join(storeErr, journal.close(result.Hosts)), fetchErr)
}

func release(v fetcher.Visit) {
	if v.Body != nil {
		v.Body.Release()
	}
}
