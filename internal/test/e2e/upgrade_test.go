package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
	"example.com/trawl/segments"
)

// crawlWithSidebars returns a folder that commit 725c794 made, of articles with a sidebar,
// JSON, Markdown and a Word file. The site serves what the folder holds, with some edits.
func crawlWithSidebars(t *testing.T, edits *strings.Replacer) *trawltest.Crawl {
	site, c := testsite.New(t), trawltest.New(t)
	route := elsewhere(strings.TrimPrefix(site.URL, "http://"))
	c.World.Resolver, c.World.Dialer = route, route
	unpackCrawl(t, c, "sidebars.tar.gz")
	files, _ := filepath.Glob(c.Segments + "/*/content/*.parquet")
	for page, err := range table.Scan(storage.Disk{}, table.Of[segments.Content](), files...) {
		if err != nil {
			t.Fatal(err)
		}
		site.File(strings.TrimPrefix(page.URL, cutsHost), page.ContentType, edits.Replace(string(page.Body)))
	}
	c.Advance(time.Until(c.Records()[cutsHost+"/"].LastFetch) + time.Hour)
	return c
}

func TestNoPageLooksChangedAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	c := crawlWithSidebars(t, strings.NewReplacer("Fog signals", "Moving", "5 minutes", "9 minutes"))
	assert.Contains(t, c.Crawl("--all"), "9 success")
	assert.Equal(t, "changes", c.Run("changes", c.Dir), "")
	assert.Contains(t, c.Run("export", c.Dir, "pages"), "Moving", "9 minutes", "Apply for a permit")
}

func TestAnEditShowsAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	c := crawlWithSidebars(t, strings.NewReplacer("Fog signals", "Moving", "800", "900"))
	c.Crawl("--all")
	assert.Equal(t, "changes", c.Run("changes", c.Dir), "changed\t"+cutsHost+"/edited.html")
	assert.Contains(t, c.Run("changes", c.Dir, "--diff"), "+The fee is 900.")
}

func TestASeedThatHadBackedOffComesBackAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	c := crawlWithSidebars(t, strings.NewReplacer())
	before := c.Records()
	c.Crawl()
	after := c.Records()
	assert.Equal(t, "the seed had backed off", before[cutsHost+"/"].Interval > 3*day, true)
	assert.Equal(t, "its interval", after[cutsHost+"/"].Interval, 2*day)
	assert.Equal(t, "another page", after[cutsHost+"/plain.html"], before[cutsHost+"/plain.html"])
}
