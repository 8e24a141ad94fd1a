package harvest_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
)

func TestRulesInAnOrdinaryCrawl(t *testing.T) {
	t.Parallel()
	site, c := testsite.New(t), newCrawl(t)
	site.File("/", "text/html", `<nav><a href="/news/menu">menu</a></nav><main><a href="/about">about</a>
		<li><a href="/news/1">One</a><li><a href="/news/2?PHPSESSID=0123456789abcdef0123456789abcdef">Two</a><li><a href="/news/old">Three</a></main>`)
	site.File("/news/1", "text/html", "<time>2024年3月5日</time>")
	site.File("/news/2", "text/html", "<time>6 March 2024</time>")
	site.Redirect("/news/old", http.StatusMovedPermanently, "/news/3")
	site.File("/news/3", "text/html", "<time>2024-03-07</time>")
	const rules = `[[follow]]
link = '/news/'
region = "main"

[records.news]
each = "main li"
fields = { headline = "a", link = { css = "a", type = "url" } }
`
	c.Write("crawl/conf/trawl.toml", rules)
	assert.Contains(t, c.Run("try", site.URL, "--dir", c.Dir), "records.news: 3 records", "Three", "trawl.toml:1")
	c.Crawl(site.URL)
	for _, r := range site.Log() {
		if r.Path == "/about" || r.Path == "/news/menu" {
			t.Errorf("%s was followed", r.Path)
		}
	}
	assert.Contains(t, c.Try("explain", c.Dir, site.URL+"/about").Stdout, "trawl.toml:1")

	requests := len(site.Log())
	c.Write("crawl/conf/trawl.toml", rules+`detail = { follow = "link", fields.day = { css = "time", type = "date" } }`)
	for _, segment := range glob(t, c.Segments+"/2*") {
		c.Run("parse", "--force", segment)
	}
	c.Run("export", c.Dir, "records.news", "--to", filepath.Join(c.Dir, "..", "news.parquet"))
	same(t, "records", c.SQL("SELECT headline, day, keyword IS NULL FROM 'news.parquet' ORDER BY day"), []string{"One|2024-03-05|true", "Two|2024-03-06|true", "Three|2024-03-07|true"})
	if len(site.Log()) != requests {
		t.Error("parse fetched a page")
	}

	c.Write("crawl/conf/trawl.toml", "")
	for _, segment := range glob(t, c.Segments+"/2*") {
		c.Run("parse", "--force", segment)
	}
	assert.Contains(t, fails(t, c, "export", c.Dir, "records.news"), "the crawl has no records")
}

func TestTheSQLCommandsOfThePostgreSQLManual(t *testing.T) {
	t.Parallel()
	root := testenv.Site(t, "postgresql")
	site, c := testsite.New(t), newCrawl(t)
	site.Otherwise(http.FileServer(http.Dir(root)))
	c.Crawl(site.URL+"/sql-commands.html", "--conf", filepath.Join(testenv.Root(t), "examples/sql-commands"))
	c.Run("export", c.Dir, "records.commands", "--to", filepath.Join(c.Dir, "..", "commands.parquet"))

	index, err := os.ReadFile(filepath.Join(root, "sql-commands.html"))
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, m := range regexp.MustCompile(`(?s)refentrytitle"><a href="[^"]+">([^<]+)</a></span><span class="refpurpose"> — (.*?)</span></dt>`).FindAllStringSubmatch(string(index), -1) {
		purpose := regexp.MustCompile(`<[^>]+>`).ReplaceAllString(m[2], "")
		want = append(want, m[1]+"|"+strings.Join(strings.Fields(purpose), " "))
	}
	if entries := strings.Count(string(index), `class="refentrytitle"`); len(want) != entries || entries < 100 {
		t.Fatalf("read %d of the index's %d entries", len(want), entries)
	}
	got := c.SQL("SELECT name, purpose FROM 'commands.parquet' WHERE length(synopsis) >= length(name)")
	slices.Sort(got)
	slices.Sort(want)
	same(t, "commands", got, want)
	t.Logf("%d commands", len(got))
}
