package e2e

import (
	"net/http"
	"testing"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestMaxPagesBoundsResumedSegments(t *testing.T) {
	t.Parallel()
	site, c := star(t, 30), trawltest.New(t)
	c.Crawl(site.URL, "--depth", "1")
	generate(c, "--top-n", "20", "--partitions", "2")
	generate(c)
	assert.Contains(t, c.Crawl("--max-pages", "5"), "Fetched 5 URLs", "25 not tried yet", "Stopped at --max-pages")
	assert.Equal(t, "requests", len(asked(site.Log())), 1+5)
	assert.Contains(t, c.Crawl(), "25 success")
}

func TestARedirectLoopStaysAFailure(t *testing.T) {
	t.Parallel()
	site, c := testsite.New(t), trawltest.New(t)
	site.Page("/", "front", "/loop1", "/old")
	for from, to := range map[string]string{"/loop1": "/loop2", "/loop2": "/loop1", "/old": "/older", "/older": "/"} {
		site.Redirect(from, http.StatusFound, to)
	}
	c.Crawl(site.URL)
	for _, pattern := range []string{".", "loop2"} {
		c.Run("refetch", c.Dir, pattern)
		c.Crawl()
		for _, path := range []string{"/loop1", "/loop2"} {
			assert.Contains(t, c.Records()[site.URL+path].Error, "redirect loop")
		}
	}
	assert.Equal(t, "statuses", statuses(c, site), map[string]crawldb.Status{
		"/": crawldb.NotModified, "/loop1": crawldb.Failed, "/loop2": crawldb.Failed, "/old": crawldb.RedirTemp, "/older": crawldb.RedirTemp,
	})
}
