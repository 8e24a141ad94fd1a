package serve_test

import (
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestRecordsAreSortedAndFiltered(t *testing.T) {
	site, c := testsite.New(t), trawltest.New(t)
	site.File("/", "text/html; charset=utf-8", `
		<p><b>apple</b><i>10</i><s>-3</s><q cite="/潮汐"></q>
		<p><b>Birch</b><i>9.5</i><s>12</s><q cite="/?w=%B3%B1%CF%AB"></q>
		<p><b>cedar</b><s>2</s><q cite="/trees"></q>
		<p><b>Daisy</b><i>-2.5</i><s>0</s>`)
	const rules = `[records.plants]
each = "p"
key = ["name"]
fields.name = { css = "b" }
fields.price = { css = "i", type = "float" }
fields.stock = { css = "s", type = "int" }
fields.link = { css = "q", attr = "cite", type = "url" }
`
	c.Write("crawl/conf/trawl.toml", rules)
	c.Crawl(site.URL)
	b, s := newTab(t), start(t, c)
	names := func() string { return strings.Join(b.texts("td:first-child"), " ") }
	b.open(s.url + "/records")
	for _, step := range []struct{ column, want string }{
		{"name", "apple Birch cedar Daisy"},
		{"stock", "Birch cedar Daisy apple"},
		{"price", "apple Birch Daisy cedar"},
		{"price", "Daisy Birch apple cedar"},
	} {
		b.follow("th a[href*='sort=" + step.column + "']")
		assert.Equal(t, "by "+step.column, names(), step.want)
	}
	b.fill("[name=filter]", "潮汐")
	b.follow(".head button")
	assert.Equal(t, "Chinese in a URL, in the same order", names(), "Birch apple")
	if code, body := s.try("/api/records?sort=colour"); code != 400 || !strings.Contains(body, "one of name, price") {
		t.Errorf("an unknown column gives %d %s", code, body)
	}
}
