package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

func TestTheGoAPIPagesProgram(t *testing.T) {
	t.Parallel()
	testenv.SkipUnlessFull(t, "it links all of Trawl")
	site, c, bin := star(t, 1), trawltest.New(t), t.TempDir()
	program := fence.FindStringSubmatch(source(t, "docs/go-api.md"))[2]
	file := c.Write("main.go", strings.ReplaceAll(program, "https://example.com", site.URL))
	inRepository(t).run("go build -o " + filepath.Join(bin, "program") + " " + file)

	c.Write("crawl/conf/trawl.toml", "fetch.delay = \"0\"\n")
	out := newShell(t, c, bin).run("program 2>&1")
	assert.Contains(t, out, "2 new pages; 0 alarms\n", site.URL+"/0 ")
	assert.Equal(t, "lines, none of them Trawl's", len(strings.Split(strings.TrimSpace(out), "\n")), 3)
}
