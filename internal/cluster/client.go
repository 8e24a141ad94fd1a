package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/pulse"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/storage"
)

// runMemo is the key under which a workflow's memo holds input.Run.
const runMemo = "run"

// order is what a client asks of the cluster.
type order struct {
	env      stage.Env
	dir      string
	progress func(string)
	// prepare returns the first state, having put the seeds or keywords in a folder.
	prepare func(givenDir string) (state, error)
	// accept refuses to follow a run that is not the one asked for.
	accept func(state) error
	// stepped, if set, is called between steps.
	stepped func() error
}

// remote is a client's view of the one workflow that a crawl folder can have.
type remote struct {
	connection
	input
	// execution is the first of the workflow's runs that this client has seen.
	execution string
	// deserted says that there is no worker, so that the board is out of date.
	deserted atomic.Bool
}

// id is in printable ASCII, as the SDK sends it in a header too.
func (r *remote) id() string { return "trawl " + (&url.URL{Path: r.Dir}).EscapedPath() }

func (f *clientFlags) connect(ctx context.Context, dir string) (*remote, error) {
	dir, err := storage.Abs(dir)
	if err != nil {
		return nil, err
	}
	conn, err := f.dial(ctx, capacity{}, nil)
	return &remote{connection: conn, input: input{Dir: dir, Timeout: f.timeout}}, err
}

// drive starts the workflow or attaches to it, and returns its last state.
func (f *clientFlags) drive(ctx context.Context, o order) (state, error) {
	r, err := f.connect(ctx, o.dir)
	if err != nil {
		return state{}, err
	}
	defer r.Close()
	seen := 0
	running, err := r.find(ctx)
	if err == nil && running {
		seen, err = r.attach(o)
	} else if err == nil {
		err = r.start(ctx, o, f.partitions)
	}
	if err != nil {
		return state{}, err
	}
	if err := r.follow(ctx, o, seen); err != nil {
		if ctx.Err() != nil {
			o.env.Note("the workers go on; to stop them too, run this again with --cancel")
		}
		return state{}, err
	}
	last, err := storage.ReadJSON[state](o.env.Store, r.stateFile())
	for _, leftover := range []string{r.path("steps"), r.givenDir(), r.settingsFile()} {
		err = errors.Join(err, o.env.Store.Remove(leftover))
	}
	return last, err
}

// find reports whether the workflow is running, and learns which run it is.
func (r *remote) find(ctx context.Context) (bool, error) {
	described, err := r.DescribeWorkflow(ctx, r.id(), "")
	if _, none := errors.AsType[*serviceerror.NotFound](err); none {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("cannot ask Temporal about %s: %w", r.Dir, err)
	}
	if described.Status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return false, nil
	}
	r.execution, r.queue = described.WorkflowExecution.RunID, described.TaskQueueName
	return true, described.GetMemoValue(runMemo, &r.Run)
}

// attach joins the run under way. It returns the number of notes on the board so far,
// which are not shown again.
func (r *remote) attach(o order) (int, error) {
	s, err := storage.ReadJSON[state](o.env.Store, r.stateFile())
	if err != nil {
		return 0, fmt.Errorf("workers are busy with a folder named %s, but %w; check that it is the same folder, or stop them with --cancel", r.Dir, err)
	}
	if err := o.accept(s); err != nil {
		return 0, fmt.Errorf("%w; wait for it to end, or stop it with --cancel", err)
	}
	o.env.Note("attached to the run under way, which keeps its own seeds, limits and settings; to change them, stop it with --cancel")
	b, _ := storage.ReadJSON[board](o.env.Store, r.boardFile())
	return b.Noted, nil
}

