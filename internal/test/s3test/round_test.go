package s3test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// crawlChain crawls so many pages, each of which links to the next, in as many rounds.
func crawlChain(t *testing.T, c *trawltest.Crawl, pages int) {
	site := testsite.New(t)
	for i := range pages {
		site.Page(fmt.Sprint("/", i), fmt.Sprint("page ", i), fmt.Sprint("/", i+1))
	}
	c.Crawl(site.URL+"/0", "--depth", fmt.Sprint(pages))
}

func TestARoundCostsFewRequests(t *testing.T) {
	t.Parallel()
	const pages, mostRequests = 12, 40
	c, w := newCrawl(t)
	c.World.Store = c.World.Store.WithLease(time.Hour)
	requests := w.during(func() { crawlChain(t, c, pages) })
	// The status of a slow fetch and the sign of life go by the clock, as the renewal of a lease does, and not by rounds.
	requests = slices.DeleteFunc(requests, func(r string) bool {
		return strings.Contains(r, "/segments/.scratch") || strings.Contains(r, "/crawl/.scratch")
	})

	// Each round ends with a manifest, as inject does before the first.
	var ends []int
	for i, r := range requests {
		if strings.HasPrefix(r, "PUT") && strings.Contains(r, "/crawldb/manifests/") {
			ends = append(ends, i)
		}
	}
	equal(t, len(ends), 1+pages)
	var counts []int
	for i := 2; i < len(ends); i++ { // the first round also takes locks and reads files once for all
		round := requests[ends[i-1]:ends[i]]
		counts = append(counts, len(round))
		if len(round) > mostRequests {
			t.Errorf("round %d made %d requests:\n%s", i, len(round), strings.Join(round, "\n"))
		}
	}
	t.Logf("the rounds made from %d to %d requests", slices.Min(counts), slices.Max(counts))
	assert.Contains(t, c.Run("check", c.Dir), "no damage")
}

func TestAKilledBundlingLosesNothing(t *testing.T) {
	t.Parallel()
	source := trawltest.New(t)
	crawlChain(t, source, 9)
	want, files := contents(source), 0
	eachKill(t, func(n int) int {
		c := uploaded(t, source)
		tried := killAt(t, c, n, "gc", c.Dir, "--keep", "0")
		equal(t, contents(c), want)
		assert.Contains(t, c.Run("check", c.Dir), "no damage")
		c.Run("gc", c.Dir, "--keep", "0")
		equal(t, contents(c), want)
		if n == 0 {
			files = visibleFiles(t, c)
			equal(t, strings.Count(tree(t, c.World.Store, c.Segments), "_segment.json"), 1)
		}
		equal(t, visibleFiles(t, c), files)
		return tried
	})
}

func TestABundleIsTakenApartForANewParse(t *testing.T) {
	t.Parallel()
	source := trawltest.New(t)
	crawlChain(t, source, 9)
	source.Run("gc", source.Dir, "--keep", "0")
	c := uploaded(t, source)
	bundles, err := segdir.Bundles(c.World.Store, c.Segments)
	must(t, err)
	bundle := c.Segments + "/" + bundles[0]
	const drafts = 8 * 17 // the files of the bundle's segments
	killAt(t, c, drafts+30, "parse", "--force", bundle)
	assert.Contains(t, c.Run("check", c.Dir), "no damage", "being moved")
	equal(t, contents(c), contents(source))
	c.Run("parse", "--force", bundle)
	c.Run("resume", c.Dir)
	equal(t, strings.Count(tree(t, c.World.Store, c.Segments), "_segment.json"), 9)
	equal(t, contents(c), contents(source))
	assert.Contains(t, c.Run("check", c.Dir), "no damage")
}
