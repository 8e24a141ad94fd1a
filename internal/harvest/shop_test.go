package harvest_test

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/trawl/internal/app/full"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// asTrawl makes the test binary stand in for trawl, so that it can be killed.
const asTrawl = "HARVEST_TEST_AS_TRAWL"

func TestMain(m *testing.M) {
	if os.Getenv(asTrawl) != "" {
		os.Exit(cli.Main(cli.System(), full.Command))
	}
	m.Run()
}

const perPage = 3

type book struct {
	ISBN  string `json:"isbn"`
	Title string `json:"title"`
	Cents int    `json:"-"`
	Price string `json:"price"`
	ID    int    `json:"id"`
}

// shop serves its books in GBK, by page number, by next link and by cursor.
type shop struct {
	*testsite.Site
	keywords []string

	mu      sync.Mutex
	shelves map[string][]book
	// fails says whether the nth request for a page gets a 500.
	fails func(keyword string, page, nth int) bool
	asked map[string][]int // pages, by keyword
}

func newShop(t *testing.T, pages ...int) *shop {
	s := &shop{Site: testsite.New(t), shelves: map[string][]book{}, asked: map[string][]int{}}
	rng, id := rand.New(rand.NewPCG(1, 1)), 0
	for i, n := range pages {
		keyword := fmt.Sprintf([]string{"红楼梦%d", "C++ 入门 %d", "猫&狗%d", "镕 100%% #%d", "a+b=%d?"}[i%5], i)
		s.keywords = append(s.keywords, keyword)
		for range max(0, n*perPage-rng.IntN(perPage)) {
			id++
			cents := rng.IntN(500_000)
			price := fmt.Sprintf("￥%d.%02d", cents/100, cents%100)
			if cents >= 100_000 {
				price = fmt.Sprintf("￥%d,%03d.%02d", cents/100_000, cents/100%1000, cents%100)
			}
			s.shelves[keyword] = append(s.shelves[keyword], book{fmt.Sprintf("978%010d", id), fmt.Sprintf("《%s》 <第%d卷> 'x'", keyword, id), cents, price, id})
		}
	}
	s.Otherwise(http.HandlerFunc(s.serve))
	return s
}

func fromGBK(text string) string {
	decoded, _ := simplifiedchinese.GBK.NewDecoder().String(text)
	return decoded
}

func toGBK(text string) string {
	encoded, _ := simplifiedchinese.GBK.NewEncoder().String(text)
	return encoded
}

