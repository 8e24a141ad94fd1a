package serve_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"example.com/trawl/internal/inspect/patterns"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// countsLeadToTheirRows follows each count on the overview, and returns how many there are.
func countsLeadToTheirRows(t *testing.T, s *running) int {
	t.Helper()
	return s.page("/").Find("#tiles a, .rows a, .columns a, #held-back a:first-child").Each(func(_ int, link *goquery.Selection) {
		number := link.Text()
		if count := link.Find("b"); count.Length() > 0 {
			number = count.Text()
		}
		address := link.AttrOr("href", "")
		same(t, address, strconv.Itoa(len(s.all(address, "tbody tr"))), strings.Fields(number)[0])
	}).Length()
}

func TestEveryCountLeadsToItsRows(t *testing.T) {
	site, other, c := smallSite(t), testsite.NewOn(t, "127.0.0.2"), trawltest.New(t)
	var links []string
	for i, code := range []int{400, 401, 402, 403, 405, 406, 409, 410, 451, 500} {
		links = append(links, fmt.Sprint("/status/", code))
		other.Status(links[i], code)
	}
	other.Page("/0", "another host", append(links, "/1")...)
	for i := 1; i < 12; i++ {
		other.Page(fmt.Sprint("/", i), fmt.Sprint("page ", i), fmt.Sprint("/", i+1))
	}
	c.Crawl(site.URL, other.URL+"/0", "--depth", "11")
	for range 3 { // until those that fail are given up
		c.Advance(36 * time.Hour)
		c.Crawl("--max-pages", "12")
	}
	c.Advance(36 * time.Hour)
	s := start(t, c)
	if n := countsLeadToTheirRows(t, s); n < 45 {
		t.Errorf("only %d counts are links", n)
	}
	same(t, "some are given up", api[overview](s, "overview").Statuses["failed"] > 0, true)

	b := newTab(t)
	b.open(s.url)
	b.follow("#reasons a[href$='400']")
	same(t, "behind a bar", b.texts("td .url"), []string{other.URL + "/status/400"})
}

func TestWhatALeanCrawlHoldsBackIsNotDue(t *testing.T) {
	site, c := testsite.New(t), trawltest.New(t)
	var links []string
	for i := range 80 {
		links = append(links, fmt.Sprint("/calendar?day=", i))
		site.File(links[i], "text/html", "<title>Calendar</title><p>Nothing is planned for this day.</p>")
	}
	site.Page("/", "home", links...)
	s := start(t, c)
	same(t, "before the crawl", s.texts("/patterns", "main h2"), []string{"No URL has been fetched yet"})
	c.Crawl(site.URL, "--lean")

	want := trawltest.JSON[status.Status](c, "status", c.Dir)
	if want.HeldBack.Total() == 0 {
		t.Fatalf("the crawl is not the one meant: %+v", want)
	}
	b := newTab(t)
	b.open(s.url)
	same(t, "the overview", b.texts("#state .badge, #due-now, #held-back a:first-child"),
		[]string{"Done", "0", fmt.Sprint(want.HeldBack.Total(), " URLs")})
	same(t, "the metric", metricsOf(s)[`trawl_due_urls{when="now"}`], 0)
	countsLeadToTheirRows(t, s)

	listed := trawltest.JSON[patterns.Report](c, "patterns", c.Dir)
	same(t, "the JSON", api[patterns.Report](s, "patterns").Patterns, listed.Patterns)
	b.follow("#held-back a:last-child")
	b.shows(listed.Patterns[0].Pattern, listed.Patterns[0].Filter+listed.Patterns[0].Rewrite, "holds it back")
}

func TestADamagedSegmentIsNamedAndTheRestShown(t *testing.T) {
	site, c := smallSite(t), trawltest.New(t)
	c.Write("crawl/conf/trawl.toml", "[records.paragraphs]\nfields.text = 'p'\n")
	c.Crawl(site.URL)
	site.Page("/a", "high water at seven", "/b")
	c.Crawl("--all")
	c.Run("index", c.Dir)
	files, _ := filepath.Glob(c.Segments + "/*/_segment.json") // the pattern is sound
	for i, file := range files {
		whole, err := os.ReadFile(file)
		if err != nil || os.WriteFile(file, whole[:len(whole)/2], 0o666) != nil {
			t.Fatal(err)
		}
		s := start(t, c)
		paths := []string{"/metrics", "/search?q=water", "/changes?since=2000-01-01", "/url?url=" + url.QueryEscape(site.URL+"/a")}
		for _, link := range s.page("/").Find("header nav a").EachIter() {
			paths = append(paths, link.AttrOr("href", ""))
		}
		for _, path := range paths {
			if code, _ := s.try(path); code != http.StatusOK {
				t.Errorf("with segment %d damaged, %s gives %d", i, path, code)
			}
		}
		for _, path := range []string{"/", "/segments", "/records", "/url?url=" + site.URL + "/never"} {
			same(t, path+" names the file", strings.Contains(strings.Join(s.texts(path, ".damage"), ""), file), true)
		}
		same(t, "the segments", len(s.texts("/segments", "tbody tr")), len(files))
		same(t, "records are shown", len(s.texts("/records", "tbody tr")) > 0, true)
		r := c.Try("status", c.Dir)
		if r.Status != 2 || !strings.Contains(r.Stdout, file) || !strings.Contains(r.Stdout, "3 pages") {
			t.Errorf("status: %+v", r)
		}
		if i == 0 {
			b := newTab(t)
			b.open(s.url + "/segments")
			b.shows(file, "damaged", "merged")
		}
		if err := os.WriteFile(file, whole, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnEmptyTokenFileIsRefused(t *testing.T) {
	c := trawltest.New(t)
	for _, file := range []string{"", c.Write("empty", ""), c.Write("blank", " \r\n")} {
		r := c.Try("serve", c.Dir, "--addr", "127.0.0.1:0", "--token-file", file)
		if r.Status != 2 || !strings.Contains(r.Stderr, "token") {
			t.Errorf("%q: %+v", file, r)
		}
	}
}
