package e2e

import (
	"net/http"
	"os"
	"regexp"
	"testing"
	"time"

	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestASitemapDoesNotHideAFailedSeed(t *testing.T) {
	t.Parallel()
	for seed, want := range map[string]string{"/missing": "http 404", "/closed": "Disallow: /closed"} {
		site, c := testsite.New(t), trawltest.New(t)
		site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /closed\nSitemap: /map.xml\n")
		site.File("/map.xml", "application/xml", "<urlset><url><loc>"+site.URL+"/a</loc></url></urlset>")
		site.Page("/a", "a")
		for _, rounds := range []string{"1", "9"} {
			r := c.Try("crawl", "--dir", c.Dir, site.URL+seed, "--depth", rounds)
			assert.Equal(t, "exit status", r.Status, 2)
			assert.Contains(t, r.Stderr, "no seed could be fetched: "+site.URL+seed, want)
		}
		c.Crawl() // with a page, it is no longer new
		site.Page(seed, "here")
		assert.Contains(t, c.Crawl(site.URL+seed, "-D", "robots.obey=false"), "1 success")
	}
}

func TestRefetchNormalisesAWholeURL(t *testing.T) {
	t.Parallel()
	site, c := testsite.New(t), trawltest.New(t)
	site.Page("/", "front", "/a", "/ab", "/中")
	for rest, want := range map[string]string{"": "1 URL", "/a#top": "1 URL", "/中": "1 URL", "/a?PHPSESSID=1": "1 URL", "/.": "3 URLs", "/.*": "4 URLs"} {
		c.Crawl(site.URL)
		assert.Contains(t, c.Run("refetch", c.Dir, site.URL+rest), "made "+want+" due")
	}
}

func TestUpdatedbRefusesAnotherCrawlsSegment(t *testing.T) {
	t.Parallel()
	site, a, b := star(t, 1), trawltest.New(t), trawltest.New(t)
	inject(a, site.URL)
	inject(b, site.URL)
	segment := round(b)
	for _, args := range [][]string{{segment}, {"--dir", b.Segments}} {
		r := a.Try(append([]string{"updatedb", a.CrawlDB}, args...)...)
		assert.Equal(t, "exit status", r.Status, 2)
		assert.Contains(t, r.Stderr, "belongs to the crawl in "+b.Dir, "cp -a "+b.Segments)
	}
	if err := os.RemoveAll(b.CrawlDB); err != nil {
		t.Fatal(err)
	}
	assert.Contains(t, a.Run("updatedb", a.CrawlDB, segment), "merged 1 segment")
}

func TestADenialDatesItsRobotsFile(t *testing.T) {
	t.Parallel()
	site, c := star(t, 0), trawltest.New(t)
	site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /\n")
	c.Try("crawl", "--dir", c.Dir, site.URL)
	site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow:\n")
	c.Advance(time.Hour)
	at := trawltest.JSON[explain.Story](c, "explain", c.Dir, site.URL).Checks.Robots.ReadAt.UTC()
	dates := []string{"copy of robots.txt fetched at " + at.Format(time.RFC3339), "after " + at.Add(day).Format(time.RFC3339)}
	assert.Contains(t, c.Try("crawl", "--dir", c.Dir, site.URL).Stderr, dates...)
	assert.Contains(t, c.Run("explain", c.Dir, site.URL), dates...)
	c.Advance(day)
	assert.Contains(t, c.Crawl(site.URL), "1 success")
}

func TestAPathOneLevelOut(t *testing.T) {
	t.Parallel()
	site, c := star(t, 0), trawltest.New(t)
	c.Crawl(site.URL)
	for _, mistake := range []struct {
		meant string
		args  []string
	}{
		{c.CrawlDB, []string{"generate", c.Dir, c.Segments}},
		{c.CrawlDB, []string{"inject", c.Dir, c.Write("seeds.txt", site.URL)}},
		{c.LinkDB, []string{"linkdb", c.Dir, "--dir", c.Segments}},
		{c.Dir, []string{"status", c.CrawlDB + "/"}},
		{c.Dir, []string{"crawl", site.URL, "--dir", c.CrawlDB}},
	} {
		r := c.Try(mistake.args...)
		assert.Equal(t, "exit status", r.Status, 2)
		assert.Contains(t, r.Stderr, "did you mean "+mistake.meant+"?")
	}
}

func TestTheLatestTextQueryGivesThePagesView(t *testing.T) {
	t.Parallel()
	site, c := star(t, 2), trawltest.New(t)
	site.File("/robots.txt", "text/plain", "Sitemap: /map.xml\n")
	site.File("/map.xml", "application/xml", "<urlset><url><loc>"+site.URL+"/empty</loc></url></urlset>")
	site.File("/empty", "text/html", "<p></p>")
	c.Crawl(site.URL)
	site.Status("/0", http.StatusGone)
	for range 3 {
		c.Run("refetch", c.Dir, ".")
		c.Crawl()
		site.Status("/1", http.StatusForbidden) // in two rounds, which leaves it a page
	}
	views, err := os.ReadFile(c.Dir + "/views.sql")
	if err != nil {
		t.Fatal(err)
	}
	want := c.SQL("\n" + string(views) + "SELECT url FROM pages ORDER BY url")
	assert.Equal(t, "pages", want, []string{site.URL + "/", site.URL + "/1", site.URL + "/empty"})
	for _, name := range []string{"README.md", "docs/format.md"} {
		query := regexp.MustCompile(`SELECT url, text[^;]*`).FindString(source(t, name))
		assert.Equal(t, name, c.SQL("SELECT url FROM ("+query+") ORDER BY url"), want)
	}
}
