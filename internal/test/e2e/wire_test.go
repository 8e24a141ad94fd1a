package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

const proxiedSite = "http://site.test"

// moodyProxy serves proxiedSite, or answers by itself while it is closed.
type moodyProxy struct {
	*testsite.Site
	closed atomic.Bool
}

// newMoodyProxy makes the test's commands use the proxy.
func newMoodyProxy(t *testing.T, status int, mark string) *moodyProxy {
	p := &moodyProxy{Site: testsite.New(t)}
	p.Otherwise(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case p.closed.Load():
			w.Header().Set(mark, "proxy; error=http_request_denied")
			w.WriteHeader(status)
		case r.URL.Path == "/robots.txt":
			fmt.Fprint(w, "User-agent: *\nDisallow: /private\n")
		default:
			fmt.Fprintf(w, `<!doctype html><p>%s <a href="/open">open</a> <a href="/private">private</a>`, r.URL.Path)
		}
	}))
	for name, value := range map[string]string{"HTTP_PROXY": p.URL, "http_proxy": p.URL, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}
	return p
}

func TestAProxysAnswerIsNotTheSites(t *testing.T) {
	for mark, status := range map[string]int{"Proxy-Authenticate": 407, "X-Squid-Error": 403, "Proxy-Status": 404} {
		t.Run(mark, func(t *testing.T) {
			proxy := newMoodyProxy(t, status, mark)
			c := trawltest.New(t)
			route := elsewhere(strings.TrimPrefix(proxy.URL, "http://"))
			c.World.Resolver = route
			c.World.Dialer = route
			// No back-off is worth waiting for: the test moves the clock instead.
			c.Defines = append(c.Defines, "fetch.max_wait=1s")
			inject(c, proxiedSite+"/", proxiedSite+"/private")

			proxy.closed.Store(true)
			round(c)
			assert.Equal(t, "requests without rules", asked(proxy.Log()), []string{proxiedSite + "/robots.txt"})
			assert.Contains(t, c.Records()[proxiedSite+"/"].Error, "proxy: ", fmt.Sprint("status ", status), string(route), "_PROXY")

			// Within the day for which robots.txt would have been kept.
			proxy.closed.Store(false)
			c.Advance(day / 4)
			c.Crawl()
			want := map[string]crawldb.Status{
				proxiedSite + "/": crawldb.Fetched, proxiedSite + "/open": crawldb.Fetched, proxiedSite + "/private": crawldb.Denied,
			}
			assert.Equal(t, "statuses", statuses(c, proxy.Site), want)

			// Now the rules are at hand, so the pages themselves meet the proxy.
			proxy.closed.Store(true)
			c.Run("refetch", c.Dir, proxiedSite+"/open")
			round(c)
			assert.Contains(t, c.Records()[proxiedSite+"/open"].Error, "proxy: ")
			assert.Equal(t, "statuses after a refusal", statuses(c, proxy.Site), want)
			for _, r := range proxy.Log() {
				if r.Path == proxiedSite+"/private" {
					t.Error("the forbidden page was asked for")
				}
			}
		})
	}
}

// rawAnswer answers with the given bytes, which net/http's server would not send.
func rawAnswer(t *testing.T, answer string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, answer)
	}
}

func TestASloppySiteIsCrawled(t *testing.T) {
	t.Parallel()
	const date = "Mon, 01 Jan 2001 00:00:00 GMT"
	site := testsite.New(t)
	c := trawltest.New(t)
	front := "\r\nHTTP/1.1 200 OK\r\nno colon here\r\nContent-Type : text/html\r\n" +
		"Last-Modified: " + date + "\r\nLast-Modified: " + date + "\r\n\r\n<p>front"
	targets := map[string]string{"/s?q=\xd6\xd0": "/s?q=%D6%D0", "/na\xefve": "/na%EFve", "/中?q=é": "/%E4%B8%AD?q=%C3%A9"}
	for location, target := range targets {
		from := fmt.Sprintf("/from-%x", location)
		front += `<a href="` + from + `">moved</a>`
		site.Handle(from, rawAnswer(t, "HTTP/1.1 301 Moved\r\nConnection: close\r\nLocation: "+location+"\r\n\r\n"))
		site.Page(target, "arrived by "+from)
	}
	site.Handle("/", rawAnswer(t, front))

	c.Crawl(site.URL)
	for _, target := range targets {
		assert.Equal(t, target, statuses(c, site)[target], crawldb.Fetched)
	}

	c.Run("refetch", c.Dir, site.URL+"/")
	c.Crawl()
	log := site.Log()
	assert.Equal(t, "the date that goes back", log[len(log)-1].Header.Values("If-Modified-Since"), []string{date})
}
