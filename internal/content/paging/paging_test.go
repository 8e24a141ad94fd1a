package paging

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"pgregory.net/rapid"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/text/tomlfile"
)

// read returns a request as fetch gets it, by way of a segment's JSON.
func read(t *testing.T, text string) (Request, *Pager) {
	t.Helper()
	var typed, stored Request
	entries, err := tomlfile.Read("job.toml", []byte(strings.ReplaceAll(text, "SITE", "http://a.test")))
	if err == nil {
		err = tomlfile.Bind(entries, 0, typed.Keys())
	}
	if err != nil {
		t.Fatal(err)
	}
	saved, _ := json.Marshal(typed)
	if err := json.Unmarshal(saved, &stored); err != nil || stored.ID() != typed.ID() {
		t.Fatalf("%s does not read back: %v", saved, err)
	}
	pager, err := stored.Compile()
	if err != nil {
		t.Fatal(err)
	}
	return stored, pager
}

func TestCall(t *testing.T) {
	const byCursor = "url = 'SITE'\npaging.cursor = '$.c'\n"
	for _, c := range []struct {
		job, keyword string
		page         int
		next, want   string
	}{
		{"url = 'SITE/{keyword}/?q={keyword}&o={page}#top'\npaging = {first = 0, step = 20}", "a/b &+#%41", 3, "",
			"/a%2Fb%20%26%2B%23%2541/?q=a%2Fb%20%26%2B%23%2541&o=40"},
		{"url = 'SITE/?类=书&q={keyword}&x=%B0+{{id}}'\ncharset = 'GB2312'", "中文", 1, "", "/?%C0%E0=%CA%E9&q=%D6%D0%CE%C4&x=%B0+{id}"},
		{"url = 'SITE/?q={keyword}'\ncharset = 'gbk'", "书😀", 1, "", `the keyword "书😀" has "😀", which gbk cannot hold; remove it, or choose another charset`},
		{"url = 'SITE/a/{keyword}'", "..", 1, "", `the URL for the keyword ".." has . or .. as a part of its path; leave that out`},
		{"url = 'SITE'\ncharset = 'gbk'\n[post.form]\nq = '{keyword}'\n'a&b' = [1, 'x y']\np = '{page}'\n[paging]", "书 &", 2, "",
			"/ application/x-www-form-urlencoded q=%CA%E9+%26&a%26b=1&a%26b=x+y&p=2"},
		{"url = 'SITE'\n[paging]\n[post.json]\nz = '\"{keyword}\"'\np = '{page}'\ns = 'p{page}'\nf = {on = true, n = [0x10, 1.5], e = []}\nl = [{a = 1}, {a = {}}]", `<\>`, 2, "",
			`/ application/json {"z":"\"<\\>\"","p":2,"s":"p2","f":{"on":true,"n":[16,1.5],"e":[]},"l":[{"a":1},{"a":{}}]}`},
		{"url = 'SITE'\npost.json = '{\"id\":{keyword},\"p\":\"{page}\",\"n\":{page}}'\n[paging]", "7", 1, "", `/ application/json {"id":7,"p":"1","n":1}`},
		{"url = 'SITE'\npost.json = '[{keyword}]'", "1,2", 1, "", `the keyword "1,2" is not a number; put quotes around its placeholder in post.json`},
		{byCursor + "post.json = {a = '{cursor}', b = 'x{cursor}'}", "", 1, "", `/ application/json {"a":null,"b":"x"}`},
		{byCursor + "post.json = {a = '{cursor}', b = '\"{cursor}'}", "", 2, `"`, `/ application/json {"a":"\"","b":"\"\""}`},
		{byCursor + "paging.first_cursor = 0\npost.json = '[{cursor}]'", "", 1, "", "/ application/json [0]"},
		{"url = 'SITE/?c={cursor}'\npaging.cursor = '$.c'", "", 2, "a+b=", "/?c=a%2Bb%3D"},
		{"url = 'SITE/?c={cursor}'\npaging.cursor = '$.c'", "k", 2, "", `nothing leads to page 2 of the keyword "k"; harvest it again with --refresh`},
		{"url = 'SITE'\npost.form.q = '{keyword}'\npaging.next = 'a'", "k", 2, "http://a.test/2#x", "/2"},
	} {
		_, pager := read(t, c.job)
		call, err := pager.Call(c.keyword, c.page, c.next)
		got := strings.TrimSpace(strings.TrimPrefix(call.URL, "http://a.test") + " " + call.ContentType + " " + call.Body)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.job, got, c.want)
		}
	}
}

