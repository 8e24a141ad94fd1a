package s3test

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/trawltest"
)

func TestServeFollowsACrawlInABucket(t *testing.T) {
	t.Parallel()
	site, asked := smallSite(t), make(chan bool, 1)
	site.Handle("/b", func(_ http.ResponseWriter, r *http.Request) {
		asked <- true
		<-r.Context().Done()
	})
	c, writer := newCrawl(t)
	watcher, reader := crawlAt(t, c.Dir)
	address, _ := watcher.Serve()
	get := func(path string) string { return watcher.Get(address + path) }
	assert.Contains(t, get("/"), "This crawl has not begun")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	ended := make(chan trawltest.Result, 1)
	go func() { ended <- c.TryContext(ctx, "crawl", "--dir", c.Dir, site.URL, "-D", "fetch.timeout=5m") }()
	<-asked
	assert.Contains(t, get("/metrics"), `trawl_state{state="running"} 1`)
	for deadline := time.Now().Add(time.Minute); !strings.Contains(get("/api/queues"), `"stage":"fetch"`); {
		time.Sleep(250 * time.Millisecond)
		if time.Now().After(deadline) {
			t.Fatal("the stage does not show: " + get("/api/queues"))
		}
	}
	interrupt()
	<-ended
	assert.Contains(t, get("/"), "Stopped", "in the fetch stage of segment", "trawl crawl --dir "+c.Dir+" -D")

	site.Page("/b", "harbour")
	c.Crawl()
	for path, want := range map[string]string{
		"/": "Done", "/queues": "Nothing is being fetched", "/hosts": "127.0.0.1", "/urls?status=problems": "/gone",
		"/segments": "merged", "/records": "",
		"/patterns": "bought nothing new", "/changes?since=2000-01-01": "added", "/sync": "has not been synced",
		"/url?url=" + url.QueryEscape(site.URL+"/a"): "潮汐表", "/metrics": "trawl_pages 3",
	} {
		assert.Contains(t, get(path), want)
	}
	equal(t, tree(t, c.World.Store, c.Dir+"/.scratch"), "")
	for _, request := range reader.requests {
		if !strings.HasPrefix(request, "GET ") && !strings.HasPrefix(request, "HEAD ") {
			t.Errorf("serve made the request %s", request)
		}
	}

	// Unless it takes seconds, a command writes its sign, looks for others, and removes its own.
	start := time.Now()
	requests := writer.during(func() { c.Run("rank", c.Dir) })
	requests = slices.DeleteFunc(requests, func(r string) bool { return !strings.Contains(r, "/crawl/.scratch") })
	if most := 2 + int(time.Since(start)/(10*time.Second)); len(requests) == 0 || len(requests) > most {
		t.Errorf("besides its removal, the sign of life cost %q", requests)
	}
}
