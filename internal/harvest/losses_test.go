package harvest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/harvest"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/trawltest"
)

const withAbstracts = `fields.link = { css = "a", type = "url" }
detail = { follow = "link", fields.abstract = ".abstract" }
`

func matches(text, pattern string) bool { return regexp.MustCompile(pattern).MatchString(text) }

// requests counts those since the last call whose path starts with a prefix.
func (d *database) requests(prefix string) (n int) {
	d.change(func() {
		for uri, times := range d.asked {
			if strings.HasPrefix(uri, prefix) {
				n += times
				delete(d.asked, uri)
			}
		}
	})
	return n
}

func manyKeywords(n, rows int) map[string][]int {
	ids := map[string][]int{}
	for i := range n {
		ids[fmt.Sprintf("k%03d", i)] = series(100*i+1, 100*i+rows)
	}
	return ids
}

func TestAnOddPageIsWarnedOfAndAskedForAgain(t *testing.T) {
	t.Parallel()
	d, c := newDatabase(t), newCrawl(t)
	args := d.job(c, numbered("wordless", paperRules))
	if out := c.Run(args...); !matches(out, `In doubt *"茶" *page 3 is unlike`) {
		t.Errorf("no warning in:\n%s", out)
	}
	same(t, "the report", exported(t, c, "keywords", "keyword", "status", "pages", "rows", "ended"), []string{
		"none|finished|1|0|a page with no records", "one|finished|2|1|a page with no records",
		"rice & 酒|finished|3|6|a page with no records", "茶|doubtful|2|6|a page unlike the others",
	})
	d.requests("/")
	if r := c.Try(append(args, "--strict")...); r.Status != 3 || d.requests("/") != 2 {
		t.Errorf("only the odd page should be asked for, twice: %+v", r)
	}
}

func TestAStricterExpectReopensWhatItRejects(t *testing.T) {
	t.Parallel()
	d, c := newDatabase(t), newCrawl(t)
	c.Run(d.job(c, numbered("captcha-once", "expect = 'title'"+paperRules))...)
	if len(papers(t, c)) != len(d.table())-5 {
		t.Fatal("the lax expect should have taken the captcha for the end")
	}
	before := len(d.Log())
	args := d.job(c, numbered("captcha-once", "expect = '#results'\ntotal = '.count'"+paperRules))
	c.Run(args...)
	c.Run(args...)
	same(t, "records", papers(t, c), d.table())
	same(t, "totals", exported(t, c, "keywords", "keyword", "total"), []string{"none|0", "one|1", "rice & 酒|6", "茶|11"})
	if asked := len(d.Log()) - before; asked != 5 {
		t.Errorf("%d requests, want the 5 pages of the one keyword", asked)
	}
}

func TestABlockStopsTheRunAndARefreshGoesOn(t *testing.T) {
	for name, job := range map[string]string{
		"with expect":    numbered("plain", "expect = '#results'"+paperRules),
		"without expect": numbered("plain", paperRules),
		"on details":     linked("plain", paperRules+withAbstracts),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, c := newDatabase(t), trawltest.New(t)
			d.ids = manyKeywords(40, 4)
			args := d.job(c, job)
			c.Run(args...)
			whole := d.requests("/")
			for id := range 4000 {
				d.titles[id] = "new"
			}
			const allowance = 70
			for run := 1; ; run++ {
				d.change(func() { d.allowance = allowance })
				r := c.Try(append(args, "--refresh")...)
				if r.Status == 0 {
					break
				}
				assert.Contains(t, r.Stderr, "keeps turning the harvest away", "run the same command again")
				if asked := d.requests("/"); r.Status != 2 || asked > allowance+50 || run > whole/allowance+1 {
					t.Fatalf("run %d made %d requests: %+v", run, asked, r)
				}
				if !matches(r.Stderr, `\d+ failed`) {
					t.Errorf("the refusals count as successes: %s", r.Stderr)
				}
				c.Advance(time.Hour)
			}
			same(t, "records", papers(t, c), d.table())
			if name == "on details" {
				same(t, "details", slices.Compact(exported(t, c, "records.papers", "abstract")), []string{"About new"})
			}
		})
	}
}

func TestManyEmptyKeywordsAreNoBlock(t *testing.T) {
	t.Parallel()
	d, c := newDatabase(t), trawltest.New(t)
	d.ids = manyKeywords(40, 0)
	d.ids["a"] = series(1, 4)
	report := trawltest.JSON[harvest.Report](c, d.job(c, numbered("bare", paperRules))...)
	c.Run(d.job(c, numbered("bare", paperRules))...)
	if k := report.Keywords; k.Unfinished > 0 || slices.ContainsFunc(exported(t, c, "keywords", "status"), func(s string) bool { return s != "finished" }) {
		t.Errorf("after the first run %+v; after the second %q", k, exported(t, c, "keywords", "keyword", "status"))
	}
}