func TestServerReadsTheKeywordBack(t *testing.T) {
	const at = "url = 'SITE/k{keyword}?q={keyword}'\ncharset = 'gb18030'\n"
	_, form := read(t, at+"post.form.q = '{keyword}'")
	_, api := read(t, at+"post.json.q = '{keyword}'")
	letters := rapid.RuneFrom([]rune("a1 &+=%#?/\\\"'{}.;\t\n书丂€😀"))
	rapid.Check(t, func(t *rapid.T) {
		keyword := rapid.StringOf(letters).Draw(t, "keyword")
		call, err := form.Call(keyword, 1, "")
		if err != nil {
			t.Fatal(err)
		}
		u, _ := url.Parse(call.URL)
		body, _ := url.ParseQuery(call.Body)
		for _, sent := range []string{u.Path[2:], u.Query().Get("q"), body.Get("q")} {
			if got, _ := simplifiedchinese.GB18030.NewDecoder().String(sent); got != keyword {
				t.Fatalf("%+v sends %q", call, got)
			}
		}
		var got struct{ Q string }
		call, _ = api.Call(keyword, 1, "")
		if err := json.Unmarshal([]byte(call.Body), &got); err != nil || got.Q != keyword {
			t.Fatalf("%s: %v", call.Body, err)
		}
	})
}

