package fetch

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/trawl/internal/hosts"
	"example.com/trawl/internal/runs"
	"example.com/trawl/internal/segment"
	"example.com/trawl/internal/storage"
	"example.com/trawl/internal/table"
	"example.com/trawl/internal/urlkey"
)

// knownHosts gathers what is known of a partition's hosts: what generate knew,
// and what has been learnt since, in this segment and in those it did not see
// merged. interrupted says that one of those fetches did not end, so that a
// request may have gone unrecorded.
func knownHosts(s *segment.Segment, partition int) (states []hosts.State, interrupted bool, err error) {
	files, err := s.Files(segment.KnownHosts)
	if err != nil {
		return nil, false, err
	}
	byOrigin, ours := map[string]hosts.State{}, map[string]bool{}
	for state, err := range table.Scan(s.Store, hosts.Schema(), ofPartition(files, partition)...) {
		if err != nil {
			return nil, false, err
		}
		byOrigin[state.Origin], ours[urlkey.Host(state.Origin)] = *state, true
	}

	names, err := segment.Names(s.Store, s.Parent())
	if err != nil {
		return nil, false, err
	}
	dirs := []string{s.Dir}
	for _, name := range names {
		if name > s.Name || slices.Contains(s.Pending, name) {
			dirs = append(dirs, storage.Join(s.Parent(), name))
		}
	}
	for _, dir := range dirs {
		prefix := "_started-"
		if dir == s.Dir {
			prefix = startedMark(partition)
		}
		unended, err := hasUnended(s.Store, dir, prefix)
		if err != nil {
			return nil, false, err
		}
		interrupted = interrupted || unended
		if err := learn(s.Store, storage.Join(dir, segment.LearntHosts), ours, byOrigin); err != nil {
			return nil, false, err
		}
	}
	return slices.Collect(maps.Values(byOrigin)), interrupted, nil
}

func hasUnended(store storage.Store, dir, startedPrefix string) (bool, error) {
	infos, err := storage.ListIfAny(store, storage.Join(dir, segment.Fetch))
	return slices.ContainsFunc(infos, func(started storage.Info) bool {
		done := strings.Replace(started.Name, "_started-", "_done-", 1)
		return strings.HasPrefix(started.Name, startedPrefix) && !slices.ContainsFunc(infos, func(i storage.Info) bool { return i.Name == done })
	}), err
}

func learn(store storage.Store, dir string, ours map[string]bool, byOrigin map[string]hosts.State) error {
	files, err := table.Present(store, dir)
	if err != nil {
		return err
	}
	for state, err := range table.Scan(store, hosts.Schema(), table.Paths(dir, files)...) {
		if err != nil {
			return err
		}
		if ours[urlkey.Host(state.Origin)] {
			state.Prefixes = nil // the scope is this segment's own
			byOrigin[state.Origin] = hosts.Merge(byOrigin[state.Origin], *state)
		}
	}
	return nil
}

const (
	// A back-off longer than urgentWait would outlast a restart, so it is
	// stored within urgentInterval and not at the next checkpoint.
	urgentWait     = 2 * time.Second
	urgentInterval = time.Second
)

// journal stores news of hosts as it comes.
type journal struct {
	segment   *segment.Segment
	partition int
	now       func() time.Time
	urgent    chan struct{}

	mu   sync.Mutex
	news map[string]hosts.State
}

func newJournal(s *segment.Segment, partition int, now func() time.Time) *journal {
	return &journal{segment: s, partition: partition, now: now, urgent: make(chan struct{}, 1), news: map[string]hosts.State{}}
}

func (j *journal) add(states []hosts.State) {
	if len(states) == 0 {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, state := range states {
		if old, ok := j.news[state.Origin]; ok {
			state = hosts.Merge(old, state)
		}
		state.Prefixes = nil
		j.news[state.Origin] = state
		if state.NotBefore.Sub(j.now()) > urgentWait {
			select {
			case j.urgent <- struct{}{}:
			default:
			}
		}
	}
}

func (j *journal) run(ended <-chan struct{}, checkpoint time.Duration) error {
	ticker := time.NewTicker(checkpoint)
	defer ticker.Stop()
	for {
		select {
		case <-ended:
			return nil
		case <-ticker.C:
		case <-j.urgent:
		}
		if err := j.flush(); err != nil {
			return err
		}
		select {
		case <-ended:
			return nil
		case <-time.After(min(urgentInterval, checkpoint)):
		}
	}
}

func (j *journal) flush() error {
	j.mu.Lock()
	states := slices.Collect(maps.Values(j.news))
	clear(j.news)
	j.mu.Unlock()
	if len(states) == 0 {
		return nil
	}
	name := j.segment.Path(segment.LearntHosts, segment.NewChunk(j.partition).File())
	return runs.Write(j.segment.Store, name, hosts.Schema(), table.Zstd, states)
}

// close stores the final states.
func (j *journal) close(states []hosts.State) error {
	j.add(states)
	return j.flush()
}
