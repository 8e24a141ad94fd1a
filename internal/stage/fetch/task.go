package fetch

import (
	"context"
	"time"

	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/net/queuepolicy"
	"example.com/trawl/internal/store/storage"
)

// task fetches one partition.
type task struct {
	Segment   string
	Partition int
	Parse     bool
	Deadline  time.Time
	// MaxURLs and KeepLevel are those of the Options, for the whole segment.
	MaxURLs   *int
	KeepLevel bool
	// Threads is this task's share of fetch.threads. Writers is how many
	// goroutines compress and parse what arrives.
	Threads, Writers int
}

func (t task) run(ctx context.Context, opts Options, mode Mode, watch *watcher) (Report, error) {
	env, session := opts.Env, opts.Session
	s, err := segdir.Open(env.Store, t.Segment)
	if err != nil {
		return Report{}, err
	}
	unlock, err := lockPartition(s, t.Partition)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	if done, err := storage.Exists(s.Store, s.Path(segdir.Fetch, segdir.DoneMark(t.Partition))); done || err != nil {
		return Report{}, err
	}

	list, err := openList(s, t.Partition)
	if err != nil {
		return Report{}, err
	}
	known := &hosts.Book{}
	defer known.Close()
	interrupted, err := knownHosts(s, t.Partition, env.Now(), known)
	if err != nil {
		return Report{}, err
	}
	if err := storage.WriteFile(s.Store, s.Path(segdir.Fetch, startedMark(t.Partition)), nil); err != nil {
		return Report{}, err
	}
	settings := *env.Settings
	settings.Fetch.Threads = t.Threads
	job := session.Job(env)
	job.Settings = &settings
	job.Hosts = known
	job.Deadline = t.Deadline
	job.Resumed = interrupted
	// A group's last request may have been to a host that is not on this list.
	job.PartialHosts = queuepolicy.Gathers(settings.Queue.Policy)
	tools, err := session.Tools.For(s)
	if err != nil {
		return Report{}, err
	}
	source := mode.NewSource()
	if closer, ok := source.(closing); ok {
		defer closer.Close()
	}
	counter := &counter{listed: list.listed.Len()}
	part := Partition{Segment: s, Session: session, Stored: &list.done, Gained: opts.gained, task: t, list: list, counter: counter}
	counter.earlier, err = source.Start(ctx, part, &job)
	if err != nil {
		return Report{}, err
	}
	line := &pipeline{
		task: t, segment: s, source: source, chained: mode.Chained, tools: tools,
		watch: watch, counter: counter,
	}
	report, err := line.run(ctx, job)
	if err == nil && s.AnyDepth != nil {
		err = s.Store.Remove(s.OpenHostsFile(t.Partition))
	}
	if err != nil {
		return report, err
	}
	return report, storage.WriteFile(s.Store, s.Path(segdir.Fetch, segdir.DoneMark(t.Partition)), nil)
}
