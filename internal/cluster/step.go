package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"example.com/trawl/internal/crawl"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/pulse"
	"example.com/trawl/internal/harvest"
	"example.com/trawl/internal/parallel"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/generate"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/display"
)

const (
	// maxShares bounds the activities of a batch, and so a step's history.
	maxShares = 256
	// transfers is how many files of tasks or results are moved at once.
	transfers = 16
)

// step is the activity that takes a run one round further.
func (n *node) step(ctx context.Context, in input) (done bool, err error) {
	execution, start := activity.GetInfo(ctx).WorkflowExecution, time.Now()
	err = n.attempt(ctx, in, storage.Join(in.stepDir(), "own"), func(ctx context.Context, files fence) error {
		if err := removeBefore(files, in.path("steps"), in.Step); err != nil {
			return err
		}
		board, stop := post(files, in)
		defer stop()
		files.waiting = func(lock string) { board.progress("waiting for the command that holds " + lock) }
		if in.Failures > 0 {
			board.note(fmt.Sprintf("step %d was cut short, and goes on from what it had stored; the workers' logs say why", in.Step-1))
		}
		env, err := n.stageEnv(in, files, board.note)
		if err != nil {
			return err
		}
		has, err := n.capacity(ctx)
		if err != nil {
			return transient{err}
		}
		tasks := &fanOut{client: n.Client, execution: execution, in: in, env: env, width: min(max(has.tasks, 1), maxShares)}
		env.Cluster = tasks
		if done, err = advance(ctx, in, env, board, min(max(has.fetches, 1), generate.MaxPartitions)); err == nil {
			n.log(fmt.Sprintf("%s: step %d: plan and commit: done in %s", in.Dir, in.Step, display.Roughly(time.Since(start)-tasks.waited)))
		}
		return err
	})
	return done, err
}

// advance moves the stored state on. A step that is repeated starts from the
// same state, and finds in the crawl what the last try did.
func advance(ctx context.Context, in input, env stage.Env, board *poster, fetches int) (bool, error) {
	s, err := storage.ReadJSON[state](env.Store, in.stateFile())
	if err != nil || s.Done {
		return s.Done, err
	}
	if in.Step == in.Failures { // no step has succeeded yet
		if err := storage.RemoveWhere(env.Store, storage.Join(in.Dir, runsFolder), func(name string) bool { return name < in.Run }); err != nil {
			return false, err
		}
	}
	env.Pulse = pulseOf(in, env, s)
	env.Store = env.Pulse.Watch(env.Store)
	if dir := crawldir.Folder(in.Dir); s.Harvest != nil {
		s.Done, err = harvest.Step(ctx, harvest.Options{Env: env, Dir: dir, Progress: board.progress}, s.Harvest)
	} else {
		s.Done, err = crawl.Step(ctx, crawl.Options{Env: env, Dir: dir, Progress: board.progress, Partitions: cmp.Or(s.Partitions, fetches)}, s.Crawl)
	}
	if s.Done && err == nil || errors.Is(context.Cause(ctx), errCancelled) {
		env.Pulse.End(ctx, err)
	} else {
		env.Pulse.HandOver()
	}
	if err != nil {
		return false, err
	}
	return s.Done, storage.WriteJSON(env.Store, in.stateFile(), s)
}

// pulseOf returns the sign of life of a run. The steps keep it, since they outlive the client.
func pulseOf(in input, env stage.Env, s state) *pulse.Pulse {
	opts := pulse.Options{
		Store: env.Store, Dir: crawldir.Folder(in.Dir), Now: env.Now, Command: "crawl", GoOn: s.GoOn, Run: in.Run, Takeover: in.Timeout,
	}
	if s.Harvest != nil {
		opts.Command = "harvest"
	}
	return pulse.New(opts)
}

// fanOut is the stage.Cluster of a step.
type fanOut struct {
	client    client.Client
	execution workflow.Execution
	in        input
	env       stage.Env
	width     int
	batches   int
	// waited is how long the batches have taken.
	waited time.Duration
}

func (f *fanOut) Width() int { return f.width }

func (f *fanOut) Run(ctx context.Context, kind string, tasks []json.RawMessage) ([]json.RawMessage, error) {
	f.batches++
	groups := slices.Collect(slices.Chunk(tasks, (len(tasks)+maxShares-1)/maxShares))
	shares := make([]share, len(groups))
	for i := range shares {
		shares[i] = share{f.in, f.batches, i}
	}
	_, err := parallel.RunAtMost(ctx, transfers, shares, func(_ context.Context, s share) (struct{}, error) {
		return struct{}{}, storage.WriteJSON(f.env.Store, s.tasksFile(), groups[s.Index])
	})
	if err != nil {
		return nil, err
	}
	if err := f.await(ctx, batch{Step: f.in.Step, Number: f.batches, Kind: kind, Count: len(shares)}); err != nil {
		return nil, err
	}
	all, err := parallel.RunAtMost(ctx, transfers, shares, func(_ context.Context, s share) (results, error) {
		return storage.ReadJSON[results](f.env.Store, s.resultFile())
	})
	var values []json.RawMessage
	for _, r := range all {
		values = append(values, r.Values...)
		for _, message := range r.Notes {
			f.env.Note(message)
		}
	}
	return values, err
}

// await has the workflow run a batch.
func (f *fanOut) await(ctx context.Context, b batch) error {
	defer func(start time.Time) { f.waited += time.Since(start) }(time.Now())
	handle, err := f.client.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
		WorkflowID: f.execution.ID, RunID: f.execution.RunID, UpdateID: fmt.Sprintf("%d-%d", b.Step, b.Number),
		UpdateName: tasksUpdate, Args: []any{b}, WaitForStage: client.WorkflowUpdateStageCompleted,
	})
	if err == nil {
		err = handle.Get(ctx, nil)
	}
	switch {
	case err == nil:
		return nil
	case isTransient(err):
		return transient{fmt.Errorf("%s: %s", b.Kind, messageOf(err))}
	}
	return errors.New(messageOf(err))
}

// messageOf returns an activity's own words, without those that Temporal puts around them.
func messageOf(err error) string {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	} else if temporal.IsTimeoutError(err) {
		return "the workers that took it fell silent; look at their logs and their memory"
	}
	return err.Error()
}
