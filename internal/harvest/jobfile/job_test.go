package jobfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/trawl/internal/sink"
	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/sink/sqlsink"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/text/workbook/excel"
)

const (
	search  = "url = 'http://a.test/?q={keyword}'\n"
	plain   = "url = 'http://a.test/'\n"
	paged   = "url = 'http://a.test/{page}'\n[paging]\n"
	records = "\n[records.books.fields]\ntitle = 'h1'\n"
)

// folder makes a folder of files, given as name, content, name, ...
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		if err := os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func getenv(name string) string {
	return map[string]string{"PGPASS": "s@c/r t%", "DB": "postgres://u:secret@127.0.0.1:1/d"}[name]
}

// load returns a job's keywords joined by |, or its error without the folder.
func load(t *testing.T, job string, files ...string) string {
	dir := folder(t, append(files, "job.toml", job)...)
	j, err := Load(filepath.Join(dir, "job.toml"), getenv, builtIn, excel.Library{})
	if err != nil {
		return strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), "")
	}
	var keywords []string
	if err := j.Keywords.Each(t.Context(), func(keyword string) error {
		keywords = append(keywords, keyword)
		return nil
	}); err != nil {
		t.Errorf("Load let this pass: %v", err)
	}
	return strings.Join(keywords, "|")
}

