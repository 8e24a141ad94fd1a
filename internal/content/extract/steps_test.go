package extract

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestReworkingSteps(t *testing.T) {
	const body = `<p>Ann, Bob；Cy, </p><i>&lt;b>Big&lt;/b> &amp;amp; small</i><a href="/thumb/7.jpg">a&amp;b c/d</a>
<u>../x</u><s>.evil.test</s><em>/p?q=1</em><tt>中</tt>`
	for field, want := range map[string]string{
		`{css="p", split=","}`:                                      "Ann",
		`{css="p", split=[",", "；"], type="list"}`:                  "[Ann Bob Cy]",
		`{css="p", replace=["；", ","], split=",", type="list"}`:     "[Ann Bob Cy]",
		`{css="p", replace=[[".", "!"], ["Ann, ", ""], [",", ""]]}`: "Bob；Cy",
		`{css="p", replace_regex=['^(\w+), (\w+).*', '$2 $1']}`:     "Bob Ann",
		`{css="i", strip_tags=true}`:                                "Big & small",
		`{css="i", strip_tags=true, regex='^\w+'}`:                  "Big",
		`{css="a", replace=["thumb", "full"], type="url"}`:          "http://shop.test/full/7.jpg",
		`{css="a", template="/s?q={value}", type="url"}`:            "http://shop.test/s?q=a%26b%20c/d",
		`{css="a", template="/s/{value}.html", type="url"}`:         "http://shop.test/s/a&b%20c/d.html",
		`{css="tt", template="/s?q={}", type="url"}`:                "http://shop.test/s?q=%E4%B8%AD",
		`{css="em", template="http://b.test{value}", type="url"}`:   "http://b.test/p?q=1",
		`{css="s", template="http://b.test{value}", type="url"}`:    "problem",
		`{css="u", template="/files/{value}", type="url"}`:          "problem",
		`{css="p", split=",", template="{{{value}}}", type="list"}`: "[{Ann} {Bob；Cy}]",
		`{css="blink", template="/s/{value}"}`:                      "NULL",
	} {
		same(t, field, want, valueOf(t, field, htmlPage(body)))
	}
}

func TestHTMLInsideValues(t *testing.T) {
	const reply = `{"html": "<tr><td>1<td><a href=\"/a\">A</a><tr><td>2<td>B", "pager": "<a class=next href='?p=2'>more</a>",
		"items": [{"id": 1, "card": "<b>x</b><b>y</b>"}, {"id": 2, "card": null}], "parts": ["<p>no", "<li>yes"]}`
	for block, want := range map[string]string{
		`each={json="html", then="tr"}, fields={n="./td[1]", u={css="a", type="url"}}`:            "1 | http://shop.test/a\n2 | NULL",
		`each="$.items", fields={n="$.id", b={json="card", then="//b[2] | //b", type="list"}}`:    "1 | [x y]\n2 | NULL",
		`fields.next={json="pager", then="a.next", type="url"}`:                                   "http://shop.test/search?p=2",
		`fields.n={json="pager", then={css="a", attr="href"}, regex='\d+'}`:                       "2",
		`fields.li={json="parts", then="li"}`:                                                     "yes",
		`each="$.items", fields={id={json="id", type="int"}, u={template="/i/{id}", type="url"}}`: "1 | http://shop.test/i/1\n2 | http://shop.test/i/2",
	} {
		same(t, block, want, rowsOf(t, block, htmlPage(reply)))
	}
	feed := NewPage(Input{URL: pageURL, ContentType: "text/xml", Body: []byte(`<?xml version="1.0"?><r><d><![CDATA[<p>o<b>n</b>e</p>]]></d></r>`)})
	same(t, "in XML", "one", valueOf(t, `{css="d", then="//p"}`, feed))
}

