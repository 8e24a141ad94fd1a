package e2e

import (
	"regexp"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

// The examples of docs/cluster.md run inside what make cluster-demo starts.
func TestClusterPage(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "temporal")
	testenv.Program(t, "weed")
	testenv.Program(t, "curl")
	site, c, page := demoSite(t), trawltest.New(t), source(t, "docs/cluster.md")
	exampleShop(t, c)
	script, _ := translate(strings.ReplaceAll(page, "https://example.com", site.URL), t.TempDir())
	sh := newShell(t, c, programs(t))
	c.Write("conf/trawl.toml", "fetch.delay = \"0\"\n")
	out := sh.run(testenv.Root(t) + "/examples/cluster.sh bash -e " + c.Write("page.sh", script+"\ntrawl export s3://demo/crawl pages\ntrawl export s3://demo/books records.books\n"))
	assert.Contains(t, out, `"url":"`+site.URL+`/"`, "数据库")

	flags := regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+) `)
	known := page + source(t, "docs/commands.md")
	for _, m := range flags.FindAllStringSubmatch(sh.run("trawl worker --help; trawl crawl --help"), -1) {
		assert.Contains(t, known, "`"+m[1])
	}
}
