package harvest_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/harvest"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

const withDetails = `
[records.books.detail]
follow = "link"
[records.books.detail.fields]
about = "p.about"
published = { script = "book", json = "published", type = "date" }
tags = { script = "book", json = "tags", type = "list" }
`

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func rowsStored(t *testing.T, c *trawltest.Crawl) (rows int) {
	t.Helper()
	for _, name := range glob(t, c.Segments+"/2*/records/books/part*.parquet") {
		f, err := recordset.OpenFile(storage.Disk{}, name)
		if err != nil {
			t.Fatal(err)
		}
		rows += f.Rows
	}
	return rows
}

func asks(t *testing.T, s *shop, want map[string][]int) {
	t.Helper()
	got := s.requests()
	for keyword := range got {
		got[keyword] = slices.Compact(got[keyword])
	}
	if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
		t.Errorf("asked for %v, want %v", got, want)
	}
}

// fails runs a command that must exit with 2, and returns all its output.
func fails(t *testing.T, c *trawltest.Crawl, args ...string) string {
	t.Helper()
	r := c.Try(args...)
	if r.Status != 2 {
		t.Fatalf("%v: %+v", args, r)
	}
	return r.Stdout + r.Stderr
}

func TestALongKeywordTakesOneSegment(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 2000), newCrawl(t)
	c.Run(s.job(c, byNumber)...)
	if segments := glob(t, c.Segments+"/2*"); len(segments) != 1 || rowsStored(t, c) != len(s.table()) {
		t.Errorf("%d segments hold %d of %d records", len(segments), rowsStored(t, c), len(s.table()))
	}
}

func TestAFailedPageIsNotTheEnd(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 3, 6), newCrawl(t)
	short, long := s.keywords[0], s.keywords[1]
	s.fails = func(keyword string, page, _ int) bool { return keyword == long && page == 5 }
	args := s.job(c, byNumber)
	assert.Contains(t, fails(t, c, args...), "1 of 2 finished", fmt.Sprintf("%q at page 5", long), "500", "1 keyword unfinished; run the same command again")
	asks(t, s, map[string][]int{short: {1, 2, 3, 4}, long: {1, 2, 3, 4, 5}})

	s.change(func() { s.fails = nil })
	c.Run(args...)
	asks(t, s, map[string][]int{long: {5, 6, 7}})
	same(t, "records", stored(c), s.table())

	assert.Contains(t, c.Run(args...), "Nothing is left")
	c.Advance(1000 * 24 * 3600e9)
	c.Run(args...)
	c.Crawl() // a harvest's pages are not the crawl's to refetch
	asks(t, s, nil)
	assert.Contains(t, c.Run("status", c.Dir), "trawl harvest")
	assert.Contains(t, c.Try("explain", c.Dir, s.URL+"/help").Stdout, "a harvest follows only")
}

func TestRefreshKeepsTheLatestOfEachKey(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 3, 3), newCrawl(t)
	database := "sqlite:" + filepath.Join(c.Dir, "..", "books.db")
	args := s.job(c, fmt.Sprintf("sink = %q\n%s", database, byNumber))
	c.Run(args...)
	s.requests()
	s.change(func() { s.shelves[s.keywords[1]][4].Title = "改了" })
	c.Run(append(args, "--refresh", "--keyword", s.keywords[1])...)
	asks(t, s, map[string][]int{s.keywords[1]: {1, 2, 3, 4}})
	c.Run(append(args, "--refresh")...)
	asks(t, s, map[string][]int{s.keywords[0]: {1, 2, 3, 4}, s.keywords[1]: {1, 2, 3, 4}})

	c.Run("gc", c.Dir, "--keep", "0")
	c.Run("check", c.Dir)
	for format, reader := range map[string]string{"parquet": "read_parquet('out')", "jsonl": "read_json('out')", "csv": "read_csv('out', types = {'isbn': 'VARCHAR'})"} {
		c.Run("export", c.Dir, "records.books", "--format", format, "--to", filepath.Join(c.Dir, "..", "out"))
		same(t, format, c.SQL(fmt.Sprintf(asLines, reader)), s.table())
	}
	same(t, "sink", query(t, database, fmt.Sprintf(asLines, "books")), s.table())
}

func TestALimitCanBeRaised(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 5), newCrawl(t)
	assert.Contains(t, c.Run(s.job(c, strings.Replace(byLink, "[paging]", "[paging]\nmax_pages = 2", 1))...), "1 paging.max_pages")
	c.Run(s.job(c, byLink)...)
	asks(t, s, map[string][]int{s.keywords[0]: {1, 2, 3, 4, 5}})
}

