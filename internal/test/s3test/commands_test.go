package s3test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func smallSite(t *testing.T) *testsite.Site {
	site := testsite.New(t)
	site.Page("/", "home", "/a", "/b", "/gone")
	site.Page("/a", "潮汐表 tides", "/", "/b")
	site.Page("/b", "harbour", "/a")
	return site
}

// contents is what a crawl holds, times aside.
func contents(c *trawltest.Crawl) string {
	type row struct {
		URL, Status, Signature, Text, Anchor, Change string
		From                                         string `json:"from_url"`
		To                                           string `json:"to_url"`
		Depth                                        int
		Score, Rank                                  float64
	}
	var lines []string
	for _, table := range []string{"urls", "pages", "links", "changes"} {
		for _, r := range trawltest.JSON[[]row](c, "export", c.Dir, table) {
			lines = append(lines, fmt.Sprint(table, r))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestEveryCommandDoesOnS3WhatItDoesOnDisk(t *testing.T) {
	t.Parallel()
	site, disk := smallSite(t), trawltest.New(t)
	bucket, _ := newCrawl(t)
	// both runs a command line in which $ is the crawl and @ its latest segment.
	latest := map[*trawltest.Crawl]string{}
	both := func(line string, want ...string) {
		t.Helper()
		for _, c := range []*trawltest.Crawl{disk, bucket} {
			names := strings.NewReplacer("$", c.Dir, "@", latest[c], "URL", site.URL, "LOCAL", filepath.Dir(c.Write("local/file", "")))
			out := c.Run(strings.Fields(names.Replace(line))...)
			if assert.Contains(t, out, want...); strings.Contains(strings.ReplaceAll(out, "s3://", ""), "s3:") {
				t.Errorf("%s mangles a path:\n%s", line, out)
			}
			if strings.HasPrefix(line, "generate") {
				latest[c] = out
				assert.Contains(t, out, c.Segments+"/")
			}
		}
	}
	both("inject $/crawldb " + disk.Write("seeds", site.URL))
	both("generate $/crawldb $/segments/ --partitions 2")
	both("fetch @")
	both("parse @/")
	both("parse @ --force")
	both("updatedb $/crawldb @")
	both("linkdb $/linkdb --dir $/segments")
	both("generate $/crawldb $/segments")
	both("resume $")
	site.Page("/b", "harbour closed", "/a", "/twin")
	site.File("/twin", "text/html", `<title>/a</title><p>潮汐表 tides</p><p><a href="/">to /</a></p><p><a href="/b">to /b</a></p>`)
	both("refetch $ /b")
	both("crawl --dir $")
	both("changes $ --diff", "+harbour closed")
	both("dedup $")
	both("rank $")
	both("status $", "duplicate")
	both("explain $ URL/gone", "404")
	both("audit $ --recheck", "/gone  http 404")
	both("readdb $/crawldb --url URL/a", "fetched")
	both("readlinkdb $/linkdb --url URL/b", site.URL+"/a")
	both("readseg --get @ URL/a", "潮汐表")
	both("index $ --index-dir LOCAL/index")
	both("search $ 潮汐 --index-dir LOCAL/index", site.URL+"/a")
	equal(t, contents(bucket), contents(disk))
	both("rollback $")
	site.Page("/find?q=a", "a record")
	for _, c := range []*trawltest.Crawl{disk, bucket} {
		c.Write("local/job.toml", "url = '"+site.URL+"/find?q={keyword}'\nkeywords = ['a']\nrecords.rows.fields.text = 'p'\n")
	}
	both("harvest LOCAL/job.toml --dir $", "1 record")
	both("gc $ --keep 0", "1 superseded page")
	both("export $ records.rows", "a record")
	both("check $", "no damage")
	equal(t, contents(bucket), contents(disk))
	for _, line := range [][]string{{"index", bucket.Dir}, {"search", bucket.Dir, "tides"}, {"crawl", "--dir", bucket.Dir, "--index"}} {
		assert.Contains(t, bucket.Try(line...).Stderr, "--index-dir", bucket.Dir)
	}
}

func TestMistakenPathsAreRefused(t *testing.T) {
	t.Parallel()
	c, _ := newCrawl(t)
	other, _ := newCrawl(t)
	site := smallSite(t)
	c.Crawl(site.URL, "--depth", "1")
	other.Run("inject", other.CrawlDB, c.Write("seeds", site.URL))
	uploaded := server(t).Dir()
	write(t, c.World.Store, uploaded, "crawldb/versions/00000001/_manifest.json")
	for want, line := range map[string][]string{
		"holds no crawl":          {"status", c.Dir + "2"},
		"did you mean " + c.Dir:   {"status", c.CrawlDB},
		"write s3://BUCKET":       {"crawl", site.URL, "--dir", "s3:/trawl/crawl"},
		"s3a:/trawl/crawl":        {"crawl", site.URL, "--dir", "s3a://trawl/crawl"},
		"S3:/trawl/crawl":         {"crawl", site.URL, "--dir", "S3://trawl/crawl"},
		"is a part of a crawl":    {"harvest", c.Write("job.toml", "url = '"+site.URL+"'\nrecords.rows.fields.title = 'title'\n"), "--dir", c.Segments},
		"names no bucket":         {"status", "s3://"},
		"has no bucket nonesuch":  {"crawl", site.URL, "--dir", "s3://nonesuch/crawl"},
		"never read from S3":      {"init", c.Dir},
		"cannot export to s3://":  {"export", c.Dir, "urls", "--to", c.Dir + ".csv"},
		"belongs to the crawl in": {"updatedb", other.CrawlDB, "--dir", c.Segments},
		"laid out as on a disk":   {"crawl", site.URL, "--dir", uploaded},
	} {
		r := c.Try(line...)
		equal(t, r.Status, 2)
		assert.Contains(t, r.Stderr, want)
	}
}

func TestCookiesStayOutOfTheBucket(t *testing.T) {
	t.Parallel()
	site, cache := testsite.New(t), t.TempDir()
	site.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "session=hush; Max-Age=9999")
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, `<a href="/next">next</a>`)
	})
	site.Handle("/next", func(_ http.ResponseWriter, r *http.Request) { equal(t, r.Header.Get("Cookie"), "session=hush") })
	c, _ := newCrawl(t)
	c.World.Getenv = func(name string) string { return map[string]string{"XDG_CACHE_HOME": cache}[name] }
	c.Crawl(site.URL, "--depth", "1")
	assert.Contains(t, c.Crawl(), "1 success")
	if files := tree(t, c.World.Store, c.Dir); strings.Contains(files, "cookies") {
		t.Errorf("the bucket holds %s", files)
	}
	jars, _ := filepath.Glob(cache + "/trawl/*/.cookies.json")
	equal(t, len(jars), 1)
	for _, name := range []string{jars[0], filepath.Dir(jars[0])} {
		info, err := os.Stat(name)
		must(t, err)
		equal(t, info.Mode().Perm()&0o077, 0)
	}
}

