package export_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/trawl/internal/export"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	chinese = must(simplifiedchinese.GBK.NewEncoder().String("<title>中文标题</title><article><p>" + strings.Repeat("这是一个关于网络爬虫的段落，内容很长。", 20)))
	article = `<title>News</title><base href="/base/"><nav><a href="/">Menu item</a></nav><article><h2>Part one</h2><p>` +
		strings.Repeat("A long sentence, with commas, about crawling the web. ", 15) +
		`<a href="more.jpg">More</a> &lt;script&gt;</p><pre><code>a := b * c</code></pre></article><footer>Small print</footer>`
)

const oddPages = 7

// oddSite is crawled twice: in between, /edited changes and /gone goes.
func oddSite(t *testing.T) (*trawltest.Crawl, *testsite.Site) {
	site, c := testsite.New(t), trawltest.New(t)
	site.Page("/", "home", "/article", "/gbk", "/formula", "/edited", "/gone", "/long", "/empty", "/feed")
	site.Handle("/article", func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["X-Robots-Tag"] = []string{"a: noarchive", "b: noarchive"}
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Content-Encoding", "gzip")
		zipper := gzip.NewWriter(w)
		must(io.WriteString(zipper, article))
		zipper.Close()
	})
	site.File("/gbk", "text/html", chinese)
	site.File("/formula", "text/html", `<title>=1+1</title><meta name=description content='a "b"'><p>@SUM(A1),"x";y<p>two<a href="/">-2</a>`)
	site.File("/long", "text/plain", strings.Repeat("many words\n", 1000))
	site.File("/empty", "text/html", "")
	site.File("/feed", "application/rss+xml", "<rss><channel><title>Feed</title></channel></rss>")
	site.Page("/edited", "first")
	site.Page("/gone", "soon gone")
	c.Defines = append(c.Defines, "fetch.max_bytes=8KiB")
	c.Crawl(site.URL + "/")
	site.Page("/edited", "second")
	site.Status("/gone", 404)
	c.Advance(40 * 24 * time.Hour)
	c.Crawl()
	return c, site
}

func manual(t *testing.T) (c *trawltest.Crawl, root string, site *testsite.Site) {
	root = testenv.Site(t, "postgresql")
	site, c = testsite.New(t), trawltest.New(t)
	site.Otherwise(http.FileServer(http.Dir(root)))
	c.Crawl(site.URL+"/sql-commands.html", "--depth", "2")
	return c, root, site
}

// row is a row as encoding/json gives it, with times in one form.
type row = map[string]any

var duckTime = regexp.MustCompile(`"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?\+00"`)

const timeLayout = "2006-01-02T15:04:05.000000Z"

func decode(t *testing.T, lines string) (rows []row) {
	for line := range strings.Lines(lines) {
		var r row
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		rows = append(rows, r)
	}
	return rows
}

// query has DuckDB read a relation.
func query(t *testing.T, c *trawltest.Crawl, from string) []row {
	views := must(os.ReadFile(c.Dir + "/views.sql"))
	lines := c.SQL("SET TimeZone = 'UTC';\n" + string(views) + "SELECT to_json(r) FROM " + from + " r")
	return decode(t, duckTime.ReplaceAllStringFunc(strings.Join(lines, "\n"), func(text string) string {
		return must(time.Parse(`"2006-01-02 15:04:05Z07"`, text)).UTC().Format(`"` + timeLayout + `"`)
	}))
}

func arrowRows(batch arrow.Record) (rows []row) {
	for i := range int(batch.NumRows()) {
		r := row{}
		for j, column := range batch.Columns() {
			r[batch.ColumnName(j)] = arrowCell(column, i)
		}
		rows = append(rows, r)
	}
	return rows
}

