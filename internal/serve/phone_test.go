package serve_test

import (
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// tooWide names what would have to be scrolled sideways, or is cut off. Only a table of records may be.
const tooWide = `[...document.querySelectorAll("html, .top nav, .card, .scroll:not(:has(.records)), .diff")]
	.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.tagName + "." + e.className)`

func TestEveryPageFitsAPhone(t *testing.T) {
	skipUnlessFull(t)
	site, c := testsite.New(t), trawltest.New(t)
	long := "/" + strings.Repeat("harbour", 20)
	site.Page("/", "home", long, "/broken", "/moved")
	site.Page("/moved", "soon elsewhere")
	site.Status("/broken", http.StatusInternalServerError)
	c.Crawl(site.URL)
	site.Page("/", "home of "+long, long, "/broken", "/moved")
	site.Redirect("/moved", http.StatusMovedPermanently, long)
	c.Crawl("--all")
	c.Try("harvest", "--dir", c.Dir, c.Write("shop.toml", fmt.Sprintf(
		"url = '%s/find?q={keyword}'\nkeywords = [%q]\n[records.goods]\neach = 'p'\nfields.name = {}", site.URL, long)))
	c.Try("audit", c.Dir, "--offline")
	c.Run("sync", c.Dir, "--to", filepath.Join(t.TempDir(), long+".jsonl"))
	c.Run("inject", c.CrawlDB, c.Write("seeds.txt", "http://"+strings.Repeat("harbour", 8)+".example/")) // and never fetched

	b, s := newTab(t), start(t, c)
	b.do(chromedp.EmulateViewport(375, 667))
	paths := []string{"/sync", "/urls?status=problems&text=" + long, "/changes?since=2000-01-01", "/url?url=" + url.QueryEscape(site.URL+long)}
	for _, link := range s.page("/").Find(".top nav a").EachIter() {
		paths = append(paths, link.AttrOr("href", ""))
	}
	for _, path := range paths {
		b.open(s.url + path)
		assert.Equal(t, "too wide on "+path, b.read(tooWide), "")
	}
}