// shell runs a script in an empty folder, with the programs on its path.
func shell(t *testing.T, script string) string {
	t.Helper()
	bin, dir := t.TempDir(), t.TempDir()
	self, err := os.Executable()
	must(t, err)
	for name := range programs {
		must(t, os.Symlink(self, bin+"/"+name))
	}
	must(t, os.WriteFile(bin+"/trawl.toml", []byte("fetch.delay = '0s'\n"), 0o666))
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append([]string{"PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TRAWL_CONF=" + bin, testenv.RaceOptions()}, server(t).Env()...)
	if strings.Contains(script, "duckdb") {
		cmd.Env = append(cmd.Env, "REAL_DUCKDB="+testenv.Program(t, "duckdb"))
	}
	out, err := cmd.CombinedOutput()
	if _, statErr := os.Stat(dir + "/s3:"); err != nil || statErr == nil {
		t.Fatalf("%s: %v, or it left a folder called s3:\n%s", script, err, out)
	}
	return string(out)
}

func TestDocExamples(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(testenv.Root(t) + "/docs/s3.md")
	must(t, err)
	script := ""
	for _, block := range regexp.MustCompile("(?ms)^```sh\n(.*?)^```$").FindAllStringSubmatch(string(page), -1) {
		script += block[1]
	}
	names := strings.NewReplacer("https://example.com", smallSite(t).URL, "s3://bucket", server(t).Dir())
	assert.Contains(t, shell(t, names.Replace(script)), "│ fetched │", "copied")
}

func TestViewsFollowEachCommit(t *testing.T) {
	t.Parallel()
	site := smallSite(t)
	c, _ := crawlAt(t, server(t).Dir()+"/it's 汉")
	counts := func() string {
		return shell(t, `trawl copy "`+c.Dir+`/views.sql" . >/dev/null; duckdb -bail -init views.sql -list -noheader -c "SELECT 'counts',
			(SELECT count(*) FROM urls), (SELECT count(text) FROM pages), (SELECT count(*) FROM links), (SELECT count(*) FROM changes), (SELECT count(*) FROM fetches)"`)
	}
	c.Run("inject", c.CrawlDB, c.Write("seeds", site.URL))
	assert.Contains(t, counts(), "counts|1|0|0|0|0\n")
	assert.Contains(t, shell(t, `trawl copy "`+c.Dir+`/views.sql" v.sql; duckdb -init v.sql -list -c "SELECT getvariable('s3_endpoint'), getvariable('s3_use_ssl'), getvariable('s3_url_style')"`),
		"\n"+strings.TrimPrefix(server(t).URL, "http://")+"|false|path\n")
	_, hint, _ := strings.Cut(c.Crawl(), "Look inside:\n")
	assert.Contains(t, shell(t, hint), "│ fetched │")
	segment := c.Run("generate", c.CrawlDB, c.Segments, "--add-days", "31")
	site.Page("/b", "harbour closed")
	c.Run("fetch", segment, "--parse")
	c.Run("updatedb", c.CrawlDB, segment)
	c.Run("linkdb", c.LinkDB, segment)
	assert.Contains(t, counts(), "counts|4|3|5|4|8\n")
	c.Advance(time.Hour)
	c.Run("gc", c.Dir, "--keep", "0")
	assert.Contains(t, counts(), "counts|4|3|5|4|8\n")
	if text := read(t, c.World.Store, storage.Join(c.Dir, "views.sql")); strings.Contains(text, server(t).Secret) {
		t.Error("views.sql holds the secret key")
	}
}
