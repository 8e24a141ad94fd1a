package serve_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/trawl/internal/inspect/changes"
	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/search"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/faulty"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

var lists = []string{"overview", "queues", "hosts", "urls", "links", "patterns", "sync", "segments", "changes", "records", "keywords", "search"}

func pathOf(name string) string { return "/" + strings.TrimPrefix(name, "overview") }

func smallSite(t *testing.T) *testsite.Site {
	site := testsite.New(t)
	site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /private\n")
	site.Page("/", "home", "/a", "/b", "/moved", "/lost", "/private", "mailto:x@site.example")
	site.Page("/a", "high water at six", "/b")
	site.Page("/b", "潮汐表")
	site.Redirect("/moved", http.StatusMovedPermanently, "/b")
	return site
}

type overview struct {
	status.Census
	Pages     int
	Timeline  []struct{ Pages int }
	Intervals []span
	DueWithin []span `json:"due_within"`
}

type span struct {
	UpTo int `json:"up_to_s"`
	URLs int
}

func filled(spans []span) []span {
	return slices.DeleteFunc(spans, func(s span) bool { return s.URLs == 0 })
}

func TestACrawlIsFollowedFromBeforeItsStart(t *testing.T) {
	site, c := smallSite(t), trawltest.New(t)
	watched := faulty.New(storage.Disk{}, 0, faulty.Error)
	c.World.Store = watched
	s := start(t, c)
	c.World.Store = storage.Disk{}
	visitAll := func() {
		for _, name := range lists {
			s.get(pathOf(name))
			if body := s.get("/api/" + name); strings.Contains(strings.ReplaceAll(body, `"up_to_s":null`, ""), "null") {
				t.Errorf("%s has a null: %s", name, body)
			}
		}
		s.get("/metrics")
	}
	visitAll()
	assert.Equal(t, "before", s.texts("/", "main h2"), []string{"This crawl has not begun"})

	c.Crawl(site.URL)
	visitAll()
	o := api[overview](s, "overview")
	assert.Equal(t, "the census", o.Census, trawltest.JSON[status.Status](c, "status", c.Dir).Census)
	assert.Equal(t, "intervals", filled(o.Intervals), []span{{86400, 1}, {30 * 86400, 2}})
	assert.Equal(t, "the ends of the timeline", []int{o.Timeline[0].Pages, o.Timeline[len(o.Timeline)-1].Pages, o.Pages}, []int{0, 3, 3})
	assert.Equal(t, "reasons", s.texts("/", "#reasons li"), []string{"http 4041", "robots.txt1"})
	assert.Equal(t, "depths", s.texts("/", "#depths b"), []string{"1", "5"})
	assert.Equal(t, "behind a reason", s.texts(s.page("/").Find("#reasons a").AttrOr("href", ""), "td .url"), []string{site.URL + "/lost"})
	assert.Equal(t, "behind a status", s.texts("/urls?status=redir_perm", "td .url"), []string{site.URL + "/moved"})
	assert.Equal(t, "segments", s.texts("/segments?sort=urls&order=asc", "td:nth-child(4)"), []string{"1", "5"})
	for _, line := range []string{`trawl_urls{status="fetched"} 3`, `trawl_urls{status="failed"} 0`, `trawl_problem_urls{reason="http 404"} 1`, "trawl_links 6"} {
		if metrics := s.get("/metrics"); !strings.Contains(metrics, "\n"+line+"\n") {
			t.Errorf("no %s in\n%s", line, metrics)
		}
	}

	c.Advance(200 * 24 * time.Hour) // the version is the same, but what is due is not
	assert.Equal(t, "due", filled(api[overview](s, "overview").DueWithin), []span{{0, 6}})
	site.Page("/a", "high water at seven", "/b")
	site.Status("/b", http.StatusGone)
	c.Crawl()
	type changeList struct{ Changes []changes.Change }
	assert.Equal(t, "changes", api[changeList](s, "changes"), trawltest.JSON[changeList](c, "changes", c.Dir, "--diff"))
	assert.Equal(t, "the diff", s.texts("/changes?change=changed", ".minus, .plus"), []string{"-high water at six", "+high water at seven"})
	assert.Equal(t, "what changed in the line", s.texts("/changes?change=changed", "mark"), []string{"six", "seven"})
	assert.Equal(t, "since the start", s.texts("/changes?since=2000-01-01", ".changes .badge"), []string{"added", "added"})
	o = api[overview](s, "overview")
	assert.Equal(t, "the end of the timeline", o.Timeline[len(o.Timeline)-1].Pages, 2)

	for _, op := range watched.Ops() {
		if op.Changes() && strings.HasPrefix(op.Name, c.Dir) || op.Kind == "lock" {
			t.Errorf("serve did %s", op)
		}
	}
}

