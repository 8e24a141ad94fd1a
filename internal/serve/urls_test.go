package serve_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

type urlList struct {
	Total, Page    int
	Previous, Next string
	URLs           []struct{ URL string }
}

func TestFromANumberToItsURLs(t *testing.T) {
	const utf8, gbk = "/%E6%BD%AE%E6%B1%90", "/q?w=%B3%B1%CF%AB"
	site, c := testsite.New(t), trawltest.New(t)
	site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /private\n")
	site.Page("/", "home", "/broken", "/forbidden", "/lost", "/private", "/Tides", utf8, gbk)
	site.Page("/Tides", "tides", "/deep")
	site.Page("/deep", "deep")
	site.Page("/潮汐", "high water")
	site.Page(utf8, "high water")
	site.Page(gbk, "low water")
	site.Status("/broken", http.StatusInternalServerError)
	site.Status("/forbidden", http.StatusForbidden)
	began := time.Now().Add(-time.Minute).UTC().Format(time.RFC3339)
	c.Crawl(site.URL)
	seeds := []string{"http://书店.example/", "http://a.example/", "https://a.example/", "http://a.example:8080/"}
	for i := range 120 {
		seeds = append(seeds, fmt.Sprintf("http://b.example/%03d", i))
	}
	c.Run("inject", c.CrawlDB, c.Write("seeds.txt", strings.Join(seeds, "\n"))) // and never fetched
	s := start(t, c)

	t.Run("filters", func(t *testing.T) {
		for query, want := range map[string]string{
			"status=problems":                   "/broken /forbidden /lost /private",
			"status=Failed":                     "/broken /forbidden",
			"status=given_up":                   "",
			"status=held_back":                  "",
			"status=pages&depth=2":              "/deep",
			"depth_from=1&depth_to=5":           "/deep",
			"retries=1":                         "/broken /forbidden",
			"reason=http+404":                   "/lost",
			"reason=404":                        "/lost",
			"reason=+HTTP++404+Not+Found":       "/lost",
			"reason=4XX":                        "/forbidden /lost",
			"reason=Robots":                     "/private",
			"text=tIDES":                        "/Tides",
			"text=潮汐":                           utf8 + " " + gbk,
			"text=%25e6%25bd":                   utf8,
			"text=书店":                           "http://xn--1jqq80b.example/",
			"host=书店.EXAMPLE":                   "http://xn--1jqq80b.example/",
			"host=A.example":                    "http://a.example/ http://a.example:8080/ https://a.example/",
			"host=a.example:443":                "https://a.example/",
			"host=http://a.example:8080/x":      "http://a.example:8080/",
			"due_to=0&text=:8080/":              "http://a.example:8080/",
			"due_to=0&status=pages":             "",
			"due_from=0&due_to=86400&depth=0":   "/",
			"interval_from=0&interval_to=86400": "/",
			"depth=0&fetched_from=" + began:     "/",
			"fetched_to=" + began:               "",
		} {
			values, _ := url.ParseQuery(query)
			list := api[urlList](s, "urls?"+values.Encode())
			var got []string
			for _, row := range list.URLs {
				got = append(got, strings.TrimPrefix(row.URL, site.URL))
			}
			assert.Equal(t, query, strings.Join(got, " "), want)
			assert.Equal(t, "the count of "+query, list.Total, len(got))
		}
		for _, filter := range []string{"店", "书店.example", "XN--1jqq80b.example:80"} {
			assert.Equal(t, filter, s.texts("/hosts?filter="+url.QueryEscape(filter), "td:first-child"), []string{"xn--1jqq80b.example"})
		}
	})

	t.Run("pages by number and by key", func(t *testing.T) {
		second := api[urlList](s, "urls?host=b.example&page=2")
		assert.Equal(t, "the neighbours", []string{second.Previous, second.Next}, []string{seeds[4], seeds[104]})
		assert.Equal(t, "by key", api[urlList](s, "urls?host=b.example&from="+seeds[54]), second)
		assert.Equal(t, "from between two pages", api[urlList](s, "urls?host=b.example&from="+seeds[107]).Previous, seeds[57])
		assert.Equal(t, "past the end", api[urlList](s, "urls?host=b.example&page=9").Previous, seeds[74])
	})

	t.Run("in a browser", func(t *testing.T) {
		skipUnlessFull(t)
		b := newTab(t)
		b.open(s.url + "/hosts")
		b.follow("td a.alarm")
		assert.Equal(t, "a host's problems", b.texts("#total, .chip"), []string{"4", "Status problems", "Host 127.0.0.1"})
		b.fill("[name=status]", "failed")
		b.follow(".filters button")
		assert.Equal(t, "what has failed", b.texts(".reason"), []string{"http 500", "http 403"})
		b.fill("[name=reason]", "403")
		b.follow(".filters button")
		assert.Equal(t, "one reason", b.texts("td .url"), []string{site.URL + "/forbidden"})

		b.open(s.url + "/urls?due_to=0")
		b.fill("[name=host]", "b.example:80")
		b.follow(".filters button")
		assert.Equal(t, "a filter without a field is kept", b.texts("#total, .chip"), []string{"120", "Host b.example:80", "Due now"})
		b.follow("[rel=next]")
		b.follow("[rel=next]")
		b.follow("[rel=prev]")
		assert.Equal(t, "the way back", b.texts(".pager span"), []string{"51–100 of 120"})
		b.follow(".chip")
		assert.Equal(t, "without the host", b.texts(".pager span"), []string{"1–50 of 124"})

		b.open(s.url + "/urls?text=tides&depth=deep")
		assert.Equal(t, "a mistake", b.texts(".mistake"), []string{"Depth: give a whole number."})
		assert.Equal(t, "the form beside it", b.read("document.querySelector('[name=text]').value"), "tides")
	})
}
