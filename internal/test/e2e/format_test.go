package e2e

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestFormatPageListsEveryColumn(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	site := star(t, 1)
	site.File("/app", "text/html", "<script>fetch('/data')</script>")
	site.File("/data", "application/json", "[]")
	c.Crawl("--lean", site.URL, site.URL+"/app", "-D", "render.browser="+testenv.Program(t, "chromium"), "-D", "render.mode=auto", "-D", "render.keep_json=/data")
	c.Run("harvest", "--dir", c.Dir, c.Write("job.toml", "url = '"+site.URL+"/0'\nrecords.rows.fields.text = 'p'\n"))
	column, tables := regexp.MustCompile("(?m)^\\| `(\\w+)` \\| ([A-Z][^|]*) \\|"), 0
	for _, section := range strings.Split(source(t, "docs/format.md"), "\n### ")[1:] {
		folder, _, _ := strings.Cut(section, "\n")
		section, _, _ = strings.Cut(section, "\n## ")
		var listed []string
		for _, m := range column.FindAllStringSubmatch(section, -1) {
			listed = append(listed, m[1]+" "+strings.Replace(m[2], "TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE", 1))
		}
		query := "SELECT column_name || ' ' || column_type FROM (DESCRIBE FROM 'crawl/%s/*.parquet')"
		assert.Equal(t, folder, c.SQL(fmt.Sprintf(query, strings.Replace(folder, "/S/", "/*/", 1))), listed)
		tables++
	}
	assert.Equal(t, "tables", tables, 17)
}

// elsewhere sends every name and address to one server, so that a stored crawl
// does not depend on a port.
type elsewhere string

func (elsewhere) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
}

func (e elsewhere) DialContext(ctx context.Context, network, _ string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, string(e))
}

const fixtureHost = "http://fixture.test"

// fixtureCrawl returns an empty folder, and the site of the stored crawls as it was last.
func fixtureCrawl(t *testing.T) (*testsite.Site, *trawltest.Crawl) {
	site, c := testsite.New(t), trawltest.New(t)
	route := elsewhere(strings.TrimPrefix(site.URL, "http://"))
	c.World.Resolver, c.World.Dialer = route, route
	site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /private\n")
	site.Page("/", "home", "/news", "/gbk", "/moved", "/gone", "/private", "mailto:a@example.test")
	site.Page("/news", "second edition", "/", "/later")
	site.File("/gbk", "text/html; charset=gbk", "<title>\xd6\xd0\xce\xc4</title>\xc4\xe3\xba\xc3")
	site.Redirect("/moved", 301, "/news")
	site.Page("/find?q=a", "a record")
	site.Page("/later", "fetched but not merged")
	return site, c
}

// fixtureJob has two keywords, of which the site knows only the first.
func fixtureJob(c *trawltest.Crawl) string {
	return c.Write("job.toml", "url = '"+fixtureHost+"/find?q={keyword}'\nkeywords = ['a', 'b']\nrecords.rows.fields.text = 'p'\n")
}

// writeFixture stores a crawl with a change in its log, an unfinished harvest,
// and a segment that is fetched but not parsed.
func writeFixture(t *testing.T, archive string) {
	site, c := fixtureCrawl(t)
	site.Page("/news", "first edition", "/")
	inject(c, fixtureHost+"/\tteam=blue")
	c.Crawl()
	assert.Contains(t, c.Try("harvest", "--dir", c.Dir, fixtureJob(c)).Stdout, "1 of 2 finished")
	site.Page("/news", "second edition", "/", "/later")
	c.Crawl("--add-days", "31", "--depth", "1")
	c.Run("fetch", generate(c))
	newShell(t, c, "").run("tar --owner=0 --group=0 --exclude=views.sql -czf '" + archive + "' crawl")
}

