package fetch

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/trawl/internal/crawldir/fetchstatus"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/stage"
)

// TaskName is that of the stage's tasks on a cluster.
const TaskName = "fetch"

// remoteTask is a task as it is sent to a cluster's worker, which makes its own Session.
type remoteTask struct {
	Task    task
	MaxURLs *int
}

type remoteResult struct {
	Report Report
	// Pages and Records are what a harvest's chains have gained.
	Pages, Records int
}

func fetching(harvest Mode) stage.Kind[remoteTask, remoteResult] {
	return stage.Kind[remoteTask, remoteResult]{Name: TaskName, Do: func(ctx context.Context, env stage.Env, t remoteTask) (r remoteResult, _ error) {
		s, err := segdir.Open(env.Store, t.Task.Segment)
		if err != nil {
			return r, err
		}
		mode, err := modeOf(s, harvest)
		if err != nil {
			return r, err
		}
		session, err := NewSession(env)
		if err != nil {
			return r, err
		}
		defer session.Close()
		var mu sync.Mutex
		gained := func(g Gain) {
			mu.Lock()
			defer mu.Unlock()
			r.Pages += g.Pages
			r.Records += g.Records
		}
		err = runHere(ctx, Options{Env: env, Session: session, MaxURLs: t.MaxURLs, Gained: gained}, s, mode, []task{t.Task}, &r.Report)
		return r, err
	}}
}

// Tasks returns what a cluster's worker needs for this stage. harvest is as in Options.
func Tasks(harvest Mode) []stage.Handler { return []stage.Handler{fetching(harvest).Handler()} }

func runOnCluster(ctx context.Context, opts Options, s *segdir.Segment, mode Mode, tasks []task, report *Report) error {
	remote := make([]remoteTask, len(tasks))
	for i, t := range tasks {
		// Where it can, parsing waits for a stage of its own, so that every worker
		// shares in it even if few hosts are fetched.
		t.Parse = mode.needsParser()
		remote[i].Task = t
		if most := opts.MaxURLs; most != nil && *most < s.URLs {
			remote[i].MaxURLs = new((*most + i) / len(tasks))
		}
	}
	if opts.Progress != nil {
		var shown sync.WaitGroup
		defer shown.Wait()
		watching, stop := context.WithCancel(ctx)
		defer stop()
		shown.Go(func() { showWorkers(watching, opts, s) })
	}
	results, err := fetching(opts.Harvest).Run(ctx, opts.Env, remote)
	for _, r := range results {
		report.add(r.Report)
		report.Logins = append(report.Logins, r.Report.Logins...)
		opts.gained(Gain{Pages: r.Pages, Records: r.Records})
	}
	slices.Sort(report.Logins)
	report.Logins = slices.Compact(report.Logins)
	return err
}

// showWorkers makes the line of progress from what the partitions publish.
func showWorkers(ctx context.Context, opts Options, s *segdir.Segment) {
	left := s.URLs
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(fetchstatus.Interval):
		}
		workers, err := fetchstatus.Workers(s.Store, s.Parent(), opts.Now())
		if err != nil {
			continue
		}
		round := fetchstatus.Sum(workers)
		if round.Workers > 0 {
			left = round.Left
		}
		sum := polite.Progress{
			Active: round.Active, Queues: round.Hosts, Bytes: round.Bytes,
			Slowest: round.Slowest, TimeLeft: time.Duration(round.SecondsLeft) * time.Second,
		}
		for _, q := range round.Queues {
			if q.Left > 0 && q.Detail != "" && q.Until.After(sum.WaitingUntil) {
				sum.WaitingFor, sum.WaitingUntil = q.Host+" ("+q.Detail+")", q.Until
			}
		}
		opts.Progress(progressLine(sum, round.Rate, left, round.Errors))
	}
}
