package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

const cutsHost = "http://127.0.0.1:18931"

func unpackCrawl(t *testing.T, c *trawltest.Crawl, archive string) {
	t.Helper()
	newShell(t, c, "").run("tar -xzf '" + filepath.Join(testenv.Root(t), "internal/test/e2e/testdata", archive) + "'")
}

// crawlWithOldCuts returns a folder that the first release made. It fetched the
// first editions of /a and /b whole. The second edition of /a was cut short and
// merged; that of /b was cut short too, in a segment that is not parsed yet.
func crawlWithOldCuts(t *testing.T) (*testsite.Site, *trawltest.Crawl) {
	site, c := testsite.New(t), trawltest.New(t)
	route := elsewhere(strings.TrimPrefix(site.URL, "http://"))
	c.World.Resolver, c.World.Dialer = route, route
	serve := func(path, etag, body string) {
		site.Handle(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			w.Header().Set("ETag", etag)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
		})
	}
	serve("/", `"home"`, "<title>home</title>")
	serve("/a", `"second"`, "<p>all of a")
	serve("/b", `"second"`, "<p>all of b")
	unpackCrawl(t, c, "cut-bodies.tar.gz")
	c.Advance(time.Until(c.Records()[cutsHost+"/"].LastFetch) + time.Hour)
	return site, c
}

func TestCutCopiesOfAnEarlierReleaseHeal(t *testing.T) {
	t.Parallel()
	site, c := crawlWithOldCuts(t)
	c.Run("resume", c.Dir)
	for path, cut := range map[string]bool{"/": false, "/a": true, "/b": true} {
		assert.Equal(t, path+" is marked", c.Records()[cutsHost+path].Truncated, cut)
	}
	c.Crawl("--add-days", "400")
	assert.Contains(t, c.Run("export", c.Dir, "pages"), "all of a", "all of b")
	assert.Equal(t, "the whole page's status", string(c.Records()[cutsHost+"/"].Status), "notmodified")
	assert.Equal(t, "requests", asked(site.Log()), []string{"/", "/a", "/b"})
}

func TestTheFirstListAfterAnUpgradeHasNoValidatorForACutCopy(t *testing.T) {
	t.Parallel()
	_, c := crawlWithOldCuts(t)
	unmerged := segmentsOf(t, c)[3]
	newShell(t, c, "").run("rm -r '" + unmerged + "'")
	segment := generate(c, "--add-days", "400")
	assert.Equal(t, "the list", c.SQL("SELECT url, etag, truncated FROM '"+segment+"/crawl_generate/*.parquet' ORDER BY url"), []string{
		cutsHost + `/|"home"|false`, cutsHost + "/a|NULL|true", cutsHost + `/b|"first"|false`,
	})
}

func TestGCKeepsAWholeCopyUntilThereIsANewOne(t *testing.T) {
	t.Parallel()
	_, c := crawlWithOldCuts(t)
	firstEditions := func() []string {
		return c.SQL("SELECT url FROM read_parquet('crawl/segments/*/parse_text/*.parquet', union_by_name = true) WHERE text LIKE 'first%' ORDER BY 1")
	}
	c.Run("gc", c.Dir, "--keep", "0")
	c.Run("resume", c.Dir)
	c.Run("gc", c.Dir, "--keep", "0")
	assert.Equal(t, "whole copies beside cut ones", firstEditions(), []string{cutsHost + "/a", cutsHost + "/b"})

	c.Crawl("--add-days", "400")
	c.Run("gc", c.Dir, "--keep", "0")
	assert.Equal(t, "superseded copies", firstEditions(), nil)
}
