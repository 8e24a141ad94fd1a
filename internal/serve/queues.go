package serve

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/trawl/internal/crawldir/fetchstatus"
	"example.com/trawl/internal/crawldir/trouble"
	"example.com/trawl/internal/inspect/status"
)

// activity is the round that is being fetched.
type activity struct {
	fetchstatus.Round
	all []fetchstatus.Worker
}

func (s *server) activity(state status.State) (activity, error) {
	workers, err := fetchstatus.Workers(s.Store, s.Dir.Segments(), s.Now())
	// The sign of life may tell of a kill before the workers' silence does.
	if state.Name == status.Stopped && state.PID != 0 {
		for i, w := range workers {
			workers[i].Stale = !w.Ended
		}
	}
	a := activity{fetchstatus.Sum(workers), workers}
	a.Queues = a.Queues[:min(len(a.Queues), pageRows)]
	return a, err
}

// stateCount is how many hosts are in one state.
type stateCount struct {
	State string
	Hosts int
}

// ByState lists the states that have hosts, those of trouble first.
func (a activity) ByState() (counts []stateCount) {
	for _, state := range fetchstatus.States() {
		if n := a.States[state]; n > 0 {
			counts = append(counts, stateCount{state, n})
		}
	}
	return counts
}

// TimeLeft is empty unless the round will take a second or more.
func (a activity) TimeLeft() string {
	if a.SecondsLeft < 1 {
		return ""
	}
	return roughly(time.Duration(a.SecondsLeft) * time.Second)
}

// pausedHost is one that a finished round has left in a back-off, which is not over.
type pausedHost struct {
	Host  string    `json:"host"`
	URLs  int       `json:"urls"`
	Until time.Time `json:"until"`
}

// pausedHosts returns those with the most URLs first.
func pausedHosts(pauses []trouble.Pause, now time.Time) []pausedHost {
	hosts := []pausedHost{}
	for _, p := range pauses {
		if p.BackOffEnds.After(now) {
			hosts = append(hosts, pausedHost{p.Host, p.URLs, p.BackOffEnds.UTC()})
		}
	}
	slices.SortStableFunc(hosts, func(a, b pausedHost) int { return cmp.Compare(b.URLs, a.URLs) })
	return hosts
}

type queues struct {
	State crawlState `json:"state"`
	Fetch activity   `json:"fetch"`
	// PausedHosts counts all of which Paused are the first.
	Paused      []pausedHost `json:"paused"`
	PausedHosts int          `json:"paused_hosts"`
	paging
	Workers []fetchstatus.Worker `json:"workers"`
}

func (s *server) readQueues(ctx context.Context, r request) (q queues, err error) {
	if q.paging, err = r.paging("page", maxPage); err != nil {
		return q, err
	}
	now, err := s.readStanding(ctx, r)
	if err != nil {
		return q, err
	}
	paused := pausedHosts(now.Pauses, s.Now())
	q.State, q.Fetch = now.State, now.Fetch
	q.Paused, q.PausedHosts = paused[:min(len(paused), pageRows)], len(paused)
	q.Workers = cut(&q.paging, q.Fetch.all)
	return q, nil
}
