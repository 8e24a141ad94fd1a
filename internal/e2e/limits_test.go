package e2e

import (
	"testing"

	"example.com/trawl/internal/trawltest"
)

func TestMaxPagesBoundsResumedSegments(t *testing.T) {
	t.Parallel()
	site, c := star(t, 30), trawltest.New(t)
	c.Crawl(site.URL, "--depth", "1")
	generate(c, "--top-n", "20", "--partitions", "2")
	generate(c)
	contains(t, c.Crawl("--max-pages", "5"), "Fetched 5 URLs", "25 not tried yet", "Stopped at --max-pages")
	equal(t, "requests", len(asked(site.Log())), 1+5)
	contains(t, c.Crawl(), "25 success")
}
