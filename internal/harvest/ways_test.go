package harvest_test

import (
	"encoding/csv"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

const (
	paperRules = `
[records.papers]
each = "tr.row"
key = ["id"]
fields.id = { css = "td:nth-child(1)", type = "int" }
fields.title = "td:nth-child(2)"
`
	jsonRules = `
[records.papers]
each = "$.data"
key = ["id"]
fields.id = { json = "id", type = "int" }
fields.title = "$.title"
`
	typeAndClick = `browser.steps = [{ type = "#q", text = "{keyword}" }, { click = "检索" }]` + "\npaging.click = '#on'" + paperRules
)

func numbered(way, more string) string {
	return "url = 'SITE/" + way + "/?q={keyword}&page={page}'\n[paging]\n" + more
}

func linked(way, more string) string {
	return "url = 'SITE/" + way + "/?q={keyword}'\n[paging]\nnext = 'a.next'\n" + more
}

// job writes a job file with the site's keywords, and returns the command that runs it.
func (d *database) job(c *trawltest.Crawl, text string) []string {
	var keywords []string
	for keyword := range d.ids {
		keywords = append(keywords, keyword)
	}
	c.Write("keywords.txt", strings.Join(keywords, "\n"))
	return []string{"harvest", c.Write("papers.toml", "keywords = 'keywords.txt'\n"+strings.ReplaceAll(text, "SITE", d.URL)), "--dir", c.Dir}
}

// exported returns some columns of a table, joined by "|" and sorted.
func exported(t *testing.T, c *trawltest.Crawl, table string, columns ...string) (lines []string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(c.Run("export", c.Dir, table, "--format", "csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		var cells []string
		for _, column := range columns {
			cells = append(cells, row[slices.Index(rows[0], column)])
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	slices.Sort(lines)
	return lines
}

func papers(t *testing.T, c *trawltest.Crawl) []string {
	t.Helper()
	return exported(t, c, "records.papers", "keyword", "id", "title")
}

// killMidway runs a command in processes of its own, each of which is killed at a later request than the one before.
func (d *database) killMidway(t *testing.T, c *trawltest.Crawl, args []string, requests ...int) {
	for _, define := range append(c.Defines, "fetch.checkpoint=1ms", "fetch.delay=3ms", "fetch.per_queue=1") {
		args = append(args, "-D", define)
	}
	for _, left := range requests {
		cmd := exec.Command(os.Args[0], args...)
		cmd.Env = append(os.Environ(), asTrawl+"=1")
		d.change(func() {
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			d.onRequest = func() {
				if left--; left == 0 {
					_ = cmd.Process.Kill() // it may have ended just now
				}
			}
		})
		_ = cmd.Wait() // the run after the kills shows what they did
		d.change(func() { d.onRequest = func() {} })
	}
}

// way is a job for the database. Its status is 0 if the whole table comes, and says matches its output.
type way struct {
	job    string
	status int
	says   string
}

func TestEveryWayGivesTheTableOrSaysSo(t *testing.T) {
	// These differ in what runs side by side. The others only judge pages in other ways.
	quick := []string{"empty pages with a next link", "a captcha", "empty pages of another layout", "a form", "postbacks", "a token that lapses"}
	for name, way := range map[string]way{
		"empty pages with a next link": {linked("gap", paperRules), 0, ""},
		"empty pages with more":        {numbered("gap-json", "more = '$.more'"+jsonRules), 0, ""},
		"empty pages short of a total": {numbered("gap", "total = '.count'"+paperRules), 0, ""},
		"a link that never ends":       {linked("endless", "max_empty = 2"+paperRules), 0, `"茶"  *the pages up to 7 were empty`},
		"the same, with a total":       {linked("endless", "total = '.count'"+paperRules), 0, "4 a page with no records"},
		"more that never ends":         {numbered("endless-json", "more = '$.more'\nmax_empty = 2"+jsonRules), 2, `"茶" at page 7 *empty pages`},

		"one page for every number": {numbered("stuck", "more = '$.more'"+jsonRules), 2, `"茶" at page 2 *repeated page`},

		"a link that runs a script":   {linked("script", paperRules), 2, `"茶" *page 1 has a next link that runs a script`},
		"a link to #":                 {linked("hash", paperRules), 2, `"茶" *page 1 has a next link that leads nowhere`},
		"a script that sets location": {linked("location", paperRules), 0, ""},
		"an inert link at the end":    {linked("inert", paperRules), 0, ""},

		"a captcha":                     {numbered("captcha", paperRules), 2, `"茶" at page 3 *not a results page: it says`},
		"a captcha that passes":         {numbered("captcha-once", paperRules), 0, ""},
		"an error in JSON":              {numbered("code", jsonRules), 2, `"茶" at page 3 *not a results page: it has the code 429`},
		"an odd page after a link":      {linked("wordless", paperRules), 2, `"茶" at page 3 *not a results page: it is unlike`},
		"an odd page short of a total":  {numbered("wordless", "total = '.count'"+paperRules), 2, `"茶" *6 of the 11 rows that the site counts`},
		"a redirect in place of a page": {linked("detour", paperRules), 2, `"茶" at page 3 *not a results page: it is unlike`},
		"an odd page that passes":       {numbered("wordless-once", paperRules), 0, ""},
		"empty pages of another layout": {numbered("bare", paperRules), 0, ""},
		"a cap on the results":          {numbered("capped", "total = '.count'"+paperRules), 2, `"茶" *6 of the 11 rows that the site counts`},
		"an order that is not stable":   {linked("unstable", "total = '.count'"+paperRules), 2, `"茶" *10 of the 11 rows .* 1 more with a key`},

		"a form": {"url = 'SITE/form/'\nform.fields = { q = '{keyword}', in = '题名' }\npaging.next = 'a.next'" + paperRules, 0, ""},
		"a form, and then numbers": {"url = 'SITE/form/more?page={page}'\nform.fields = { q = '{keyword}', in = 2 }\n" +
			"paging.first_url = 'SITE/form/'" + paperRules, 0, ""},
		"a field that the form lacks": {"url = 'SITE/form/'\nform.fields.query = '{keyword}'" + paperRules, 2, `the page has user, t, q, in, go`},
		"postbacks":                   {"url = 'SITE/aspnet/s.aspx'\nform.fields.'ctl00$q' = '{keyword}'\npaging.next = 'a.next'" + paperRules, 0, ""},
		"a token that lapses": {"start = { url = 'SITE/token/new', post.json.app = 1, token = '$.data.token' }\n" +
			"headers.Authorization = 'Bearer {token}'\n" + numbered("token", "more = '$.more'"+jsonRules), 0, ""},
		"a cookie and a key": {"start = { url = 'SITE/cookie/home', token_cookie = 'sid' }\n" +
			"headers = { X-XSRF-Token = '{token}', x-api-key = 'k3y-in-the-file' }\n" + numbered("cookie", jsonRules), 0, ""},
		"a first page of its own": {"url = 'SITE/static/{keyword}/index_{page}.html'\n" +
			"paging = { first = 0, first_url = 'SITE/static/{keyword}/index.html', end_on = [404] }" + paperRules, 0, ""},
		"the Link header": {"url = 'SITE/header/?q={keyword}'\npaging.link_header = true" + jsonRules, 0, ""},
		"a second variable": {"url = 'SITE/years/?q={keyword}&year={year}&page={page}'\nvariables.year = { from = 2023, to = 2024 }\n" +
			"paging.total = '.count'" + paperRules, 0, "8 of 8 finished"},
		"HTML inside JSON": {numbered("fragment", strings.Replace(paperRules, `"tr.row"`, `{ json = "html", then = "tr.row" }`, 1)), 0, ""},

		"a page that needs scripts":    {"url = 'SITE/app/?q={keyword}'" + paperRules, 2, `"茶" *the page has no rows without its scripts`},
		"load more in the browser":     {"url = 'SITE/app/?more'\n" + typeAndClick, 0, ""},
		"empty batches in the browser": {"url = 'SITE/app-gap/?more'\n" + typeAndClick, 0, ""},
		"a refusal in the browser":     {"url = 'SITE/app-limit/?more'\n" + typeAndClick, 2, `"茶" at page 3 .*complains of too many requests`},
		"next in the browser":          {"url = 'SITE/app/'\n" + typeAndClick, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !slices.Contains(quick, name) {
				testenv.SkipUnlessFull(t, "is one of many like it")
			}
			way.check(t)
			if way.usesBrowser() && !strings.HasPrefix(name, "load more") {
				return // they all come back from a kill in the same way
			}
			t.Run("killed", func(t *testing.T) {
				if name != "postbacks" {
					testenv.SkipUnlessFull(t, "starts many processes")
				}
				way.check(t, 4, 7)
			})
		})
	}
}

func (w way) usesBrowser() bool { return strings.Contains(w.job, "browser") }

// check runs the job, after runs that are killed at some requests.
func (w way) check(t *testing.T, kills ...int) {
	d, c := newDatabase(t), newCrawl(t)
	if w.usesBrowser() {
		testenv.Program(t, "chromium")
		c.Defines, kills = append(c.Defines, "render.quiet=40ms", "render.tabs=1"), kills[:len(kills)/2]
		d.ids = map[string][]int{"茶": series(1, 11), "none": nil}
	}
	args := d.job(c, w.job)
	d.killMidway(t, c, args, kills...)
	r := c.Try(args...)
	if r.Status != w.status || !matches(r.Stdout, w.says) {
		t.Fatalf("want exit %d and %q, got %d:\n%s%s", w.status, w.says, r.Status, r.Stdout, r.Stderr)
	}
	if r.Status == 0 {
		same(t, "records", papers(t, c), d.table())
	}
	if found, err := exec.Command("grep", "-rlE", "t0ken|k3y-in", c.Dir).Output(); err == nil {
		t.Errorf("a secret is in %s", found)
	}
	c.Run("check", c.Dir)
}
