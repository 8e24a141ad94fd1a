package nutch_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/app"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// script has the command lines that one version of bin/crawl gives.
type script struct {
	common   string
	generate string
	// round has the lines after generate.
	round []string
}

var scripts = map[string]script{
	"1.20, with every option": {
		common:   "-Dhttp.content.limit=2097152 -Dmapreduce.job.reduces=2 -Dmapreduce.reduce.speculative=false -Dmapreduce.map.output.compress=true",
		generate: "generate CRAWL/crawldb CRAWL/segments -topN 3 -numFetchers 2 -noFilter -hostdb CRAWL/hostdb",
		round: []string{
			"fetch -D fetcher.timelimit.mins=180 SEGMENT -threads 50",
			"parse -D mapreduce.task.skip.start.attempts=2 -D mapreduce.map.skip.maxrecords=1 SEGMENT",
			"updatedb CRAWL/crawldb SEGMENT",
			"updatehostdb -crawldb CRAWL/crawldb -hostdb CRAWL/hostdb",
			"invertlinks CRAWL/linkdb SEGMENT -noNormalize -nofilter",
			"dedup CRAWL/crawldb -group host",
			"index CRAWL/crawldb -linkdb CRAWL/linkdb SEGMENT -deleteGone",
			"sitemap CRAWL/crawldb -hostdb CRAWL/hostdb -threads 50",
		},
	},
	"1.14": {
		common:   "-D mapreduce.job.reduces=2 -D mapred.child.java.opts=-Xmx1000m",
		generate: "generate CRAWL/crawldb CRAWL/segments -topN 50000 -numFetchers 1 -noFilter",
		round: []string{
			"fetch -D fetcher.timelimit.mins=180 SEGMENT -noParsing -threads 50",
			"parse SEGMENT",
			"updatedb CRAWL/crawldb SEGMENT",
			"invertlinks CRAWL/linkdb SEGMENT",
			"dedup CRAWL/crawldb",
			"index -Dsolr.server.url=SOLR -Dsolr.auth=true -Dsolr.auth.username=ada -Dsolr.auth.password=" + password + " CRAWL/crawldb -linkdb CRAWL/linkdb SEGMENT",
			"clean CRAWL/crawldb",
		},
	},
}

// run runs one line with the common options, which must end with one of the statuses that the script goes on from.
func (s script) run(t *testing.T, c *trawltest.Crawl, text string) (status int) {
	t.Helper()
	command, rest, _ := strings.Cut(text, " ")
	r := line(c, command+" "+s.common+" "+rest)
	if r.Status != 0 && (r.Status != 1 || command != "generate") {
		t.Fatalf("%s: %+v", text, r)
	}
	if strings.Count(r.Stderr, "Hadoop") > 1 || strings.Contains(r.Stderr, "warning") || strings.Contains(r.Stdout+r.Stderr, "s3cr") {
		t.Errorf("%s says too much: %+v", text, r)
	}
	return r.Status
}

func (s script) loop(t *testing.T, c *trawltest.Crawl, solrURL string) {
	t.Helper()
	const mostRounds = 10
	for range mostRounds {
		if s.run(t, c, s.generate) == 1 {
			return
		}
		segments, _ := filepath.Glob(c.Segments + "/[^.]*")
		for _, text := range s.round {
			s.run(t, c, strings.NewReplacer("SEGMENT", segments[len(segments)-1], "SOLR", solrURL).Replace(text))
		}
	}
	t.Fatal("the loop does not end")
}