func TestDetailPages(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 2, 1), newCrawl(t)
	s.Status("/book?id=1", http.StatusGone)
	s.Redirect("/book?id=2", http.StatusFound, "/book?id=3")
	s.Status("/book?id=4", http.StatusBadGateway)
	database := "sqlite:" + filepath.Join(c.Dir, "..", "books.db")
	args := s.job(c, fmt.Sprintf("sink = %q\n%s%s", database, byNumber, withDetails))
	assert.Contains(t, fails(t, c, args...), "1 detail page not fetched", "/book?id=4", "1 gone")
	const abouts = "SELECT id || ' ' || coalesce(about, 'NULL') FROM books WHERE id <= 4 ORDER BY id"
	same(t, "sink", query(t, database, abouts), []string{"1 NULL", "2 About 3", "3 About 3", "4 NULL"})

	s.File("/book?id=4", "text/html", "<p class=about>Late")
	if report := trawltest.JSON[harvest.Report](c, args...); report.Pages != 1 || report.Written != 1 {
		t.Errorf("the second run: %+v", report)
	}
	same(t, "sink", query(t, database, abouts), []string{"1 NULL", "2 About 3", "3 About 3", "4 Late"})
	c.Run("export", c.Dir, "records.books", "--to", filepath.Join(c.Dir, "..", "out.parquet"))
	same(t, "types", c.SQL("SELECT column_name || ' ' || column_type FROM (DESCRIBE 'out.parquet')"), []string{
		"isbn VARCHAR", "title VARCHAR", "price DOUBLE", "link VARCHAR", "id BIGINT", "about VARCHAR", "published DATE", "tags VARCHAR[]",
		"source_url VARCHAR", "keyword VARCHAR", "page BIGINT", "fetched_at TIMESTAMP WITH TIME ZONE",
		"first_seen TIMESTAMP WITH TIME ZONE", "last_seen TIMESTAMP WITH TIME ZONE",
	})
	same(t, "a join in DuckDB", c.SQL(`SELECT published, tags FROM 'crawl/segments/*/records/books/*.parquet'
		JOIN 'crawl/segments/*/records/books.detail/*.parquet' USING (link) WHERE id = 3`), []string{"2024-03-05|[a, b]"})
}

func TestNewRulesNeedNoFetching(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 1, 2, 4), newCrawl(t)
	c.Run(s.job(c, strings.Replace(byNumber, `type = "float"`, `type = "text"`, 1))...)
	s.requests()
	args := s.job(c, byNumber)
	assert.Contains(t, c.Try(args...).Stderr, "the rules have changed", "trawl parse --force")
	for _, segment := range glob(t, c.Segments+"/2*") {
		c.Run("parse", "--force", segment)
	}
	same(t, "records", stored(c), s.table()) // without the pages that repeated others
	if r := c.Try(args...); r.Status != 0 || strings.Contains(r.Stderr, "changed") {
		t.Errorf("%+v", r)
	}
	asks(t, s, nil)

	c.Run(append(s.job(c, strings.Replace(byNumber, `type = "int"`, `type = "text"`, 1)), "--refresh")...)
	assert.Contains(t, fails(t, c, "export", c.Dir, "records.books"), "the type of id", "trawl parse --force")
	assert.Contains(t, fails(t, c, "export", c.Dir, "records.boks"), "did you mean records.books?")
}

func TestASinkThatIsDownLosesNothing(t *testing.T) {
	t.Parallel()
	s, c, postgres := newShop(t, 2, 3), newCrawl(t), testenv.Postgres(t)
	args := s.job(c, fmt.Sprintf("sink = %q\n%s", postgres.URL, byNumber))
	postgres.Stop()
	output := fails(t, c, args...)
	if assert.Contains(t, output, "2 of 2 finished", "not all are in the sink"); strings.Contains(output, postgres.Password) {
		t.Errorf("the password is in:\n%s", output)
	}
	s.requests()
	postgres.Start()
	c.Run(args...)
	asks(t, s, nil)
	same(t, "sink", query(t, postgres.URL, fmt.Sprintf(asLines, "books")), s.table())
	if report := trawltest.JSON[harvest.Report](c, args...); report.Written != 0 {
		t.Errorf("a third run wrote %d rows", report.Written)
	}
}

