package extract

import (
	"html"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"example.com/trawl/conf"
	"example.com/trawl/internal/text/tomlfile"
)

func TestMistakes(t *testing.T) {
	const r, f = "[records.r]\n", "[records.r.fields]\n"
	// Each mistake is in the last line.
	for text, want := range map[string]string{
		f + `a = "td["`:                               "not a CSS selector",
		f + `a = "td >"`:                              "not a CSS selector",
		f + `a = "a::text"`:                           "without ::text",
		f + `a = {css = "//td"}`:                      "give an XPath as",
		f + `a = "./td[2]]"`:                          "not an XPath",
		f + `a = {xpath = "td b"}`:                    "left over",
		f + `a = {xpath = "nothing(.)"}`:              "not an XPath",
		f + `a = "$.a[x]"`:                            `goes wrong at "x]"`,
		f + `a = {regex = '(?=x)'}`:                   "no look-around",
		f + `a = {type = "flaot"}`:                    "did you mean float?",
		f + `a = {atr = "x"}`:                         "unknown key records.r.fields.a.atr; did you mean attr?",
		f + `a = {required = "yes"}`:                  "true or false",
		f + `a = {css = ""}`:                          "is empty",
		f + `价格 = "a"`:                                "in quotes, as in",
		f + `a = 5`:                                   "expected a selector",
		f + `a = {css = "a", xpath = "a"}`:            "keep one",
		f + `a = {format = "dmy"}`:                    `add type = "date"`,
		f + `a = {type = "date", zone = "China"}`:     "offset from UTC",
		f + `a = {param = "q", charset = "gkb"}`:      "unknown encoding",
		f + `a = {script = "var x ="}`:                "not a name",
		f + `a = {replace = "x"}`:                     "expected a pair",
		f + `a = {replace_regex = ["(", ""]}`:         "error parsing regexp",
		f + `a = {split = ""}`:                        "separator is empty",
		f + `a = {template = "/b"}`:                   "no place for a value",
		f + `a = {template = "/b/{id}"}`:              "name a field above it",
		f + `a = {json = "a", then = "$.b"}`:          "then selects in the HTML",
		f + `a = {then = {css = "a", type = "url"}}`:  "put this key beside it",
		f + `Page = "a"`:                              "Trawl adds",
		f + `"a b" = "a"`:                             "not a usable name",
		f + strings.Repeat("a", 64) + ` = "a"`:        "too long",
		f + "a = 'a'\nA = 'b'":                        "case does not count",
		"[records.r.fields.a]\nattr = 'a'\ncss = '['": "not a CSS selector",
		`records."../x".fields.a = "a"`:               "not a usable name",
		`records.NUL.fields.a = "a"`:                  "choose another name",
		f + "a = 'a'\n[records.R]":                    "case does not count",
		"[records.r]":                                 "has no fields",
		"[[records.r]]":                               "single brackets",
		"[records]\neach = 'tr'":                      "records need a name",
		r + "fields.a = 'a'\nmatch = '('":             "match: error parsing regexp",
		r + "fields.isbn = 'a'\nkey = ['isnb']":       "did you mean isbn?",
		r + "fields.a.type = 'list'\nkey = 'a'":       "is a list",
		r + "each = {}":                               "selects nothing",
		r + "each = 'tr'\nfields.a = '//td'":          "same value",
		r + "each = '$.a'\nfields.a = 'title'":        "not elements",
		r + "fields.a = 'a'\ndetail.follow = 'a'":     `type = "url"`,
		r + "fields.a = 'a'\n[records.r.detail]":      "no link to follow",
		r + "fields.a.type = 'url'\ndetail = {follow = 'a', fields.a = 'p'}": "is taken",
		"[follow]":                   "start each with [[follow]]",
		"[[follow]]":                 "is empty",
		"[[follow]]\nlinks = 'a'":    "did you mean link?",
		"[[follow]]\nregion = 'a[['": "not a CSS selector",
	} {
		rules, err := read(text)
		if err == nil {
			_, err = Compile(rules)
		}
		place := "job.toml:" + string(rune('1'+strings.Count(text, "\n"))) + ": "
		if err == nil || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v\nwant %s... %s", text, err, place, want)
		}
	}
}

func TestOtherEntriesAreLeft(t *testing.T) {
	entries, err := tomlfile.Read("job.toml", []byte("url = 'u'\n"+shopRules+"[paging]\nfirst = 1"))
	if err != nil {
		t.Fatal(err)
	}
	_, rest, err := ReadRules(entries)
	if err != nil || len(rest) != 3 || rest[2].Key() != "paging.first" {
		t.Errorf("%v, %v", rest, err)
	}
}

func TestExampleInTheDefaultSettings(t *testing.T) {
	text, err := fs.ReadFile(conf.Files(), "trawl.toml")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile(`(?m)^# \[+(records|follow).*\n(# .*\n)*`).FindAllString(string(text), -1)
	e := compile(t, strings.ReplaceAll("\n"+strings.Join(examples, ""), "\n# ", "\n"))
	same(t, "blocks", [2]int{1, 1}, [2]int{len(e.tables), len(e.follow)})
}

func TestManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/extraction-rules.md")
	if err != nil {
		t.Fatal(err)
	}
	var page *Page
	var e *Extractor
	outputs := 0
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)\n```").FindAllStringSubmatch(string(manual), -1) {
		switch block[1] {
		case "html":
			page = htmlPage(block[2])
		case "toml":
			e = compile(t, block[2])
		default:
			same(t, "rows", block[2], showRows(e.Records(page, 0).Rows, e.Tables()[0].Columns))
			outputs++
		}
	}
	rows := regexp.MustCompile("(?m)^\\| `(int|float|bool|date|datetime|url)` \\|(.*)\\|(.*)\\|$").FindAllStringSubmatch(string(manual), -1)
	same(t, "outputs and types", [2]int{4, 6}, [2]int{outputs, len(rows)})
	for _, row := range rows {
		for column, refused := range []bool{false, true} {
			for _, m := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(strings.ReplaceAll(row[2+column], "`<base>`", ""), -1) {
				got := valueOf(t, `{css="p", type="`+row[1]+`"}`, htmlPage("<p>"+html.EscapeString(m[1])))
				same(t, row[1]+" refuses "+m[1], refused, got == "problem")
			}
		}
	}
}
