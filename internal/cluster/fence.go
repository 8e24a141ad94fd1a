package cluster

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"example.com/trawl/internal/store/storage"
)

const lockPause = 250 * time.Millisecond

// fence is the Store of one attempt at an activity. It changes nothing once the
// lease has lapsed.
//
// A process can freeze just after that check, so a file is first written whole
// into the attempt's own folder, and then moved into place. The next attempt
// begins by removing that folder, which leaves a late move nothing to move.
type fence struct {
	storage.Store
	lease   *lease
	staging string
	// ctx ends a wait for a lock. waiting is called while such a wait lasts.
	ctx     context.Context
	waiting func(lock string)
}

func (f fence) Create(name string) (storage.Writer, error) {
	if err := f.lease.check(); err != nil {
		return nil, err
	}
	if strings.Contains(name, "/"+storage.Scratch+"/") { // a late file does no harm there, as nothing reads one unless given its name
		return f.Store.Create(name)
	}
	staged := storage.Join(f.staging, storage.Unique())
	w, err := f.Store.Create(staged)
	if err != nil {
		return nil, err
	}
	return stagedWriter{w, f, staged, name}, nil
}

type stagedWriter struct {
	storage.Writer
	fence        fence
	staged, name string
}

func (w stagedWriter) Commit() error {
	if err := w.Writer.Commit(); err != nil {
		return err
	}
	err := w.fence.Rename(w.staged, w.name)
	if errors.Is(err, fs.ErrNotExist) {
		return errLapsed
	}
	return err
}

func (f fence) guard(change func() error) error {
	if err := f.lease.check(); err != nil {
		return err
	}
	return change()
}

func (f fence) Remove(name string) error {
	return f.guard(func() error { return f.Store.Remove(name) })
}

func (f fence) RemoveFiles(dir string, names []string) error {
	return f.guard(func() error { return f.Store.RemoveFiles(dir, names) })
}

func (f fence) Publish(name string, data []byte) error {
	return f.guard(func() error { return f.Store.Publish(name, data) })
}

func (f fence) Rename(from, to string) error {
	return f.guard(func() error { return f.Store.Rename(from, to) })
}

func (f fence) Share(from, to string) error {
	return f.guard(func() error { return f.Store.Share(from, to) })
}

func (f fence) Point(link, target string) error {
	return f.guard(func() error { return f.Store.Point(link, target) })
}

func (f fence) WithContext(ctx context.Context) storage.Store {
	f.Store = f.Store.WithContext(ctx)
	return f
}

// Lock waits, since the holder may be the attempt that this one replaces.
func (f fence) Lock(name string, mode storage.LockMode) (func(), error) {
	for {
		unlock, err := f.Store.Lock(name, mode)
		if !errors.Is(err, storage.ErrLocked) {
			return unlock, err
		}
		f.waiting(name)
		select {
		case <-f.ctx.Done():
			return nil, context.Cause(f.ctx)
		case <-time.After(lockPause):
		}
	}
}