func arrowCell(column arrow.Array, i int) any {
	if column.IsNull(i) {
		return nil
	}
	switch column := column.(type) {
	case *array.Timestamp:
		return column.Value(i).ToTime(arrow.Microsecond).Format(timeLayout)
	case *array.Int32:
		return float64(column.Value(i))
	case *array.Int64:
		return float64(column.Value(i))
	case *array.String:
		return strings.Clone(column.Value(i))
	case *array.Map:
		entries := row{}
		for k, end := column.ValueOffsets(i); k < end; k++ {
			entries[arrowCell(column.Keys(), int(k)).(string)] = arrowCell(column.Items(), int(k))
		}
		return entries
	}
	return column.GetOneForMarshal(i)
}

var guarded = regexp.MustCompile(`^'(['\s]*[-=+@])`)

// csvRows takes each column's type from the rows that it should equal.
func csvRows(t *testing.T, text string, like []row) (rows []row) {
	isText := map[string]bool{}
	for _, r := range like {
		for name, value := range r {
			_, ok := value.(string)
			isText[name] = isText[name] || ok
		}
	}
	all := must(csv.NewReader(strings.NewReader(text)).ReadAll())
	for _, cells := range all[1:] {
		r := row{}
		for i, name := range all[0] {
			switch cell := cells[i]; {
			case cell == "":
				r[name] = nil
			case !isText[name]:
				r[name] = decode(t, `{"v":`+cell+`}`)[0]["v"]
			case strings.ContainsAny(cell[:1], "=+-@"):
				t.Errorf("a spreadsheet would run %.40q", cell)
			default:
				r[name] = guarded.ReplaceAllString(cell, "$1")
			}
		}
		rows = append(rows, r)
	}
	return rows
}

// readBack checks every format of a table against what DuckDB reads in the crawl's own files.
func readBack(t *testing.T, c *trawltest.Crawl, table string) int {
	want, to := query(t, c, table), filepath.Join(t.TempDir(), table)
	got := map[string][]row{
		"jsonl": decode(t, c.Run("export", c.Dir, table)),
		"csv":   csvRows(t, c.Run("export", c.Dir, table, "--format", "csv"), want),
		"json":  trawltest.JSON[[]row](c, "export", c.Dir, table),
	}
	c.Run("export", c.Dir, table, "--to", to+".parquet")
	got["parquet"] = query(t, c, "'"+to+".parquet'")

	stream := must(ipc.NewReader(strings.NewReader(c.Try("export", c.Dir, table, "--format", "arrow").Stdout)))
	for stream.Next() {
		got["arrow stream"] = append(got["arrow stream"], arrowRows(stream.Record())...)
	}
	c.Run("export", c.Dir, table, "--to", to+".arrow")
	file := must(ipc.NewFileReader(bytes.NewReader(must(os.ReadFile(to + ".arrow")))))
	for i := range file.NumRecords() {
		got["arrow file"] = append(got["arrow file"], arrowRows(must(file.Record(i)))...)
	}

	tally := func(rows []row) map[string]int {
		counts := map[string]int{}
		for _, r := range rows {
			counts[string(must(json.Marshal(r)))]++
		}
		return counts
	}
	for _, format := range []string{"jsonl", "json", "csv", "parquet", "arrow stream", "arrow file"} {
		if diff := cmp.Diff(tally(want), tally(got[format])); diff != "" {
			t.Errorf("%s as %s (-DuckDB +export):\n%.2000s", table, format, diff)
		}
	}
	return len(want)
}

func TestTablesReadBackEqual(t *testing.T) {
	c, _ := oddSite(t)
	for table, want := range map[string]int{"urls": 9, "pages": oddPages, "links": 10, "changes": 11} {
		if got := readBack(t, c, table); got != want {
			t.Errorf("%s has %d rows, want %d", table, got, want)
		}
	}
}

func TestEmptyTablesAreWellFormed(t *testing.T) {
	c := trawltest.New(t)
	c.Run("inject", c.CrawlDB, c.Write("seeds.txt", "http://example.test/"))
	if rows := readBack(t, c, "pages"); rows != 0 {
		t.Errorf("%d pages", rows)
	}
}

