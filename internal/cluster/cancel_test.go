package cluster

import (
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/trawltest"
)

func TestStoppingLosesNothing(t *testing.T) {
	t.Parallel()
	r, web, c := newRig(t), newSynthetic(t, 4, 60), trawltest.New(t)
	seeds := c.Write("seeds.txt", web.seeds())
	c.Crawl("--seeds", seeds, byLevels)
	once := web.requests()
	web.keptDelay(t, 0)

	dir := filepath.Join(t.TempDir(), "红楼梦 100%")
	args := []string{"crawl", "--dir", dir, "--seeds", seeds, "-D", "fetch.delay=100ms", "--worker-timeout", "5s", "--partitions", "1"}
	// However long the cancellation takes to arrive, the crawl cannot end before it.
	release := web.holdAfter(t, 90)
	worker, client := r.workers(1)[0], r.start(args...)
	until(t, "the second level is under way", func() bool { return web.requests() > 25 })
	must(t, worker.Process.Signal(syscall.SIGTERM))
	worker.exits(143)
	r.workers(1)
	until(t, "the third level is under way", func() bool { return web.requests() > 90 })
	assert.Contains(t, r.start("crawl", "--dir", dir, "--cancel").exits(0), "the workers have stopped")
	stoppedAt := web.requests()
	release()
	assert.Contains(t, client.exits(2), "the run was cancelled")
	assert.Contains(t, r.local("status", dir).exits(0), "stopped: trawl crawl was cut short", "--temporal "+r.address)
	historyOf(t, r, dir).replays(t)
	assert.Contains(t, r.start("crawl", "--dir", dir, "--cancel").exits(1), "nothing is running")
	if web.requests() != stoppedAt || stoppedAt >= once {
		t.Errorf("%d requests when cancelled and %d later, of %d", stoppedAt, web.requests(), once)
	}

	assert.Contains(t, r.start(args...).exits(0), "resumed")
	assert.Contains(t, r.local("status", dir).exits(0), "done: nothing is due")
	// A fetch ends with the first worker, again if the second takes it up before its step is given up, and with the run.
	// Each time, one request to each host may be in flight.
	if inFlight := 3 * 4; web.requests() > once+inFlight {
		t.Errorf("%d requests in place of %d", web.requests(), once)
	}
	web.keptDelay(t, 100*time.Millisecond)
	samePages(t, c, dir)
}

// deserted starts a crawl, and stops its only worker during the fetch. The sign of life then
// waits two minutes for another worker.
func deserted(t *testing.T) (r *rig, dir string, client *process) {
	r, web, c := newRig(t), newSynthetic(t, 1, 60), trawltest.New(t)
	web.holdAfter(t, 3)
	worker := r.workers(1)[0]
	client = r.start("crawl", "--dir", c.Dir, "--seeds", c.Write("seeds.txt", web.seeds()), "-D", "fetch.delay=0", "--worker-timeout", "2m")
	until(t, "the fetch is under way", func() bool { return web.requests() > 3 })
	must(t, worker.Process.Signal(syscall.SIGTERM))
	worker.exits(143)
	assert.Contains(t, r.local("status", c.Dir).exits(0), "running: trawl crawl")
	return r, c.Dir, client
}

func TestARunThatIsCancelledBetweenStepsIsStopped(t *testing.T) {
	t.Parallel()
	r, dir, client := deserted(t)
	must(t, client.Process.Kill())
	cancel := r.start("crawl", "--dir", dir, "--cancel")
	until(t, "Temporal knows of the cancellation", func() bool {
		return slices.ContainsFunc(historyOf(t, r, dir).Events, func(e *historypb.HistoryEvent) bool {
			return e.GetEventType() == enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCEL_REQUESTED
		})
	})
	r.workers(1)
	assert.Contains(t, cancel.exits(0), "the workers have stopped")
	assert.Contains(t, r.local("status", dir).exits(0), "stopped: trawl crawl was cut short", "--temporal "+r.address)
}

func TestARunThatTemporalEndsIsStopped(t *testing.T) {
	t.Parallel()
	r, dir, client := deserted(t)
	must(t, r.connect().TerminateWorkflow(t.Context(), (&remote{input: input{Dir: dir}}).id(), "", "by an operator"))
	assert.Contains(t, client.exits(2), "the run was cancelled")
	assert.Contains(t, r.local("status", dir).exits(0), "stopped: trawl crawl was cut short", "--temporal "+r.address)
}