func (s *shop) serve(w http.ResponseWriter, r *http.Request) {
	keyword := fromGBK(r.FormValue("q"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	switch r.URL.Path {
	case "/book":
		fmt.Fprintf(w, `<meta charset=utf-8><p class=about>About %s</p><script>var book = {published: '2024年3月5日', tags: ['a', 'b']}</script>`, r.FormValue("id"))
		return
	case "/api":
		var query struct{ Q, After string }
		if json.NewDecoder(r.Body).Decode(&query) != nil || r.Method != http.MethodPost {
			http.Error(w, "POST JSON", http.StatusBadRequest)
			return
		}
		_, _ = fmt.Sscanf(query.After, "c/%d", &page) // the first page has no cursor
		keyword, page = query.Q, page+1
	case "/search", "/list":
		page = max(page, 1)
	default:
		http.NotFound(w, r)
		return
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked[keyword] = append(s.asked[keyword], page)
	if nth := len(slices.DeleteFunc(slices.Clone(s.asked[keyword]), func(p int) bool { return p != page })); s.fails != nil && s.fails(keyword, page, nth) {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	pages := slices.Collect(slices.Chunk(s.shelves[keyword], perPage))
	var books []book
	switch {
	case page <= len(pages):
		books = pages[page-1]
	// Past the end, sites give nothing, the last page again, or the first.
	case len(pages)%3 == 1:
		books = pages[len(pages)-1]
	case len(pages)%3 == 2:
		books = pages[0]
	}
	if r.URL.Path == "/api" {
		reply := struct {
			Items []book `json:"items"`
			Next  string `json:"next,omitempty"`
		}{Items: books}
		if page < len(pages) {
			reply.Next = fmt.Sprint("c/", page)
		}
		_ = json.NewEncoder(w).Encode(reply) // the client may have been killed
		return
	}
	body := `<meta charset=gb2312><title>搜索</title><a href="/help">帮助</a><table id=results><tr><th>书号<th>书名<th>价格`
	for _, b := range books {
		body += fmt.Sprintf(`<tr><td>%s<td><a href="/book?id=%d">%s</a><td class=price>%s`, b.ISBN, b.ID, html.EscapeString(b.Title), b.Price)
	}
	if body += "</table>"; page < len(pages) {
		body += fmt.Sprintf(`<a class=next href="/list?q=%s&amp;page=%d">下一页</a>`, url.QueryEscape(toGBK(keyword)), page+1)
	}
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprint(w, toGBK(body))
}

func (s *shop) change(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// requests returns the pages asked for since the last call.
func (s *shop) requests() (asked map[string][]int) {
	s.change(func() { asked, s.asked = s.asked, map[string][]int{} })
	return asked
}

// table is the shop's own, as lines of isbn, title, cents, id, keyword and page.
func (s *shop) table() (lines []string) {
	for keyword, books := range s.shelves {
		for i, b := range books {
			lines = append(lines, fmt.Sprintf("%s|%s|%d|%d|%s|%d", b.ISBN, b.Title, b.Cents, b.ID, keyword, 1+i/perPage))
		}
	}
	slices.Sort(lines)
	return lines
}

// asLines selects the same from a harvested table, in any of the three databases.
const asLines = `SELECT isbn || '|' || title || '|' || CAST(round(price * 100) AS BIGINT) || '|' || id || '|' || keyword || '|' || page FROM %s ORDER BY isbn`

const htmlRules = `
[records.books]
each = "table#results tr:has(td)"
key = ["isbn"]

[records.books.fields]
isbn  = { css = "td:nth-child(1)", required = true }
title = { xpath = "./td[2]" }
price = { css = "td.price", type = "float" }
link  = { css = "a", attr = "href", type = "url" }
id    = { css = "a", attr = "href", regex = 'id=(\d+)', type = "int" }
`

// The kinds of job.
const (
	byNumber = `url = "SHOP/search?q={keyword}&page={page}"
charset = "gbk"
[paging]
first = 1
` + htmlRules
	byLink = `url = "SHOP/list"
charset = "gbk"
post.form = { q = "{keyword}" }
[paging]
next = "a.next"
` + htmlRules
	byCursor = `url = "SHOP/api"
post.json = { q = "{keyword}", after = "{cursor}" }
[paging]
cursor = "$.next"
[records.books]
each = "$.items"
key = ["isbn"]
[records.books.fields]
isbn = "$.isbn"
title = "$.title"
price = { json = "price", type = "float" }
id = { json = "id", type = "int" }
`
)

// job writes a job file with the shop's keywords, and returns the command that runs it.
func (s *shop) job(c *trawltest.Crawl, text string) []string {
	c.Write("keywords.txt", strings.Join(s.keywords, "\n"))
	file := c.Write("books.toml", "keywords = \"keywords.txt\"\n"+strings.ReplaceAll(text, "SHOP", s.URL))
	return []string{"harvest", file, "--dir", c.Dir}
}

func newCrawl(t *testing.T) *trawltest.Crawl {
	c := trawltest.New(t)
	c.Defines = append(c.Defines, "fetch.per_queue=8", "fetch.max_delay=1ms")
	return c
}

// stored returns the rows of the Parquet files themselves, as DuckDB reads them.
func stored(c *trawltest.Crawl) []string {
	return c.SQL(fmt.Sprintf(asLines, "'crawl/segments/*/records/books/*.parquet'"))
}

func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Fatalf("%s: %d rows, want %d; from row %d:\n got %q\nwant %q", what, len(got), len(want), i, got[i:min(len(got), i+2)], want[i:min(len(want), i+2)])
		}
	}
}
