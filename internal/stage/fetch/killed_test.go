package fetch_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// The waits in these tests are an hour long, so that a rerun which keeps them
// asks for nothing, however slow the machine.
const hourlyRobots = "User-agent: *\nCrawl-delay: 3600\n"

// awaitFile waits until n segments have a file in the named table.
func awaitFile(t *testing.T, c *trawltest.Crawl, table string, n int) {
	for start := time.Now(); time.Since(start) < 25*time.Second; time.Sleep(10 * time.Millisecond) {
		files, _ := filepath.Glob(filepath.Join(c.Segments, "*", table, "[^._]*.parquet"))
		folders := map[string]bool{}
		for _, file := range files {
			folders[filepath.Dir(file)] = true
		}
		if len(folders) >= n {
			return
		}
	}
	t.Errorf("nothing was stored in %s", table)
}

// once is a page that does something when it is first asked for.
func once(do func()) http.HandlerFunc {
	first := sync.OnceFunc(do)
	return func(http.ResponseWriter, *http.Request) { first() }
}

func TestACrawlDelayIsStoredBeforeTheFirstPageIsAskedFor(t *testing.T) {
	t.Parallel()
	for _, rerun := range []string{"crawl", "resume", "fetch"} {
		site, c, killed := testsite.New(t), trawltest.New(t), trawltest.New(t)
		site.File("/robots.txt", "text/plain", hourlyRobots)
		site.Handle("/", once(func() { c.CopyAsKilled(killed.Dir) }))
		c.Crawl(site.URL, "--depth", "1")
		segments, _ := filepath.Glob(filepath.Join(killed.Segments, "2*"))
		args := map[string][]string{"crawl": {"--dir", killed.Dir}, "resume": {killed.Dir}, "fetch": segments}[rerun]
		r := killed.Try(append([]string{rerun}, args...)...)
		if got := paths(site.Log()); len(got) != 2 || !strings.Contains(r.Stdout+r.Stderr, "crawl-delay") {
			t.Errorf("with %s as the rerun, the site is asked for %v: %+v", rerun, got, r)
		}
	}
}

func TestTheRoundAfterARerunKeepsTheDelayOfAHostThatWasDone(t *testing.T) {
	t.Parallel()
	site, other := testsite.New(t), testsite.NewOn(t, "127.0.0.2")
	c, killed := trawltest.New(t), trawltest.New(t)
	site.File("/robots.txt", "text/plain", hourlyRobots)
	site.Page("/", "home", "/second")
	site.Page("/second", "second", "/third")
	other.Page("/", "home", "/kill")
	other.Handle("/kill", once(func() {
		awaitFile(t, c, segdir.Fetch, 2)
		c.CopyAsKilled(killed.Dir)
	}))
	c.Crawl(site.URL, other.URL, "--depth", "1")
	c.Advance(2 * time.Hour)
	c.Crawl("--depth", "1", "-D", "fetch.checkpoint=1s")

	killed.Advance(2 * time.Hour)
	killed.Crawl()
	if got := paths(site.Log()); len(got) != 3 {
		t.Errorf("within the delay, the site is asked for %v", got)
	}
	killed.Advance(time.Hour + time.Minute)
	killed.Crawl()
	if got := paths(site.Log()); len(got) != 4 {
		t.Errorf("after the delay, the site is asked for %v", got)
	}
}

func TestRetryAfterIsStoredWithoutWaitingForACheckpoint(t *testing.T) {
	t.Parallel()
	site, other := testsite.New(t), testsite.NewOn(t, "127.0.0.2")
	c, killed := trawltest.New(t), trawltest.New(t)
	site.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	other.Handle("/", once(func() {
		awaitFile(t, c, segdir.LearntHosts, 1)
		c.CopyAsKilled(killed.Dir)
	}))
	c.Crawl(site.URL, other.URL, "--depth", "1", "-D", "fetch.checkpoint=1h")
	killed.Crawl()
	if got := paths(site.Log()); len(got) != 2 {
		t.Errorf("the site is asked for %v", got)
	}
}

func TestALongCrawlDelayEndsUnderAPolicyThatSharesQueues(t *testing.T) {
	t.Parallel()
	site, c := testsite.New(t), trawltest.New(t)
	c.Defines = append(c.Defines, "queue.policy=domain")
	site.File("/robots.txt", "text/plain", hourlyRobots)
	site.Page("/", "home", "/second")
	c.Crawl(site.URL)
	c.Advance(2 * time.Hour)
	c.Crawl()
	if got := paths(site.Log()); len(got) != 3 {
		t.Errorf("the site is asked for %v", got)
	}
}