func TestURLPage(t *testing.T) {
	site, c := smallSite(t), trawltest.New(t)
	c.Crawl(site.URL)
	s, of := start(t, c), func(path string) string { return "url?url=" + url.QueryEscape(site.URL+path) }
	got, want := api[struct{ Explain explain.Story }](s, of("/a")).Explain, trawltest.JSON[explain.Story](c, "explain", c.Dir, site.URL+"/a")
	assert.Equal(t, "the record", got.Record, want.Record)
	assert.Equal(t, "fetches", got.Fetches, want.Fetches)
	check := func() {
		assert.Equal(t, "text", s.texts("/"+of("/b"), ".text"), []string{"潮汐表"})
		assert.Equal(t, "inlinks", s.texts("/"+of("/b"), "#inlinks .url"), []string{site.URL + "/", site.URL + "/a"})
		assert.Equal(t, "outlinks", s.texts("/"+of("/a"), "#outlinks li"), []string{site.URL + "/bto /b"})
		assert.Equal(t, "outlinks that are no links", s.texts("/"+of("/"), "#outlinks span.url"), []string{"mailto:x@site.example"})
	}
	check()
	c.Run("gc", c.Dir, "--keep", "0")
	check()
	for path, verdict := range map[string]string{"/private": "robots", "/moved": "redirect", "/lost": "gone", "/never": "unlinked"} {
		assert.Equal(t, path, s.texts("/"+of(path), ".verdict .badge"), []string{verdict})
	}
	if err := os.RemoveAll(c.Segments + "/" + want.Record.Segment); err != nil {
		t.Fatal(err)
	}
	if verdict := s.texts("/"+of("/a"), ".verdict .sentence"); !strings.Contains(verdict[0], "has been deleted") {
		t.Errorf("without its segment: %q", verdict)
	}
}

func TestSearch(t *testing.T) {
	site, c := testsite.New(t), trawltest.New(t)
	var paths []string
	for i := range 12 {
		paths = append(paths, fmt.Sprint("/", i))
		site.Page(paths[i], "the tides of 潮汐表")
	}
	site.Page("/", "home", paths...)
	c.Crawl(site.URL)
	elsewhere := t.TempDir() + "/index"
	s := start(t, c, "--index-dir", elsewhere)
	assert.Equal(t, "without an index", s.texts("/search?q=tide", ".empty code"), []string{"trawl index " + c.Dir + " --index-dir " + elsewhere})
	c.Run("index", c.Dir, "--index-dir", elsewhere)
	assert.Equal(t, "the JSON", api[search.Results](s, "search?q=tide"), trawltest.JSON[search.Results](c, "search", c.Dir, "tide", "--index-dir", elsewhere))
	assert.Equal(t, "marks", s.all("/search?q=tide", "mark"), slices.Repeat([]string{"tides"}, 12))
	assert.Equal(t, "Chinese", s.texts("/search?q="+url.QueryEscape("潮汐"), "#total"), []string{"12 pages"})
	assert.Equal(t, "nothing", s.texts("/search?q=%22%3Cb%3E", "main h2"), []string{"No page matches"})
}