func TestMistakes(t *testing.T) {
	remedy := regexp.MustCompile("; |: expected ")
	for job, want := range map[string]string{
		"name = 'a'":                      "1: url: the job has none",
		"\nulr = 'a'":                     "2: unknown key ulr; did you mean url?",
		"url = 'a.test/'":                 "1: url: expected an http or https URL",
		"url = 'http://{keyword}.a.test'": "1: url: a placeholder cannot stand in the host",
		"url = 'http://a.test/#{page}'":   "1: url: what follows # is never sent",
		"url = 'http://u:secret@a.test/'": "1: url: a user name or password",
		"url = 'http://a.test/{Keyword}'": "1: url: unknown placeholder {Keyword}; did you mean {keyword}?",
		"url = 'http://a.test/{page}'":    "1: url: {page} needs paging",
		"url = 'http://a.test/{cursor}'":  "1: url: nothing says where to find {cursor}",
		search:                            "1: url: there is a {keyword} but no keywords",

		plain + "post.form.q = '{keyword}'":            "2: post: there is a {keyword} but no keywords",
		plain + "keywords = ['a']":                     "2: keywords: the request has no {keyword}",
		plain + "charset = 'utf-16'":                   `2: charset: "utf-16" is no encoding for URLs`,
		plain + "name = '../a'":                        `2: name: "../a" cannot name a job`,
		plain + "[paging]\nfirst = 1":                  "2: paging: the request has no {page}",
		plain + "[paging]\nnext = 'a'\nstep = 9":       "4: paging.step: the request has no {page}",
		plain + "[paging]\nnext = 'a['":                "3: next: ",
		plain + "[paging]\nnext = {}":                  "3: paging.next: this selects nothing",
		plain + "[paging]\ncursor = '$.a'":             "3: paging.cursor: the request has no {cursor}",
		plain + "[paging]\nnext = 'a'\ncursor = '$.a'": "4: paging.cursor: next and cursor",
		plain + "post = 'a=1'":                         "2: post: expected a table",
		plain + "[post.form]":                          "2: post: there is nothing to send",
		plain + "[post.form]\na = 1\nb = '{id}'":       "4: post.form.b: unknown placeholder {id}",
		plain + "[post.form]\na.b = 1":                 "3: post.form.a: a form has no nesting",
		plain + "[post.json]\na = 1\nb = nan":          "4: post.json.b: this value cannot be turned into JSON",
		plain + "post.json = '{a: 1}'":                 "2: post: not valid JSON",
		plain + "post.form.a = 1\npost.json.a = 1":     "3: post.json: a request has one body",
		plain + "[[follow]]\nlink = 'a'":               "2: follow: a job follows only",
		paged + "step = 0":                             "3: paging.step: out of range",
		paged + "end_on = [503]":                       "3: paging.end_on: 503 cannot mean",
		paged + "sink = 'sqlite:a'":                    "3: paging.sink: sink belongs to the job itself",

		plain + "sink = 'oracle://u:secret@a.test/d'":                                          "2: sink: not the address of a database",
		plain + "delay = 'slow'":                                                               "2: delay: expected the pause",
		plain + "[headers]\n'A:' = 'b'":                                                        "3: headers.A:: no header can have this name",
		plain + "[headers]\nA = '${UNSET}'":                                                    "2: headers: A: the environment variable UNSET is not set",
		plain + "[headers]\nA = '{token}'":                                                     "2: headers: nothing says where to find {token}",
		plain + "[start]\nurl = 'http://a.test/'\ntoken = 'p'":                                 "2: start: the request has no {token}",
		plain + "[start]\ntoken = 'p'":                                                         "2: start.url: expected an http or https URL",
		plain + "post.form.a = 1\nform.fields.a = 1":                                           "3: form: [form] sends the page's own form",
		plain + "[form]\nselect = 'a['":                                                        "3: form.select: ",
		plain + "browser.steps = [{click = 'a', type = 'b'}]":                                  "2: browser.steps: a step does one thing",
		plain + "variables.year = [1]":                                                         "2: variables.year: the request has no {year}",
		plain + "variables.cursor = [1]":                                                       "2: variables.cursor: {cursor} has a meaning already",
		paged + "first_url = 'http://b.test/'":                                                 "3: paging.first_url: it is on another host",
		plain + "[records.b.fields]\na = {css='a', type='int', download='f'}":                  "3: a: only a link can be downloaded",
		plain + "[records.b.fields]\na = {css='a', download='f'}\nb = {css='b', download='g'}": "4: b: a job downloads into one folder",

		plain + "sink = '${UNSET}'":                                 "2: sink: the environment variable UNSET is not set",
		plain + "sink = 'postgres://u:${secret@a.test'":             "2: sink: a ${ starts no variable",
		plain + "sink = '${DB}'\n[records.b.fields]\nxmin = 'p'":    `2: sink: the name "xmin"`,
		plain + "[records.b.fields]\na = {css='p', type='money'}":   "3: records.b.fields.a.type: unknown value",
		search + "charset = 'gbk'\nkeywords = ['书', '😀']":           `3: keywords: the keyword "😀" has`,
		search + "keywords = [' ']":                                 "2: keywords: there are no keywords",
		search + "keywords = 5":                                     "2: keywords: expected a file's name",
		search + "keywords = 'absent.txt'":                          `2: keywords: "absent.txt": no such file`,
		search + "keywords = 'postgres://u:secret@a.test/d'":        "2: keywords: expected a file on this machine",
		search + "keywords = {from = 1}":                            "2: keywords: the source is not complete",
		search + "[keywords]\nfile = 'a'\nto = 1":                   "4: keywords.to: file and to belong to different sources",
		search + "[keywords]\nfrom = 1\nto = 2024-01-01":            "4: keywords.to: expected a whole number",
		search + "keywords = {from = '001', to = '009'}":            "2: keywords.from: expected a whole number",
		search + "keywords = {from = 1, to = 2, step = 0}":          "2: keywords.step: expected a number from 1 up",
		search + "keywords = {from = 1, to = 2, format = '%s'}":     "2: keywords.format: expected text with one %d",
		search + "[keywords]\ndatabase = '${DB}'\nquery = 'SELECT'": "4: keywords.query: postgres://u@127.0.0.1:1/d: ",

		search + "keywords = {from = 2024-01-01, to = 2024-01-02, format = 'yyyyMMdd'}": "2: keywords.format: expected a date written with %Y",
		search + "keywords = {from = 2024-01-01, to = 2024-01-02, step = '1m'}":         "2: keywords.step: expected days",
	} {
		got := load(t, job+records)
		if !strings.HasPrefix(got, "job.toml:"+want) || !remedy.MatchString(got) || strings.Contains(got, "secret") || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %s\nwant job.toml:%s…, with a remedy and no password", job, got, want)
		}
	}
}