func TestAKeywordThatKeepsFailingHoldsUpNoRefresh(t *testing.T) {
	t.Parallel()
	d, c := newDatabase(t), newCrawl(t)
	args := append(d.job(c, numbered("captcha", paperRules)), "--refresh")
	for _, run := range []struct {
		after time.Duration
		flags []string
		asks  int
	}{{0, nil, 2}, {24 * time.Hour, nil, 0}, {0, []string{"--restart"}, 2}, {7 * 24 * time.Hour, nil, 2}} {
		c.Advance(run.after)
		fails(t, c, append(args, run.flags...)...)
		if asked := d.requests("/captcha/?q=one"); asked != run.asks {
			t.Errorf("%+v: the finished keyword had %d requests", run, asked)
		}
	}
}

func TestRowsThatSeveralKeywordsFind(t *testing.T) {
	t.Parallel()
	d, c := newDatabase(t), newCrawl(t)
	d.ids = map[string][]int{"a": {1, 2, 3, 4}, "b": {4, 9, 1}, "c": {4}}
	sink := "sqlite:" + filepath.Join(c.Dir, "..", "papers.db")
	args := d.job(c, fmt.Sprintf("sink = %q\n", sink)+linked("plain", paperRules))
	assert.Contains(t, c.Run(args...), "3 rows of papers with those that another keyword found", "records.papers.keywords")
	d.change(func() { d.ids["b"] = []int{9, 4, 1} })
	c.Run(append(args, "--refresh")...)
	want := []string{"a|1|1", "a|2|2", "a|3|3", "a|4|4", "b|1|9", "b|2|4", "b|3|1", "c|1|4"}
	same(t, "export", exported(t, c, "records.papers.keywords", "keyword", "rank", "id"), want)
	same(t, "sink", query(t, sink, "SELECT keyword || '|' || rank || '|' || id FROM papers_keywords ORDER BY 1"), want)

	c = newCrawl(t)
	out := c.Run(d.job(c, linked("plain", strings.Replace(paperRules, `["id"]`, `["keyword", "id"]`, 1)))...)
	if same(t, "keyed by keyword", papers(t, c), d.table()); strings.Contains(out, "Merged") {
		t.Errorf("nothing was merged, but:\n%s", out)
	}
}

func TestAPluginAloneFillsTheSink(t *testing.T) {
	t.Parallel()
	d, c := newDatabase(t), newCrawl(t)
	sink := "sqlite:" + filepath.Join(c.Dir, "..", "papers.db")
	args := d.job(c, fmt.Sprintf("sink = %q\n", sink)+numbered("plain", ""))
	assert.Contains(t, fails(t, c, args...), "papers.toml:1: records: the job has none")
	c.Write("crawl/conf/papers.star", `
FIELDS = {"asked": "text", "id": "int", "title": "text"}
KEY = ["id"]
def extract(page):
    cells = [row.select("td") for row in page.select("tr.row")]
    return [{"asked": page.keyword, "id": int(c[0].text), "title": c[1].text} for c in cells]
`)
	c.Run(args...)
	same(t, "sink", query(t, sink, "SELECT asked || '|' || id || '|' || title FROM papers ORDER BY 1"), d.table())
}

func TestFilesAreDownloaded(t *testing.T) {
	t.Parallel()
	d, c := newDatabase(t), newCrawl(t)
	args := d.job(c, linked("plain", paperRules+`fields.pdf = { css = "a.pdf", download = "全文" }`))
	assert.Contains(t, c.Run(args...), "18 of 18 finished")
	for _, segment := range glob(t, c.Segments+"/2*") {
		c.Run("parse", "--force", segment)
	}
	saved := exported(t, c, "records.papers", "id", "pdf_path")
	for _, line := range saved {
		id, path, _ := strings.Cut(line, "|")
		body, err := os.ReadFile(filepath.Join(c.Dir, "..", path))
		if string(body) != "%PDF-1.4 paper "+id || !matches(path, `^全文/报告_a_b-[0-9a-f]{12}\.pdf$`) {
			t.Fatalf("paper %s: %s holds %q (%v)", id, path, body, err)
		}
	}
	_, path, _ := strings.Cut(saved[0], "|")
	if err := os.Remove(filepath.Join(c.Dir, "..", path)); err != nil {
		t.Fatal(err)
	}
	d.requests("/")
	c.Run(append(args, "--refresh")...)
	if asked := d.requests("/file/store"); asked != 1 || len(glob(t, c.Dir+"/../全文/*")) != len(d.table()) {
		t.Errorf("%d files were fetched again, want only the one that was deleted", asked)
	}
}

