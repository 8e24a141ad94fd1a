package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
	"example.com/trawl/segments"
)

// files returns a digest of every file and link of a crawl, locks aside.
func files(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir() || strings.HasSuffix(name, ".lock"):
		case entry.Type() == fs.ModeSymlink:
			all[name], err = os.Readlink(name)
		default:
			var data []byte
			data, err = os.ReadFile(name)
			all[name] = fmt.Sprintf("%x", sha256.Sum256(data))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// listed returns a segment's fetch list, in order.
func listed(t *testing.T, segment string, site *testsite.Site) []string {
	t.Helper()
	var paths []string
	for entry, err := range segments.Read[segments.Entry](segment) {
		if err != nil {
			t.Fatal(err)
		}
		paths = append(paths, strings.TrimPrefix(entry.URL, site.URL))
	}
	return paths
}

func TestRunningAStageTwiceChangesNothing(t *testing.T) {
	t.Parallel()
	site, c := demoSite(t), trawltest.New(t)
	seeds := c.Write("seeds.txt", site.URL)
	twice := func(secondStatus int, args ...string) string {
		out := c.Run(args...)
		before, requests := files(t, c.Dir), len(site.Log())
		assert.Equal(t, "exit status of a second "+args[0], c.Try(args...).Status, secondStatus)
		assert.Equal(t, "files after a second "+args[0], files(t, c.Dir), before)
		assert.Equal(t, "requests after a second "+args[0], len(site.Log()), requests)
		return out
	}
	for range 3 {
		twice(0, "inject", c.CrawlDB, seeds)
		segment := twice(2, "generate", c.CrawlDB, c.Segments)
		twice(0, "fetch", segment)
		twice(0, "parse", segment)
		twice(0, "updatedb", c.CrawlDB, segment)
		twice(0, "linkdb", c.LinkDB, segment)
	}
	generate(c, "--add-days", "31")
	twice(0, "resume", c.Dir)
}

func TestTwoSegmentsShareNoURL(t *testing.T) {
	t.Parallel()
	site, c := star(t, 5), trawltest.New(t)
	c.Crawl(site.URL, "--depth", "1")
	first, second := generate(c, "--top-n", "2"), generate(c)
	assert.Equal(t, "first", listed(t, first, site), []string{"/0", "/1"})
	assert.Equal(t, "second", listed(t, second, site), []string{"/2", "/3", "/4"})

	if err := os.RemoveAll(first); err != nil {
		t.Fatal(err)
	}
	third := round(c)
	assert.Equal(t, "freed by deleting the first", listed(t, third, site), []string{"/0", "/1"})
	if third <= second {
		t.Errorf("%s is named before %s", third, second)
	}
	c.Run("resume", c.Dir)
	assert.Equal(t, "asked", asked(site.Log()), []string{"/", "/0", "/1", "/2", "/3", "/4"})
}

func TestScoresAndOrders(t *testing.T) {
	t.Parallel()
	site, c := testsite.New(t), trawltest.New(t)
	site.Page("/", "front", "/a", "/b", "/b#again", "/c", "/d", "/skipped.png")
	site.Page("/a", "a", "/deep", "/d")
	site.Page("/b", "b", "/deep")
	c.Crawl(site.URL, "--depth", "2", "--top-n", "2")
	describe := func() map[string]string {
		all := map[string]string{}
		for url, r := range c.Records() {
			all[strings.TrimPrefix(url, site.URL)] = fmt.Sprint(r.Score, r.Depth, " ", strings.TrimPrefix(r.Via, site.URL))
		}
		return all
	}
	want := map[string]string{"/": "1 0 ", "/a": "0.25 1 /", "/b": "0.25 1 /", "/c": "0.25 1 /", "/d": "0.375 1 /", "/deep": "0.375 2 /a"}
	assert.Equal(t, "score, depth and via", describe(), want)

	for order, best := range map[string]string{"score": "/d", "breadth": "/c", "depth": "/deep"} {
		segment := c.Run("generate", c.CrawlDB, t.TempDir(), "--top-n", "1", "-D", "generate.order="+order)
		assert.Equal(t, "first by "+order, listed(t, segment, site), []string{best})
	}
	site.Page("/a", "changed", "/deep", "/d")
	c.Crawl("--add-days", "31")
	assert.Equal(t, "after a refetch", describe(), want)
}

func TestPartitionsDoNotChangeTheResult(t *testing.T) {
	t.Parallel()
	var sites []*testsite.Site
	var seeds []string
	for range 4 {
		sites = append(sites, testsite.New(t))
		seeds = append(seeds, fmt.Sprintf("http://h%d.test/", len(seeds)))
	}
	for i, site := range sites {
		for page := range 7 {
			site.Page("/"+strings.Repeat("p", page), "text", fmt.Sprint("/", strings.Repeat("p", (page+1)%7)),
				seeds[(i+1)%4]+strings.Repeat("p", page*3%7), seeds[(i+page)%4]+"missing")
		}
	}
	var want map[string]crawldb.Record
	for _, partitions := range []int{1, 3} {
		c := trawltest.New(t)
		connect(c, network{"h0.test": sites[0], "h1.test": sites[1], "h2.test": sites[2], "h3.test": sites[3]})
		inject(c, seeds...)
		for range 4 {
			segment := generate(c, "--partitions", fmt.Sprint(partitions), "--top-n", "7")
			for p := range partitions {
				c.Run("fetch", segment, "--partition", fmt.Sprint(partitions-1-p))
			}
			c.Run("resume", c.Dir)
		}
		if want == nil {
			want = timeless(c)
		}
		assert.Equal(t, "CrawlDB", timeless(c), want)
		assert.Equal(t, "hosts in two partitions", c.SQL(`SELECT parse_dirpath(filename), split_part(url, '/', 3)
			FROM 'crawl/segments/*/crawl_generate/*.parquet' GROUP BY ALL HAVING count(DISTINCT partition) > 1`), nil)
		assert.Equal(t, "partitions are used", c.SQL("SELECT count(DISTINCT partition) > 1 FROM 'crawl/segments/*/crawl_generate/*.parquet'"), []string{fmt.Sprint(partitions > 1)})
	}
}

func TestHostsAreInterleavedAndCapped(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	inject(c, "a.test/1", "a.test/2", "a.test/3", "b.test/1", "b.test/2", "b.test/3")
	assert.Equal(t, "list", listed(t, generate(c, "-D", "generate.max_per_host=2"), &testsite.Site{URL: "https://"}),
		[]string{"a.test/1", "b.test/1", "a.test/2", "b.test/2"})
	assert.Equal(t, "the rest", listed(t, generate(c), &testsite.Site{URL: "https://"}), []string{"a.test/3", "b.test/3"})
}

func TestALoopAlwaysEnds(t *testing.T) {
	t.Parallel()
	site, c := star(t, 2), trawltest.New(t)
	site.Status("/1", http.StatusTeapot)
	c.Crawl(site.URL)
	c.Advance(time.Minute)
	flags := []string{"--add-days", "365", "--as-of", c.World.Now().Format(time.RFC3339)}
	assert.Equal(t, "due, without the failed page", listed(t, round(c, flags...), site), []string{"/", "/0"})
	assert.Equal(t, "exit status once all is tried", c.Try(append([]string{"generate", c.CrawlDB, c.Segments}, flags...)...).Status, 1)

	for _, want := range []crawldb.Status{crawldb.Unfetched, crawldb.Failed} {
		c.Advance(3 * time.Hour)
		assert.Equal(t, "retried", listed(t, round(c), site), []string{"/1"})
		assert.Equal(t, "status", statuses(c, site)["/1"], want)
	}
}

func TestLinksAndContentOverARecrawl(t *testing.T) {
	t.Parallel()
	site, c := testsite.New(t), trawltest.New(t)
	site.Page("/", "front", "/same", "/edited", "/doomed", "/token")
	for _, page := range []string{"/same", "/edited", "/doomed"} {
		site.Page(page, "text", "/")
	}
	site.File("/token", "text/html", `<p>Form<input type=hidden value=1>`)
	c.Crawl(site.URL)
	site.Page("/edited", "text", "/same")
	site.Status("/doomed", http.StatusGone)
	site.File("/token", "text/html", `<p>Form<input type=hidden value=2>`)
	c.Crawl("--add-days", "31")

	assert.Equal(t, "statuses", statuses(c, site), map[string]crawldb.Status{
		"/": crawldb.NotModified, "/same": crawldb.NotModified, "/edited": crawldb.Fetched, "/doomed": crawldb.Gone, "/token": crawldb.NotModified,
	})
	query := func(sql string) string { return strings.ReplaceAll(strings.Join(c.SQL(sql), "; "), site.URL, "") }
	assert.Equal(t, "links", query("SELECT from_url, to_url FROM 'crawl/linkdb/current/*.parquet' ORDER BY ALL"),
		"/|/doomed; /|/edited; /|/same; /|/token; /edited|/same; /same|/")
	assert.Equal(t, "text kept by a 304", query(`SELECT url, text LIKE 'text%' FROM 'crawl/crawldb/current/*.parquet'
		JOIN 'crawl/segments/*/parse_text/*.parquet' USING (url, segment) WHERE http_status = 304 ORDER BY url`), "/|false; /same|true")
}

func TestParseForceBringsInNewLinks(t *testing.T) {
	t.Parallel()
	site, c := star(t, 2), trawltest.New(t)
	filter := c.Write("crawl/conf/regex-urlfilter.txt", "-/1$\n+.\n")
	inject(c, site.URL)
	segment := round(c)
	assert.Equal(t, "filtered", keys(statuses(c, site)), []string{"/", "/0"})
	if err := os.Remove(filter); err != nil {
		t.Fatal(err)
	}
	c.Run("parse", segment, "--force")
	assert.Contains(t, c.Crawl(), "holds 3 URLs (0 not tried yet) and 2 links")
	assert.Equal(t, "asked", asked(site.Log()), []string{"/", "/0", "/1"})
}

func TestLimitsStopACrawlAndLeaveTheRestDue(t *testing.T) {
	t.Parallel()
	site, c := star(t, 9), trawltest.New(t)
	assert.Contains(t, c.Crawl(site.URL, "--max-pages", "3"), "Stopped at --max-pages")
	assert.Equal(t, "asked within --max-pages", asked(site.Log()), []string{"/", "/0", "/1"})

	// At this pace the rest takes 7 seconds.
	assert.Contains(t, c.Crawl("--time-limit", "300ms", "-D", "fetch.delay=1s"), "Stopped at --time-limit")
	if r := c.Records()[site.URL+"/8"]; r.Status != crawldb.Unfetched || !r.LastTry.IsZero() {
		t.Errorf("past the time limit: %+v", r)
	}
	c.Crawl()
	assert.Equal(t, "asked in all", asked(site.Log()), keys(statuses(c, site)))
	assert.Equal(t, "statuses", slices.Compact(slices.Collect(maps.Values(statuses(c, site)))), []crawldb.Status{crawldb.Fetched})
}