func (r *remote) start(ctx context.Context, o order, partitions int) error {
	packed, err := pack(o.env)
	if err != nil {
		return err
	}
	r.Run = o.env.Now().UTC().Format("20060102150405-") + storage.Unique()
	first, err := o.prepare(r.givenDir())
	first.Partitions, first.GoOn = partitions, o.env.Pulse.GoOn()
	if err == nil {
		err = errors.Join(storage.WriteJSON(o.env.Store, r.settingsFile(), packed), storage.WriteJSON(o.env.Store, r.stateFile(), first))
	}
	if err != nil {
		_ = o.env.Store.Remove(r.path()) // else the next run does
		return err
	}
	started, err := r.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: r.id(), TaskQueue: r.queue, Memo: map[string]any{runMemo: r.Run}, WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, workflowName, r.input)
	if _, beaten := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); beaten {
		return fmt.Errorf("another command has just started on %s; run this one again to follow it", r.Dir)
	} else if err != nil {
		return fmt.Errorf("cannot start the workflow: %w", err)
	}
	r.execution = started.GetRunID()
	return nil
}

// follow shows the board until the workflow ends.
func (r *remote) follow(ctx context.Context, o order, seen int) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- r.wait(ctx, o.env.Note) }()
	go r.watchWorkers(ctx, o.env.Note)
	for step := 0; ; {
		var err error
		last := false
		select {
		case err = <-ended:
			last = true
		case <-time.After(boardInterval):
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		b, _ := storage.ReadJSON[board](o.env.Store, r.boardFile())
		for _, message := range b.since(seen) {
			o.env.Note(message)
		}
		seen = max(seen, b.Noted)
		if wasCutShort(err) {
			r.showStopped(o.env.Store)
		}
		if last {
			return explain(err)
		}
		if r.deserted.Load() {
			o.progress("waiting for a worker")
		} else if b.Progress != "" {
			o.progress(b.Progress)
		}
		if b.Step > step && o.stepped != nil {
			if step, err = b.Step, o.stepped(); err != nil {
				return err
			}
		}
	}
}

// wait returns the workflow's result, however long the server is away.
func (r *remote) wait(ctx context.Context, note func(string)) error {
	for told := false; ; told = true {
		err := r.GetWorkflow(ctx, r.id(), r.execution).Get(ctx, nil)
		_, unavailable := errors.AsType[*serviceerror.Unavailable](err)
		_, late := errors.AsType[*serviceerror.DeadlineExceeded](err)
		_, cut := errors.AsType[*serviceerror.Canceled](err)
		if ctx.Err() != nil || !unavailable && !late && !cut && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		if !told {
			note("Temporal does not answer; waiting for it")
		}
		time.Sleep(time.Second)
	}
}

// wasCutShort reports whether an error of wait says that the workflow has failed or been cancelled.
func wasCutShort(err error) bool {
	_, ended := errors.AsType[*temporal.WorkflowExecutionError](err)
	return ended
}

// showStopped ends the sign of life of a run that was cut short. The workers cannot always do so:
// a step that fails or is stopped hands the sign on, and does not know whether another will follow.
func (r *remote) showStopped(store storage.Store) {
	pulse.Expire(store, crawldir.Folder(r.Dir), r.Run)
}

// watchWorkers says so whenever there is none, or they keep failing.
func (r *remote) watchWorkers(ctx context.Context, note func(string)) {
	const interval = 5 * time.Second
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		has, err := r.capacity(ctx)
		none := err == nil && has.tasks == 0
		if told := r.deserted.Swap(none); none && !told {
			note(fmt.Sprintf("no worker is on the task queue %s; start one with: trawl worker --temporal ADDR", r.queue))
		}
		if none {
			continue
		}
		if trouble, err := r.trouble(ctx, interval); err == nil {
			if trouble != "" && !failing {
				note("the workers keep failing, and will try again: " + trouble)
			}
			failing = trouble != ""
		}
	}
}

// trouble asks the workflow why its steps keep failing. Only a worker can answer that query.
func (r *remote) trouble(ctx context.Context, patience time.Duration) (trouble string, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	answer, err := r.QueryWorkflow(ctx, r.id(), "", troubleQuery)
	if err == nil {
		err = answer.Get(&trouble)
	}
	return trouble, err
}

func explain(err error) error {
	switch {
	case err == nil:
		return nil
	case temporal.IsCanceledError(err) || temporal.IsTerminatedError(err):
		return errors.New("the run was cancelled; run the same command again to go on")
	}
	return errors.New(messageOf(err))
}