func TestAWeeklyRefresh(t *testing.T) {
	t.Parallel()
	d, c := newDatabase(t), newCrawl(t)
	d.ids = map[string][]int{"a": series(10, 39), "b": {50, 51}, "c": {51}}
	args := d.job(c, linked("plain", paperRules+withAbstracts))
	c.Run(args...)
	changes := func(flags ...string) []string {
		return strings.Split(c.Run(append([]string{"changes", c.Dir, "--records"}, flags...)...), "\n")
	}

	c.Advance(7 * 24 * time.Hour)
	d.change(func() { d.ids["a"] = append(series(1, 4), d.ids["a"]...) })
	d.requests("/")
	c.Run(append(args, "--new")...)
	if pages, details := d.requests("/plain/?q=a"), d.requests("/paper"); pages != 3 || details != 4 {
		t.Errorf("asked for %d pages and %d details, want 3 and 4", pages, details)
	}
	same(t, "records", exported(t, c, "records.papers.keywords", "keyword", "id", "title"), d.table())
	same(t, "changes", changes(), []string{
		"record added\tpapers\tid=1", "record added\tpapers\tid=2", "record added\tpapers\tid=3", "record added\tpapers\tid=4",
	})

	c.Advance(7 * 24 * time.Hour)
	d.change(func() { d.ids, d.titles[12] = map[string][]int{"a": d.ids["a"][1:], "b": nil, "c": {51}}, "new" })
	c.Run(append(args, "--refresh")...)
	want := []string{"record gone\tpapers\tid=1", "record changed\tpapers\tid=12\ttitle, abstract", "record gone\tpapers\tid=50"}
	same(t, "changes", changes(), want)
	assert.Contains(t, c.Run("changes", c.Dir, "--diff"), want[0], "-title: 论文 <12>\n+title: new\n")

	c.Advance(7 * 24 * time.Hour)
	c.Run(append(args, "--refresh")...)
	same(t, "no changes", changes(), []string{""})
	for _, line := range exported(t, c, "records.papers", "id", "first_seen", "last_seen") {
		cells := strings.Split(line, "|")
		first, _ := time.Parse(time.RFC3339, cells[1])
		last, _ := time.Parse(time.RFC3339, cells[2])
		if weeks, checked := map[string]int{"1": 0, "2": 2, "10": 3, "50": 1}[cells[0]]; checked && int(last.Sub(first).Hours()/24/7) != weeks {
			t.Errorf("%s should span %d weeks", line, weeks)
		}
	}
}

func TestRulesThatMayLoseRowsAreWarnedOf(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	const elsewhere = `fields.link = { template = "http://elsewhere.test/{id}", type = "url" }` + "\ndetail = { follow = 'link', fields.a = 'p' }"
	for want, job := range map[string]string{
		"each second page repeated the first":             numbered("stuck", jsonRules),
		"no page led to a second one":                     strings.Replace(linked("plain", paperRules), "a.next", "a.nxet", 1),
		"paging.total gave no exact count for 3 keywords": linked("plain", "total = '.cuont'"+paperRules),
		"18 papers.link is not followed":                  linked("plain", paperRules+elsewhere),
	} {
		c := newCrawl(t)
		assert.Contains(t, c.Run(d.job(c, job)...), want)
	}
}

func TestANoticeIsNoDetailPage(t *testing.T) {
	t.Parallel()
	d, c := newDatabase(t), newCrawl(t)
	d.titles = map[int]string{2: "!访问过于频繁", 3: "!Hm"}
	job := linked("plain", paperRules+strings.Replace(withAbstracts, "fields.abstract", "fields.heading = 'h1', fields.abstract", 1))
	assert.Contains(t, fails(t, c, d.job(c, job)...), "1 detail page not fetched", `says "过于频繁"`)
	d.change(func() { clear(d.titles) })
	d.requests("/")
	c.Run(d.job(c, strings.Replace(job, `".abstract"`, `{ css = ".abstract", required = true }`, 1))...)
	if asked := d.requests("/paper"); asked != 2 || slices.Contains(exported(t, c, "records.papers", "abstract"), "") {
		t.Errorf("%d requests, want one for each page that was no detail page", asked)
	}
}
