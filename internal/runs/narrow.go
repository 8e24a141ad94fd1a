package runs

import (
	"context"

	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/storage"
	"example.com/trawl/internal/table"
	"example.com/trawl/internal/urlkey"
)

// Narrow merges runs into longer ones in a scratch folder until one Merge can
// take them all. It does nothing when they are few.
func Narrow[T any](ctx context.Context, store storage.Store, dir string, schema table.Schema[T], names []string) ([]string, error) {
	return Narrower[T]{Schema: schema}.Narrow(ctx, stage.Env{Store: store}, dir, names)
}

// Narrower is Narrow as a kind of task, for the runs that are worth a cluster's while.
type Narrower[T any] struct {
	Name   string
	Schema table.Schema[T]
}

// group is some runs to merge into one in Dir.
type group struct {
	Runs []string
	Dir  string
}

func (n Narrower[T]) kind() stage.Kind[group, string] {
	return stage.Kind[group, string]{Name: n.Name, Do: func(ctx context.Context, env stage.Env, g group) (string, error) {
		name := scratchName(g.Dir)
		return name, combine(ctx, env.Store, n.Schema, g.Runs, name)
	}}
}

// Handler does the tasks on a worker.
func (n Narrower[T]) Handler() stage.Handler { return n.kind().Handler() }

// Narrow is the function of that name.
func (n Narrower[T]) Narrow(ctx context.Context, env stage.Env, dir string, names []string) ([]string, error) {
	for len(names) > maxFanIn {
		groups, rest := neighbours(names, env.Width())
		tasks := make([]group, len(groups))
		for i := range groups {
			tasks[i] = group{groups[i], dir}
		}
		merged, err := n.kind().Run(ctx, env, tasks)
		if err != nil {
			return nil, err
		}
		names = append(merged, rest...)
	}
	return names, nil
}

// neighbours picks the runs to merge in one pass: no more than need be, in
// enough groups to keep the workers busy. A group of n makes n-1 runs fewer.
func neighbours(names []string, workers int) (groups [][]string, rest []string) {
	excess := len(names) - maxFanIn
	size := min(maxFanIn, (excess+workers-1)/workers+1)
	for excess > 0 && len(names) > 1 {
		n := min(size, len(names), excess+1)
		groups, names, excess = append(groups, names[:n]), names[n:], excess-(n-1)
	}
	return groups, names
}

func combine[T any](ctx context.Context, store storage.Store, schema table.Schema[T], names []string, into string) error {
	m, err := Open(store, schema, names, urlkey.Range{})
	if err != nil {
		return err
	}
	defer m.Close()
	w, err := table.Create(store, into, schema, table.Snappy)
	if err != nil {
		return err
	}
	defer w.Abort()
	for ; m.Row() != nil; m.Advance() {
		if err := w.Add(m.Row()); err != nil {
			return err
		}
		if w.Rows()%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if m.Err() != nil {
		return m.Err()
	}
	return w.Commit()
}
