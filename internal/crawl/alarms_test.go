package crawl_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/alarm"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
)

func TestABadNightRaisesAnAlarmUntilItIsOver(t *testing.T) {
	t.Parallel()
	for fault, kind := range map[int]alarm.Kind{
		refuse: alarm.Outage, 503: alarm.Outage, 502: alarm.Outage,
		challenge: alarm.Blocked, 403: alarm.Blocked, 429: alarm.Blocked,
		500: alarm.Failing, 400: alarm.Failing,
	} {
		t.Run(fmt.Sprint(fault), func(t *testing.T) {
			t.Parallel()
			n := newNight(t, fault, 7)
			first := n.crawl(n.site.URL)
			wantAlarm(t, first.Alarms, kind)
			if first.Unfinished != pages-7 || first.Alarms[0].Count != pages-7 || first.Alarms[0].Host != "127.0.0.1" {
				t.Errorf("got %+v", first)
			}
			if fault == challenge {
				n.wantWaits(0)
			}

			wantAlarm(t, n.status().Alarms, kind)
			assert.Contains(t, n.Run("status", n.Dir), first.Alarms[0].String(), "Unfinished")
			assert.Contains(t, n.Run("resume", n.Dir), first.Alarms[0].String())
			if r := n.Try("resume", n.Dir, "--strict"); r.Status != 3 {
				t.Errorf("resume --strict: %+v", r)
			}
			second := n.Crawl.Crawl("-D", "fetch.max_wait=0") // without --strict, it exits with 0
			assert.Contains(t, second, "Alarm: "+string(kind), "Not finished: 34 URLs")
			if strings.Contains(strings.ToLower(second), "nothing is due") {
				t.Errorf("the summary is:\n%s", second)
			}

			n.mend()
			n.Advance(day)
			wantAlarm(t, n.crawl().Alarms, "")
			wantAlarm(t, n.status().Alarms, "")
			n.wantPages(pages)
		})
	}
}

func TestABlockIsNoticedWhenOnlyTheSeedIsDue(t *testing.T) {
	t.Parallel()
	n := newNight(t, 0, 0)
	n.crawl(n.site.URL)
	n.fail(http.StatusForbidden, 0)
	n.Advance(day)
	wantAlarm(t, n.crawl().Alarms, alarm.Blocked)
}

func TestAFewBadPagesAreNoAlarm(t *testing.T) {
	t.Parallel()
	n := newNight(t, 0, 0)
	// The last of the list is /9.
	for path, status := range map[string]int{"/1": 404, "/2": 404, "/3": 410, "/4": 403, "/5": 503, "/9": 500} {
		n.site.Status(path, status)
	}
	n.site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /6\n")
	for range 4 {
		wantAlarm(t, n.crawl(n.site.URL).Alarms, "")
		n.Advance(day)
	}
	n.wantWaits(0)
}

func TestOnlyATimeLimitLeavesWorkUndone(t *testing.T) {
	t.Parallel()
	n := newNight(t, 0, 0)
	n.chained = true
	wantAlarm(t, n.crawl(n.site.URL, "--depth", "1").Alarms, "")
	wantAlarm(t, n.crawl("--max-pages", "1").Alarms, "")
	wantAlarm(t, n.status().Alarms, "")

	n.site.Handle("/2", func(w http.ResponseWriter, r *http.Request) {
		n.Advance(2 * time.Hour)
		n.ServeHTTP(w, r)
	})
	wantAlarm(t, n.crawl("--time-limit", "1h").Alarms, alarm.Unfinished)
	wantAlarm(t, n.status().Alarms, alarm.Unfinished)

	segment := n.Run("generate", n.CrawlDB, n.Segments)
	n.Run("fetch", segment, "--parse")
	n.Run("updatedb", n.CrawlDB, segment)
	wantAlarm(t, n.status().Alarms, "")
}

func TestARunDatedInTheFutureIsNamedAndReplaced(t *testing.T) {
	t.Parallel()
	n := newNight(t, 0, 0)
	n.crawl(n.site.URL, "--depth", "1")
	dir := crawldir.Folder(n.Dir)
	run, err := dir.LastRun(storage.Disk{})
	if err != nil {
		t.Fatal(err)
	}
	cutShort := crawldir.Run{Started: run.Started.Add(365 * day), Settings: run.Settings}
	if err := dir.SaveRun(storage.Disk{}, cutShort); err != nil {
		t.Fatal(err)
	}
	assert.Contains(t, n.status().Next.Why, "dated in the future")
	assert.Contains(t, n.Run("changes", n.Dir), n.site.URL+"/")
	assert.Contains(t, n.Try("crawl", "--dir", n.Dir).Stderr, "in the future")
	if s := n.status(); s.CrawlStarted.After(s.At) {
		t.Errorf("the latest crawl began at %s", s.CrawlStarted)
	}
	assert.Contains(t, n.Run("changes", n.Dir), n.site.URL+"/1")
}

func TestASuggestedCommandIsQuoted(t *testing.T) {
	t.Parallel()
	n := newNight(t, 0, 0)
	assert.Contains(t, n.Try("resume", n.Dir+" two").Stderr, "trawl crawl URL --dir '"+n.Dir+" two'")
}

func TestAnOutageThatUpdatedbHoldsBack(t *testing.T) {
	t.Parallel()
	n := newNight(t, 0, 0)
	n.crawl(n.site.URL)
	n.fail(http.StatusNotFound, 0)
	n.Advance(40 * day)
	held := n.crawl("-D", "schedule.retry=30s")
	wantAlarm(t, held.Alarms, alarm.Outage)
	wantAlarm(t, n.status().Alarms, alarm.Outage)
	if held.Deferred != pages {
		t.Errorf("got %+v", held)
	}
	n.wantWaits(0)
	n.wantPages(pages)

	n.Advance(4 * day)
	wantAlarm(t, n.crawl().Alarms, alarm.Outage) // the night on which the pages go
	n.wantPages(0)
	wantAlarm(t, n.crawl().Alarms, "")
}

func TestPagesStoredInPartAreCounted(t *testing.T) {
	t.Parallel()
	n := newNight(t, 0, 0)
	n.site.Page("/1", strings.Repeat("long ", 2000))
	assert.Contains(t, n.Crawl.Crawl(n.site.URL, "-D", "fetch.max_bytes=4KiB"), "truncated: 1 page stored only in part")
	assert.Contains(t, n.Run("status", n.Dir), "1 page stored only in part")
	if s := n.status(); s.Truncated != 1 {
		t.Errorf("got %+v", s.Census)
	}
}
