package cluster

import (
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestAClusterRevalidatesAllAndFindsTrueChanges(t *testing.T) {
	t.Parallel()
	r, c, site := newRig(t), trawltest.New(t), testsite.New(t)
	site.Article("/sidebar", "", "")
	site.Article("/reply", "", "")
	c.Crawl(site.URL+"/sidebar", site.URL+"/reply")
	site.Article("/sidebar", "", `<a href="/reply">A new reply</a>`)
	site.Article("/reply", `<div id="comments">Thanks.</div>`, "")

	r.workers(1)
	assert.Contains(t, r.start("crawl", "--dir", c.Dir, "--all", "-D", "fetch.delay=0").exits(0), "2 success", "pages: 1 changed")
	assert.Contains(t, c.Run("changes", c.Dir), "changed\t"+site.URL+"/reply")
}
