package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/clock"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
	"example.com/trawl/internal/upkeep/check"
)

const aYear = 365 * day

// newsSite serves a front page that links to /news, which links to /first.
func newsSite(t *testing.T) *testsite.Site {
	site := testsite.New(t)
	site.Page("/", "front", "/news")
	for _, path := range []string{"/first", "/second", "/third"} {
		site.Page(path, "story "+path)
	}
	site.Page("/news", "first edition", "/first")
	return site
}

// byStages does by hand what trawl crawl does.
func byStages(t *testing.T, c *trawltest.Crawl) {
	t.Helper()
	for range 10 {
		generated := c.Try("generate", c.CrawlDB, c.Segments)
		if generated.Status == 1 {
			c.Run("linkdb", c.LinkDB, "--dir", c.Segments)
			return
		}
		segment := strings.TrimSpace(generated.Stdout)
		c.Run("fetch", segment)
		c.Run("parse", segment)
		c.Run("updatedb", c.CrawlDB, segment)
	}
	t.Fatal("the loop does not end")
}

// parseAllAgain parses every segment anew, and merges them again.
func parseAllAgain(t *testing.T, c *trawltest.Crawl) {
	t.Helper()
	for _, segment := range segmentsOf(t, c) {
		c.Run("parse", "--force", segment)
	}
	c.Run("resume", c.Dir)
}

func segmentsOf(t *testing.T, c *trawltest.Crawl) []string {
	t.Helper()
	all, err := filepath.Glob(c.Segments + "/2*")
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// storedLinks returns the LinkDB as "from to", without the site's address.
func storedLinks(c *trawltest.Crawl, site *testsite.Site) []string {
	links := c.SQL("SELECT from_url || ' ' || to_url FROM 'crawl/linkdb/current/*.parquet' ORDER BY 1")
	for i, link := range links {
		links[i] = strings.ReplaceAll(link, site.URL, "")
	}
	return links
}

func notesOf(c *trawltest.Crawl) []check.Finding {
	return trawltest.JSON[check.Report](c, "check", c.Dir).Notes
}

func TestACrawlGetsOverARunWithTheClockAhead(t *testing.T) {
	t.Parallel()
	drivers := map[string]func(*testing.T, *trawltest.Crawl){
		"crawl":  func(_ *testing.T, c *trawltest.Crawl) { c.Crawl("--top-n", "2") },
		"stages": byStages,
	}
	for name, run := range drivers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, c := newsSite(t), trawltest.New(t)
			inject(c, site.URL+"/")
			run(t, c)
			site.Page("/news", "second edition", "/second")
			c.Advance(aYear)
			run(t, c)
			badSegments := segmentsOf(t, c)
			c.Advance(day - aYear)
			assert.Contains(t, c.Run("check", c.Dir), "4 URLs and 1 site lie in the future", "linkdb: the times of 2 pages")

			site.Page("/news", "third edition", "/third")
			before := len(site.Log())
			run(t, c)
			assert.Equal(t, "requests", asked(site.Log()[before:]), []string{"/", "/first", "/news", "/second", "/third"})
			assert.Equal(t, "notes", notesOf(c), []check.Finding{})
			horizon := "'" + c.World.Now().Add(clock.Skew).UTC().Format(time.RFC3339) + "'"
			assert.Equal(t, "times in the future", c.SQL(`
				SELECT url FROM 'crawl/crawldb/current/*.parquet' WHERE greatest(last_try, last_fetch, last_change, first_fetch) > `+horizon+`
				UNION SELECT url FROM 'crawl/crawldb/current/changes/*.parquet' WHERE changed_at > `+horizon), nil)

			isRight := func(when string) {
				t.Helper()
				assert.Contains(t, c.Run("export", c.Dir, "pages"), "third edition")
				assert.Equal(t, "links "+when, storedLinks(c, site), []string{"/ /news", "/news /third"})
			}
			isRight("after the run")
			for _, segment := range badSegments {
				c.Run("parse", "--force", segment)
			}
			c.Run("resume", c.Dir)
			isRight("after the bad run is merged again")
			newShell(t, c, "").run("rm -r crawl/linkdb")
			c.Run("linkdb", c.LinkDB, "--dir", c.Segments)
			isRight("in a new LinkDB")

			c.Advance(8 * day)
			c.Run("gc", c.Dir)
			assert.Equal(t, "texts after gc", c.SQL("SELECT text FROM 'crawl/segments/*/parse_text/*.parquet' WHERE text LIKE '%second edition%'"), nil)
			isRight("after gc")
		})
	}
}