func TestPagesThatAreNoResults(t *testing.T) {
	const first = "/search?q=k&page=1"
	for name, tc := range map[string]struct {
		serve          func(*shop)
		paging, output string
		status         int
	}{
		"a 404":            {func(s *shop) { s.Status(first, 404) }, "", "paging.end_on = [404]", 2},
		"a 404 as the end": {func(s *shop) { s.Status(first, 404) }, "end_on = [404]", "1 of 1 finished", 0},
		"a captcha":        {func(s *shop) { s.Page(first, "are you human?") }, `expect = "#results"`, "paging.expect", 2},
		"robots.txt":       {func(s *shop) { s.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /search") }, "", "robots.txt: line 2", 2},
		"another host":     {func(s *shop) { s.Redirect(first, 302, "http://login.test/") }, "", "on another host", 2},
		"a body cut short": {func(s *shop) {
			s.Handle(first, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", "9999")
				fmt.Fprint(w, "<table id=results><tr><td>1")
			})
		}, "", "Unfinished", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, c := newShop(t, 1), newCrawl(t)
			tc.serve(s)
			r := c.Try(append(s.job(c, strings.Replace(byNumber, "[paging]", "[paging]\n"+tc.paging, 1)), "--keyword", "k")...)
			if assert.Contains(t, r.Stdout, tc.output); r.Status != tc.status || rowsStored(t, c) != 0 {
				t.Errorf("%+v", r)
			}
		})
	}
}

func TestKeywordsMayLandOnOnePage(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 0, 0, 0), newCrawl(t)
	s.Redirect("/list", http.StatusSeeOther, "/one")
	s.Handle("/one", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<table id=results><tr><td>%s</table>", r.Method)
	})
	c.Run(s.job(c, byLink)...)
	same(t, "records", c.SQL("SELECT isbn, count(DISTINCT keyword), count(DISTINCT source_url) FROM 'crawl/segments/*/records/books/*.parquet' GROUP BY 1"), []string{"GET|3|3"})
}

func TestMistakesShowBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 1), newCrawl(t)
	assert.Contains(t, fails(t, c, s.job(c, strings.Replace(byNumber, "td.price", "td..price", 1))...), "books.toml:14:")
	assert.Contains(t, fails(t, c, s.job(c, strings.Replace(byNumber, `"float"`, `"flaot"`, 1))...), "books.toml:14:", "float")
	assert.Contains(t, fails(t, c, append(s.job(c, byNumber), "--keyword", "😀")...), "😀")
	c.Write("crawl/conf/trawl.toml", "[records.a.fields]\nb = { xpath = './td[' }\n")
	assert.Contains(t, fails(t, c, "crawl", s.URL, "--dir", c.Dir), "trawl.toml:2:")
	if log := s.Log(); len(log) > 0 {
		t.Errorf("%s was asked for", log[0].Path)
	}
}

func TestADryRunWritesNothing(t *testing.T) {
	s, c := newShop(t, 5, 1, 5), newCrawl(t)
	args := s.job(c, "sink = \"sqlite:books.db\"\n"+strings.Replace(byNumber, `title = { xpath = "./td[2]" }`, `title = { xpath = "./td[2]", type = "int" }`, 1)+withDetails)
	home := filepath.Dir(c.Dir)
	t.Chdir(home)
	t.Setenv("TMPDIR", home)
	before, _ := os.ReadDir(home)
	assert.Contains(t, c.Run(append(args, "--dry-run")...), "9780000000001", "About ", "2024-03-05", "no record has a value for title", "《红楼梦0》")
	asks(t, s, map[string][]int{s.keywords[0]: {1, 2}, s.keywords[1]: {1, 2}})
	if after, _ := os.ReadDir(home); len(after) != len(before) {
		t.Errorf("the folder held %v, and now %v", before, after)
	}
}

func TestACollapsedFieldIsWarnedAbout(t *testing.T) {
	t.Parallel()
	s, c := newShop(t, 30), newCrawl(t)
	args := s.job(c, byNumber)
	if r := c.Try(args...); r.Status != 0 || strings.Contains(r.Stderr, "warning") {
		t.Fatalf("%+v", r)
	}
	s.change(func() {
		for i := range s.shelves[s.keywords[0]] {
			s.shelves[s.keywords[0]][i].Price = "面议"
		}
	})
	r := c.Try(append(args, "--refresh")...)
	assert.Contains(t, r.Stderr, "warning: books.price has a value in 0%", "down from 100%")
	assert.Contains(t, r.Stdout, fmt.Sprint(len(s.table()), " books.price"))
}