func TestTheLoopOfBinCrawlRunsToItsEnd(t *testing.T) {
	for name, s := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, site, index := trawltest.New(t), testsite.New(t), newSolr(t)
			// The seed is the only page of the first round, and gives way to its twin in the second.
			for _, twin := range []string{"/index.html", "/"} {
				site.File(twin, "text/html", `<title>Front</title><p>The front page of the harbour.</p>`+
					`<a href=/>home</a> <a href=/a>a</a> <a href=/b>b</a> <a href=/moved>m</a> <a href=/a?print>p</a> <a href=/private>x</a>`)
			}
			site.File("/robots.txt", "text/plain", "User-agent: Harbour Bot 2\nDisallow: /private")
			site.Page("/a", "the tides")
			site.Page("/b", "the boats")
			site.Redirect("/moved", http.StatusMovedPermanently, "/c")
			site.Page("/c", "the birds")
			site.Page("/listed", "in the sitemap")
			site.File("/map.xml", "application/xml", "<urlset><url><loc>"+site.URL+"/listed</loc></url></urlset>")

			c.Defines = nil
			from := writeSite(c, "nutch", "http.agent.name=Harbour Bot 2", "fetcher.server.delay=0.02", "db.ignore.external.links=true")
			c.Write("nutch/regex-urlfilter.txt", "-[?*!@=]\r\n+.\r\n")
			c.Write("nutch/index-writers.xml", writers(index.url))
			c.World.Getenv = func(name string) string { return map[string]string{"SOLR_1_PASSWORD": password}[name] }
			c.Run("init", c.Dir, "--from-nutch", from)

			s.run(t, c, "inject CRAWL/crawldb "+filepath.Dir(c.Write("urls/seed.txt", site.URL+"/index.html")))
			s.run(t, c, "sitemap CRAWL/crawldb -sitemapUrls "+filepath.Dir(c.Write("maps/list.txt", site.URL+"/map.xml"))+" -threads 50")
			s.loop(t, c, index.url)
			assert.Equal(t, "indexed", index.paths(site.URL), []string{"/", "/a", "/b", "/c", "/listed"})
			assert.Equal(t, "the twin", c.Records()[site.URL+"/index.html"].Status, crawldb.Duplicate)
			log := site.Log()
			for i, r := range log {
				if !strings.HasPrefix(r.Header.Get("User-Agent"), "Harbour-Bot-2/") || r.Path == "/private" || r.Path == "/a?print" {
					t.Errorf("%s was asked for as %s", r.Path, r.Header.Get("User-Agent"))
				}
				if i > 0 && r.Start.Sub(log[i-1].Start) < 20*time.Millisecond {
					t.Errorf("%s came %v after the request before it", r.Path, r.Start.Sub(log[i-1].Start))
				}
			}

			site.Page("/a", "the spring tides")
			site.Status("/b", http.StatusNotFound)
			c.Advance(31 * 24 * time.Hour)
			s.loop(t, c, index.url)
			assert.Equal(t, "indexed a month later", index.paths(site.URL), []string{"/", "/a", "/c", "/listed"})
			assert.Contains(t, index.pages(site.URL)["/a"], "spring")
			if _, err := os.Stat(c.Dir + "/index"); err == nil {
				t.Error("Trawl's own index was built too")
			}
		})
	}
}

// star crawls a front page and n others.
func star(t *testing.T, c *trawltest.Crawl, n int) *testsite.Site {
	site := testsite.New(t)
	var links []string
	for i := range n {
		links = append(links, fmt.Sprint("/", i))
		site.Page(links[i], "the page "+links[i])
	}
	site.Page("/", "the front", links...)
	c.Crawl(site.URL)
	return site
}