// Each released format has a crawl in testdata, which is never written again.
// For a new format, run this test once with TRAWL_WRITE_FIXTURE=1.
func TestStoredCrawlsOpenAndGoOn(t *testing.T) {
	t.Parallel()
	for format := 1; format <= table.Format; format++ {
		archive := filepath.Join(testenv.Root(t), "internal/test/e2e/testdata", fmt.Sprintf("format-%d.tar.gz", format))
		if _, err := os.Stat(archive); err != nil && os.Getenv("TRAWL_WRITE_FIXTURE") != "" {
			writeFixture(t, archive)
		}
		site, c := fixtureCrawl(t)
		newShell(t, c, "").run("tar -xzf '" + archive + "'")
		c.Advance(time.Until(c.Records()[fixtureHost+"/"].LastFetch) + time.Hour)

		c.Run("check", c.Dir)
		assert.Contains(t, c.Run("export", c.Dir, "pages"), "中文", "你好", "second edition")
		assert.Contains(t, c.Run("changes", c.Dir, "--diff"), "-first edition", "+second edition")
		assert.Contains(t, c.Run("explain", c.Dir, fixtureHost+"/private"), "Disallow: /private")
		assert.Contains(t, c.Run("audit", c.Dir, "--offline"), "Broken links (1)\n  "+fixtureHost+"/gone")
		c.Run("resume", c.Dir)
		assert.Equal(t, "requests to finish the segment", len(site.Log()), 0)
		assert.Contains(t, c.Run("readlinkdb", c.LinkDB, "-url", fixtureHost+"/later"), fixtureHost+"/news")

		site.Page("/find?q=b", "a later record")
		assert.Contains(t, c.Run("harvest", "--dir", c.Dir, fixtureJob(c)), "1 record from 1 page", "2 of 2 finished")
		assert.Contains(t, c.Run("export", c.Dir, "records.rows"), "a record", "a later record")

		c.Crawl("--add-days", "90")
		statuses := map[string]string{}
		for url, r := range c.Records() {
			statuses[strings.TrimPrefix(url, fixtureHost)] = string(r.Status) + r.Metadata["team"]
		}
		assert.Equal(t, "statuses", statuses, map[string]string{
			"/": "notmodifiedblue", "/news": "notmodified", "/gbk": "notmodified", "/later": "notmodified",
			"/moved": "redir_perm", "/gone": "gone", "/private": "denied", "/find?q=a": "fetched", "/find?q=b": "fetched",
		})
		c.Run("check", c.Dir)
	}
}

// Commit 725c794 made this crawl, with a search index and an unfinished harvest.
func TestAStoredIndexAndHarvestGoOn(t *testing.T) {
	t.Parallel()
	site, c := fixtureCrawl(t)
	archive := filepath.Join(testenv.Root(t), "internal/test/e2e/testdata/format-1-indexed.tar.gz")
	newShell(t, c, "").run("tar -xzf '" + archive + "'")
	c.Advance(time.Until(c.Records()[fixtureHost+"/"].LastFetch) + time.Hour)
	assert.Contains(t, c.Run("search", c.Dir, "潮汐"), fixtureHost+"/zh")
	assert.Contains(t, c.Run("search", c.Dir, "first"), fixtureHost+"/news")

	site.Page("/find?q=b", "a later record")
	assert.Contains(t, c.Run("harvest", "--dir", c.Dir, fixtureJob(c)), "1 record from 1 page", "2 of 2 finished")
	c.Run("refetch", c.Dir, "/news")
	c.Crawl("--index")
	assert.Contains(t, c.Run("search", c.Dir, "second"), fixtureHost+"/news")
	assert.Equal(t, "exit status of a search for the old text", c.Try("search", c.Dir, "first").Status, 1)

	// Pages that are parsed again join the old index, and leave it as a new one would be.
	c.Write("crawl/conf/trawl.toml", "[[content.rules]]\nignore = ['second']\n")
	segments, _ := filepath.Glob(c.Segments + "/2*")
	for _, segment := range segments {
		c.Run("parse", "--force", segment)
	}
	updated := c.Try("index", c.Dir)
	assert.Equal(t, "the index is updated, not made afresh", updated.Status == 0 && !strings.Contains(updated.Stderr, "afresh"), true)
	fresh := t.TempDir()
	c.Run("index", c.Dir, "--index-dir", fresh)
	for _, query := range []string{"潮汐", "second", `"second edition"`, "-second"} {
		assert.Equal(t, query, c.Run("search", c.Dir, "--json", "--", query), c.Run("search", c.Dir, "--json", "--index-dir", fresh, "--", query))
	}

	query := "SELECT count(*) FILTER (truncated), count(outage_since) FROM 'crawl/crawldb/current/*.parquet', 'crawl/crawldb/current/hosts/*.parquet'"
	assert.Equal(t, "later columns, by plain globs", c.SQL(query), []string{"0|0"})
	c.Run("check", c.Dir)
}