func TestListsAndRanges(t *testing.T) {
	for keywords, want := range map[string]string{
		`[" a b ", "", 7, 2024-03-05]`:                                        "a b|7|2024-03-05",
		"{from = 8, to = 13, step = 2, format = 'A%03d%%'}":                   "A008%|A010%|A012%",
		"{from = 1, to = -1}":                                                 "1|0|-1",
		"{from = 9223372036854775806, to = 9223372036854775807}":              "9223372036854775806|9223372036854775807",
		"{from = 2024-02-28, to = '2024-03-01'}":                              "2024-02-28|2024-02-29|2024-03-01",
		"{from = 2024-02-28, to = 2024-02-28}":                                "2024-02-28",
		"{from = 2024-01-31, to = 2024-04-29, step = '1 month'}":              "2024-01-31|2024-02-29|2024-03-31",
		"{from = 2024-02-29, to = 2025-12-31, step = '1y', format = '%d %b'}": "29 Feb|28 Feb",
		"{from = 2024-03-05, to = 2024-02-27, step = 7, format = '%-m月%-d日'}": "3月5日|2月27日",
	} {
		if got := load(t, search+"keywords = "+keywords+records); got != want {
			t.Errorf("%s: got %s, want %s", keywords, got, want)
		}
	}
}

func TestKeywordFiles(t *testing.T) {
	const byName = ", column = 'Search term'"
	// A wanted text that ends in … is the start of an error.
	for _, c := range [][4]string{
		{"k.txt", "", "\ufeff a, b \r\n\r\n#c\r\ufeff\"书\"\u3000", `a, b|#c|"书"`},
		{"k.txt", "", "\xff\xfea\x00\r\x00\n\x00\x66\x4e", "a|书"},
		{"k.txt", "", "a\x00\n\x00", "k.txt:1: the file is not text…"},
		{"k.txt", "", "a\n\xca\xe9\n", "k.txt:2: the line is not UTF-8, which Excel…"},
		{"k.txt", ", encoding = 'gbk'", "a\n\xca\xe9\n", "a|书"},
		{"k.txt", ", encoding = 'gbk'", "\ufeff书", "书"},
		{"k.txt", ", encoding = 'gbk'", "\xff", "k.txt:1: the line is not in the encoding…"},
		{"k.txt", "", "a\t\nb\t1\n", "k.txt:2: the line has several cells…"},
		{"k.csv", "", "\"a, b\",\nc;d\ne\n", "a, b|c;d|e"},
		{"k.csv", "", "a;1\nb;2\n", "k.csv:1: the row has several cells…"},
		{"k.csv", byName, "sep=;\nMy 12\" list\n;;\nid; SEARCH_TERM ;\n1;a,b;\n2\n;;\nid;SEARCH_TERM;\n3;\"c;d\"\n", "a,b|c;d"},
		{"k.csv", byName, "search term\tnote\na\t\"two\nlines\"\nb\t\xca\xe9", "a|b"},
		{"k.csv", byName, "search term\na;b\n", "a;b"},
		{"k.csv", byName, "id,search term\n1,a,b\n", "k.csv:2: the row has 3 cells…"},
		{"k.csv", byName, "search term\nok\n\"a\n" + strings.Repeat("b\n", 1<<20), "k.csv:3: the row has a stray quote…"},
		{"k.csv", byName, "search term\n" + strings.Repeat("b", 2<<20), "k.csv:2: the row is longer than 1 MiB…"},
		{"k.csv", byName, "search term\n\"a\nb\n", "k.csv:2: the row has a stray quote…"},
		{"k.csv", byName, "search term,Search Term\n", "k.csv:1: two columns…"},
		{"k.csv", byName, "id;term\n1;a", `job.toml:2: keywords: "k.csv" has no column "Search term", and starts with "id, term"…`},
		{"k.csv", ", column = '书'", "\xca\xe9\na", "k.csv:1: the line is not UTF-8…"},
		{"k.csv", ", column = 2", "1|a,b\n2|c\n", "a,b|c"},
		{"k.csv", ", column = 1, header = true", "Title,\nterm,id\na,1\n", "a"},
		{"k.csv", ", column = 1", "a;1,5\nb;2,5\n", "job.toml:2: keywords: the cells…"},
		{"k.csv", ", column = 1, separator = ';'", "a;1,5\nb;2,5\n", "a|b"},
		{"k.csv", ", column = 3", "a,1\n", "job.toml:2: keywords: there are no keywords…"},
	} {
		got := load(t, search+"keywords = {file = '"+c[0]+"'"+c[1]+"}"+records, c[0], c[2])
		if start, isError := strings.CutSuffix(c[3], "…"); got != c[3] && (!isError || !strings.HasPrefix(got, start)) {
			t.Errorf("%q%s:\n got %s\nwant %s", c[2], c[1], got, c[3])
		}
	}
}