// A harvest knows its rules by a hash of this text.
func TestStoredFormOfRulesWithoutLaterKeys(t *testing.T) {
	rules, err := read(`records.r = {each="tr", fields.a={css="td", type="date", zone="+08:00"}}`)
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(rules)
	const want = `{"records":[{"name":"r","each":{"name":"each","css":"tr"},"fields":[{"name":"a","css":"td","type":"date","zone":"+08:00"}]}]}`
	same(t, "stored form", want, string(text))
}

func TestMisses(t *testing.T) {
	const page = `<table id=results><tr><td class=price-now>约 5 元<td><a href="/b?id=1"><img alt=x></a></table>
<script>window.state = {list: []}</script><script type="application/ld+json">{"@type": "Store"}</script>`
	const reply = `{"data": {"items": [{"title": "a"}], "none": [], "html": "<ul><li>x</ul>"}, "code": 0}`
	const inRow = `each="tr", fields.f=`
	for _, c := range []struct{ body, block, want string }{
		{page, `each="table#results > tr", fields.f="td"`, `write "table#results > tbody > tr"`},
		{page, `each="//table/tr[td]", fields.f="td"`, `write "//table/tbody/tr[td]"`},
		{page, `each="#result tr", fields.f="td"`, `the page has no "#result"; did you mean table#results?`},
		{page, `each="$.items", fields.f="$.a"`, `this is not JSON, but "<table`},
		{page, inRow + `"td.price"`, `the item has no "td.price"; did you mean td.price-now?`},
		{page, inRow + `"./td[@class='prices-now']"`, `did you mean td.price-now?`},
		{page, inRow + `"./td[3]"`, `the item has no child "td[3]"; it has td (1), td.price-now (1)`},
		{page, inRow + `"td a span"`, `"td a" has no "span"; it has img (1)`},
		{page, inRow + `"tr"`, `the item itself`},
		{page, inRow + `"a"`, `the first match, a, has no text`},
		{page, inRow + `".//img/@src"`, `the attributes alt`},
		{page, inRow + `{css="img", attr="src"}`, `attr "src" matches nothing: the element has the attributes alt`},
		{page, inRow + `{css="a", param="no"}`, `the link is "/b?id=1"`},
		{page, inRow + `{css="td", regex='\d+元'}`, `the text is "约 5 元"`},
		{page, `fields.f={script="data"}`, `to window.state`},
		{page, `fields.f={jsonld="Book"}`, `the types Store`},
		{reply, `each="$.items", fields.f="$.a"`, `$ has the members data, code; did you mean $.data.items?`},
		{reply, `each="$.data.none", fields.f="$.a"`, `$.data.none is an array of 0 elements`},
		{reply, `each="$.data.items", fields.f="$.titel"`, `$ has the members title; did you mean title?`},
		{reply, `each="div.row", fields.f="a"`, `this is JSON`},
		{reply, `each={json="data.html", then="ol li"}, fields.f="a"`, `then: css "ol li" matches nothing: the HTML has no "ol"`},
	} {
		r := compile(t, "records.r = {"+c.block+"}").Records(htmlPage(c.body), 0)
		if misses := r.Misses(); len(misses) != 1 || !strings.Contains(misses[0].Why, c.want) {
			t.Errorf("%s\ngot  %v\nwant %s", c.block, misses, c.want)
		}
	}
}

func FuzzMisses(f *testing.F) {
	for _, seed := range []string{"table > tr", "//a/@b", "./td[2]/..", "$.a[*].b", "> td + b, c", "(//a)[1]/b", "/"} {
		f.Add(seed, `<table><tr><td colspan=2>{"a": [1]}`)
		f.Add(seed, `{"a": [1]}`)
	}
	f.Fuzz(func(t *testing.T, selector, body string) {
		for _, field := range []Field{{CSS: selector}, {XPath: selector}, {JSON: selector}, {Regex: selector}} {
			s, err := CompileField(field)
			if err != nil || selector == "" {
				continue
			}
			if _, matched := s.First(htmlPage(body)); !matched && s.Explain(htmlPage(body)) == "" {
				t.Errorf("%+v matches nothing, and has no explanation", field)
			}
		}
	})
}
