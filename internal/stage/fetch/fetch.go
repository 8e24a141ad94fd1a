// Package fetch is the stage that fetches a segment's lists, committing as it goes.
//
// Each partition is a task. In it a Source supplies the requests, net/polite makes
// them, and Recorders write what arrives in chunks. A chunk has a file in each table,
// and counts once its crawl_fetch file is there. A journal stores the hosts' states.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/fetchstatus"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/net/queuepolicy"
	"example.com/trawl/internal/parallel"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/segments"
)

// AllPartitions is the Options.Partition that stands for the whole segment.
const AllPartitions = -1

// maxSideBySide bounds the partitions that one process fetches at once.
const maxSideBySide = 16

// Options says what to fetch.
type Options struct {
	stage.Env
	Segment   string
	Partition int
	// Parse parses each page while its body is in memory.
	Parse bool
	// Deadline, if set, is a limit besides fetch.time_limit.
	Deadline time.Time
	// MaxURLs, if set, is how many listed URLs may be tried. The rest stay due.
	MaxURLs *int
	// KeepLevel follows no link, even if the segment allows it.
	KeepLevel bool
	// Progress, if set, is given a line on the work under way several times a second.
	Progress func(line string)
	// Harvest is how to fetch the segment if it belongs to a harvest: walk.Mode().
	Harvest Mode
	// Gained, if set, is told of a harvest's progress, from any goroutine.
	Gained func(Gain)
	// Recount reports the outcomes of the whole segment, those of earlier tries too.
	Recount bool
	// Session, if set, carries connections and cookies from one segment to the next.
	Session *Session
}

func (o Options) gained(g Gain) {
	if o.Gained != nil {
		o.Gained(g)
	}
}

// Run fetches what is not fetched yet. When ctx ends it commits what has arrived.
func Run(ctx context.Context, opts Options) (Report, error) {
	s, err := segdir.Open(opts.Store, opts.Segment)
	if err != nil {
		return Report{}, err
	}
	opts.Pulse.Enter("fetch", s.Name)
	report := Report{Segment: s.Dir}
	if opts.Partition >= s.Partitions {
		return report, fmt.Errorf("%s has no partition %d; give one from 0 to %d", s.Dir, opts.Partition, s.Partitions-1)
	}
	if opts.Session == nil {
		if opts.Session, err = NewSession(opts.Env); err != nil {
			return report, err
		}
		defer opts.Session.Close()
		opts.Session.forOneSegment = true
	}
	mode, err := modeOf(s, opts.Harvest)
	if err != nil {
		return report, err
	}
	opts.Parse = opts.Parse || mode.needsParser()
	at, err := s.Stage()
	if err != nil {
		return report, err
	}
	report.AlreadyDone = at > segdir.Generated
	if report.AlreadyDone {
		report.Finished = true
	} else if err := fetch(ctx, opts, s, mode, &report); err != nil {
		return report, err
	}
	if opts.Recount {
		if err := report.recount(s); err != nil {
			return report, err
		}
	}
	if opts.Parse && report.Finished {
		opts.Pulse.Enter("parse", s.Name)
		rest, _, err := opts.Session.Tools.Segment(ctx, s, false)
		report.addParsed(rest)
		return report, err
	}
	return report, nil
}

func fetch(ctx context.Context, opts Options, s *segdir.Segment, mode Mode, report *Report) error {
	if policy := opts.Settings.Queue.Policy; s.Partitions > 1 && queuepolicy.Gathers(policy) && policy != s.Policy {
		return fmt.Errorf("%s was cut into partitions for queue.policy %s, which may split a group of %s; fetch it with -D queue.policy=%s",
			s.Dir, s.Policy, policy, s.Policy)
	}
	unlock, err := lockFetching(ctx, s)
	if err != nil {
		return err
	}
	defer unlock()
	tasks, err := plan(opts, s)
	if err != nil {
		return err
	}
	start := time.Now()
	run := runHere
	if opts.Cluster != nil {
		run = runOnCluster
	}
	err = run(ctx, opts, s, mode, tasks, report)
	report.Seconds = time.Since(start).Seconds()
	if err != nil {
		return err
	}
	if report.Finished, err = finish(s, mode); report.Finished && s.Partitions > 1 {
		_ = fetchstatus.RemoveAll(s) // or else the next fetch does
	}
	return err
}