var builtIn = sink.Set{SQL: sqlsink.Find}

func TestNameAndSink(t *testing.T) {
	for sink, want := range map[string]string{
		"sqlite:out.db":                          "sqlite:DIR/out.db",
		"${DB}":                                  getenv("DB"),
		"postgres://u:${PGPASS}@a.test/d":        "postgres://u:s%40c%2Fr%20t%25@a.test/d",
		"postgres://a.test/d?password=${PGPASS}": "postgres://a.test/d?password=s%40c%2Fr%20t%25",
	} {
		dir := folder(t, "图书.v2.toml", plain+"sink = '"+sink+"'"+records)
		j, err := Load(filepath.Join(dir, "图书.v2.toml"), getenv, builtIn, excel.Library{})
		if err != nil {
			t.Fatal(err)
		}
		if want = strings.Replace(want, "DIR", dir, 1); j.Name != "图书.v2" || j.Sink != want {
			t.Errorf("got %q and %q, want the sink %q", j.Name, j.Sink, want)
		}
	}
}

func TestEachStops(t *testing.T) {
	dir := folder(t, "a.toml", search+"keywords = {from = 1, to = 9_000_000_000_000}"+records)
	j, err := Load(filepath.Join(dir, "a.toml"), getenv, builtIn, excel.Library{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := j.Keywords.Each(ctx, func(string) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// TestManual loads each example, adding what one that is a part of a job lacks.
func TestManual(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "harvest-job-file.md"))
	if err != nil {
		t.Fatal(err)
	}
	forms, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "harvest-forms.md"))
	if err != nil {
		t.Fatal(err)
	}
	manual = append(manual, forms...)
	database := filepath.Join(t.TempDir(), "shop.db")
	address, _ := sqlconn.Parse("sqlite:" + database)
	db, err := address.Server.(sqlconn.SQLite).Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("CREATE TABLE authors AS SELECT 'Lu Xun' AS name UNION ALL SELECT 'Woolf'"); err != nil {
		t.Fatal(err)
	}
	shop, _ := os.ReadFile(database)
	files := []string{"keywords.txt", "书\n", "terms.csv", "id,term\n1,\xca\xe9\n", "terms.xlsx", termsWorkbook(t), "shop.db", string(shop)}
	var firsts []string
	for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		jobs := []string{block[1]}
		if strings.HasPrefix(block[1], "keywords") { // alternatives, one a line
			jobs = strings.Split(strings.TrimSpace(block[1]), "\n")
		}
		for _, job := range jobs {
			if !strings.Contains(job, "url =") {
				job = search + job
			}
			if !strings.Contains(job, "keywords =") {
				job = "keywords = ['k']\n" + job
			}
			if !strings.Contains(job, "[records") {
				job += records
			}
			first, _, _ := strings.Cut(load(t, job, files...), "|")
			firsts = append(firsts, first)
		}
	}
	if got, want := strings.Join(firsts, " "), "书 k k k k k [year=2019] 书 go 书 书 SKU-00001 20240101 Lu Xun k k k k k"; got != want {
		t.Errorf("the first keywords are\n%s, want\n%s", got, want)
	}
}
