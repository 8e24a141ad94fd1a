package serve_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"example.com/trawl/internal/inspect/patterns"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/test/assert"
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
		assert.Equal(t, address, strconv.Itoa(len(s.all(address, "tbody tr, .links li"))), strings.Fields(number)[0])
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
	assert.Equal(t, "some are given up", api[overview](s, "overview").Statuses["failed"] > 0, true)

	b := newTab(t)
	b.open(s.url)
	b.follow("#reasons a[href$='400']")
	assert.Equal(t, "behind a bar", b.texts("td .url"), []string{other.URL + "/status/400"})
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
	assert.Equal(t, "before the crawl", s.texts("/patterns", "main h2"), []string{"No URL has been fetched yet"})
	c.Crawl(site.URL, "--lean")

	want := trawltest.JSON[status.Status](c, "status", c.Dir)
	if want.HeldBack.Total() == 0 {
		t.Fatalf("the crawl is not the one meant: %+v", want)
	}
	b := newTab(t)
	b.open(s.url)
	assert.Equal(t, "the overview", b.texts("#state .badge, #due-now, #held-back a:first-child"),
		[]string{"Done", "0", fmt.Sprint(want.HeldBack.Total(), " URLs")})
	assert.Equal(t, "the metric", metricsOf(s)[`trawl_due_urls{when="now"}`], 0)
	countsLeadToTheirRows(t, s)

	listed := trawltest.JSON[patterns.Report](c, "patterns", c.Dir)
	assert.Equal(t, "the JSON", api[patterns.Report](s, "patterns").Patterns, listed.Patterns)
	b.follow("#held-back a:last-child")
	b.shows(listed.Patterns[0].Pattern, listed.Patterns[0].Filter+listed.Patterns[0].Rewrite, "holds it back")
	for _, link := range s.page("/patterns").Find("a.count").EachIter() {
		assert.Equal(t, "behind a pattern", s.texts(link.AttrOr("href", ""), "#total"), []string{link.Text()})
	}
	assert.Equal(t, "behind the calendar", len(s.all(s.page("/patterns").Find("a.count").AttrOr("href", ""), "tbody tr")), len(links))
	assert.Equal(t, "the links", len(slices.Compact(s.all("/links", ".links li"))), want.Links)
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