func TestASegmentFetchedWithTheClockAheadIsMergedAsOfNow(t *testing.T) {
	t.Parallel()
	site, c := newsSite(t), trawltest.New(t)
	c.Crawl(site.URL + "/")
	site.Page("/news", "second edition", "/second")
	segment := generate(c, "--add-days", "60")
	c.Advance(aYear)
	c.Run("fetch", segment)
	c.Advance(-aYear)
	c.Run("resume", c.Dir)
	assert.Contains(t, c.Run("export", c.Dir, "pages"), "second edition")
	assert.Equal(t, "notes", notesOf(c), []check.Finding{})

	site.Page("/news", "third edition", "/third")
	c.Advance(100 * day)
	c.Crawl()
	assert.Equal(t, "links", storedLinks(c, site), []string{"/ /news", "/news /third"})
}

func TestAClockThatIsBehindCostsNoHistory(t *testing.T) {
	t.Parallel()
	site, c := newsSite(t), trawltest.New(t)
	c.Crawl(site.URL + "/")
	site.Page("/news", "second edition", "/second")
	c.Advance(40 * day)
	c.Crawl()
	history := func() []string {
		return c.SQL(`SELECT url, first_fetch, last_change FROM 'crawl/crawldb/current/*.parquet'
			UNION ALL SELECT url, changed_at, NULL FROM 'crawl/crawldb/current/changes/*.parquet' ORDER BY ALL`)
	}
	want := history()

	c.Advance(-aYear)
	c.Crawl()
	c.Run("gc", c.Dir)
	c.Advance(aYear + day)
	c.Crawl()
	assert.Equal(t, "history", history(), want)
	assert.Contains(t, c.Run("changes", c.Dir, "--diff", "--since", c.World.Now().Add(-2*day).Format(time.DateOnly)), "-first edition", "+second edition")
	assert.Equal(t, "notes", notesOf(c), []check.Finding{})
}

func TestClocksThatDisagreeALittleRefetchNothing(t *testing.T) {
	t.Parallel()
	for _, behind := range []time.Duration{clock.Skew / 2, 2 * time.Hour} {
		site, c := newsSite(t), trawltest.New(t)
		c.Crawl(site.URL + "/")
		c.Advance(-behind)
		generated := c.Try("generate", c.CrawlDB, c.Segments)
		assert.Equal(t, "status of generate", generated.Status, 1)
		assert.Equal(t, "generate names the times", strings.Contains(generated.Stderr, "in the future"), behind > clock.Skew)
	}
}

// Its manifests say nothing of the latest time, and its harvest has a keyword that failed.
func TestAReleasedCrawlGetsOverTheClock(t *testing.T) {
	t.Parallel()
	site, c := fixtureCrawl(t)
	unpackCrawl(t, c, "format-1.tar.gz")
	c.Advance(time.Until(c.Records()[fixtureHost+"/"].LastFetch) - aYear)
	assert.Contains(t, c.Run("check", c.Dir), "harvest steps lie in the future", "it is dated")

	site.Page("/news", "third edition")
	c.Crawl()
	assert.Contains(t, c.Run("export", c.Dir, "pages"), "third edition")
	site.Page("/find?q=b", "a later record")
	assert.Contains(t, c.Run("harvest", "--dir", c.Dir, fixtureJob(c)), "2 of 2 finished")
	assert.Equal(t, "notes", notesOf(c), []check.Finding{})
}
