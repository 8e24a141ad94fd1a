package s3test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
)

const lease = time.Second

func TestAnUncontendedLockCostsTwoRequests(t *testing.T) {
	t.Parallel()
	store, w := process(t, 0)
	probed(t, store)
	name := server(t).Dir() + "/.lock"
	for range 2 {
		equal(t, len(w.during(func() {
			unlock, err := store.WithLease(time.Hour).Lock(name, storage.Exclusive)
			must(t, err)
			unlock()
		})), 2)
	}
}

func TestALeaseIsWaitedOutAndItsHolderFenced(t *testing.T) {
	t.Parallel()
	for _, mode := range []storage.LockMode{storage.Exclusive, storage.Shared} {
		dir := server(t).Dir()
		worker, w := process(t, 0)
		task := worker.WithLease(lease)
		other, _ := process(t, 0)
		began := time.Now()
		unlock, err := task.Lock(dir+"/.lock", mode)
		must(t, err)
		write(t, task, dir, "early")
		w.cut()
		release, err := other.Lock(dir+"/.lock", storage.Exclusive)
		must(t, err)
		if waited := time.Since(began); waited < lease {
			t.Errorf("the lock was taken after %v", waited)
		}
		w.set(nil)
		wantError(t, storage.WriteFile(task, dir+"/late", nil), storage.ErrUnavailable)
		wantError(t, task.Publish(dir+"/late", nil), storage.ErrUnavailable)
		wantError(t, task.Rename(dir+"/early", dir+"/late"), storage.ErrUnavailable)
		wantError(t, task.Remove(dir+"/early"), storage.ErrUnavailable)
		equal(t, tree(t, task, dir), ".lock early")
		write(t, worker.WithLease(lease), dir, "next task")
		unlock()
		write(t, task, dir, "afterwards")
		_, err = other.Lock(dir+"/.lock", storage.Exclusive)
		wantError(t, err, storage.ErrLocked)
		assert.Contains(t, read(t, other, dir+"/.lock"), `"lease_ms":30000`) // which the late unlock left alone
		release()
	}
}

func TestLongWaitsAreExplained(t *testing.T) {
	t.Parallel()
	c, _ := newCrawl(t)
	dead, w := process(t, 0)
	_, err := dead.WithLease(3*lease).Lock(c.Dir+"/.lock", storage.Exclusive)
	must(t, err)
	w.cut()
	job := c.Write("job.toml", "url = '"+smallSite(t).URL+"'\nrecords.rows.fields.title = 'title'\n")
	equal(t, strings.Count(c.Try("harvest", job, "--dir", c.Dir).Stderr, "/.lock has fallen silent; waiting"), 1)

	c.World.Store, w = process(t, lease)
	c.Run("status", c.Dir)
	w.cut()
	equal(t, strings.Count(c.Try("status", c.Dir).Stderr, "is not answering; waiting up to 1s"), 1)
}

func TestALapsedLeaseThatNobodyTookGoesOn(t *testing.T) {
	t.Parallel()
	dir := server(t).Dir()
	store, w := process(t, 0)
	store = store.WithLease(lease)
	unlock, err := store.Lock(dir+"/.lock", storage.Exclusive)
	must(t, err)
	defer unlock()
	w.cut()
	time.AfterFunc(2*lease, func() { w.set(nil) })
	write(t, store, dir, "during the outage")
}

func TestALockKnowsItsOwnLostReply(t *testing.T) {
	t.Parallel()
	name := server(t).Dir() + "/.lock"
	store, w := process(t, 0)
	w.loseReplies()
	unlock, err := store.WithLease(time.Hour).Lock(name, storage.Exclusive)
	must(t, err)
	unlock()
	assert.Contains(t, read(t, store, name), `"holders":[]`)
}

func TestWaitingEndsWithTheContext(t *testing.T) {
	t.Parallel()
	dir := server(t).Dir()
	holder, _ := process(t, 0)
	unlock, err := holder.WithLease(time.Hour).Lock(dir+"/.lock", storage.Exclusive)
	must(t, err)
	defer unlock()
	store, w := process(t, time.Hour)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	store = store.WithContext(ctx)
	if _, err := store.Lock(dir+"/.lock", storage.Exclusive); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	write(t, store, dir, "last checkpoint")
	w.cut()
	wantError(t, storage.WriteFile(store, dir+"/file", nil), storage.ErrUnavailable)
}
