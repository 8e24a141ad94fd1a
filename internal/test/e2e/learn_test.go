package e2e

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
	"example.com/trawl/internal/text/display"
)

// learnt is a job that trawl learn wrote, and the table that it harvests.
type learnt struct {
	job     string
	names   []string
	columns map[string][]string
}

func learnAndHarvest(t *testing.T, args ...string) learnt {
	t.Helper()
	c := trawltest.New(t)
	r := c.Try(append([]string{"learn"}, args...)...)
	if r.Status != 0 || strings.Contains(r.Stdout, "# Check:") {
		t.Fatalf("learn %v exits with %d:\n%s%s", args, r.Status, r.Stdout, r.Stderr)
	}
	t.Log(r.Stdout)
	c.Run("harvest", c.Write("job.toml", r.Stdout), "--dir", c.Dir)
	rows, err := csv.NewReader(strings.NewReader(c.Run("export", c.Dir, "records.items", "--format", "csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	l := learnt{job: r.Stdout, columns: map[string][]string{}}
	added := []string{"record_id", "source_url", "keyword", "page", "fetched_at", "first_seen", "last_seen"}
	for i, name := range rows[0] {
		if name = strings.TrimPrefix(name, "\ufeff"); !slices.Contains(added, name) {
			l.names = append(l.names, name)
		}
		for _, row := range rows[1:] {
			l.columns[name] = append(l.columns[name], row[i])
		}
	}
	return l
}

// rows returns the values of some columns, joined for each row and sorted.
func (l learnt) rows(names ...string) (rows []string) {
	for i := range l.columns[names[0]] {
		var cells []string
		for _, name := range names {
			if l.columns[name] != nil {
				cells = append(cells, l.columns[name][i])
			}
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	slices.Sort(rows)
	return rows
}

func TestLearnGivesTheWholeTable(t *testing.T) {
	t.Parallel()
	const ofJSON = "id=ID title=Title author_name=Author price=Price"
	const ofPlain = "title=Title link=Link date=Date"
	for _, tc := range []struct {
		site, args string
		gbk        bool
		// columns has each column's name, and the field of the books that it holds, if any.
		columns string
		says    []string
	}{
		{
			site: "government", gbk: true, says: []string{"index_{page}.html", "end_on = [404]"},
			columns: "date=Date title=Title link=Link",
		},
		{
			site: "layout", args: " --keyword 历史", gbk: true, says: []string{`charset = "gbk"`, "下一页", "total = "},
			columns: "序号=Number 书名=Title 作者=Author 出版日期=Date 定价元=Price link=Link",
		},
		{site: "layout", args: "?word=历史 --keyword 历史 --example 老舍", gbk: true, columns: "作者=Author link=Link"},
		{site: "postback", args: " --keyword 历史", columns: "编号=ID 书名=Title 作者=Author", says: []string{"btnSearch", `key = ["编号"]`}},
		{
			site: "post", args: " --keyword 历史", says: []string{`expect = "#results"`},
			columns: "title=Title link=Link 作者=Author 发布时间=Date",
		},
		{site: "cards", columns: "title=Title link=Link price=Price", says: []string{"step = 5", "total = ", "Card_root_]"}},
		{site: "definitions", columns: "title=Title link=Link author=Author published=Date"},
		{site: "pairs", columns: "title=Title link=Link author=Author date=Date"},
		{
			site: "pairs", args: " --detail --example 2024-03-09",
			columns: "link=Link date=Date title=Title 责任者=Author 语种=Language 丛书=Series isbn=ISBN text author",
		},
		{site: "counted", columns: ofJSON, says: []string{`total = "$.data.total"`, `expect = "$.data.list"`, `key = ["id"]`}},
		{site: "linked", columns: ofJSON, says: []string{`next = "$.next"`}},
		{site: "cursor", columns: ofJSON, says: []string{`more = "$.has_more"`}},
		{site: "rows", columns: ofJSON, says: []string{"link_header = true"}},
		{site: "script", columns: ofJSON},
		{site: "fragment", columns: ofPlain},
		{site: "sidebar", columns: ofPlain},
		{site: "ranking", columns: ofPlain, says: []string{"index_{page}.htm"}},
		{site: "session", columns: "title=Title link date=Date link_id=ID", says: []string{`key = ["link_id"]`}},
		{site: "forum", columns: "全部主题=Title link=Link 作者=Author 作者_date=Date 回复=ID 查看=Price", says: []string{"total = "}},
		{site: "states", columns: ofPlain, says: []string{"?p={page}"}},
		{site: "pictures", columns: ofPlain + " text"},
		{site: "gopage", columns: "书名=Title 出版作者=Author 出版日期=Date id=ID", says: []string{`"query.page" = "{page}"`}},
		{site: "button", columns: "图书名称=Title 作者=Author 出版日期=Date"},
		{site: "calendar", columns: ofPlain + " total_price=ID0000", says: []string{`each = "main > div"`}},
		{site: "called", columns: ofPlain},
		{site: "located", columns: ofPlain, says: []string{"cur_page={page}"}},
		{site: "sized", args: "?pageSize=5", columns: "code id=ID title=Title", says: []string{"pageNo={page}"}},
		{site: "zero", columns: ofJSON, says: []string{"first = 0"}},
		{site: "feed", columns: "title=Title link=Link creator=Author date=Date"},
		{site: "government", args: "index_2.html", gbk: true, columns: ofPlain},
		{site: "cards", args: "?offset=5 --example 中国晋代 --example $25.5", columns: "title=Title link=Link price=Price"},
		{site: "counted", args: "?pageNo=2", columns: ofJSON},
		{site: "zero", args: "?page=1", columns: ofJSON},
		{site: "backward", args: "?p=3", columns: ofPlain},
		{site: "stars", columns: "title=Title link=Link rating=ID old_price=ID price=Price 评价=ID"},
		{site: "rated", columns: "title=Title link=Link rating=Price reviews=ID"},
		{site: "styled", columns: "title=Title link=Link author=Author price=Price", says: []string{`each = "div"`, "_author_]"}},
		{site: "topics", columns: "title=Title link=Link author=Author replies=ID"},
		{site: "facts", columns: "title=Title link=Link details text=Author date=Date views=ID"},
		{site: "glossary", columns: "term=Title description=Author"},
		{site: "apache", columns: "title=Title link=Link date size"},
		{site: "sections", args: " --example 2024-03-09", columns: "link=Link date=Date"},
	} {
		t.Run(tc.site+tc.args, func(t *testing.T) {
			t.Parallel()
			site := library(t, tc.site, tc.gbk)
			got := learnAndHarvest(t, strings.Fields(site.URL+"/"+tc.args)...)
			var all, names, fields, want []string
			for column := range strings.FieldsSeq(tc.columns) {
				name, field, known := strings.Cut(column, "=")
				if all = append(all, name); known {
					names, fields = append(names, name), append(fields, field)
				}
			}
			for i, b := range shelvedBooks() {
				want = append(want, strings.NewReplacer(
					"ID", strconv.Itoa(b.ID), "Title", b.Title, "Author", b.Author, "Date", b.Date, "Price", b.Price,
					"Link", fmt.Sprintf("%s/book/%d", site.URL, b.ID), "Number", strconv.Itoa(i+1), "Language", "中文",
					"Series", strings.Repeat("文库", b.ID%2), "ISBN", fmt.Sprintf("0%d", b.ID),
				).Replace(strings.Join(fields, "|")))
			}
			assert.Equal(t, "columns", slices.Sorted(slices.Values(got.names)), slices.Sorted(slices.Values(all)))
			assert.Equal(t, "rows", got.rows(names...), slices.Sorted(slices.Values(want)))
			assert.Contains(t, got.job, tc.says...)
		})
	}
}

func TestALearntJobEndsThoughLinksChange(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	job := c.Run("learn", library(t, "endless", false).URL+"/?page=1")
	assert.Contains(t, job, "# Check: the rows' links are left out")
	c.Run("harvest", c.Write("job.toml", job), "--dir", c.Dir)
	assert.Equal(t, "lines", strings.Count(c.Run("export", c.Dir, "records.items", "--format", "csv"), "文集"), len(shelvedBooks()))
}

func TestLearnSaysWhatItCannotDo(t *testing.T) {
	t.Parallel()
	site, c := testsite.New(t), trawltest.New(t)
	menu := "<nav>" + strings.Repeat("<a href=/a>Home</a><a href=/b>About us</a>", 5) + "</nav>"
	list := "<ul><li><a href=/1>The first book on the shelf</a> 2024-03-05" +
		"<li><a href=/2>The second book on the shelf</a> 2024-03-06" +
		"<li><a href=/3>The third book on the shelf</a> 2024-03-07</ul>"
	site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /private")
	site.File("/private", "text/html", list)
	site.File("/article", "text/html", menu+"<h1>Tides</h1><p>The tide comes in twice a day.<p>It goes out as often.")
	site.File("/app", "text/html", menu+`<div id="root"></div><script src="/app.js"></script>`)
	site.File("/scripted", "text/html", list+`<a href="javascript:turn(2)">Next</a>`)
	site.File("/subscribe", "text/html", `<form method=post action=/subscribe><input name=q><textarea></textarea></form>`)
	site.File("/folder", "text/html", `<ul><li><a href=a.txt>a.txt</a><li><a href=b.txt>b.txt</a><li><a href=c.txt>c.txt</a></ul>`)
	site.File("/counted", "text/html", list+"<p>共 4 页</p>")
	site.File("/two", "text/html", "<div><p>Some words on top</div><div><div>"+list+"</div><div><b>Tides</b></div></div>")
	var popular strings.Builder
	for i := range 12 {
		fmt.Fprintf(&popular, "<li><a href=/hot/%d>The most wanted book of the month %[1]d</a>", i)
	}
	site.File("/short", "text/html", "<div><h3>Popular</h3><ul>"+popular.String()+"</ul></div>"+list)
	site.File("/error", "application/json", `{"code": 429, "data": null}`)
	for args, want := range map[string]struct {
		status int
		says   string
	}{
		"/article":                              {1, "has no list of records"},
		"/error":                                {1, "has no list of records"},
		"/app":                                  {1, "until its scripts have run"},
		"/private":                              {1, "robots"},
		"/folder":                               {0, "3 rows"},
		"/short":                                {0, "3 rows"},
		"/missing":                              {1, "404"},
		"/scripted --example fourth":            {1, "shows every --example"},
		"/subscribe --keyword tea":              {2, "has no search form"},
		"/scripted":                             {0, "warning: the list seems to go on"},
		"/counted":                              {0, "warning: the list seems to go on"},
		"/two --example second --example Tides": {1, "shows every --example"},
		"/scripted --detail":                    {0, "--detail added nothing"},
	} {
		r := c.Try(strings.Fields("learn " + site.URL + args)...)
		if r.Status != want.status || !strings.Contains(r.Stderr, want.says) || (r.Stdout == "") == (want.status == 0) {
			t.Errorf("%s: %+v, want %+v", args, r, want)
		}
	}
}

func TestLearntTextStaysText(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	const odd = "a\"b'c\\ \x1b[2J\u202e {keyword} ]\n[x]"
	page := "<table><tr><th>" + odd + "<th>page<th>page"
	for i := range 4 {
		page += fmt.Sprintf("<tr><td>%s%c<td class='%s'>w%c<td>Note: %s %c", odd, 'a'+i, `x"y`, 'a'+i, odd, 'k'+i)
	}
	site.File("/", "text/html; charset=utf-8", page)
	got := learnAndHarvest(t, site.URL)
	assert.Equal(t, "rows", got.rows("page_2"), []string{"wa", "wb", "wc", "wd"})
	if r := trawltest.New(t).Try("learn", site.URL); strings.ContainsAny(r.Stdout+r.Stderr, "\x1b\u202e") {
		t.Errorf("a control character came through: %#v", r)
	}
}

func TestLearnAPageThatNeedsScripts(t *testing.T) {
	t.Parallel()
	testenv.SkipUnlessFull(t, "starts Chromium")
	testenv.Program(t, "chromium")
	site := testsite.New(t)
	site.File("/", "text/html", `<ul id="app"></ul><script>for (const n of [1, 2, 3])
		app.innerHTML += '<li><a href="/' + n + '">The book with the number ' + n + '</a><span>$' + n + '.50</span>'</script>`)
	assert.Equal(t, "prices", learnAndHarvest(t, site.URL, "-D", "render.mode=always").rows("price"), []string{"1.5", "2.5", "3.5"})
}

func TestLearnTheExampleShop(t *testing.T) {
	t.Parallel()
	got := learnAndHarvest(t, exampleShop(t, trawltest.New(t))+"/search?q=&page=1", "--detail")
	assert.Equal(t, "columns", got.names, []string{"isbn", "title", "link", "price", "published"})
	rows := got.rows("isbn", "title", "price", "published")
	assert.Equal(t, "rows", len(rows), 60)
	assert.Equal(t, "the last row", rows[len(rows)-1], "9780000000059|数据库, volume 20|79.5|2024-03-04")
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestADraftHoldsAnyText(t *testing.T) {
	t.Parallel()
	testenv.Property(t, func(t *rapid.T) {
		anyText := rapid.StringN(1, 50, -1)
		name, css, sample := anyText.Draw(t, "name"), anyText.Draw(t, "css"), anyText.Draw(t, "sample")
		column := draft.Column{Field: extract.Field{Name: name, CSS: css}, Sample: sample}
		text := draft.Job{Table: draft.Table{Name: "items", Columns: []draft.Column{column}}, Doubts: []string{sample}}.TOML()
		var read struct {
			Records map[string]struct{ Fields map[string]string }
		}
		err := toml.Unmarshal([]byte(text), &read)
		if err != nil || read.Records["items"].Fields[name] != css || display.Printable(text) != text {
			t.Fatalf("%v, %q in:\n%q", err, read, text)
		}
	})
}