func runHere(ctx context.Context, opts Options, s *segdir.Segment, mode Mode, tasks []task, report *Report) error {
	logins := opts.Session.Logins
	if err := logins.Keep(jarFolder(s)); err != nil {
		return err
	}
	defer logins.Save()
	if opts.MaxURLs != nil {
		ctx = polite.WithQuota(ctx, *opts.MaxURLs)
	}
	watch := newWatcher(opts.Progress, s.URLs)
	defer watch.stop()
	n := max(1, min(len(tasks), maxSideBySide, opts.Settings.Fetch.Threads))
	results, err := parallel.RunAtMost(ctx, n, tasks, func(ctx context.Context, t task) (Report, error) {
		t.Threads = opts.Settings.Fetch.Threads / n
		t.Writers = max(1, parallel.Workers()/n)
		return t.run(ctx, opts, mode, watch)
	})
	for _, r := range results {
		report.add(r)
	}
	report.Logins = logins.Troubles()
	return err
}

// jarFolder returns where cookies are kept: the crawl folder, or the folder of
// segments if that is not part of a crawl folder.
func jarFolder(s *segdir.Segment) string {
	segments, err := storage.Abs(s.Parent())
	if crawl := crawldir.Folder(storage.Dir(segments)); err == nil && crawl.Segments() == segments {
		return string(crawl)
	}
	return s.Parent()
}

func plan(opts Options, s *segdir.Segment) ([]task, error) {
	pending, err := unfetched(s)
	if err != nil {
		return nil, err
	}
	if opts.Partition != AllPartitions {
		pending = slices.DeleteFunc(pending, func(p int) bool { return p != opts.Partition })
	}
	deadline := opts.Deadline
	if limit := opts.Settings.Fetch.TimeLimit; limit > 0 && (deadline.IsZero() || opts.Now().Add(limit).Before(deadline)) {
		deadline = opts.Now().Add(limit)
	}
	tasks := make([]task, len(pending))
	for i, partition := range pending {
		tasks[i] = task{Segment: s.Dir, Partition: partition, Parse: opts.Parse, Deadline: deadline, MaxURLs: opts.MaxURLs, KeepLevel: opts.KeepLevel}
	}
	return tasks, nil
}

func startedMark(partition int) string { return fmt.Sprintf("_started-%05d", partition) }

// unfetched returns the partitions that are not done.
func unfetched(s *segdir.Segment) ([]int, error) {
	infos, err := storage.ListIfAny(s.Store, s.Path(segdir.Fetch))
	var pending []int
	for p := range s.Partitions {
		if !slices.ContainsFunc(infos, func(i storage.Info) bool { return i.Name == segdir.DoneMark(p) }) {
			pending = append(pending, p)
		}
	}
	return pending, err
}

// finish marks the segment as fetched if every partition is done.
func finish(s *segdir.Segment, mode Mode) (bool, error) {
	if pending, err := unfetched(s); err != nil || len(pending) > 0 {
		return false, err
	}
	unlock, err := s.Store.Lock(s.Path(".finish.lock"), storage.Exclusive)
	if errors.Is(err, storage.ErrLocked) {
		return false, nil // the process of another partition is doing it
	} else if err != nil {
		return false, err
	}
	defer unlock()
	if err := s.CheckChunks(); err != nil {
		return false, err
	}
	steps := []func() error{
		func() error { return table.Finish(s.Store, s.Path(segdir.Content), table.Of[segments.Content]()) },
		func() error { return table.Finish(s.Store, s.Path(segdir.LearntHosts), hosts.Schema()) },
	}
	if kept, err := s.HasLoaded(); err != nil {
		return false, err
	} else if kept {
		steps = append(steps, func() error { return table.Finish(s.Store, s.Path(segdir.Loaded), segdir.LoadedSchema()) })
	}
	if mode.Finish != nil {
		steps = append(steps, func() error { return mode.Finish(s) })
	}
	if err := parallel.Do(steps...); err != nil {
		return false, err
	}
	return true, table.Finish(s.Store, s.Path(segdir.Fetch), table.Of[segments.Fetch]())
}
