package cluster

import (
	"context"
	"fmt"

	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/storage"
)

// cancelled is the result of --cancel.
type cancelled struct {
	Dir string `json:"dir"`
}

func (c cancelled) String() string {
	return "the workers have stopped on " + c.Dir + "; what they fetched is kept"
}

func (f *clientFlags) cancelRun(ctx context.Context, store storage.Store, dir string, note func(string)) (cancelled, error) {
	r, err := f.connect(ctx, dir)
	if err != nil {
		return cancelled{}, err
	}
	defer r.Close()
	if running, err := r.find(ctx); err != nil {
		return cancelled{}, err
	} else if !running {
		return cancelled{}, &stage.NothingError{Why: "nothing is running on " + r.Dir}
	}
	if err := r.CancelWorkflow(ctx, r.id(), ""); err != nil {
		return cancelled{}, fmt.Errorf("cannot cancel the workflow: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go r.watchWorkers(ctx, note)
	if err := r.wait(ctx, note); !wasCutShort(err) {
		return cancelled{r.Dir}, err
	}
	r.showStopped(store)
	return cancelled{r.Dir}, nil
}
