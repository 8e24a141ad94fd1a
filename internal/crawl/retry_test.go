package crawl_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/app/full"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir/alarm"
	"example.com/trawl/internal/test/assert"
)

func TestAShortOutageCostsNoPage(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault, healthy int
		chained        bool
		args           []string
	}{
		"refused":                   {fault: refuse, healthy: 7},
		"503":                       {fault: 503, healthy: 7},
		"502":                       {fault: 502, healthy: 7},
		"500":                       {fault: 500, healthy: 7},
		"429":                       {fault: 429, healthy: 7},
		"robots.txt answers 503":    {fault: 503},
		"robots.txt answers 500":    {fault: 500},
		"refused at the last pages": {fault: refuse, healthy: pages - 2},
		"refused in an archive":     {fault: refuse, healthy: pages - 4, chained: true},
		"in the last round":         {fault: refuse, healthy: 7, args: []string{"--depth", "2"}},
		"in small rounds":           {fault: 502, healthy: 7, args: []string{"--top-n", "15"}},
		"under a budget":            {fault: refuse, healthy: 7, args: []string{"--top-n", "41", "-D", "generate.order=freshness"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNight(t, c.fault, c.healthy)
			n.chained = c.chained
			n.onWait = n.mend
			r := n.crawl(append(c.args, n.site.URL, "-D", "fetch.retries=0", "-D", slowBackoff(c.fault))...)
			n.wantPages(pages)
			n.wantWaits(1)
			wantAlarm(t, r.Alarms, "")
			assert.Contains(t, r.String(), fmt.Sprintf("Fetched %d URLs", pages))
			if r.Unfinished != 0 || r.Waited == 0 {
				t.Errorf("got %+v", r)
			}
		})
	}
}

// slowBackoff returns the longest fetch.backoff that a test can afford: fetch
// itself waits for it, in real time, when a host is busy.
func slowBackoff(fault int) string {
	if fault == http.StatusServiceUnavailable || fault == http.StatusTooManyRequests {
		return "fetch.backoff=1ms"
	}
	return "fetch.backoff=1m"
}

func TestTheSummaryOfARunThatWaited(t *testing.T) {
	t.Parallel()
	n := newNight(t, 503, 0)
	n.onWait = n.mend
	r := n.Try("crawl", "--dir", n.Dir, n.site.URL)
	assert.Contains(t, r.Stderr, "waiting ", "back-off of 127.0.0.1 to end, to try 1 URL again", "retry 1: ")
	assert.Contains(t, r.Stdout, fmt.Sprintf("Fetched %d URLs", pages), "of which it waited", "(0 not tried yet)", "Nothing is due")
}

func TestARetryKeepsToTheLimits(t *testing.T) {
	t.Parallel()
	t.Run("max-pages", func(t *testing.T) {
		n := newNight(t, refuse, 7)
		n.onWait = n.mend
		wantAlarm(t, n.crawl(n.site.URL, "--max-pages", "20").Alarms, "")
		n.wantPages(20)
	})
	t.Run("depth", func(t *testing.T) {
		n := newNight(t, 503, 0)
		n.onWait = n.mend
		if r := n.crawl(n.site.URL, "--depth", "1"); r.Rounds != 1 || len(r.Alarms) > 0 {
			t.Errorf("got %+v", r)
		}
		n.wantPages(1)
	})
	t.Run("time-limit", func(t *testing.T) {
		n := newNight(t, refuse, 7)
		wantAlarm(t, n.crawl(n.site.URL, "--time-limit", "59s").Alarms, alarm.Outage)
		n.wantWaits(0)
	})
	t.Run("max_wait", func(t *testing.T) {
		n := newNight(t, refuse, 7)
		wantAlarm(t, n.crawl(n.site.URL, "-D", "fetch.max_wait=0").Alarms, alarm.Outage)
		n.wantWaits(0)
	})
	t.Run("a host that stays down", func(t *testing.T) {
		n := newNight(t, refuse, 7)
		wantAlarm(t, n.crawl(n.site.URL, "-D", "fetch.max_wait=24h").Alarms, alarm.Outage)
		n.wantWaits(5)
	})
}

func TestAHostThatNeverAnsweredIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	n := newNight(t, refuse, 0)
	r := n.Try("crawl", "--dir", n.Dir, n.site.URL, "--strict")
	if r.Status != 2 || !strings.Contains(r.Stderr, "no seed could be fetched") {
		t.Errorf("got %+v", r)
	}
	n.wantWaits(0)
}

// stopOn ends a command when it writes some words.
type stopOn struct {
	words string
	stop  func()
}

func (s stopOn) Write(text []byte) (int, error) {
	if strings.Contains(string(text), s.words) {
		s.stop()
	}
	return len(text), nil
}

func TestARunThatIsStoppedWhileWaitingGoesOn(t *testing.T) {
	t.Parallel()
	n := newNight(t, refuse, 7)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	world := n.World
	world.Sleep = nil // a real wait, which only the stop can cut short
	world.Stdout = &strings.Builder{}
	world.Stderr = stopOn{"back-off of", stop}
	args := []string{"crawl", "--dir", n.Dir, n.site.URL, "-D", "fetch.delay=0", "-D", "fetch.backoff=1ms"}
	if cli.Run(ctx, world, full.Command, args) == 0 || ctx.Err() == nil {
		t.Fatal("the crawl was not stopped in its wait")
	}
	n.wantPages(7)

	n.mend()
	n.Advance(10 * time.Second)
	wantAlarm(t, n.crawl(n.site.URL).Alarms, "")
	n.wantPages(pages)
}
