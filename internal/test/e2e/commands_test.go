package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestMistakesGetOneLineWithTheRemedy(t *testing.T) {
	t.Parallel()
	site, c := star(t, 1), trawltest.New(t)
	inject(c, site.URL, site.URL+"/0")
	fetched, generated := generate(c, "--top-n", "1"), generate(c)
	c.Run("fetch", fetched)
	c.Write("bad/trawl.toml", "[fetch]\ndely = \"1s\"\n")
	c.Write("empty.txt", "# nothing\n")
	sh := newShell(t, c, programs(t))
	sh.env = append(sh.env, "fetched="+fetched, "generated="+generated)

	for command, want := range map[string]string{
		"parse $generated":                         "not fetched yet; run: trawl fetch " + generated,
		"updatedb crawl/crawldb $generated":        "not fetched yet; run: trawl fetch " + generated,
		"updatedb crawl/crawldb $fetched":          "not parsed yet; run: trawl parse " + fetched,
		"linkdb crawl/linkdb $fetched":             "not parsed yet; run: trawl parse " + fetched,
		"generate crawl/crawldb crawl/segments":    filepath.Base(generated) + "); run: trawl resume crawl",
		"generate nowhere crawl/segments":          "create it with: trawl inject nowhere SEEDS",
		"updatedb nowhere $fetched":                "create it with: trawl inject nowhere SEEDS",
		"updatedb crawl/crawldb --dir nowhere":     "nowhere does not exist; give --dir the folder",
		"linkdb crawl/linkdb --dir nowhere":        "nowhere does not exist; give --dir the folder",
		"fetch nowhere":                            "nowhere is not a segment; give a path that generate printed",
		"fetch $generated --partition 3":           "has no partition 3; give one from 0 to 0",
		"inject crawl/crawldb nowhere":             "nowhere does not exist; give a file of seed URLs",
		"inject crawl/crawldb empty.txt":           "no usable seed; give one http or https URL a line",
		"inject crawl/crawldb":                     "usage: inject CRAWLDB SEEDS...",
		"trawl resume nowhere":                     "start one with: trawl crawl URL --dir nowhere",
		"trawl crawl --dir nowhere":                "start one with: trawl crawl URL --dir nowhere",
		"trawl crawl seeds.txt":                    "give it as --seeds seeds.txt",
		"trawl crawl --conf nowhere":               "trawl init",
		"trawl crawl -D fetch.dely=1s":             "did you mean fetch.delay?",
		"trawl crawl --conf bad":                   "bad/trawl.toml:2: unknown key fetch.dely; did you mean fetch.delay?",
		"trawl crawl --max-page 3":                 "did you mean --max-pages?",
		"trawl crawl --depth 0":                    "give a whole number from 1 up",
		"trawl genrate":                            "did you mean generate?",
		"generate crawl/crawldb x --as-of teatime": "give a time such as",
	} {
		r := sh.try(t.Context(), command)
		if r.Status != 2 || r.Stdout != "" || strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: got %+v, want exit 2 and one line with %q", command, r, want)
		}
	}
	assert.Equal(t, "folders afterwards", strings.Fields(sh.run("ls -d */ crawl/*/")), []string{"bad/", "crawl/", "crawl/crawldb/", "crawl/segments/"})
}

func TestUnreachableSeed(t *testing.T) {
	t.Parallel()
	for want, answer := range map[string]http.HandlerFunc{
		"check the URL and that the site is up": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"http 404":                              http.NotFound,
		"-D robots.obey=false":                  func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "User-agent: *\nDisallow: /") },
	} {
		site, c := testsite.New(t), trawltest.New(t)
		site.Otherwise(answer)
		r := c.Try("crawl", "--dir", c.Dir, site.URL)
		lines := strings.Split(strings.TrimSpace(r.Stderr), "\n")
		assert.Equal(t, "exit status", r.Status, 2)
		assert.Contains(t, lines[len(lines)-1], "trawl crawl: no seed could be fetched: "+site.URL, want)

		// The remedy works at once.
		site.Page("/", "here")
		assert.Contains(t, c.Crawl(site.URL, "-D", "robots.obey=false"), "1 success")
	}
}

