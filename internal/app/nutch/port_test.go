package nutch_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/trawltest"
)

func load(t *testing.T, dir string) *conf.Settings {
	t.Helper()
	settings, err := conf.Load(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

// files returns the text of each file of a folder, by its name.
func files(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	paths, _ := filepath.Glob(dir + "/*")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[filepath.Base(path)] = string(text)
	}
	return all
}

func TestPortCarriesOverAndListsTheRest(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	from := writeSite(c, "nutch/conf", "http.agent.name=007", `http.agent.description=图书馆 "C:\bot"`, "http.timeout=${nowhere}",
		"http.proxy.password="+password, "fetcher.threads.fetch=1000000", "odd&#10;[robots]&#10;obey=false", "urlfilter.regex.file=mine.txt")
	c.Write("nutch/conf/mine.txt", "\ufeff+^http://a\\.test/\r\n")
	c.Write("nutch/conf/regex-normalize.xml", "<regex-normalize/>")
	c.Write("nutch/conf/index-writers.xml", writers("http://solr.test/solr/nutch"))
	out := c.Run("init", c.Dir, "--from-nutch", filepath.Dir(from))
	assert.Contains(t, out, "http.timeout: ${nowhere} is not set", "http.proxy.password: ", "fetcher.threads.fetch: ", "<mapping> is not applied",
		"does not turn on csv_1, elastic_1", "trawl sync crawl --to 'solr+http://ada:${env:SOLR_1_PASSWORD}@solr.test/solr/nutch'")

	s, want := load(t, c.Dir+"/conf"), conf.Default()
	assert.Equal(t, "agent", s.Agent, conf.Agent{Name: "007", Contact: `图书馆 "C:\bot"`})
	want.Fetch.Delay = 5 * time.Second
	assert.Equal(t, "fetch", s.Fetch, want.Fetch)
	assert.Equal(t, "scope, robots and schedule", []any{s.Scope.Mode, s.Robots.Obey, s.Schedule.Kind}, []any{"any", true, "fixed"})
	written := files(t, c.Dir+"/conf")
	assert.Equal(t, "filter", written["regex-urlfilter.txt"], "\ufeff+^http://a\\.test/\r\n")
	assert.Equal(t, "normaliser", written["regex-normalize.xml"], "<regex-normalize/>")
	for _, text := range written {
		out += text
	}
	out += c.Run("init", c.Dir, "--from-nutch", from, "--json")
	assert.Equal(t, "a password is shown or copied", strings.Contains(out, "s3cr"), false)
}

func TestPortGuessesNeitherPaceNorScope(t *testing.T) {
	t.Parallel()
	for _, delay := range []string{"ten", "${env.UNSET}", "${fetcher.server.delay}"} {
		c := trawltest.New(t)
		refused(t, c.Try("init", c.Dir, "--from-nutch", writeSite(c, "nutch", "fetcher.server.delay="+delay)), "nutch-site.xml:2: fetcher.server.delay: ")
		assert.Equal(t, "written", files(t, c.Dir+"/conf"), map[string]string{})
	}
	for _, lost := range []string{"plugin.includes=urlfilter-(regex|fast)", "plugin.includes=urlfilter-domain", "urlfilter.regex.file=gone.txt"} {
		c := trawltest.New(t)
		c.Write("nutch/regex-urlfilter.txt", "+.")
		assert.Contains(t, c.Run("init", c.Dir, "--from-nutch", writeSite(c, "nutch", lost, "db.ignore.external.links=false")), `set scope.mode to "any"`)
		assert.Equal(t, "scope with "+lost, load(t, c.Dir+"/conf").Scope.Mode, "host")
	}
}

func TestPortCarriesOverTheOtherFilters(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	c.Write("nutch/regex-urlfilter.txt", "+.")
	c.Write("nutch/domain-urlfilter.txt", "\ufeff# ours\r\nA.test\r\na.test\r\n\r\nwww.b.test\r\nexample\r\n")
	c.Write("nutch/domaindenylist-urlfilter.txt", "shop.a.test")
	c.Write("nutch/suffix-urlfilter.txt", "+PI\n.PDF\n")
	from := writeSite(c, "nutch", "plugin.includes=urlfilter-(regex|domain|domaindenylist|prefix|suffix)", "urlfilter.prefix.rules=http://")
	c.Run("init", c.Dir, "--from-nutch", from)
	kept := []string{"http://a.test:81/", "http://x.y.a.test/?f=a.pdf", "http://www.b.test/", "http://c.example/"}
	dropped := []string{"http://b.test/", "http://x.www.b.test/", "http://aa.test/", "http://shop.a.test/", "https://a.test/", "http://a.test/a.Pdf?x"}
	c.Run("inject", c.CrawlDB, c.Write("seeds.txt", strings.Join(append(dropped, kept...), "\n")))
	records := c.Records()
	assert.Equal(t, "URLs", len(records), len(kept))
	for _, url := range kept {
		assert.Equal(t, "stored", records[url].URL, url)
	}
}

func TestPortReplacesNothingSilentlyAndEndsTheWarning(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	dir := writeSite(c, "crawl/conf", "fetcher.server.delay=7")
	c.Write("crawl/conf/regex-urlfilter.txt", "+.")
	c.Write("crawl/conf/index-writers.xml", writers("http://solr.test/solr/nutch"))
	port := []string{"init", "--from-nutch", dir, "--conf", dir}
	warning := func() string { return c.Try("plugins", c.Dir).Stderr }
	assert.Contains(t, warning(), "nutch-site.xml is not read", "trawl "+strings.Join(port, " ")+"\n")

	nutchs := files(t, dir)
	c.Run(port...)
	assert.Equal(t, "warning after init", warning(), "")
	first := files(t, dir)
	nutchs["trawl.toml"] = first["trawl.toml"]
	assert.Equal(t, "files", first, nutchs)
	assert.Contains(t, c.Run(port...), "kept "+dir+"/trawl.toml")

	writeSite(c, "crawl/conf", "fetcher.server.delay=9")
	assert.Contains(t, warning(), "has changed since", "--force")
	refused(t, c.Try(port...), "would replace "+dir+"/trawl.toml")
	assert.Equal(t, "delay after the refusal", load(t, dir).Fetch.Delay, 7*time.Second)
	c.Run(append(port, "--force")...)
	assert.Equal(t, "delay", load(t, dir).Fetch.Delay, 9*time.Second)
	assert.Equal(t, "the copy", files(t, dir)["trawl.toml.old"], first["trawl.toml"])

	c.Write("crawl/conf/trawl.toml", "fetch.delay = '2s'")
	assert.Contains(t, warning(), "nutch-site.xml is not read")
	refused(t, c.Try("init", c.Dir, "--from-nutch", c.Dir+"/crawldb"), "there is no nutch-site.xml")
}
