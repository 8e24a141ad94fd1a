package e2e

import (
	"net/http"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

const (
	filterFile    = "crawl/conf/regex-urlfilter.txt"
	normalizeFile = "crawl/conf/regex-normalize.xml"
)

func writeRewrite(c *trawltest.Crawl, pattern, substitution string) {
	c.Write(normalizeFile, "<regex-normalize><regex><pattern>"+pattern+"</pattern><substitution>"+substitution+"</substitution></regex></regex-normalize>")
}

func scopeAndSeeds(c *trawltest.Crawl) []string {
	return c.SQL(`SELECT pattern || ' ' || seeds FROM 'crawl/crawldb/current/scope/*.parquet'
		UNION ALL SELECT origin FROM 'crawl/crawldb/current/hosts/*.parquet' WHERE seed AND origin LIKE 'http:%' ORDER BY 1`)
}

// boatSite serves a front page with two links, one of them to a page that links on.
func boatSite(t *testing.T) *testsite.Site {
	site := testsite.New(t)
	site.Page("/", "front", "/about", "/boats")
	site.Page("/about", "about us")
	site.Page("/boats", "boats", "/about")
	return site
}

// recrawlStatuses refetches every page, and returns the statuses of the site's answers.
func recrawlStatuses(c *trawltest.Crawl, site *testsite.Site) map[int]int {
	before := len(site.Log())
	c.Crawl("--add-days", "400")
	counts := map[int]int{}
	for _, r := range site.Log()[before:] {
		if r.Path != "/robots.txt" {
			counts[r.Status]++
		}
	}
	return counts
}

func TestARenamedSeedTakesItsScopeAlong(t *testing.T) {
	t.Parallel()
	site, c := boatSite(t), trawltest.New(t)
	connect(c, network{"new.test": site})
	inject(c, "http://old.test/")
	writeRewrite(c, `//old\.test/`, "//new.test/")
	c.Run("updatedb", c.CrawlDB, "--normalize")
	assert.Equal(t, "scope and seeds", scopeAndSeeds(c), []string{"host://new.test/ 1", "http://new.test/"})
	c.Crawl()
	assert.Equal(t, "requests", asked(site.Log()), []string{"/", "/about", "/boats"})
}

func TestAPurgedSeedTakesItsScopeAway(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	inject(c, "http://a.test/", "http://a.test/drop", "http://b.test/drop")
	c.Write(filterFile, "-drop\n+.\n")
	c.Run("updatedb", c.CrawlDB, "--filter")
	assert.Equal(t, "scope and seeds", scopeAndSeeds(c), []string{"host://a.test/ 1", "http://a.test/"})

	before := files(t, c.CrawlDB)
	c.Run("updatedb", c.CrawlDB, "--filter")
	assert.Equal(t, "files after a second run", files(t, c.CrawlDB), before)

	c.Write(filterFile, "-.\n")
	c.Run("updatedb", c.CrawlDB, "--filter")
	assert.Equal(t, "scope and seeds of an empty crawl", scopeAndSeeds(c), nil)
}

func TestANewParseBringsNoPurgedLinkBack(t *testing.T) {
	t.Parallel()
	for flag, write := range map[string]func(*trawltest.Crawl){
		"--filter":    func(c *trawltest.Crawl) { c.Write(filterFile, "-/boats\n+.\n") },
		"--normalize": func(c *trawltest.Crawl) { writeRewrite(c, "/boats", "/ships") },
	} {
		site, c := boatSite(t), trawltest.New(t)
		c.Crawl(site.URL + "/")
		write(c)
		c.Run("updatedb", c.CrawlDB, flag)
		c.Run("linkdb", c.LinkDB, flag)
		links, urls := storedLinks(c, site), keys(c.Records())
		assert.Equal(t, "links of /boats", strings.Contains(strings.Join(links, " "), "boats"), false)

		parseAllAgain(t, c)
		assert.Equal(t, "links after "+flag, storedLinks(c, site), links)
		assert.Equal(t, "URLs after "+flag, keys(c.Records()), urls)
	}
}

func TestLinksComeBackWhenARuleIsWithdrawn(t *testing.T) {
	t.Parallel()
	const rule, noRule = "-/boats\n+.\n", "+.\n"
	purge := func(stores ...string) func(*trawltest.Crawl, string) {
		return func(c *trawltest.Crawl, seed string) {
			c.Crawl(seed)
			c.Write(filterFile, rule)
			for _, store := range stores {
				c.Run(store, c.Dir+"/"+strings.Replace(store, "update", "crawl", 1), "--filter")
			}
		}
	}
	for name, loseLinks := range map[string]func(c *trawltest.Crawl, seed string){
		"rejected by parse": func(c *trawltest.Crawl, seed string) {
			c.Write(filterFile, rule)
			c.Crawl(seed)
		},
		"purged from both stores": purge("updatedb", "linkdb"),
		"purged from the CrawlDB": purge("updatedb"),
		"purged from the LinkDB":  purge("linkdb"),
		"rejected by a new parse": func(c *trawltest.Crawl, seed string) {
			purge()(c, seed)
			parseAllAgain(t, c)
		},
		"past parse.max_links": func(c *trawltest.Crawl, seed string) { c.Crawl(seed, "-D", "parse.max_links=1") },
		"out of scope": func(c *trawltest.Crawl, seed string) {
			c.Crawl(seed, "-D", "scope.max_depth=0")
			c.Run("inject", "--update", c.CrawlDB, c.Write("seeds.txt", seed))
		},
	} {
		site, c := boatSite(t), trawltest.New(t)
		c.Write(filterFile, noRule)
		loseLinks(c, site.URL+"/")
		c.Write(filterFile, noRule)
		recrawlStatuses(c, site)
		assert.Equal(t, name+": links", storedLinks(c, site), []string{"/ /about", "/ /boats", "/boats /about"})
		assert.Equal(t, name+": URLs", keys(statuses(c, site)), []string{"/", "/about", "/boats"})
		assert.Equal(t, name+": the next recrawl", recrawlStatuses(c, site), map[int]int{http.StatusNotModified: 3})
	}
}

func TestACommentOrAnotherSiteCostsNoValidators(t *testing.T) {
	t.Parallel()
	site, c := boatSite(t), trawltest.New(t)
	connect(c, network{"a.test": site, "b.test": star(t, 1)})
	c.Write(filterFile, "+.\n")
	c.Crawl("http://a.test/")
	c.Write(filterFile, "# take all\n\n+.\n")
	inject(c, "http://b.test/")
	assert.Equal(t, "answers", recrawlStatuses(c, site), map[int]int{http.StatusNotModified: 3})
}
