package cluster

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestAClusterComesBackAfterAnOutageAndRaisesAlarms(t *testing.T) {
	t.Parallel()
	r, c := newRig(t), trawltest.New(t)
	site, closed := testsite.New(t), testsite.NewOn(t, "127.0.0.2")
	closed.Status("/", http.StatusForbidden)
	site.Status("/robots.txt", http.StatusNotFound)
	site.Page("/", "front", "/a", "/b", "/c")
	var asked sync.Map
	site.Otherwise(http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
		if _, before := asked.LoadOrStore(q.URL.Path, true); !before {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprintf(w, "<!doctype html><p>Page %s", q.URL.Path)
	}))

	r.workers(1)
	out := r.start("crawl", site.URL, closed.URL, "--dir", c.Dir, "--strict",
		"-D", "fetch.delay=0", "-D", "fetch.retries=0", "-D", "fetch.backoff=250ms").exits(3)
	assert.Contains(t, out, "retry 1: fetched 3 URLs (3 success)", "4 added", "Alarm: blocked: 127.0.0.2")
}
