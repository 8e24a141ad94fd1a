package cluster

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/trawl/internal/crawldir/fetchstatus"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

func TestThreeWorkersOverS3(t *testing.T) {
	t.Parallel()
	const pages = 200
	hosts := testenv.Size(15, 100)
	temporal, err := testenv.NewTemporal(testenv.Program(t, "temporal"))
	must(t, err)
	t.Cleanup(temporal.Close)
	s3, web, alone := testenv.S3(t), newSynthetic(t, hosts, pages), trawltest.New(t)
	seeds := alone.Write("seeds.txt", web.seeds())
	alone.Crawl("--seeds", seeds, byLevels)
	if got := alone.SQL("SELECT count(*) FROM 'crawl/segments/*/content/*.parquet'"); got[0] != fmt.Sprint(hosts*pages) {
		t.Fatalf("one machine got %s pages", got)
	}
	web.keptDelay(t, 0)

	// This runs beside the crawls below.
	astray := rigOn(t, temporal)
	astray.env = append(astray.env, s3.Env()...)
	waiting := astray.start("crawl", "--dir", s3.Dir(), "--seeds", seeds)
	gone := httptest.NewServer(nil)
	gone.Close()
	astray.env = append(slices.Clone(astray.env), "AWS_ENDPOINT_URL_S3="+gone.URL)
	lost := astray.workers(1)[0]

	crawl := func(t *testing.T, delay time.Duration, faults func(r *rig, dir string, client *process, workers []*process), flags ...string) history {
		r, dir := rigOn(t, temporal), s3.Dir()
		r.env = append(r.env, s3.Env()...)
		workers := r.workers(3)
		client := r.start(append([]string{"crawl", "--dir", dir, "--seeds", seeds, byLevels, "-D", "fetch.delay=" + delay.String()}, flags...)...)
		faults(r, dir, client, workers)
		assert.Contains(t, client.exits(0), fmt.Sprintf("%d,000 success", hosts*pages/1000), "in 3 rounds")
		web.keptDelay(t, delay)
		r.local("check", dir).exits(0)
		copied := filepath.Join(t.TempDir(), "crawl")
		r.local("copy", dir, copied).exits(0)
		sameTables(t, alone, copied)
		h, activities := historyOf(t, r, dir), activitiesOf(t, r, dir)
		for _, kind := range []string{"inject", "generate", "fetch", "parse", "updatedb", "linkdb"} {
			if !slices.Contains(activities, kind) {
				t.Errorf("%s is not among the activities", kind)
			}
		}
		if payloads := h.payloads(t); strings.Contains(payloads, "127.0.9.") || strings.Contains(payloads, s3.Secret) || !strings.Contains(payloads, dir) {
			t.Errorf("the payloads are not just paths and counts: %s", payloads)
		}
		return h
	}

	t.Run("undisturbed", func(t *testing.T) {
		testenv.SkipUnlessFull(t, "repeats a crawl that the tests with faults also make")
		var workers []*process
		crawl(t, 20*time.Millisecond, func(_ *rig, _ string, _ *process, all []*process) { workers = all })
		for _, w := range workers {
			assert.Contains(t, w.String(), "fetch, task")
		}
	})

	t.Run("a worker with the wrong endpoint", func(t *testing.T) {
		waiting.says("the workers keep failing")
		assert.Contains(t, waiting.String(), gone.URL+" is not answering")
		must(t, errors.Join(waiting.Process.Kill(), lost.Process.Kill()))
	})

	t.Run("with faults", func(t *testing.T) {
		store := storage.New(storage.Options{Getenv: s3.Getenv})
		h := crawl(t, 100*time.Millisecond, func(r *rig, dir string, client *process, workers []*process) {
			// Each fault comes while pages are being fetched.
			after := func(n int) {
				target := web.requests() + n
				until(t, "the crawl goes on", func() bool { return web.requests() >= target || !client.running() })
				if !client.running() {
					t.Fatal("the crawl has ended before its faults")
				}
			}
			// fetcher waits for one that has a part of the last and largest round.
			fetcher := func(wanted func(fetchstatus.Worker) bool) (found fetchstatus.Worker, _ *process) {
				until(t, "a worker fetches", func() bool {
					time.Sleep(100 * time.Millisecond) // each look costs the server several requests
					live, _ := fetchstatus.Workers(store, dir+"/segments", time.Now())
					i := slices.IndexFunc(live, func(w fetchstatus.Worker) bool {
						return time.Since(w.Updated) < 2*time.Second && w.Done+w.Left > 20*hosts && w.Left > 5*hosts && wanted(w)
					})
					if i >= 0 {
						found = live[i]
					}
					return i >= 0 || !client.running()
				})
				if found.PID == 0 {
					t.Fatal("the crawl has ended before its faults")
				}
				return found, workers[slices.IndexFunc(workers, func(p *process) bool { return p.Process.Pid == found.PID })]
			}
			workers = append(workers, r.workers(1)...) // a spare, to take over at once
			was, frozen := fetcher(func(fetchstatus.Worker) bool { return true })
			must(t, frozen.Process.Signal(syscall.SIGSTOP))
			now, killed := fetcher(func(w fetchstatus.Worker) bool { return w.Partition == was.Partition && w.PID != was.PID })
			must(t, frozen.Process.Signal(syscall.SIGCONT))
			frozen.says("lost contact")
			must(t, killed.Process.Kill())
			fetcher(func(w fetchstatus.Worker) bool { return w.Partition == now.Partition && w.PID != now.PID })
			temporal.Kill()
			until(t, "the workers have stopped asking", func() bool {
				before := web.requests()
				time.Sleep(time.Second)
				return web.requests() == before
			})
			must(t, temporal.Start())
			after(100)
			s3.Kill()
			time.Sleep(time.Second)
			must(t, s3.Start())
			after(1)
		}, "--worker-timeout", "4s", "--partitions", "3", "-D", "fetch.checkpoint=1s")
		h.replays(t)
		h.record(t, "faults")
	})
}
