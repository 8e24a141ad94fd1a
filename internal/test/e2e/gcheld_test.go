package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/trawltest"
)

// Neither the 404s nor the notices are a majority alone, so the verdict needs both.
func TestGCLetsNoHeldAnswerTakeEffect(t *testing.T) {
	t.Parallel()
	site, c := star(t, 20), trawltest.New(t)
	for i := range 20 {
		site.Page(fmt.Sprint("/", i), fmt.Sprint("page ", i), "/")
	}
	c.Crawl(site.URL + "/")
	links := storedLinks(c, site)
	for i := range 8 {
		site.Status(fmt.Sprint("/", i), http.StatusNotFound)
		site.File(fmt.Sprint("/", i+8), "text/html", "<title>Closed</title>back soon")
	}
	c.Crawl("--add-days", "60", "--depth", "1")
	assert.Equal(t, "links in the outage", storedLinks(c, site), links)
	pages := c.Run("export", c.Dir, "pages")

	c.Run("gc", c.Dir, "--keep", "0")
	assert.Equal(t, "notes", len(notesOf(c)), 0)
	parseAllAgain(t, c)
	assert.Equal(t, "links after a new parse", storedLinks(c, site), links)
	assert.Equal(t, "pages after a new parse", c.Run("export", c.Dir, "pages"), pages)
	newShell(t, c, "").run("rm -r crawl/linkdb")
	c.Run("linkdb", c.LinkDB, "--dir", c.Segments)
	assert.Equal(t, "links in a new LinkDB", storedLinks(c, site), links)
}
