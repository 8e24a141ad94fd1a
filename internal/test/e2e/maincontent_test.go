package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

const framedNotice = `<title>渡轮通告 – 港务局</title><nav><a href=/>首页</a> <a href=/>新闻</a></nav>
<main><h1>渡轮通告</h1><p>因潮位偏低，自下周一起，早班渡轮提前至七时开航。<p class=note>已购月票继续有效，请旅客放心使用。</main><footer>版权所有</footer>`

// inViews runs a query after the crawl's views.sql.
func inViews(t *testing.T, c *trawltest.Crawl, query string) []string {
	t.Helper()
	views, err := os.ReadFile(c.Dir + "/views.sql")
	if err != nil {
		t.Fatal(err)
	}
	return c.SQL("\n" + string(views) + query)
}

func parseAgain(t *testing.T, c *trawltest.Crawl) {
	t.Helper()
	parsed, _ := filepath.Glob(c.Segments + "/2*/parse_text")
	for _, table := range parsed {
		c.Run("parse", "--force", filepath.Dir(table))
	}
}

func TestMainContentAndItsRulesReachDuckDBAndTry(t *testing.T) {
	t.Parallel()
	site, c := testsite.New(t), trawltest.New(t)
	site.File("/", "text/html; charset=utf-8", framedNotice)
	c.Crawl(site.URL)
	const query = "SELECT headline, replace(main_text, chr(10), '/') FROM pages"
	assert.Equal(t, "by the model", inViews(t, c, query), []string{"渡轮通告|渡轮通告/因潮位偏低，自下周一起，早班渡轮提前至七时开航。/已购月票继续有效，请旅客放心使用。"})

	c.Write("crawl/conf/trawl.toml", `[[content.rules]]
host = "127.0.0.1"
exclude = [".note"]
ignore = ["自下周一起，"]

[[content.rules]]
match = "/elsewhere/"
include = ["footer"]
`)
	tried := strings.Join(strings.Fields(c.Run("try", site.URL, "--dir", c.Dir, "--all")), " ")
	assert.Contains(t, tried, "首页 新闻 > 渡轮通告 > 因潮位偏低， 自下周一起， > 早班渡轮提前至七时开航。 已购月票")
	parseAgain(t, c)
	assert.Equal(t, "by the rules", inViews(t, c, query), []string{"渡轮通告|渡轮通告/因潮位偏低，早班渡轮提前至七时开航。"})
}

func TestABadContentRuleNamesItsPlace(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	for _, rule := range []string{`include = ["div >"]`, `exclude = ["["]`, `ignore = ["("]`, `match = "("`} {
		c.Write("crawl/conf/trawl.toml", "[[content.rules]]\n"+rule+"\n")
		key, _, _ := strings.Cut(rule, " ")
		assert.Contains(t, c.Try("try", "http://127.0.0.1:1/", "--dir", c.Dir).Stderr, "trawl.toml", key)
	}
}

func TestPagesOfTheFirstReleaseAreAllMainTextUntilParsedAgain(t *testing.T) {
	t.Parallel()
	_, c := fixtureCrawl(t)
	newShell(t, c, "").run("tar -xzf '" + filepath.Join(testenv.Root(t), "internal/test/e2e/testdata/format-1.tar.gz") + "'")
	c.Advance(time.Until(c.Records()[fixtureHost+"/"].LastFetch) + time.Hour)
	c.Run("resume", c.Dir)
	const query = "SELECT main_text = text, main_signature IS NOT NULL FROM pages WHERE url LIKE '%/gbk'"
	assert.Equal(t, "as stored", inViews(t, c, query), []string{"true|false"})
	parseAgain(t, c)
	assert.Equal(t, "parsed again", inViews(t, c, query), []string{"true|true"})
}
