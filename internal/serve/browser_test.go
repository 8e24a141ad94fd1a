package serve_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

const (
	markup = `</title></a>"'><img src=x onerror=console.error(1)><script>console.error(2)</script><marquee>`
	script = "javascript:console.error(3)"
)

func TestWalkInChromiumWhileACrawlRuns(t *testing.T) {
	b, site, c := newTab(t), testsite.New(t), trawltest.New(t)
	escaped, held := html.EscapeString(markup), make(chan struct{})
	release := sync.OnceFunc(func() { close(held) })
	t.Cleanup(release)
	page := func(text string) string {
		return fmt.Sprintf(`<title>Tides %[1]s</title><meta name="description" content="%[1]s"><p>%[3]s %[1]s</p>
			<a href="%[2]s">anchor %[1]s</a> <a href="/?%[1]s">%[2]s</a>`, escaped, script, text)
	}
	site.File("/", "text/html", page("harbour"))
	site.Otherwise(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>", page("another")) }))
	site.Status("/robots.txt", http.StatusNotFound)
	site.Handle("/held", func(w http.ResponseWriter, _ *http.Request) {
		<-held
		fmt.Fprint(w, "at last")
	})
	c.Defines = append(c.Defines, "fetch.timeout=5m")
	c.Crawl(site.URL)
	c.Run("index", c.Dir)
	s := start(t, c)

	b.do(chromedp.EmulateViewport(1200, 500), chromedp.Navigate(s.url))
	b.until("document.querySelector('#state').innerText.includes('Done') && document.querySelector('#pages').innerText == '2'")
	b.read("window.link = document.querySelector('#statuses a'), link.focus(), scrollTo(0, 40)")
	site.File("/", "text/html", page("harbour, revised"))
	ended := make(chan trawltest.Result, 1)
	go func() { ended <- c.Try("crawl", "--dir", c.Dir, "--add-days", "2", site.URL+"/held") }()
	b.until("document.querySelector('#round .waiting')?.innerText.includes('127.0.0.1')")
	assert.Equal(t, "focus and scrolling after an update", b.read("[document.activeElement == link, scrollY]"), "true,40")

	// By keyboard, to search and on to the first hit.
	b.do(chromedp.KeyEvent("/"), chromedp.KeyEvent("harbour"+kb.Enter))
	b.until("document.querySelector('.hits mark')?.innerText == 'harbour'")
	b.shows("Tides " + markup)
	for range 20 {
		if b.do(chromedp.KeyEvent(kb.Tab)); b.read("document.activeElement.matches('.hits a')") == "true" {
			break
		}
	}
	b.do(chromedp.KeyEvent(kb.Enter))
	b.until("location.pathname == '/url'")
	b.shows("Tides "+markup, "harbour "+markup, "anchor "+markup, script)
	assert.Equal(t, "the link to the original", b.read("document.querySelector('#original').href"), site.URL+"/")

	b.do(chromedp.Navigate(s.url + "/queues"))
	b.shows("fetching", "live")
	b.do(chromedp.Navigate(s.url))
	release()
	if r := <-ended; r.Status != 0 {
		t.Fatalf("%+v", r)
	}
	b.until("document.querySelector('#pages').innerText == '3' && !document.querySelector('#round')")

	b.do(chromedp.EmulateViewport(360, 700))
	for path, texts := range map[string][]string{
		"/": nil, "/queues": nil, "/hosts": nil, "/segments": nil, "/records": nil, "/urls": {"onerror=console.error(1)"},
		"/changes": {"harbour, revised " + markup}, "/search?q=" + url.QueryEscape(markup): nil,
		"/url?url=" + url.QueryEscape(script): {script, "anchor " + markup}, "/url?url=" + url.QueryEscape(markup): {markup},
		"/url?url=" + url.QueryEscape(site.URL+"/?"+markup): {"another " + markup, script},
	} {
		b.do(chromedp.Navigate(s.url + path))
		b.shows(texts...)
		assert.Equal(t, path+" fits a narrow screen", b.read("document.documentElement.scrollWidth <= innerWidth"), "true")
	}

	// An error of our own shows that the console is heard, and that all before it have been.
	b.read("console.error('the end')")
	for heard := false; !heard && b.ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		b.mu.Lock()
		heard = strings.Contains(strings.Join(b.console, ""), "the end")
		b.mu.Unlock()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	assert.Equal(t, "the console", b.console, []string{"error: the end"})
}
