package serve_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// ownersSite is a crawled site with some faults, as its owner looks at it in a browser.
type ownersSite struct {
	*testsite.Site
	crawl  *trawltest.Crawl
	server *running
	tab    *tab
}

const outsideURL = "http://127.0.0.9:1/"

func newOwnersSite(t *testing.T) *ownersSite {
	site, c := testsite.New(t), trawltest.New(t)
	c.Write("crawl/conf/trawl.toml", "")
	site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /closed\n")
	site.Page("/", "home", "/p1", "/p2", "/p3", "/p4", "/article", "/hebrew")
	site.Page("/p1", "one", "/old1", "/target", outsideURL, "/a.zip")
	site.Page("/p2", "two", "/old2", "/target", outsideURL, "/a.zip")
	site.File("/p3", "text/html",
		`<title>3</title><a rel=nofollow href=/target>t</a> <a href=/a.zip>`+html.EscapeString(markup)+`</a>`)
	site.File("/p4", "text/html", `<title>4</title><a rel=nofollow href=/target>t</a> <img src=/a.png alt=photo>`)
	site.Page("/target", "target")
	site.Redirect("/old1", http.StatusMovedPermanently, "/lost")
	site.Redirect("/old2", http.StatusMovedPermanently, "/lost")
	site.File("/hebrew", "text/html; charset=utf-8", "<title>שלום\u200e (1)</title><p>\u202bשלום\u202c \u200fעולם\u200e</p>")
	var article strings.Builder
	for i := range 80 {
		fmt.Fprintf(&article, "<p>Paragraph %d tells how the harbour was dredged, and what the tide has brought back.</p>", i)
	}
	site.File("/article", "text/html", `<title>Dredging</title><nav><a href="/">Front page</a> <a href="/p1">Lighthouses</a></nav>
		<main><article><h1>Dredging</h1>`+article.String()+`
		<p>At last the cormorants came back to the quay, and stayed all winter.</p></article></main>`)
	c.Crawl(site.URL)
	c.Run("index", c.Dir)
	return &ownersSite{site, c, start(t, c), newTab(t)}
}

// open shows the page of a URL, or of a path of the site, and returns the tab for a subtest.
func (o *ownersSite) open(t *testing.T, address string) *tab {
	t.Helper()
	if strings.HasPrefix(address, "/") {
		address = o.URL + address
	}
	o.tab.t = t
	o.tab.open(o.server.url + "/url?url=" + url.QueryEscape(address))
	return o.tab
}

// paths returns the text of each match, without the site's address.
func (o *ownersSite) paths(selector string) (texts []string) {
	for _, text := range o.tab.texts(selector) {
		texts = append(texts, strings.ReplaceAll(text, o.URL, ""))
	}
	return texts
}

func TestAnOwnerMendsASiteInChromium(t *testing.T) {
	o := newOwnersSite(t)
	t.Run("inlinks", o.testInlinks)
	t.Run("advice", o.testAdvice)
	t.Run("text", o.testText)
	t.Run("audit", o.testAudit)
	t.Run("after mending", o.testMended)
	t.Run("changed rules", o.testChangedRules)
}

func (o *ownersSite) testInlinks(t *testing.T) {
	o.open(t, "/lost")
	assert.Equal(t, "through redirects", o.paths("#inlinks h2, #inlinks li"),
		[]string{"Inlinks 2", "/p1 to /old1 through /old1", "/p2 to /old2 through /old2"})
	assert.Equal(t, "the redirects", o.paths("#redirects li"), []string{"/old1", "/old2"})
	o.open(t, "/target")
	assert.Equal(t, "with nofollow", o.paths("#inlinks :is(h2, .url, .badge)"),
		[]string{"Inlinks 4", "/p1", "/p2", "/p3", "nofollow", "/p4", "nofollow"})
}

func (o *ownersSite) testAdvice(t *testing.T) {
	o.open(t, "/a.png").shows("filter.assets=true")
	o.open(t, "/closed").shows("robots.txt forbids it", "robots.obey=false")
	assert.Equal(t, "advice to make it a seed", strings.Contains(o.tab.texts(".verdict")[0], "make it a seed"), false)
}

func (o *ownersSite) testText(t *testing.T) {
	b := o.open(t, "/hebrew")
	assert.Equal(t, "direction marks", b.texts("h1, .text"), []string{"שלום\u200e (1)", "שלום \u200fעולם\u200e"})

	o.open(t, "/article")
	assert.Equal(t, "the main content first", strings.HasPrefix(b.texts(".text")[0], "Dredging Paragraph 0"), true)
	assert.Equal(t, "the rest", b.read("[rest.open, rest.querySelector('.text').textContent]"), "false,Front page Lighthouses")

	const isInView = `(box => document.elementFromPoint(box.x + 3, box.y + 3) == match)(match.getBoundingClientRect())`
	for query, word := range map[string]string{
		"cormorant": "cormorants", "lighthouses dredging quay": "quay", "title:dredging front": "Dredging",
	} {
		b.open(o.server.url + "/search?q=" + url.QueryEscape(query))
		assert.Equal(t, "a note that the index is behind", b.texts("#behind"), []string{})
		b.follow(".hits a")
		b.until(isInView)
		assert.Equal(t, "marked for "+query, strings.Contains(strings.Join(b.texts("mark"), " "), word), true)
	}
}

