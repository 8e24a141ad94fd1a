package serve_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"example.com/trawl/internal/crawldir/fetchstatus"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// hostWith starts the nth host, whose pages all answer in one way, and returns so many of its URLs as seeds.
func hostWith(t *testing.T, n, urls int, answer http.HandlerFunc) (seeds string) {
	site := testsite.NewOn(t, fmt.Sprint("127.0.7.", n))
	site.Status("/robots.txt", http.StatusNotFound)
	site.Otherwise(answer)
	for i := range urls {
		seeds += fmt.Sprintf("%s/%d\n", site.URL, i)
	}
	return seeds
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func askToWait(seconds string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", seconds)
		w.WriteHeader(http.StatusTooManyRequests)
	}
}

// runUntilStopped runs a command in the background. stop interrupts it, as Ctrl-C does.
func runUntilStopped(t *testing.T, c *trawltest.Crawl, args ...string) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var command sync.WaitGroup
	command.Go(func() { c.TryContext(ctx, args...) })
	stop = func() {
		cancel()
		command.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func roundOf(s *running) fetchstatus.Round {
	return api[struct{ Fetch fetchstatus.Round }](s, "queues").Fetch
}

func TestHostsInTroubleComeFirst(t *testing.T) {
	b, c := newTab(t), trawltest.New(t)
	seeds := hostWith(t, 101, 2, askToWait("120")) + hostWith(t, 102, 1, askToWait("55"))
	for n := 1; n <= 52; n++ {
		seeds += hostWith(t, n, 3, hang)
	}
	c.Run("inject", c.CrawlDB, c.Write("seeds.txt", seeds))
	segment, s := c.Run("generate", c.CrawlDB, c.Segments), start(t, c)
	stop := runUntilStopped(t, c, "fetch", segment, "-D", "fetch.threads=512", "-D", "fetch.timeout=5m")
	await(t, "every host has been asked", func() bool {
		states := roundOf(s).States
		return states["fetching"] == 52 && states[fetchstatus.Deferred] == 1 && states[fetchstatus.BackOff] == 1
	})

	b.open(s.url + "/queues")
	assert.Equal(t, "the counts", b.texts(".by-state li"), []string{"put off 1", "back-off 1", "fetching 52"})
	assert.Equal(t, "the first hosts", b.texts("#queues td:first-child")[:3], []string{"127.0.7.101", "127.0.7.102", "127.0.7.1"})
	b.shows("0 of 159 URLs in this round, and 2 put off", "status: 429", "in 2 minutes")
	b.open(s.url)
	assert.Equal(t, "the overview's first host", b.texts(".waiting li")[0], "127.0.7.101 put off 2 URLs")
	b.shows("Fetching", "left, for 127.0.7.102")
	got := metricsOf(s)
	assert.Equal(t, "the metrics", []float64{
		got[`trawl_running{stage="fetch"}`], got[`trawl_fetch_urls{state="deferred"}`], got[`trawl_fetch_queues{state="back-off"}`],
	}, []float64{1, 2, 1})

	stop()
	assert.Equal(t, "after Ctrl-C", s.texts("/queues", "#state .badge, #idle h2"), []string{"Stopped", "Nothing is being fetched"})
}

func TestAHostThatIsPutOffShowsAfterItsRound(t *testing.T) {
	c := trawltest.New(t)
	c.Try("crawl", "--dir", c.Dir, "--seeds", c.Write("seeds.txt", hostWith(t, 1, 7, askToWait("120"))))
	s := start(t, c)
	assert.Equal(t, "the queues", s.texts("/queues", "#paused td"), []string{"127.0.7.1", "7", "in 2 minutes"})
	assert.Equal(t, "the alarm", s.texts("/", "#alarms .badge"), []string{"blocked"})
	assert.Equal(t, "behind the alarm", len(s.texts(s.page("/").Find("#alarms a").AttrOr("href", ""), "td .url")), 7)
	assert.Equal(t, "the metric", metricsOf(s)[`trawl_alarms{kind="blocked"}`], 1)
}

// front stands between the browser and serve, and can hang.
type front struct {
	*httptest.Server
	hanging sync.RWMutex
}

func newFront(t *testing.T, s *running) *front {
	behind, err := url.Parse(s.url)
	if err != nil {
		t.Fatal(err)
	}
	f, proxy := &front{}, httputil.NewSingleHostReverseProxy(behind)
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.hanging.RLock()
		defer f.hanging.RUnlock()
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(f.Close)
	return f
}

func TestProgressCountsEveryPartitionUntilTheServerHangs(t *testing.T) {
	b, c := newTab(t), trawltest.New(t)
	seeds := hostWith(t, 1, 4, hang)
	for n := 2; n <= 9; n++ {
		seeds += hostWith(t, n, 4, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a page") })
	}
	c.Run("inject", c.CrawlDB, c.Write("seeds.txt", seeds))
	segment, s := c.Run("generate", c.CrawlDB, c.Segments, "--partitions", "3"), start(t, c)
	runUntilStopped(t, c, "fetch", segment, "-D", "fetch.timeout=5m")
	done := 0
	await(t, "only the host that hangs is left", func() bool {
		if round := roundOf(s); round.Workers > 0 {
			if round.URLs() != 36 || round.Done < done {
				t.Fatalf("from %d of 36 to %d of %d", done, round.Done, round.URLs())
			}
			done = round.Done
		}
		return done == 32 && strings.Count(s.get("/api/queues"), `"ended":true`) == 2
	})

	server := newFront(t, s)
	b.open(server.URL + "/queues")
	b.shows("Fetching", "32 of 36 URLs")
	const unknown = "document.querySelector('#state .badge').innerText == 'Unknown' && " +
		"!/fetching|live/i.test(document.body.innerText)"
	server.hanging.Lock()
	answer := sync.OnceFunc(server.hanging.Unlock)
	defer answer()
	b.until(unknown)
	answer()
	b.until("document.querySelector('#state .badge').innerText == 'Fetching' && document.querySelector('#queues')")
	server.Close()
	b.until(unknown)
	b.shows("cannot be reached")
}

func TestAHostsUnfinishedURLsAreBehindItsAlarm(t *testing.T) {
	site, c := testsite.New(t), trawltest.New(t)
	odd := []string{"/a", "/b", "/c", "/d", "/e"}
	for _, path := range odd {
		site.Status(path, http.StatusBadRequest)
	}
	site.Page("/", "home", append(odd, "/f", "/g", "/h", "/i", "/j", "/k")...)
	c.Crawl(site.URL)
	s := start(t, c)
	assert.Equal(t, "the alarm", s.texts("/", "#alarms .badge"), []string{"unfinished"})
	assert.Equal(t, "behind it", s.texts(s.page("/").Find("#alarms a").AttrOr("href", "")+"&reason=400", "#total"), []string{"5"})
}