func TestLongListsArePaged(t *testing.T) {
	c := trawltest.New(t)
	var hosts, urls []string
	for i := range 1120 { // injected, and never fetched
		hosts = append(hosts, fmt.Sprintf("h%04d.example", i))
		urls = append(urls, "http://"+hosts[i]+"/")
	}
	for i := range 60 {
		urls = append(urls, fmt.Sprintf("http://h0700.example/%02d", i))
	}
	c.Run("inject", c.CrawlDB, c.Write("seeds.txt", strings.Join(urls, "\n")))
	s := start(t, c)
	slices.Sort(urls)
	assert.Equal(t, "the largest", s.texts("/hosts", "td:first-child")[:2], []string{"h0700.example", "h0000.example"})
	assert.Equal(t, "filtered", s.texts("/hosts?filter=H111&sort=host&order=asc", "td:first-child"), hosts[1110:])
	for _, host := range []string{"h0700.example", "H0700.example:80", "http://h0700.example/a", "ｈ0700。example"} {
		assert.Equal(t, "the URLs of "+host, s.all("/urls?host="+url.QueryEscape(host), "td .url"), urls[700:761])
	}
	assert.Equal(t, "URLs", s.all("/urls", "td .url"), urls)
	slices.Reverse(hosts)
	assert.Equal(t, "hosts", s.all("/hosts?sort=host&order=desc", "td:first-child"), hosts)
	assert.Equal(t, "past the end", s.texts("/hosts?page=2000", ".none"), []string{"No hosts"})
}

func TestRecords(t *testing.T) {
	site, c := testsite.New(t), trawltest.New(t)
	var rows string
	var names []string
	for i := range 520 {
		names = append(names, fmt.Sprintf("<书%03d>", i))
		rows += fmt.Sprintf("<p><b>&lt;书%03d></b><i>%d.5</i><u>x</u><u>y</u>", i, i)
	}
	site.File("/", "text/html; charset=utf-8", rows)
	c.Write("crawl/conf/trawl.toml", `[records.books]
each = "p"
key = ["name"]
fields.name = { css = "b" }
fields.price = { css = "i", type = "float" }
fields.tags = { css = "u", type = "list" }
fields.note = { css = "s" }
`)
	c.Crawl(site.URL)
	s := start(t, c)
	assert.Equal(t, "names", s.all("/records", "td:first-child"), names)
	if body := s.get("/api/records?table=books&filter=507"); !strings.Contains(body, `["\u003c书507\u003e",507.5,["x","y"],null,"`+site.URL) {
		t.Errorf("the JSON is %s", body)
	}
}

func TestBadQueriesSayWhatIsWrong(t *testing.T) {
	site, c := smallSite(t), trawltest.New(t)
	c.Crawl(site.URL)
	s := start(t, c)
	for query, want := range map[string]string{
		"hosts?page=0": "400 page must be", "hosts?page=99999999999999999999": "400 page must be", "hosts?sort=x": "400 sort must be one of host,",
		"segments?order=up": "400 order must be", "urls?status=x": "400 status must be one of fetched, ", "changes?since=x": "400 since: give a segment",
		"changes?change=x": "400 change must be", "url": "400 say which URL", "records?table=../x": "404 the crawl has no such", "nowhere": "404 there is no",
		"search?q=100%": "400 the query cannot be read", "url?url=http://a.example/b;c": "400 the query cannot be read",
	} {
		code, body := s.try("/api/" + query)
		pageCode, page := s.try("/" + query)
		if !strings.HasPrefix(fmt.Sprint(code, " ", strings.TrimPrefix(body, `{"error":"`)), want) || pageCode != code || !strings.Contains(page, want[4:]) {
			t.Errorf("%s: %d and %d, %s", query, code, pageCode, body)
		}
	}
	for _, odd := range []string{"%ff%00", "%2F", "a%3A%2F%2F", "%5B", "javascript:alert(1)"} {
		for _, query := range []string{"/url?url=", "/urls?from=", "/urls?host=", "/hosts?filter="} {
			s.get(query + odd)
		}
	}
}

