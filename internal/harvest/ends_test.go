package harvest_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

const rowRules = `
[records.rows]
each = "li"
fields.text = { css = "b", required = true }
`

func rowsJob(c *trawltest.Crawl, site *testsite.Site, text string) []string {
	return []string{"harvest", c.Write("rows.toml", strings.ReplaceAll(text, "SITE", site.URL)), "--dir", c.Dir}
}

func texts(c *trawltest.Crawl) []string {
	return c.SQL("SELECT text FROM 'crawl/segments/*/records/rows/*.parquet' ORDER BY 1")
}

func TestAQueryKeptInTheSession(t *testing.T) {
	t.Parallel()
	site, c := testsite.New(t), newCrawl(t)
	var broken atomic.Bool
	var both sync.WaitGroup // so that the two keywords do run side by side
	both.Add(2)
	arrive := map[string]func(){"a": sync.OnceFunc(both.Done), "b": sync.OnceFunc(both.Done)}
	site.Status("/robots.txt", 404)
	site.Otherwise(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		q := r.FormValue("q")
		page, _ := strconv.Atoi(r.FormValue("page"))
		if cookie, err := r.Cookie("q"); q != "" {
			http.SetCookie(w, &http.Cookie{Name: "q", Value: q})
			arrive[q]()
			both.Wait()
		} else if err == nil {
			q = cookie.Value
		}
		if page == 2 && broken.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		} else if q != "" && page < 3 {
			fmt.Fprintf(w, `<p><li><b>%s%d</b></li><a href="?page=%d">next</a>`, q, page, page+1)
		} else {
			fmt.Fprint(w, "<p>Nothing")
		}
	}))
	args := rowsJob(c, site, "url = 'SITE/s?q={keyword}'\nkeywords = ['a', 'b']\npaging.next = 'a'\n"+rowRules)
	broken.Store(true)
	fails(t, c, args...)
	broken.Store(false)
	c.Run(args...)
	same(t, "records", texts(c), []string{"a0", "a1", "a2", "b0", "b1", "b2"})
}

func TestWhichPagesWithoutRecordsAreTheEnd(t *testing.T) {
	const good, next = "<p><li><b>%d</b></li>", `<a href="/%d">next</a>`
	for name, tc := range map[string]struct {
		// rest is every page from the second but the fifth, with N for its number.
		rest          string
		status, asked int
		want          []string
	}{
		"rows that are left out": {"<p><li>xN<li>yN<li>zN", 0, 26, []string{"1", "5"}},
		"the same rows again":    {"<p><li>x<li>y<li>z", 0, 3, []string{"1"}},
		"a header and a notice":  {"<p><li>Title<li>Nothing on page N", 0, 3, []string{"1"}},
		"a notice":               {"<p><li>Nothing found", 0, 2, []string{"1"}},
		"no bytes":               {"", 2, 2, []string{"1"}},
		"a login":                {"login", 2, 2, []string{"1"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, c := testsite.New(t), newCrawl(t)
			site.File("/login", "text/html", "<form><input type=PASSWORD></form>")
			for n := 1; n < 40; n++ {
				path, body := fmt.Sprint("/", n), strings.ReplaceAll(tc.rest, "N", strconv.Itoa(n))
				if n == 1 || n == 5 {
					body = fmt.Sprintf(good, n)
				}
				if site.File(path, "text/html", body+fmt.Sprintf(next, n+1)); body == "" {
					site.File(path, "text/html", "")
				} else if body == "login" {
					site.Redirect(path, http.StatusFound, "/login")
				}
			}
			r := c.Try(rowsJob(c, site, "url = 'SITE/1'\npaging = {next = 'a', max_empty = 0}\n"+rowRules)...)
			var asked []int
			for _, request := range site.Log() {
				n, _ := strconv.Atoi(request.Path[1:])
				asked = append(asked, n)
			}
			if same(t, "records", texts(c), tc.want); r.Status != tc.status || slices.Max(asked) != tc.asked {
				t.Errorf("asked for %v: %+v", asked, r)
			}
		})
	}
}

func TestNewRulesReopenKeywordsThatHadNothing(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 3, 0), newCrawl(t)
	assert.Contains(t, c.Run(s.job(c, strings.Replace(byNumber, "#results", "#wrong", 1))...), "No page had a record")
	args := s.job(c, byNumber)
	c.Run(args...)
	same(t, "records", stored(c), s.table())
	s.requests()
	c.Run(args...)
	asks(t, s, nil)
}

func TestADetailPageWithoutARequiredFieldIsTriedAgain(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 1), newCrawl(t)
	s.Page("/book?id=1", "are you human?")
	args := s.job(c, byNumber+strings.Replace(withDetails, `"p.about"`, `{ css = "p.about", required = true }`, 1))
	assert.Contains(t, fails(t, c, args...), "lacks the required about")
	s.File("/book?id=1", "text/html", "<p class=about>Late")
	c.Run(args...)
	assert.Contains(t, c.Run("export", c.Dir, "records.books"), "Late")
}

func TestGCKeepsThePagesOfRecords(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 3), newCrawl(t)
	args, want := s.job(c, byNumber), s.table()
	c.Run(args...)
	s.change(func() { clear(s.shelves) })
	for range 3 {
		c.Run(append(args, "--refresh")...)
	}
	assert.Contains(t, c.Run("gc", c.Dir, "--keep", "0"), "2 segments")
	for _, segment := range glob(t, c.Segments+"/2*") {
		c.Run("parse", "--force", segment)
	}
	same(t, "records", stored(c), want)
}

func TestJobsThatShareAFolderAndATable(t *testing.T) {
	t.Parallel()
	site, c := testsite.New(t), newCrawl(t)
	for _, name := range []string{"a", "b"} {
		site.File("/"+name, "text/html", "<li><b>1"+name)
		rules := rowRules
		if name == "b" {
			rules = strings.Replace(rules, "required", `regex = '\d', type = "int", required`, 1)
		}
		c.Run("harvest", "--dir", c.Dir, c.Write(name+".toml", fmt.Sprintf("url = '%s/%s'\nsink = 'sqlite:%[2]s.db'\n%s", site.URL, name, rules)))
	}
	same(t, "the second sink", query(t, "sqlite:"+filepath.Join(c.Dir, "..", "b.db"), "SELECT text FROM rows"), []string{"1"})
	assert.Contains(t, fails(t, c, "export", c.Dir, "records.rows"), "the job a and the job b both have records.rows")

	// A page that only a harvest has had can become a seed.
	assert.Contains(t, c.Crawl(site.URL+"/a"), "1 success")
}

func TestAParseWithoutTheRulesDropsNoRecords(t *testing.T) {
	t.Parallel()
	site, c := testsite.New(t), newCrawl(t)
	site.File("/", "text/html", "<li><b>kept")
	c.Crawl(site.URL, "--conf", filepath.Dir(c.Write("rules/trawl.toml", rowRules)))
	assert.Contains(t, fails(t, c, "parse", "--force", glob(t, c.Segments+"/2*")[0]), "records.rows", "--conf")
	same(t, "records", texts(c), []string{"kept"})
}
