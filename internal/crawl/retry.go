package crawl

import (
	"context"
	"fmt"
	"time"

	"example.com/trawl/internal/crawldir/trouble"
	"example.com/trawl/internal/stage/generate"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/units"
	"example.com/trawl/internal/url/urlkey"
)

// When a run has nothing else to do, it comes back for the URLs that a short
// outage has cost. Such a retry finishes earlier rounds and lists no new URL, so
// it counts against neither --depth nor --max-pages.

const (
	// maxRetries bounds the retries of a run. Each waits fetch.max_wait at most.
	maxRetries = 5
	// A host whose URLs failed, but which was not backed off from, is left alone
	// for this many times fetch.backoff.
	restFactor = 20
)

// Retries is how far a run has come with its retries.
type Retries struct {
	Count int
	// Hosts are those of the retry under way, if there is one. It began at Began.
	Hosts []string
	Began time.Time
	// Ended is when the last retry ended.
	Ended time.Time
	// ByHost has the retries that ran alongside other hosts' URLs.
	ByHost map[string]HostRetry
}

func (r Retries) underWay() bool { return len(r.Hosts) > 0 }

// retryOrStop waits for the hosts that will soon be ready and starts a retry.
// If there is none, it stops the run for the reason given.
func (d *driver) retryOrStop(ctx context.Context, reason string) error {
	if d.Retries.Count >= maxRetries || d.outOfTime() {
		d.Report.Stopped = reason
		return nil
	}
	found, err := d.survey(ctx)
	if err != nil {
		return err
	}
	var hosts []string
	var ready time.Time
	urls := 0
	for _, pause := range found.Pauses {
		at, worthIt := d.readyAt(pause)
		if !worthIt {
			continue
		}
		hosts = append(hosts, pause.Host)
		urls += pause.URLs
		if at.After(ready) {
			ready = at
		}
	}
	if len(hosts) == 0 {
		d.Report.Stopped = reason
		return nil
	}
	if err := d.waitUntil(ctx, ready, hosts, urls); err != nil {
		return err
	}
	d.Retries.Count++
	d.Retries.Hosts = hosts
	d.Retries.Began = d.Now().Truncate(time.Microsecond) // as stored times are
	d.Report.NextDue = time.Time{}
	return nil
}

// readyAt returns when a host can be asked again, and whether this run should do so.
func (d *driver) readyAt(pause trouble.Pause) (time.Time, bool) {
	settings := d.Settings.Fetch
	now := d.Now()
	var at time.Time
	switch {
	case pause.BackOffEnds.After(d.AsOf) && !pause.BackedOffAt.Before(d.deferredSince()):
		at = pause.BackOffEnds
	case pause.FailedAt.Before(d.failedSince()) || pause.FailedAt.Before(d.Retries.Ended) ||
		pause.FailedAt.Before(d.Retries.ByHost[pause.Host].Ended):
		return at, false // an earlier run's failures keep their schedule, and none gets a third try
	case pause.Recovered:
		at = now
	default:
		at = pause.FailedAt.Add(min(restFactor*settings.Backoff, settings.MaxWait))
	}
	inTime := d.TimeLimit == 0 || at.Before(d.deadline())
	return at, inTime && at.Sub(now) <= settings.MaxWait
}

// hasBudget reports whether the run may try only so many URLs. It then retries only
// the URLs that it tried itself, since those are counted already.
func (d *driver) hasBudget() bool {
	return d.MaxPages > 0 || generate.SpendsBudget(d.Settings.Generate)
}

// deferredSince is when a URL must have been put off for this run to retry it.
func (d *driver) deferredSince() time.Time {
	if d.hasBudget() {
		return d.Start
	}
	return time.Time{}
}

// failedSince is when a URL must have failed for this run to retry it.
func (d *driver) failedSince() time.Time {
	if d.hasBudget() {
		return d.Start
	}
	return d.Run.Started
}

func (d *driver) waitUntil(ctx context.Context, ready time.Time, hosts []string, urls int) error {
	wait := ready.Sub(d.Now())
	if wait <= 0 {
		return nil
	}
	whom := hosts[0]
	if len(hosts) > 1 {
		whom += " and " + display.Plural(len(hosts)-1, "other host")
	}
	d.Note(fmt.Sprintf("waiting %s for the back-off of %s to end, to try %s again",
		units.FormatDuration(display.Roughly(wait)), whom, display.Plural(urls, "URL")))
	d.progress("waiting for " + whom)
	d.Pulse.Enter("wait", "")
	d.Report.Waited += wait.Seconds()
	return d.Wait(ctx, wait)
}

// retry fetches one segment of the retry under way, or ends the retry if nothing is left.
func (d *driver) retry(ctx context.Context) error {
	if d.outOfTime() {
		d.Report.Stopped = stoppedAtTimeLimit
		return nil
	}
	wanted := trouble.Retry{Hosts: map[string]time.Time{}, DeferredSince: d.deferredSince(), FailedSince: d.failedSince()}
	for _, host := range d.Retries.Hosts {
		wanted.Hosts[host] = d.Retries.Began
	}

	opts := generate.Options{Env: d.Env, CrawlDB: d.Dir.CrawlDB(), Segments: d.Dir.Segments(), TopN: d.TopN, Partitions: d.Partitions}
	generated, err := generate.Again(ctx, opts, func(part versioned.Part) (*urlkey.Set, error) { return wanted.Pick(d.Store, part) })
	if err != nil {
		return err
	}
	if generated.Segment != "" {
		return d.completeRound(ctx, generated.Segment)
	}
	d.Retries.Hosts = nil
	d.Retries.Ended = d.Now()
	return nil
}
