package fetch

import (
	"math"
	"os"
	"time"

	"example.com/trawl/internal/crawldir/fetchstatus"
)

// liveQueues and liveRates keep a status to a few kilobytes.
const (
	liveQueues = 50
	liveRates  = 120
)

// publisher keeps the status file of a partition. A fetch does not depend on that
// file, so every failure is ignored.
type publisher struct {
	*pipeline
	now    func() time.Time
	status fetchstatus.Worker
	// visits is how many there had been at the last write.
	visits  int64
	written bool
}

// publish keeps the partition's status up to date until stop is told whether the partition is done.
//
// A lone partition that ends within the first interval writes nothing. One of several
// always writes, and leaves its last status, since the round's progress is the sum of them all.
func (p *pipeline) publish(now func() time.Time) (stop func(done bool)) {
	pub := &publisher{pipeline: p, now: now, status: fetchstatus.Worker{
		Segment: p.segment.Name, Partition: p.Partition, PID: os.Getpid(), Threads: p.Threads,
		Listed: p.counter.listed, SegmentURLs: p.segment.URLs, Started: now().UTC(), Rates: []float64{},
	}}
	pub.status.Machine, _ = os.Hostname() // the status can do without a name
	pub.status.Updated = pub.status.Started
	quit, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		pub.run(quit)
	}()
	return func(done bool) {
		close(quit)
		<-ended
		if done && p.segment.Partitions > 1 {
			pub.status.Ended = true
			pub.write()
		} else if pub.written {
			_ = fetchstatus.Remove(p.segment, p.Partition)
		}
	}
}

func (p *publisher) run(quit <-chan struct{}) {
	if p.segment.Partitions > 1 {
		p.write()
	}
	ticker := time.NewTicker(fetchstatus.Interval)
	defer ticker.Stop()
	for {
		select {
		case <-quit:
			return
		case <-ticker.C:
			p.addRate()
			p.write()
		}
	}
}

func (p *publisher) addRate() {
	w, visits := &p.status, p.counter.visits.Load()
	if took := p.now().Sub(w.Updated); took > 0 {
		rate := math.Round(10*float64(visits-p.visits)/took.Seconds()) / 10
		w.Rates = append(w.Rates[max(0, len(w.Rates)-liveRates+1):], rate)
	}
	p.visits = visits
}

func (p *publisher) write() {
	if !p.written {
		_ = fetchstatus.RemoveOthers(p.segment)
	}
	p.written = true
	w, progress, queues := &p.status, p.fetcher.Progress(), p.fetcher.Snapshot(liveQueues)
	w.Updated = p.now().UTC()
	w.Done = p.counter.earlier + queues.Done
	w.Deferred = queues.Deferred
	// What earlier runs did may include links that they followed, which were never listed.
	w.Left = max(w.Listed+queues.Added-w.Done-w.Deferred, queues.Waiting)
	w.Slowest, w.SecondsLeft = progress.Slowest, math.Round(progress.TimeLeft.Seconds())
	w.Active = progress.Active
	w.Bytes = progress.Bytes
	w.Errors = int(p.counter.errors.Load())
	w.Hosts, w.States, w.Queues = queues.Hosts, queues.States, queues.Queues
	_ = fetchstatus.Write(p.segment, *w)
}
