package serve_test

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestTheReportByKeyword(t *testing.T) {
	site, c := testsite.New(t), trawltest.New(t)
	site.Status("/robots.txt", http.StatusNotFound)
	site.Otherwise(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		switch keyword := r.FormValue("q"); {
		case keyword == "tin":
			w.WriteHeader(http.StatusBadRequest)
		case r.FormValue("page") == "1":
			fmt.Fprintf(w, "<p>%s one<p>found by all", keyword)
		default:
			fmt.Fprint(w, "<title>Nothing</title>")
		}
	}))
	c.Try("harvest", "--dir", c.Dir, c.Write("shop.toml", `url = "`+site.URL+`/find?q={keyword}&page={page}&y={year}"
keywords = ["tea", "teapot", "tin", "绿茶"]
variables.year = [2024]
paging.first = 1
[records.goods]
each = "p"
key = ["name"]
fields.name = {}
`))
	s := start(t, c)
	type report struct{ Keywords []harveststate.Report }
	exported := trawltest.JSON[[]harveststate.Report](c, "export", c.Dir, "keywords")
	assert.Equal(t, "the JSON", api[report](s, "keywords?sort=keyword&order=asc").Keywords, exported)

	t.Run("in a browser", func(t *testing.T) {
		skipUnlessFull(t)
		b := newTab(t)
		b.open(s.url + "/keywords")
		assert.Equal(t, "trouble first", b.texts("td:first-child"), of2024("tin", "tea", "teapot", "绿茶"))
		assert.Equal(t, "the counts", b.texts(".tabs a"), []string{"All 4", "unfinished 1", "finished 3"})
		b.shows("400", harveststate.NoRecords)
		b.follow(".tabs a:last-child")
		b.fill("[name=filter]", "T")
		b.follow(".head button")
		assert.Equal(t, "by status", b.texts("#total"), []string{"3"})
		b.fill("[name=filter]", "TEA")
		b.follow(".head button")
		assert.Equal(t, "by status and text", b.texts("td:first-child"), of2024("tea", "teapot"))
		b.follow("td a")
		assert.Equal(t, "from a count to its rows", b.texts("td:nth-child(2)"), []string{"tea one", "found by all"})
	})
}

func of2024(keywords ...string) (names []string) {
	for _, keyword := range keywords {
		names = append(names, keyword+" [year=2024]")
	}
	return names
}
