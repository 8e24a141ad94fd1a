package s3test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
)

func isProbe(request string) bool {
	return strings.Contains(request, "/.probe-")
}

// probed has a Store probe the server now, for a test that counts requests.
func probed(t *testing.T, store storage.Store) {
	t.Helper()
	write(t, store, server(t).Dir(), "first")
}

func TestEachProcessProbesOnceAndLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := server(t).Dir()
	var processes sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		store, w := process(t, 0)
		processes.Go(func() {
			requests := w.during(func() {
				var tasks sync.WaitGroup
				for i := range 4 {
					tasks.Go(func() {
						equal(t, storage.WriteFile(store.WithLease(lease), fmt.Sprint(dir, "/", name, i%2), nil), nil)
					})
				}
				tasks.Wait()
			})
			equal(t, len(requests), 5+4)
			equal(t, slices.ContainsFunc(requests[5:], isProbe), false)
		})
	}
	processes.Wait()
	store, _ := process(t, 0)
	equal(t, tree(t, store, dir), "a0 a1 b0 b1 c0 c1")
}

func TestCommandsThatReadDoNotProbe(t *testing.T) {
	t.Parallel()
	c, w := crawlAt(t, uploaded(t, recrawled(t)).Dir)
	for _, request := range w.during(func() {
		c.Run("status", c.Dir)
		c.Run("check", c.Dir)
		c.Run("export", c.Dir, "pages")
		c.Run("copy", c.Dir+"/views.sql", t.TempDir())
	}) {
		if !strings.HasPrefix(request, "GET ") && !strings.HasPrefix(request, "HEAD ") {
			t.Errorf("a reader made the request %s", request)
		}
	}
}

func TestAGoodServerPassesADisturbedProbe(t *testing.T) {
	t.Parallel()
	other, _ := process(t, 0)
	for step := int64(1); step <= 5; step++ {
		dir := server(t).Dir()
		store, w := process(t, 0)
		var requests atomic.Int64
		w.set(func(r *http.Request) (*http.Response, error) {
			if requests.Add(1) == step {
				must(t, other.Remove(dir))
			}
			return network.RoundTrip(r)
		})
		write(t, store, dir, "cleared")
		equal(t, tree(t, other, dir), "cleared")
	}

	dir := server(t).Dir()
	store, w := process(t, 0)
	w.loseReplies()
	write(t, store, dir, "unheard")
	equal(t, tree(t, other, dir), "unheard")

	store, w = process(t, time.Nanosecond)
	w.cut()
	wantError(t, storage.WriteFile(store, dir+"/file", nil), storage.ErrUnavailable)
	w.set(nil)
	write(t, store, dir, "after the outage")
}

func TestLockLoopsEndWhenTheServerTurnsAfterTheProbe(t *testing.T) {
	t.Parallel()
	p := NewProxy(t, server(t), Faithful)
	store, dir := through(p), server(t).Dir()
	release, err := store.Lock(dir+"/.free.lock", storage.Exclusive)
	must(t, err)
	release()
	holder := store.WithLease(lease)
	unlock, err := holder.Lock(dir+"/.lock", storage.Exclusive)
	must(t, err)

	p.Play(NeverMatching)
	_, takeErr := store.Lock(dir+"/.free.lock", storage.Exclusive)
	var renewErr error
	for renewErr == nil { // until the lease needs renewing
		time.Sleep(lease / 4)
		renewErr = storage.WriteFile(holder, dir+"/file", nil)
	}
	unlock()
	assert.Contains(t, fmt.Sprint(takeErr), "answers 412")
	assert.Contains(t, renewErr.Error(), "answers 412")
}

// everChanging plays rivals who always get to a lock first.
func everChanging(met func()) Quirk {
	return func(p *Proxy, w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.HasSuffix(r.URL.Path, "/.lock"):
			p.Pass(w, r)
		case r.Method == http.MethodPut:
			met()
			refuse(w, r, http.StatusPreconditionFailed, "PreconditionFailed")
		default:
			w.Header().Set("ETag", `"`+storage.Unique()+`"`)
			w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
			reply(w, r, http.StatusOK, `{"holders":[],"write":"rival"}`)
		}
	}
}

func TestALockThatIsAlwaysLostIsGivenUp(t *testing.T) {
	t.Parallel()
	p := NewProxy(t, server(t), everChanging(func() {}))
	name := server(t).Dir() + "/.lock"
	hasty := storage.New(storage.Options{Getenv: p.Getenv, Transport: &wire{}, Patience: time.Millisecond})
	_, err := hasty.Lock(name, storage.Exclusive)
	wantError(t, err, storage.ErrUnavailable)

	patient := storage.New(storage.Options{Getenv: p.Getenv, Transport: &wire{}, Patience: time.Hour})
	probed(t, patient)
	ctx, cancel := context.WithCancel(t.Context())
	p.Play(everChanging(cancel))
	_, err = patient.WithContext(ctx).Lock(name, storage.Exclusive)
	wantError(t, err, context.Canceled)
}

func TestSIGTERMEndsEveryWait(t *testing.T) {
	t.Parallel()
	silent := func(met func()) Quirk {
		return func(p *Proxy, w http.ResponseWriter, r *http.Request) {
			if !r.URL.Query().Has("list-type") {
				p.Pass(w, r)
				return
			}
			met()
			<-r.Context().Done()
		}
	}
	for name, quirk := range map[string]func(met func()) Quirk{"a lock that is always lost": everChanging, "a listing without an answer": silent} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			waiting, met := context.WithCancel(t.Context())
			defer met()
			p := NewProxy(t, server(t), quirk(met))
			self, err := os.Executable()
			must(t, err)
			program := filepath.Join(t.TempDir(), "trawl")
			must(t, os.Symlink(self, program))
			// Left alone, the lock is tried for 90 seconds, and a listing for minutes.
			ctx, cancel := context.WithTimeout(t.Context(), 80*time.Second)
			defer cancel()
			cmd := exec.CommandContext(ctx, program, "crawl", smallSite(t).URL, "--dir", server(t).Dir())
			cmd.Dir = t.TempDir()
			cmd.Env = append(p.Env(), "HOME="+cmd.Dir)
			must(t, cmd.Start())
			stop := context.AfterFunc(waiting, func() { _ = cmd.Process.Signal(syscall.SIGTERM) })
			defer stop()
			err = cmd.Wait()
			if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 128+int(syscall.SIGTERM) {
				t.Errorf("the crawl ended with %v", err)
			}
		})
	}
}