func (o *ownersSite) testAudit(t *testing.T) {
	b := o.open(t, "/")
	b.follow(".top a[href='/audit']")
	b.shows("not been audited", "trawl audit "+o.crawl.Dir)
	o.crawl.Run("audit", o.crawl.Dir)
	asked := len(o.Log())

	b.do(chromedp.EmulateViewport(360, 700))
	b.open(o.server.url + "/audit")
	b.shows("4 problems", markup, "--outside")
	assert.Equal(t, "it fits a narrow screen", b.read("document.documentElement.scrollWidth <= innerWidth"), "true")
	b.follow(".tabs a:nth-child(2)")
	assert.Equal(t, "broken links", o.paths(".faults > li > div .url"), []string{"/a.png", "/a.zip", "/old1", "/old2"})
	b.follow(".faults .url")
	assert.Equal(t, "on the image's page", o.paths("#faults li"), []string{"broken_link /a.png http 404 Not Found on 1 page"})
	b.follow("#faults .all")
	assert.Equal(t, "the page to mend", o.paths(".places li"), []string{"on /p4 photo image"})
	o.open(t, "/lost")
	assert.Equal(t, "where the redirects end", o.paths("#faults .url"), []string{"/old1", "/old2"})
	assert.Equal(t, "requests by serve", len(o.Log()), asked)
	b.do(chromedp.EmulateViewport(1200, 800))
}

func (o *ownersSite) testMended(t *testing.T) {
	o.open(t, outsideURL)
	assert.Equal(t, "before", o.paths("#inlinks .url"), []string{"/p1", "/p2"})
	o.Page("/p1", "mended")
	o.Status("/p3", http.StatusNotFound)
	o.crawl.Crawl("--all")
	for _, address := range []string{outsideURL, "/a.zip"} {
		o.open(t, address)
		assert.Equal(t, address, o.paths("#inlinks .url"), []string{"/p2"})
	}

	b := o.open(t, "/p1")
	b.shows("The search index is behind")
	b.open(o.server.url + "/audit")
	b.shows("The crawl has changed since this audit")
	b.open(o.server.url + "/search?q=mended")
	b.shows("The index is behind the crawl", "2 pages", "trawl index "+o.crawl.Dir)
	saysBehind := func() bool { return strings.Contains(o.crawl.Try("search", o.crawl.Dir, "mended").Stderr, "is behind") }
	assert.Equal(t, "trawl search says so too", saysBehind(), true)
	o.crawl.Run("index", o.crawl.Dir)
	assert.Equal(t, "trawl search after trawl index", saysBehind(), false)
	b.open(o.server.url + "/search?q=mended")
	assert.Equal(t, "after trawl index", b.texts("#behind, #total"), []string{"1 page"})
}

func (o *ownersSite) testChangedRules(t *testing.T) {
	o.crawl.Write("crawl/conf/regex-urlfilter.txt", "-/target\n+.\n")
	o.open(t, "/target").shows("generate skips it", ":1: -/target")
	o.crawl.Write("crawl/conf/regex-urlfilter.txt", "+.\n")
	b := o.open(t, "/target")
	assert.Equal(t, "without the rule", b.texts(".verdict .badge"), []string{"fetched"})
	o.open(t, "/a.zip").shows("present rules accept it")
}

func TestAuditListsArePaged(t *testing.T) {
	site, c := testsite.New(t), trawltest.New(t)
	var paths, pages []string
	for i := range 60 {
		paths = append(paths, fmt.Sprintf("/%02d", i))
		pages = append(pages, site.URL+paths[i])
		site.Page(paths[i], "text", "/lost", "/#"+paths[i][1:])
	}
	site.Page("/", "home", paths...)
	c.Crawl(site.URL)
	c.Run("audit", c.Dir)
	s := start(t, c)
	assert.Equal(t, "faults", len(s.all("/audit", ".faults > li")), 61)
	assert.Equal(t, "the pages of one", s.all(s.page("/audit").Find("a.all").AttrOr("href", ""), ".places .url"), pages)

	type answer struct {
		Total  int
		Faults []struct {
			URL        string
			TotalPages int `json:"total_pages"`
		}
	}
	got := api[answer](s, "audit?problem=broken_link")
	assert.Equal(t, "the JSON", fmt.Sprint(got), "{1 [{"+site.URL+"/lost 60}]}")
	code, _ := s.try("/audit?problem=broken")
	assert.Equal(t, "an unknown problem", code, http.StatusBadRequest)
}
