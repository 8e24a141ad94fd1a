package polite

import (
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir/fetchstatus"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/segments"
)

// maxPutOff bounds the hosts that are remembered by name after their URLs were put off.
const maxPutOff = 5000

// Snapshot is how far a Run has come, and what its hosts are waiting for.
type Snapshot struct {
	// Done counts the URLs that have an outcome, but for the Deferred: those put off to a later round.
	Done, Deferred int
	// Waiting counts the URLs read from the list that have no outcome yet.
	// Added counts the URLs that have joined the list during the Run.
	Waiting, Added int
	// Hosts counts those with URLs waiting. States counts them by state, with the hosts that are put off.
	Hosts  int
	States display.Counts
	// Queues are the first few in the order of fetchstatus.TroubleFirst.
	Queues []fetchstatus.Queue
}

// putOff remembers the hosts whose URLs went to a later round, since those have no queue any more.
type putOff struct {
	urls  int
	hosts map[string]fetchstatus.Queue
}

// note takes in the last row of a listed URL.
func (p *putOff) note(host string, row *segments.Fetch) {
	if row.Outcome != segments.Deferred {
		return
	}
	p.urls++
	q, known := p.hosts[host]
	if !known && len(p.hosts) == maxPutOff {
		return
	}
	p.hosts[host] = fetchstatus.Queue{
		Host: host, State: fetchstatus.Deferred, Deferred: q.Deferred + 1, Detail: row.Error, Until: row.NotBefore.UTC(),
	}
}

// Snapshot describes at most n queues. It may be called from any goroutine.
func (f *Fetcher) Snapshot(n int) Snapshot {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := Snapshot{
		Done: f.intake.emitted - f.putOff.urls, Deferred: f.putOff.urls,
		Waiting: f.intake.buffered + f.intake.unread, Added: f.intake.added,
		Hosts: len(f.working), States: display.Counts{}, Queues: []fetchstatus.Queue{},
	}
	now := f.job.Now()
	for h := range f.working {
		q := fetchstatus.Queue{Host: h.name, Active: h.gate.active, Left: h.buffered + h.unread}
		q.Deferred = f.putOff.hosts[h.name].Deferred
		q.State, q.Detail, q.Until = h.waitsFor(now)
		s.add(q, n)
	}
	for name, q := range f.putOff.hosts {
		if _, working := f.working[f.hosts[name]]; !working {
			s.add(q, n)
		}
	}
	return s
}

func (s *Snapshot) add(q fetchstatus.Queue, most int) {
	s.States[q.State]++
	if len(s.Queues) < most || fetchstatus.TroubleFirst(q, s.Queues[most-1]) < 0 {
		i, _ := slices.BinarySearchFunc(s.Queues, q, fetchstatus.TroubleFirst)
		s.Queues = slices.Insert(s.Queues, i, q)[:min(most, len(s.Queues)+1)]
	}
}

func (h *host) waitsFor(now time.Time) (state, detail string, until time.Time) {
	switch {
	case h.resolving:
		return "lookup", "", until
	case h.gate.active > 0 && slices.ContainsFunc(h.origins, func(o *origin) bool { return o.asking }):
		return "robots", "", until
	case h.gate.active > 0:
		return "fetching", "", until
	case h.gate.next.After(now):
		state, detail, _ = strings.Cut(h.why, ": ")
		return state, detail, h.gate.next.UTC()
	}
	if h.retrying > 0 && len(h.lanes) == 0 {
		return fetchstatus.Retry, "", until
	}
	for _, l := range h.lanes {
		if until.IsZero() || l.gate.next.Before(until) {
			until = l.gate.next
		}
	}
	if until.After(now) {
		return "delay", "", until.UTC()
	}
	for _, g := range [...]*gate{h.group, h.bucket} {
		if g != nil && (g.active > 0 || g.next.After(now)) {
			return "group", "", time.Time{}
		}
	}
	return "ready", "", time.Time{}
}
