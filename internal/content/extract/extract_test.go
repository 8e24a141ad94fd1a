package extract

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/text/tomlfile"
)

const pageURL = "http://shop.test/search?q=a%26b+c&page=3"

func read(text string) (Rules, error) {
	entries, err := tomlfile.Read("job.toml", []byte(text))
	if err != nil {
		return Rules{}, err
	}
	rules, _, err := ReadRules(entries)
	return rules, err
}

func compile(tb testing.TB, text string) *Extractor {
	tb.Helper()
	rules, err := read(text)
	if err != nil {
		tb.Fatal(err)
	}
	e, err := Compile(rules)
	if err != nil {
		tb.Fatal(err)
	}
	return e
}

func htmlPage(body string) *Page {
	return NewPage(Input{URL: pageURL, ContentType: "text/html; charset=utf-8", Body: []byte(body), FetchedAt: fetchedAt})
}

// fetchedAt is 1 April already in China.
var fetchedAt = time.Date(2024, time.March, 31, 20, 0, 0, 500, time.UTC)

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Result{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func show(v dynrow.Value, kind dynrow.Type) string {
	switch {
	case !v.Valid:
		return "NULL"
	case kind == dynrow.Int || kind == dynrow.Bool:
		return strconv.FormatInt(v.Int, 10)
	case kind == dynrow.Float:
		return strconv.FormatFloat(v.Float, 'f', -1, 64)
	case kind == dynrow.Date:
		return time.Unix(v.Int*86400, 0).UTC().Format(time.DateOnly)
	case kind == dynrow.Time:
		return time.UnixMicro(v.Int).UTC().Format(time.RFC3339Nano)
	case kind == dynrow.List:
		return fmt.Sprint(v.List)
	}
	return v.Text
}

func showRows(rows []dynrow.Row, columns []dynrow.Column) string {
	var lines []string
	for _, row := range rows {
		var cells []string
		for i, v := range row {
			cells = append(cells, show(v, columns[i].Type))
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return strings.Join(lines, "\n")
}

// valueOf applies one field to a whole page. A problem shows as "problem".
func valueOf(t *testing.T, field string, p *Page) string {
	t.Helper()
	e := compile(t, "records.r.fields.f = "+field)
	r := e.Records(p, 0)
	switch {
	case p.Err() != nil:
		return "error"
	case len(r.Rows) > 0:
		return showRows(r.Rows, e.Tables()[0].Columns)
	case r.Problems[0].Field != "":
		return "problem"
	}
	return "NULL"
}

func TestFields(t *testing.T) {
	const body = `<!DOCTYPE html><title>Shop</title><base href="/b/">
<div id=t> one<br>two<p>three</p>f<b>ou</b>r&nbsp;
 five<script>no()</script><style>p{}</style><!-- x --></div>
<i></i><i>second</i><noscript><img src=lazy.png></noscript>
<a name=top>Top</a><a class=x href="item?id=7&amp;tag=a&tag=b%20c#z" data-Info='{"n": 12345678901234567890}'>Seven</a>
<a class=y href="mailto:a@b.test" onclick="show({id: 5})">Mail</a>
<script>var old = 1; // total = 9
var subtotal = 2, note = "total: 8, ", re = /"/, total = null; if (total == 4) total = 3;
var sum = 1 + 2, cfg = {f: function(a, b) { return "}" }, m() {}, when: new Date(1, 2), ok: !0, n: .5};
window["state"] = JSON.parse('{"a":"\\u4e2d"}');</script>
<script type="application/ld+json">{broken</script>
<script type="application/ld+json">[{"@type":["Thing","http://schema.org/Book"],"name":"Emma"}]</script>`
	for field, want := range map[string]string{
		`"#t"`:                                                "one two three four five",
		`"title"`:                                             "Shop",
		`"#t script"`:                                         "no()",
		`"i"`:                                                 "NULL",
		`"blink"`:                                             "NULL",
		`{css="i", type="list"}`:                              "[second]",
		`{css="#t p", html=true}`:                             "three",
		`{css="#t", html=true, regex="f<b>.*r"}`:              "f<b>ou</b>r",
		`{css="img", type="url"}`:                             "http://shop.test/b/lazy.png",
		`{css="a", type="url"}`:                               "NULL",
		`{css="a", attr="href", type="url"}`:                  "http://shop.test/b/item?id=7&tag=a&tag=b%20c",
		`{css="a.y", type="url"}`:                             "problem",
		`{css="a.x, img", type="list", of="url"}`:             "[http://shop.test/b/lazy.png http://shop.test/b/item?id=7&tag=a&tag=b%20c]",
		`{css="a", param="id", type="int"}`:                   "7",
		`{css="a", param="tag", type="list"}`:                 "[a b c]",
		`{param="q"}`:                                         "a&b c",
		`{from="url", regex='page=(\d+)'}`:                    "3",
		`{regex='old = (x)|old = (\d)'}`:                      "1",
		`{css="#t", regex='t\w+', type="list"}`:               "[two three]",
		`{css="a", attr="data-Info", json="n"}`:               "12345678901234567890",
		`{css="a.x", json="n"}`:                               "problem",
		`{css="a", attr="onclick", script="show", json="id"}`: "5",
		`"//a[@class='x']/@href"`:                             "item?id=7&tag=a&tag=b%20c#z",
		`{xpath="//div/text()", type="list"}`:                 "[one two f r five]",
		`{xpath="//a[2] | //p | //p", type="list"}`:           "[three Seven]",
		`{xpath="count(//a)", type="int"}`:                    "3",
		`{xpath="concat(//title, '|', //p)"}`:                 "Shop|three",
		`{xpath="count(//a) > 1", type="bool"}`:               "1",
		`{script="total", type="list"}`:                       "[3]",
		`{script="sum"}`:                                      "NULL",
		`{script="cfg"}`:                                      `{"f":null,"when":null,"ok":true,"n":0.5}`,
		`{script="cfg", json="when"}`:                         "problem",
		`{script="state", json="a"}`:                          "中",
		`{jsonld="Book", json="name"}`:                        "Emma",
		`{css="script[type]", json="$..name"}`:                "Emma",
		`"$.name"`:                                            "error",
	} {
		same(t, field, want, valueOf(t, field, htmlPage(body)))
	}
}

func TestReplies(t *testing.T) {
	const feed = `<?xml version="1.0"?><rss><item><pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate>` +
		`<dc:creator xml:Lang="en"><![CDATA[A <b>]]> &amp; C</dc:creator><link>/x</link><br/></item></rss>`
	for _, c := range []struct{ contentType, body, field, want string }{
		{"text/html", `{"a": "<b>x</b>\u0000\ud83d\ude00"}`, `"$.a"`, "<b>x</b>😀"},
		{"application/javascript", `/**/ typeof cb === 'function' && cb({"a": 1});`, `"$.a"`, "1"},
		{"text/html", `var data = {a: [1, 2,],};`, `{script="data", json="a[-1]"}`, "2"},
		{"application/json", ")]}'\n[1, null, 2]", `{json="$", type="list"}`, "[1 2]"},
		{"application/json", "{\"a\":1}\n{\"a\":2}\n", `{json="a", type="list"}`, "[1 2]"},
		{"application/json", `{"a": "../x"}`, `{json="a", type="url"}`, "http://shop.test/x"},
		{"application/json", `{"a": 1.5}`, `{json="a", type="float", decimal=","}`, "1.5"},
		{"application/json", `{"a": 1709568000000}`, `{json="a", type="date", zone="+08:00"}`, "2024-03-05"},
		{"application/json", `{"a": 1709568000}`, `{json="a", type="date"}`, "2024-03-04"},
		{"application/json", `{"a": 0}`, `{json="a", type="date"}`, "problem"},
		{"application/json", `{"a": [1, 2`, `"$.a"`, "error"},
		{"application/json", `{"a": "say "hi""}`, `"$.a"`, "error"},
		{"application/json", `429`, `"$.a"`, "error"},
		{"application/json", `[error] slow down`, `"$.a"`, "error"},
		{"application/json", ``, `"$.a"`, "error"},
		{"application/json", strings.Repeat("[", 100_000), `"$.a"`, "error"},
		{"text/html", strings.Repeat("<div>", 600), `"div"`, "error"},
		{"text/html", `<tr><td>a<td>b`, `"tr > td + td"`, "b"},
		{"image/png", "\x89PNG\r\n\x1a\n\x00", `"p"`, "error"},
		{"text/xml", feed, `{xpath="//item/pubDate", type="date"}`, "2024-03-05"},
		{"text/xml", feed, `{css="pubDate", type="date"}`, "2024-03-05"},
		{"text/xml", feed, `"//dc:creator[@xml:Lang='en']"`, "A <b> & C"},
		{"text/xml", feed, `{css="link", type="url"}`, "http://shop.test/x"},
		{"text/xml", feed[:len(feed)-6], `"link"`, "error"},
	} {
		p := NewPage(Input{URL: pageURL, ContentType: c.contentType, Body: []byte(c.body)})
		same(t, c.field+" on "+sample(c.body), c.want, valueOf(t, c.field, p))
	}
}

func TestEncodings(t *testing.T) {
	body, err := simplifiedchinese.GBK.NewEncoder().String(
		`<meta charset=gbk><a href="?q=中文">书</a><b href="?q=%D6%D0文%81A"></b><i href="?q=%E4%B8%AD%E6%96%87"></i><u href="?q=%FF"></u>`)
	if err != nil {
		t.Fatal(err)
	}
	for field, want := range map[string]string{
		`"a"`:                                   "书",
		`{css="a", type="url"}`:                 "http://shop.test/?q=%D6%D0%CE%C4",
		`{css="a", param="q"}`:                  "中文",
		`{css="b", param="q"}`:                  "中文丄",
		`{css="i", param="q", charset="utf-8"}`: "中文",
		`{css="u", param="q"}`:                  "problem",
		`{param="q"}`:                           "中",
	} {
		same(t, field, want, valueOf(t, field, NewPage(Input{URL: "http://shop.test/?q=%D6%D0", ContentType: "text/html", Body: []byte(body)})))
	}
	same(t, "override", "Êé", valueOf(t, `"a"`, NewPage(Input{URL: pageURL, ContentType: "text/html", Charset: "latin1", Body: []byte(body)})))
}

func TestItems(t *testing.T) {
	for _, c := range []struct{ body, each, fields, want string }{
		{`<dl><dt>a<dd>1<dt>b<dt>c<dd><b>3</b></dl>`, `"dt"`, `{k=".", v="+ dd", b="+ dd b"}`, "a | 1 | NULL\nb | NULL | NULL\nc | 3 | 3"},
		{`<ul id=u><li><p><b>in</b></p><b>own</b></ul>`, `"li"`, `{b="> b", up="../@id"}`, "own | u"},
		{`<h2>A</h2><p>1<h2>B</h2><p>2`, `"//p"`, `{h="./preceding-sibling::h2[1]", next="~ h2"}`, "A | B\nB | NULL"},
		{`{"rows": [[1, "a"], [2, "b"]], "n": 2}`, `"$.rows"`, `{a="$[0]", n={json="n", from="page"}}`, "1 | 2\n2 | 2"},
		{`{"rows": [[1, "a"], [2, "b"]]}`, `"$.rows[*]"`, `{a="$[1]"}`, "a\nb"},
		{`{"rows": null}`, `"$.rows"`, `{a="$[1]"}`, ""},
		{`<p data-x='{"a":1}'><p data-x='{"a":2}'>`, `{css="p", attr="data-x"}`, `{a="$.a"}`, "1\n2"},
		{`<script>add(1,'a');add(2,'b')</script>`, `{regex='add\((.*?)\)'}`, `{n={regex='\d+'}, s={regex="'(.*)'"}}`, "1 | a\n2 | b"},
		{`<script>add({a:1});add({a:2})</script>`, `{script="add"}`, `{a="$.a"}`, "1\n2"},
	} {
		e, p := compile(t, "[records.r]\neach = "+c.each+"\nfields = "+c.fields), htmlPage(c.body)
		same(t, c.each, c.want, showRows(e.Records(p, 0).Rows, e.Tables()[0].Columns))
		if p.Err() != nil {
			t.Errorf("%s: %v", c.each, p.Err())
		}
	}
	p := htmlPage(`<script>var rows = [{a: 1}, {a:`)
	compile(t, `records.r = {each={script="rows"}, fields.a="$.a"}`).Records(p, 0)
	if p.Err() == nil {
		t.Error("a script cut short passes for a page with no records")
	}
}

const shopRules = `
[records."书"]
match = '/search'
each = "li"
key = "id"
[records."书".fields]
id = { attr = "id", type = "int" }
"价格" = { css = "b", type = "float" }
link = { css = "a", type = "url" }
[records."书".detail]
follow = "link"
match = '/book'
fields.about = "p"
`

func TestResult(t *testing.T) {
	rules, err := read(shopRules)
	if err != nil {
		t.Fatal(err)
	}
	// As a segment stores them.
	var stored Rules
	if text, err := json.Marshal(rules); err != nil || json.Unmarshal(text, &stored) != nil || strings.Contains(string(text), "job.toml") {
		t.Fatalf("%s, %v", text, err)
	}
	e, err := Compile(stored)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "tables", []Table{{
		Table: dynrow.Table{Name: "书", Key: []string{"id"}, Columns: []dynrow.Column{
			{Name: "id", Type: dynrow.Int}, {Name: "价格", Type: dynrow.Float}, {Name: "link", Type: dynrow.URL},
		}},
		Detail: &Detail{Link: "link", Columns: []dynrow.Column{{Name: "about", Type: dynrow.Text}}, Matched: true},
	}}, e.Tables())
	p := htmlPage(`<li id=1><b>1,5</b><li><b>2</b><li id=x><li id=4><b>4</b>`)
	other := e.Records(htmlPage(`<li id=1><b>1,5</b><li><b>3</b><li id=x><li id=4><b>4</b>`), 0)
	if other.LeftOut == e.Records(p, 0).LeftOut {
		t.Error("pages that leave out different items have the same sum")
	}
	same(t, "records", Result{
		Applied: true, Seen: 4, Filled: []int{2, 2, 0},
		LeftOut: e.Records(htmlPage(`<li id=x><li><b>2</b>`), 0).LeftOut,
		Rows:    []dynrow.Row{{{Valid: true, Int: 1}, {}, {}}, {{Valid: true, Int: 4}, {Valid: true, Float: 4}, {}}},
		Problems: []Problem{
			{Field: "价格", Reason: errDecimal.Error(), Sample: "1,5"},
			{Field: "id", Reason: "no value, and the record needs one", Dropped: true},
			{Field: "id", Reason: errNotNumber.Error(), Sample: "x", Dropped: true},
		},
	}, e.Records(p, 0))
	same(t, "details of a results page", Result{}, e.Details(p, 0))

	book := NewPage(Input{URL: "http://shop.test/book", Body: []byte("<p>Good")})
	same(t, "records of a detail page", Result{}, e.Records(book, 0))
	same(t, "a DOM for nothing", false, book.hasDOM)
	same(t, "details", []dynrow.Row{{{Valid: true, Text: "Good"}}}, e.Details(book, 0).Rows)
	same(t, "no details", 0, len(e.Details(NewPage(Input{URL: "http://shop.test/book"}), 0).Rows))
}

func TestFirst(t *testing.T) {
	for css, want := range map[string][2]bool{"b": {true, true}, "i": {false, true}, "u": {false, false}} {
		s, err := CompileField(Field{CSS: css})
		if err != nil {
			t.Fatal(err)
		}
		v, found := s.First(htmlPage("<b>x</b><i></i>"))
		same(t, css, want, [2]bool{v.Valid, found})
	}
}

func TestFollows(t *testing.T) {
	e := compile(t, `[[follow]]
page = '/search'
link = '/news/'
region = "main"
[[follow]]
page = 'page=3'
region = "//a[@rel='next']/@href"
[[follow]]
page = '/other'
link = '.'`)
	why := e.Follows(htmlPage(`<base href=/news/><nav><a href=1></a><a rel=next href=/p4></a></nav><main><p><a href="2#c"></a><a href=/ad></a></main>`))
	for path, want := range map[string]string{"/news/1": "job.toml:1", "/news/2": "", "/ad": "job.toml:1", "/p4": ""} {
		same(t, path, want, why("http://shop.test"+path))
	}
	if e.Follows(NewPage(Input{URL: "http://shop.test/about"})) != nil {
		t.Error("a block applies to a page that none matches")
	}
}

func TestConcurrentUse(t *testing.T) {
	e := compile(t, `records.r = {each="//tr[td]", fields={n={xpath="count(./td[contains(., '1')])"}, t="./td[last()]"}}`)
	body := string(resultsPage(50))
	want := e.Records(htmlPage(body), 0)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 10 {
				same(t, "result", want, e.Records(htmlPage(body), 0))
			}
		})
	}
	wg.Wait()
}
