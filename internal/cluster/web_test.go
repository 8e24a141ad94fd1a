package cluster

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/trawl/internal/test/trawltest"
)

// synthetic is a web of many hosts on loopback, which logs when each is asked.
type synthetic struct {
	origins []string
	pages   int

	mu    sync.Mutex
	asked map[int][]time.Time
	total int
	// Unless released is nil, the requests after the first limit wait until it is closed.
	limit    int
	released chan struct{}
}

func newSynthetic(t *testing.T, hosts, pages int) *synthetic {
	web := &synthetic{origins: make([]string, hosts), pages: pages, asked: map[int][]time.Time{}}
	var listeners []net.Listener
	for i := range hosts {
		l, err := net.Listen("tcp", fmt.Sprintf("127.0.9.%d:0", i+1))
		if err != nil {
			t.Skipf("needs the addresses 127.0.9.*: %v", err)
		}
		listeners, web.origins[i] = append(listeners, l), "http://"+l.Addr().String()
	}
	for i, l := range listeners {
		s := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { web.serve(i, w, r) })}
		go func() { _ = s.Serve(l) }()
		t.Cleanup(func() { s.Close() })
	}
	return web
}

// serve makes each host a tree of three levels, with links across hosts, and
// with one URL for each way in which a fetch goes otherwise.
func (web *synthetic) serve(host int, w http.ResponseWriter, r *http.Request) {
	const children = 14
	if released := web.log(host); released != nil {
		<-released
	}
	w.Header()["Date"] = nil
	var n int
	if r.URL.Path == "/robots.txt" {
		fmt.Fprint(w, "User-agent: *\nDisallow: /private\n")
		return
	} else if r.URL.Path == "/moved" {
		http.Redirect(w, r, web.origins[(host+1)%len(web.origins)]+"/1", http.StatusMovedPermanently)
		return
	} else if _, err := fmt.Sscanf(r.URL.Path, "/%d", &n); err != nil {
		http.NotFound(w, r)
		return
	}
	fmt.Fprintf(w, `<!doctype html><meta charset=utf-8><title>第%d页</title><p>Page %[1]d of host %d. <a href=/0>top</a> <a href=%s/%d>across</a>`,
		n, host, web.origins[(host+n)%len(web.origins)], n/2)
	for child := n*children + 1; child <= (n+1)*children && child < web.pages; child++ {
		fmt.Fprintf(w, " <a href=/%d>child %[1]d</a>", child)
	}
	if n == 0 {
		fmt.Fprint(w, " <a href=/private>a</a> <a href=/moved>b</a> <a href=/gone>c</a> <a href=mailto:a@example.test>d</a>")
	}
}

// log counts a request. If that is to be held, it returns what to wait for.
func (web *synthetic) log(host int) (released <-chan struct{}) {
	web.mu.Lock()
	defer web.mu.Unlock()
	web.asked[host] = append(web.asked[host], time.Now())
	web.total++
	if web.total > web.limit {
		return web.released
	}
	return nil
}

// holdAfter leaves the requests after the first n unanswered, until release is called or the test ends.
func (web *synthetic) holdAfter(t *testing.T, n int) (release func()) {
	released := make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	web.mu.Lock()
	defer web.mu.Unlock()
	web.limit, web.released = n, released
	return release
}

func (web *synthetic) seeds() string { return strings.Join(web.origins, "/0\n") + "/0\n" }

func (web *synthetic) requests() int {
	web.mu.Lock()
	defer web.mu.Unlock()
	return web.total
}

// keptDelay checks the log, and empties it.
func (web *synthetic) keptDelay(t *testing.T, delay time.Duration) {
	t.Helper()
	web.mu.Lock()
	defer web.mu.Unlock()
	least := time.Hour
	for host, times := range web.asked {
		for i := 1; i < len(times); i++ {
			gap := times[i].Sub(times[i-1])
			if least = min(least, gap); gap < delay {
				t.Errorf("host %d was asked twice in %v, at %v", host, gap, times[i])
			}
		}
	}
	if t.Logf("%d requests to %d hosts, at least %v apart", web.total, len(web.asked), least); len(web.asked) != len(web.origins) {
		t.Error("a host was never asked")
	}
	web.asked, web.total = map[int][]time.Time{}, 0
}

// byLevels makes each round a link level, so that even the segments do not depend on timing.
const byLevels = "--depth=100"

// samePages compares what two crawl folders must share however their rounds were cut.
func samePages(t *testing.T, c *trawltest.Crawl, other string) {
	t.Helper()
	for _, rows := range []string{
		"SELECT url, status, signature, fetches, retries FROM '%s/crawldb/current/*.parquet'",
		"SELECT from_url, to_url, anchor FROM '%s/linkdb/current/*.parquet'",
		"SELECT url, outcome FROM '%s/segments/*/crawl_fetch/*.parquet'",
		"SELECT url, text FROM '%s/segments/*/parse_text/*.parquet'",
	} {
		a, b := fmt.Sprintf(rows, c.Dir), fmt.Sprintf(rows, other)
		for _, row := range c.SQL(fmt.Sprintf("(%[1]s EXCEPT ALL %[2]s) UNION ALL (%[2]s EXCEPT ALL %[1]s) LIMIT 5", a, b)) {
			t.Errorf("only one crawl has %.500s", row)
		}
	}
}

// sameTables compares two crawl folders in DuckDB, but for times, the names of
// segments and partition numbers. It reads with globs, which would meet any stray file.
func sameTables(t *testing.T, c *trawltest.Crawl, other string) {
	t.Helper()
	const columns = `COLUMNS(lambda c: NOT regexp_matches(c, '^(segment|previous.*|partition|elapsed_ms|slowdown_ms|at|.*_at|.*_fetch|last_.*|not_before)$'))`
	var query strings.Builder
	for _, table := range []string{
		"crawldb/current", "crawldb/current/changes", "crawldb/current/scope", "crawldb/current/hosts", "linkdb/current", "linkdb/current/sources",
		"segments/*/crawl_generate", "segments/*/crawl_fetch", "segments/*/content", "segments/*/parse_data", "segments/*/parse_text", "segments/*/outlinks",
	} {
		fmt.Fprintf(&query, `WITH a AS (SELECT %[1]s FROM '%[2]s/%[4]s/*.parquet'), b AS (SELECT %[1]s FROM '%[3]s/%[4]s/*.parquet')
			(SELECT '%[4]s lacks', * FROM (FROM a EXCEPT ALL FROM b) LIMIT 3) UNION ALL (SELECT '%[4]s has', * FROM (FROM b EXCEPT ALL FROM a) LIMIT 3);`,
			columns, c.Dir, other, table)
	}
	for _, row := range c.SQL(query.String()) {
		t.Errorf("%.500s", row)
	}
}
