package extract

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// rowsOf applies a block, given as the inside of an inline table, to a page.
func rowsOf(tb testing.TB, block string, p *Page) string {
	tb.Helper()
	e := compile(tb, "records.r = {"+block+"}")
	return showRows(e.Records(p, 0).Rows, e.Tables()[0].Columns)
}

func TestSpans(t *testing.T) {
	const table = `<table><tr><th>Region<th>City<th>People<th>Code
<tr><td rowspan=2 class=region><a href=/east>East</a><td><a href=/a>A</a><td class=n>1<td rowspan="2;">x
<tr><td><a href=/b>B</a><td class=n>2
<tr><td colspan=2 class=region>Capital<td class=n>3<td>y
<tr><td colspan=4>Nothing more
<tr><td><td colspan=3>Nothing more
<tr><td colspan=3>共 80 条<td><a href=/2>2</a>
</table>`
	const columns = "East | 1 | x\nEast | 2 | x\nCapital | 3 | y"
	for block, want := range map[string]string{
		`key="c", fields={a="td:first-child", b="td:nth-child(3)", c="td:nth-of-type(4)"}`: columns,
		`key="c", fields={a="./td[1]", b="./*[3]", c=".//td[position()=4]/text()"}`:        columns,
		`fields.a="./td[3]"`:                                             "1\n2\n3",
		`key="n", fields={n=".n", city="./td[2]"}`:                       "1 | A\n2 | B\n3 | Capital",
		`key="n", fields={n=".n", r="td.region"}`:                        "1 | East\n2 | East\n3 | Capital",
		`key="n", fields={n=".n", a="a"}`:                                "1 | East\n2 | B\n3 | NULL",
		`key="r", fields={r="td.region", n=".n"}`:                        "East | 1\nCapital | 3",
		`key="n", fields={n=".n", all="."}`:                              "1 | East A 1 x\n2 | B 2\n3 | Capital 3 y",
		`fields.r={css="td.region", type="list"}`:                        "[East]\n[Capital]",
		`key="n", spans=false, fields={n=".n", a="./td[1]"}`:             "1 | East\n2 | B\n3 | Capital",
		`key="n", fields={n=".n", a="./td[1]", u={template="/{a}/{n}"}}`: "1 | East | /East/1\n2 | East | /East/2\n3 | Capital | /Capital/3",
	} {
		same(t, block, want, rowsOf(t, `each="tr:has(td)", `+block, htmlPage(table)))
	}
	const wide = `<table><tr><td colspan=5>a<td>b<tr><td colspan=5>c<td>d</table>`
	same(t, "columns of no width", "b\nd", rowsOf(t, `each="tr", fields.a="./td[2]"`, htmlPage(wide)))
	const sum = `<table><tr><td>a<td>b<td>1<tr><td colspan=2>合计<td>9</table>`
	same(t, "a sum that is a record", "a | 1\n合计 | 9", rowsOf(t, `each="tr", fields={a="./td[1]", n="./td[3]"}`, htmlPage(sum)))
}

// A table is cut into random rectangles, each of which is one cell.
func TestEachColumnGivesTheCellThatCoversIt(t *testing.T) {
	const height, width = 5, 4
	e := compile(t, `records.r = {each="tr:has(td)", fields={a="td:nth-child(2)", b="./td[3]", c="./*[4] | ./b", d="td:last-child"}}`)
	rapid.Check(t, func(t *rapid.T) {
		var cover [height][width]string
		page := "<table><tr>" + strings.Repeat("<th>h", width+1)
		var want []string
		for y := range height {
			page += "<tr><td>row"
			for x := range width {
				if cover[y][x] != "" {
					continue
				}
				free := 1
				for x+free < width && cover[y][x+free] == "" {
					free++
				}
				w, h := rapid.IntRange(1, free).Draw(t, "colspan"), rapid.IntRange(1, height-y).Draw(t, "rowspan")
				name := fmt.Sprintf("c%d%d", y, x)
				for i := range w * h {
					cover[y+i/w][x+i%w] = name
				}
				page += fmt.Sprintf("<td colspan=%d rowspan=%d>%s", w, h, name)
			}
			want = append(want, strings.Join(cover[y][:], " | "))
		}
		if got := showRows(e.Records(htmlPage(page), 0).Rows, e.Tables()[0].Columns); got != strings.Join(want, "\n") {
			t.Fatalf("%s\ngives\n%s", page, got)
		}
	})
}

func TestHostileSpansAreRefused(t *testing.T) {
	e := compile(t, `records.r = {each="tr", fields={a="./td[2]", own="b"}}`)
	for name, body := range map[string]string{
		"a staircase": strings.Repeat("<tr><td rowspan=0 colspan=99999999999><b>x</b>", 2000),
		"a huge cell": "<tr><td><b>x</b><td rowspan=0>" + strings.Repeat("long ", 50_000) + strings.Repeat("<tr><td><b>x</b>", 1999),
	} {
		r := e.Records(htmlPage("<table>"+body), 0)
		if len(r.Rows) != 2000 || r.Rows[1999][0].Valid || !strings.Contains(r.Problems[0].Reason, "too large") {
			t.Errorf("%s: %d rows, %d problems", name, len(r.Rows), len(r.Problems))
		}
	}
}