func TestPostgreSQLManual(t *testing.T) {
	c, root, site := manual(t)
	count := readBack(t, c, "pages")
	responses := readWARC(t, c, "manual.warc.gz")
	if count < 180 || len(responses) != count {
		t.Errorf("%d pages, %d WARC responses", count, len(responses))
	}
	for url, r := range responses {
		if path := strings.TrimPrefix(url, site.URL); path != "/" && r.body != string(must(os.ReadFile(root+path))) {
			t.Errorf("the body of %s differs from its file", url)
		}
	}
	t.Logf("%d pages", count)
}

func TestFilesAndTheirNames(t *testing.T) {
	c, _ := oddSite(t)
	dir := t.TempDir()
	report := trawltest.JSON[export.Report](c, "export", c.Dir, "pages", "--to", dir+"/new/pages.CSV")
	if want := (export.Report{Table: "pages", Format: "csv", To: dir + "/new/pages.CSV", Rows: oddPages}); !reflect.DeepEqual(report, want) {
		t.Errorf("%+v", report)
	}
	if text := string(must(os.ReadFile(report.To))); !strings.HasPrefix(text, "\uFEFFurl,") || !strings.Contains(text, `"中文标题"`) {
		t.Errorf("%.200q", text)
	}

	if err := os.Symlink("real", dir+"/pages.jsonl.gz"); err != nil {
		t.Fatal(err)
	}
	must(os.Create(dir + "/real")).Close()
	c.Run("export", c.Dir, "pages", "--to", dir+"/pages.jsonl.gz")
	unzipped := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(dir + "/real")))))))
	if string(unzipped) != c.Try("export", c.Dir, "pages", "--to", "-").Stdout {
		t.Errorf("%.200s", unzipped)
	}
}

func TestAFailureLeavesTheOldFile(t *testing.T) {
	c, site := oddSite(t)
	segment := filepath.Join(c.Segments, c.Records()[site.URL+"/edited"].Segment)
	damaged := must(filepath.Glob(segment + "/parse_text/*.parquet"))[0]
	if err := os.Truncate(damaged, 20); err != nil {
		t.Fatal(err)
	}
	for _, ext := range []string{"jsonl", "parquet", "warc.gz", "md"} {
		to := c.Write(ext+"/pages."+ext, "old")
		r := c.Try("export", c.Dir, "pages", "--to", to)
		if r.Status != 2 || !strings.Contains(r.Stderr, damaged) || string(must(os.ReadFile(to))) != "old" || len(must(os.ReadDir(filepath.Dir(to)))) != 1 {
			t.Errorf("%s: %+v", ext, r)
		}
	}
	os.RemoveAll(segment)
	if r := c.Try("export", c.Dir, "pages"); r.Status != 0 || !strings.Contains(r.Stderr, "whose content was deleted") {
		t.Errorf("deleted segment: %d, %s", r.Status, r.Stderr)
	}
}

func TestMistakes(t *testing.T) {
	c := trawltest.New(t)
	seeds := c.Write("seeds.txt", "http://example.test/")
	c.Run("inject", c.CrawlDB, seeds)
	t.Chdir(filepath.Dir(c.Dir))
	for line, want := range map[string]string{
		"nowhere urls":                                   "holds no crawl",
		"crawl page":                                     "did you mean pages?",
		"crawl links":                                    "trawl linkdb crawl/linkdb --dir crawl/segments",
		"crawl urls --format jsnl":                       "did you mean jsonl?",
		"crawl urls --format warc":                       "warc holds only pages",
		"crawl urls --to urls.ods":                       "add --format",
		"crawl urls --format csv --json":                 "add --to PATH",
		"crawl urls --format csv --to crawl":             "is a folder",
		"crawl pages --format markdown --to seeds.txt":   "is a file",
		"crawl urls --to crawl/crawldb/current/x.csv":    "among the crawl's own files",
		"crawl urls --to postgres://me:secret@db.test/x": "a database takes only records.NAME",
	} {
		r := c.Try(strings.Fields("export " + line)...)
		if r.Status != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, want) || strings.Contains(r.Stderr, "secret") {
			t.Errorf("%s: %+v", line, r)
		}
	}
	if left := fmt.Sprint(must(filepath.Glob("*"))); left != "[crawl seeds.txt]" {
		t.Errorf("mistakes left %s", left)
	}
}