func TestIndexKeepsItsOwnMeaningAndItsGuards(t *testing.T) {
	t.Parallel()
	c, index := trawltest.New(t), newSolr(t)
	site := star(t, c, 3)
	const nutchs = "index CRAWL/crawldb -dir CRAWL/segments -deleteGone"

	r := line(c, nutchs)
	assert.Contains(t, r.Stderr+r.Stdout, "Trawl's own search index", "holds 4 pages")
	c.Write("crawl/conf/index-writers.xml", writers(index.url))
	assert.Contains(t, c.Run("index", c.Dir), "holds 4 pages")
	assert.Equal(t, "sent by trawl index DIR", len(index.paths(site.URL)), 0)
	refused(t, line(c, "index CRAWL CRAWL"), "too many arguments")

	c.Program = app.Slim().Command
	assert.Contains(t, line(c, nutchs+" --json").Stdout, `{"targets":[{`, `"added":4`)
	refused(t, line(c, nutchs+" -Dplugin.includes=indexer-csv"), "csv_1", "trawl export")
	refused(t, line(c, nutchs+" -Dplugin.includes=parse-html"), "turns on no writer")
	refused(t, line(c, nutchs+" -Dsolr.server.url="+index.url+"2"), "401")

	c.Write("crawl/conf/regex-urlfilter.txt", "-/\\d$\n+.")
	c.Run("updatedb", c.CrawlDB, "-filter")
	refused(t, line(c, "clean CRAWL/crawldb"), "over half", "--force")
	assert.Equal(t, "pages after the refusal", len(index.paths(site.URL)), 4)
	c.Run("clean", c.CrawlDB, "--force")
	assert.Equal(t, "pages", index.paths(site.URL), []string{"/"})

	segment := c.Run("generate", c.CrawlDB, c.Segments, "-adddays", "99")
	c.Run("fetch", segment, "--parse")
	refused(t, line(c, "index CRAWL/crawldb "+segment), "trawl updatedb")
}

func TestWhatCannotBeDoneIsRefusedWithWhatToUse(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	star(t, c, 1)
	c.Crawl()
	c.Write("crawl/old/crawldb/current/part-r-00000/data", "SEQ")
	const generate = "generate CRAWL/crawldb CRAWL/segments "
	for text, want := range map[string]string{
		"dedup CRAWL -group site":                                 "give none, host or domain",
		generate + "-expr score>1":                                "regex-urlfilter.txt",
		generate + "-crawlId a":                                   "Nutch 2",
		generate + "-Dhttp.proxy.host=s3cr":                       "HTTP_PROXY",
		generate + "-Dfetcher.server.dealy=9":                     "did you mean fetcher.server.delay?",
		generate + "-Dfetcher.server.delay=9s":                    "not a number of seconds",
		generate + "-Dfetcher.threads.fetch=1000000":              "Trawl's name for fetcher.threads.fetch",
		generate + "-Dgenerate.ordre=depth":                       "did you mean generate.order?",
		"generate CRAWL/old/crawldb CRAWL/old/segments":           "Nutch's format",
		"sitemap CRAWL/crawldb -hostdb h -Dsitemaps.follow=false": "sitemaps.follow",
		"mergesegs out -dir CRAWL/segments":                       "trawl gc",
		"solrindex http://s.test/solr CRAWL/crawldb":              "trawl sync",
		"crawl -s urls CRAWL 2":                                   "--seeds",
	} {
		r := line(c, text)
		refused(t, r, want)
		assert.Equal(t, text+" shows a value", strings.Contains(r.Stderr, "s3cr"), false)
	}
}

func TestParseChecker(t *testing.T) {
	t.Parallel()
	c, site := trawltest.New(t), testsite.New(t)
	site.Page("/logo.png", "not an image")
	agents := "-D agent.name=first -D http.agent.name=second "
	r := line(c, "parsechecker "+agents+"-followRedirects -dumptext "+site.URL+"/logo.png")
	assert.Equal(t, "status", r.Status, 0)
	assert.Contains(t, r.Stdout+r.Stderr, "not an image", "a crawl would not fetch this URL")
	assert.Contains(t, site.Log()[0].Header.Get("User-Agent"), "second/")

	assert.Equal(t, "status without a page", line(c, "parsechecker "+agents+"-D agent.name=third "+site.URL+"/none").Status, 1)
	assert.Contains(t, site.Log()[len(site.Log())-1].Header.Get("User-Agent"), "third/")
}