func TestAfterAndCheck(t *testing.T) {
	const (
		numbered = "url = 'SITE/{page}'\n[paging]\n"
		linked   = "url = 'SITE'\n[paging]\n"
		cursor   = "url = 'SITE/{cursor}'\n[paging]\ncursor = 'data.next'\nmore = 'more'\nfirst_cursor = '*'"
	)
	for _, c := range [][3]string{
		{"url = 'SITE'", "<p>", " false"},
		{linked + "max_pages = 1", "<p>", " false"},
		{numbered, "<p>", " true"},
		{numbered + "more = '$.more'", `{"more": false}`, " false"},
		{numbered + "expect = '#results'", "<table id=results></table>", " true"},
		{numbered + "expect = '$.items'", `{"items": []}`, " true"},
		{numbered + "expect = '#results'", "<p>Are you a robot?", "lacks what paging.expect names"},
		{linked + "next = 'a.next'", `<a class=next href="?p=2&amp;q=a">Next</a>`, "http://a.test/s?p=2&q=a true"},
		{linked + "next = 'a.next'", `<a class=next>Next</a>`, " false"},
		{linked + "next = 'a.next'", `<a class=next href="javascript:void(0)">Next</a>`, " false a next link that leads nowhere"},
		{linked + "next = '//a/@href'", `<a href=" #">Next</a>`, " false a next link that leads nowhere"},
		{linked + "next = 'a'", `<a href="#" onclick="turn(2); return false">Next</a>`, " false a next link that runs a script"},
		{linked + "next = 'a'", `<li class=is-disabled><a href="JavaScript:turn(2)">Next</a>`, " false no next page"},
		{linked + "next = 'a'", `<a href="javascript:alert('最后一页');">Next</a>`, " false a next link that leads nowhere"},
		{linked + "next = 'button'", `<button onclick="window.location='/s?p=2'">Next</button>`, "http://a.test/s?p=2 true"},
		{linked + "next = 'a'", `<a onclick="location.href='/s?p=' + n">Next</a>`, " false a next link that runs a script"},
		{linked + "next = 'button'", `<form method=post><button name=p value=2>Next</button></form>`, "replay true"},
		{linked + "next = { json = '$.next' }", `{"next": "/2"}`, "http://a.test/2 true"},
		{cursor, `{"data": {"next": 12345678901234567890}}`, "12345678901234567890 true"},
		{cursor, `{"data": {"next": "x"}, "more": false}`, " false"},
		{cursor, `{"data": {"next": "*"}}`, " false"},
		{cursor, `{"data": {"next": null}}`, " false"},
		{cursor, `{"more": true}`, "no link or cursor"},
		{cursor, `<p>Are you a robot?`, "not JSON"},
	} {
		_, pager := read(t, c[0])
		page := extract.NewPage(extract.Input{URL: "http://a.test/s", ContentType: "text/html", Body: []byte(c[1])})
		got := fmt.Sprint(pager.Check(page))
		if got == "<nil>" {
			lead, _ := pager.Lead(Reply{Page: page})
			got = fmt.Sprint(lead.Next, " ", lead.More, " ", lead.End)
		}
		if !strings.Contains(got, c[2]) {
			t.Errorf("%s\non %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestID(t *testing.T) {
	const job = "url = 'SITE/{page}'\ncharset = 'gbk'\n[paging]\n"
	base, _ := read(t, job)
	limited, pager := read(t, "\n"+strings.Replace(job, "gbk", "GB2312", 1)+"first = 1\nmax_pages = 3\nend_on = [404]\nexpect = 'p'")
	// Crawls on disk are found by this.
	if base.ID() != "bcc98bbc" || limited.ID() != base.ID() {
		t.Errorf("got the IDs %s and %s", base.ID(), limited.ID())
	}
	if pager.MaxPages() != 3 || !pager.EndsOn(404) || pager.EndsOn(500) {
		t.Error("the limits were lost")
	}
	for _, other := range []string{job + "first = 0", job + "step = 2", job + "next = 'a'", job + "[post.form]\na = 1", strings.Replace(job, "gbk", "big5", 1)} {
		if r, _ := read(t, other); r.ID() == base.ID() {
			t.Errorf("the ID does not change for\n%s", other)
		}
	}
}

// The fetch and parse programs link this package.
func TestNoDatabaseDrivers(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil || strings.Contains(string(out), "pgx") || strings.Contains(string(out), "sqlite") {
		t.Errorf("%v: depends on\n%s", err, out)
	}
}

func TestTotal(t *testing.T) {
	_, pager := read(t, "url = 'SITE/{page}'\npaging.total = 'p'")
	for text, want := range map[string]string{
		"80": "80", "共 ８０ 条": "80", "约 1,234 个结果": "1234", "第 1/8 页，每页 10 条，共 80 条": "80", "共8页80条": "80",
		"共 8 页，共 80 条记录": "80", "找到相关结果12,345个，用时0.02秒": "12345", "Showing 1–20 of 1,234": "1234",
		"Results 21 to 40 of about 1.234": "1234", "Page 1 of 8 (80 items)": "80", "Total: 80, page 2": "80",
		"99999999999999999999999": "2147483647", "共 1.2万 条": "none", "Page 1 of 8": "none",
		"本页共10条，合计45条": "45", "共5页": "none", "5 pages": "none", "第 2 页，共 8 页": "none", "": "none",
	} {
		got := "none"
		if total := pager.Total(extract.NewPage(extract.Input{ContentType: "text/html; charset=utf-8", Body: []byte("<p>" + text)})); total != nil {
			got = fmt.Sprint(*total)
		}
		if got != want {
			t.Errorf("%q counts %s, want %s", text, got, want)
		}
	}
}

func TestANameGivesItsQueryBack(t *testing.T) {
	pager, err := Request{URL: "http://a.test/{keyword}/{a}/{b}", Variables: []string{"a", "b"}}.Compile()
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[]a茶=[]([]a茶= ]*[]a茶=[])?`)
		keyword := rapid.OneOf(rapid.Just(""), rapid.Just("x [a=1]"), value).Draw(t, "keyword")
		values := map[string]string{"a": value.Draw(t, "a"), "b": value.Draw(t, "b")}
		if query := pager.Query(pager.NameOf(keyword, values)); query.Keyword != keyword || !maps.Equal(query.Values(), values) {
			t.Fatalf("got %+v", query)
		}
	})
}