func TestTokenAndHost(t *testing.T) {
	const fromEnv, fromFile = "token-from-the-environment", "token-from-the-file"
	c := trawltest.New(t)
	c.World.Getenv = func(name string) string { return map[string]string{"TRAWL_SERVE_TOKEN": fromEnv}[name] }
	for token, s := range map[string]*running{fromEnv: start(t, c), fromFile: start(t, c, "--token-file", c.Write("token", fromFile+"\n"))} {
		for _, path := range []string{"/", "/api/overview", "/metrics", "/assets/trawl.css"} {
			without, _ := s.try(path)
			with, body := s.try(path, "Authorization", "Bearer "+token)
			rebound, _ := s.try(path, "Authorization", "Bearer "+token, "Host", "site.example")
			assert.Equal(t, path, []int{without, with, rebound}, []int{401, 200, 403})
			assert.Equal(t, "the token is shown", strings.Contains(body+s.url, token), false)
		}
		assert.Equal(t, "the token is logged", strings.Contains(s.stop(), token), false)
	}
	for _, file := range []string{c.Write("short", "sesame"), c.Write("empty", ""), c.Dir + "/sesame"} {
		if r := c.Try("serve", c.Dir, "--addr", "127.0.0.1:0", "--token-file", file); r.Status != 2 || strings.Contains(r.Stderr, "sesame") {
			t.Errorf("%+v", r)
		}
	}
}

// overtaken runs a command just before the first part of the CrawlDB is opened.
type overtaken struct {
	storage.Disk
	overtake func()
}

func (o overtaken) Open(name string) (storage.File, error) {
	if strings.Contains(name, "/crawldb/") && strings.HasSuffix(name, ".parquet") {
		o.overtake()
	}
	return o.Disk.Open(name)
}

func TestVersionsMayVanishUnderARequest(t *testing.T) {
	site, c := smallSite(t), trawltest.New(t)
	c.Crawl(site.URL)
	for _, path := range []string{"/", "/hosts", "/urls", "/changes", "/url?url=" + site.URL} {
		before, _ := os.Readlink(c.CrawlDB + "/current")
		c.World.Store = overtaken{overtake: sync.OnceFunc(func() {
			c.Try("crawl", "--dir", c.Dir, "--add-days", "200")
			os.RemoveAll(c.CrawlDB + "/" + before)
		})}
		s := start(t, c)
		c.World.Store = storage.Disk{}
		s.get(path)
		if _, err := os.Stat(c.CrawlDB + "/" + before); err == nil {
			t.Errorf("%s was not overtaken", path)
		}
	}
}

func TestAKilledFetchShowsAsStale(t *testing.T) {
	site, c := smallSite(t), trawltest.New(t)
	c.Run("inject", c.CrawlDB, c.Write("seeds.txt", site.URL))
	name := filepath.Base(c.Run("generate", c.CrawlDB, c.Segments))
	for i, rates := range []string{"[2, 4]", "[6]"} {
		c.Write(fmt.Sprintf("crawl/segments/.scratch/fetch-S-%d.json", i), fmt.Sprintf(
			`{"updated": %q, "done": 5, "rates": %s, "queues": [{"host": "h%d.example", "left": %[3]d, "state": "back-off", "detail": "status: 429"}], "segment": %q}`,
			time.Now().Add(time.Minute).Format(time.RFC3339), rates, i, name))
	}
	s := start(t, c)
	type fetch struct {
		Workers, Done int
		Rates         []float64
	}
	assert.Equal(t, "two workers", api[struct{ Fetch fetch }](s, "queues").Fetch, fetch{2, 10, []float64{2, 10}})
	assert.Equal(t, "queues", s.texts("/queues", "#queues td:nth-child(-n+2)"), []string{"h1.example", "back-off status: 429", "h0.example", "back-off status: 429"})
	c.Advance(2 * time.Minute)
	assert.Equal(t, "workers", s.texts("/queues", "#workers .badge"), []string{"stale", "stale"})
	assert.Equal(t, "the overview", s.texts("/", "#state .badge"), []string{"Stopped"})
	c.Run("resume", c.Dir)
	assert.Equal(t, "once resumed", s.texts("/", "#state .badge"), []string{"URLs are due"})
}