func TestNothingDue(t *testing.T) {
	t.Parallel()
	site, c := star(t, 1), trawltest.New(t)
	c.Crawl(site.URL)
	r := c.Try("generate", c.CrawlDB, c.Segments)
	assert.Equal(t, "generate", []string{fmt.Sprint(r.Status), r.Stdout}, []string{"1", ""})
	assert.Contains(t, r.Stderr, "the next URL falls due at", "in 22h48m")
	assert.Contains(t, c.Crawl(), "Nothing is due")
	assert.Contains(t, c.Run("resume", c.Dir), "no segment is unfinished")
	assert.Equal(t, "asked", asked(site.Log()), []string{"/", "/0"})
}

func TestSignalStopsCleanly(t *testing.T) {
	t.Parallel()
	site, c := star(t, 3), trawltest.New(t)
	site.Handle("/2", func(_ http.ResponseWriter, r *http.Request) {
		c.Write("reached", "")
		<-r.Context().Done()
	})
	r := newShell(t, c, programs(t)).try(t.Context(), "trawl crawl -D fetch.delay=0 "+site.URL+` &
		while [ ! -e reached ] && kill -0 $!; do sleep 0.05; done
		kill -TERM $!; wait $!`)
	assert.Equal(t, "exit status", r.Status, 143)
	assert.Contains(t, r.Stderr, "run the same command again")

	site.Page("/2", "back")
	c.Crawl()
	assert.Equal(t, "asked", asked(site.Log()), []string{"/", "/0", "/1", "/2", "/2"})
}

func TestNutchSpellings(t *testing.T) {
	t.Parallel()
	site, c := star(t, 2), trawltest.New(t)
	seeds := c.Write("seeds.txt", site.URL+"/\n"+site.URL+"/a.png\tnutch.score=0.5\n"+site.URL+"/z\tnutch.score=0.1")
	c.Run("inject", c.CrawlDB, seeds, "-noFilter", "-noNormalize", "-overwrite")
	c.Run("inject", c.CrawlDB, seeds, "-update")
	type report struct {
		Segment          string
		URLs, Partitions int
	}
	g := trawltest.JSON[report](c, "generate", c.CrawlDB, c.Segments, "-topN", "2", "-numFetchers", "3", "-adddays", "1", "-noFilter")
	assert.Equal(t, "generate", g, report{g.Segment, 2, 3})
	c.Run("fetch", g.Segment, "-threads", "2")
	c.Run("parse", g.Segment, "-noFilter", "-noNormalize")
	c.Run("updatedb", c.CrawlDB, "-dir", c.Segments, "-noAdditions")
	assert.Contains(t, c.Run("invertlinks", c.LinkDB, "-dir", c.Segments, "-noFilter", "-noNormalize"), "holds 2 links")
	assert.Equal(t, "asked", asked(site.Log()), []string{"/", "/a.png"})
	assert.Equal(t, "URLs", keys(statuses(c, site)), []string{"/", "/a.png", "/z"})
}

func TestWhereSettingsAreFound(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	sh := newShell(t, c, programs(t))
	agent := func(env, flags string) string {
		site := star(t, 0)
		sh.run(env + " trawl crawl -D fetch.delay=0 " + flags + " " + site.URL)
		name, _, _ := strings.Cut(site.Log()[0].Header.Get("User-Agent"), "/")
		return name
	}
	assert.Equal(t, "with no conf", agent("", ""), "trawl")
	for _, step := range []struct{ name, dir, env, flags string }{
		{"here", "conf", "", ""},
		{"crawl", "crawl/conf", "", ""},
		{"variable", "a", "TRAWL_CONF=a", ""},
		{"flag", "b", "TRAWL_CONF=a", "--conf b"},
	} {
		c.Write(step.dir+"/trawl.toml", fmt.Sprintf("agent.name = %q", step.name))
		assert.Equal(t, "with "+step.dir, agent(step.env, step.flags), step.name)
	}
	assert.Equal(t, "with -D", agent("", "--conf b -D agent.name=define"), "define")
	assert.Contains(t, sh.run("trawl crawl 2>&1"), "settings differ", "agent.name was define, is crawl")
}

func TestInitWritesTheDefaultsAndKeepsEdits(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	edited := c.Write("crawl/conf/regex-urlfilter.txt", "+.")
	assert.Contains(t, c.Run("init", c.Dir), "kept "+edited)
	for name, want := range map[string]string{"regex-urlfilter.txt": "+.", "trawl.toml": source(t, "conf/trawl.toml")} {
		got, _ := os.ReadFile(filepath.Join(c.Dir, "conf", name))
		assert.Equal(t, name, string(got), want)
	}
}

func TestInjectReportsBadLinesAndTakesTheRest(t *testing.T) {
	t.Parallel()
	c := trawltest.New(t)
	file := c.Write("seeds/a.txt", "# news\nexample.test\nhttp://[\nhttps://EXAMPLE.test/#top\n"+
		"https://example.test/b\tnutch.score=2.5\tnutch.fetchInterval.fixed=3600\tteam=blue\nhttps://example.test/c.png\n")
	link := filepath.Join(filepath.Dir(file), "dangling")
	if err := os.Symlink("nowhere", link); err != nil {
		t.Fatal(err)
	}
	r := c.Try("inject", c.CrawlDB, filepath.Dir(file))
	assert.Equal(t, "exit status", r.Status, 0)
	assert.Contains(t, r.Stderr, file+":3: ", file+":6: ", link+": not a regular file")
	assert.Contains(t, r.Stdout, "injected 2 new URLs", "1 repeated")

	const b = "https://example.test/b"
	describe := func() string {
		r := c.Records()[b]
		return fmt.Sprint(r.Score, r.Interval, r.Fixed, r.Metadata)
	}
	assert.Equal(t, "URLs", keys(c.Records()), []string{"https://example.test/", b})
	other := c.Write("other.txt", b+"\tnutch.score=7\tdesk=3")
	for _, step := range [][2]string{
		{"--json", "2.5 1h0m0s true map[team:blue]"},
		{"--update", "7 1h0m0s true map[desk:3 team:blue]"},
		{"--overwrite", "7 0s false map[desk:3]"},
	} {
		c.Run("inject", c.CrawlDB, other, step[0])
		assert.Equal(t, "after inject "+step[0], describe(), step[1])
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	for file, command := range map[string]string{
		"crawldb/current/_manifest.json": "generate crawldb segments",
		"linkdb/current/_manifest.json":  "linkdb linkdb --dir segments",
		"segments/*/_segment.json":       "parse segments/*",
	} {
		c := trawltest.New(t)
		c.Crawl(star(t, 0).URL)
		names, _ := filepath.Glob(filepath.Join(c.Dir, file))
		text, err := os.ReadFile(names[0])
		if err == nil {
			err = os.WriteFile(names[0], regexp.MustCompile(`"format": ?\d+`).ReplaceAll(text, []byte(`"format": 999`)), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		r := newShell(t, c, programs(t)).try(t.Context(), "cd crawl; "+command)
		assert.Equal(t, command, r.Status, 2)
		assert.Contains(t, r.Stderr, "format version 999", "install a newer Trawl")
	}
}

func TestCrawlFolderCanBeMoved(t *testing.T) {
	t.Parallel()
	for _, move := range []string{"mv $old .", "cp -a $old .", "tar -C $old/.. -cf - crawl | tar -xf -"} {
		site, old, c := star(t, 2), trawltest.New(t), trawltest.New(t)
		old.Crawl(site.URL, "--depth", "1")
		generate(old)
		newShell(t, c, programs(t)).run("old=" + old.Dir + "; " + move + "; rm -rf $old")
		assert.Contains(t, c.Crawl(), "2 success", "holds 3 URLs (0 not tried yet) and 2 links")
		assert.Contains(t, c.Crawl("--add-days", "31"), "3 notmodified")
	}
}
