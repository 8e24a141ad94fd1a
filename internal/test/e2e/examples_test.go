package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestMakeBuildsSevenPrograms(t *testing.T) {
	t.Parallel()
	sh := newShell(t, trawltest.New(t), programs(t))
	names := strings.Fields(sh.run("ls " + programs(t)))
	assert.Equal(t, "programs", names, []string{"fetch", "generate", "inject", "linkdb", "parse", "trawl", "updatedb"})
	for _, name := range names {
		assert.Contains(t, sh.run(name+" --version"), name+" version ")
	}
}

// inRepository returns a shell at the top of the repository that can build.
func inRepository(t *testing.T, env ...string) *shell {
	programs(t) // so that nothing is compiled twice at once
	return &shell{t: t, dir: testenv.Root(t), env: append(append(os.Environ(), "MAKEFLAGS="), env...)}
}

func TestInstalledProgramCrawlsFromAnyFolder(t *testing.T) {
	t.Parallel()
	bin, site, c := t.TempDir(), star(t, 1), trawltest.New(t)
	inRepository(t, "GOBIN="+bin).run("go install ./cmd/trawl")
	out := newShell(t, c, bin).run(bin + "/trawl crawl " + site.URL)
	assert.Contains(t, out, "Fetched 2 URLs", `duckdb -c "SELECT status`)
	assert.Equal(t, "statuses", statuses(c, site), map[string]crawldb.Status{"/": crawldb.Fetched, "/0": crawldb.Fetched})
}

func TestDemo(t *testing.T) {
	t.Parallel()
	sh := inRepository(t, "TMPDIR="+t.TempDir())
	// The demo's other flags only turn optimisation off, which would compile every
	// dependency again. So they are checked by a dry run.
	sh.run("GOFLAGS=-n make demo BIN=" + t.TempDir())
	out := sh.run("make demo DEMOFLAGS=-tags=slim BIN=" + t.TempDir())
	assert.Contains(t, regexp.MustCompile(` +`).ReplaceAllString(out, " "),
		"/tides.html fetched 24 days Tides High water is at 06:55", "/boats.html notmodified 42 days Boats Four", "/ferry.html gone")
}

func TestShellLoopAndQueries(t *testing.T) {
	t.Parallel()
	site, c := demoSite(t), trawltest.New(t)
	for _, name := range []string{"loop.sh", "queries.sql"} {
		c.Write(name, source(t, "examples/"+name))
	}
	c.Write("seeds.txt", site.URL)
	c.Write("conf/trawl.toml", "fetch.delay = \"0\"\n")
	sh := newShell(t, c, programs(t))

	sh.run("sh loop.sh seeds.txt 1")
	assert.Equal(t, "asked at depth 1", asked(site.Log()), []string{"/"})
	generate(c) // as if a run had been cut short
	sh.run("sh loop.sh seeds.txt 9")
	assert.Equal(t, "asked in all", asked(site.Log()), []string{"/", "/birds", "/birds/", "/birds/terns.html", "/boats.html", "/ferry.html", "/tides.html"})

	testenv.Program(t, "duckdb")
	assert.Contains(t, strings.ReplaceAll(sh.run("duckdb -bail -list < queries.sql"), site.URL, ""),
		"fetched|5\n", "/tides.html|Tides|Tides", "/ferry.html|404|/boats.html|ferry timetable\n", "/tides.html|3|",
		"filter|1|/quay.jpg\n", "|text/html; charset=utf-8\n", "|1.0\n")
}

func TestExamplesFailWhenAStepDoes(t *testing.T) {
	t.Parallel()
	for _, example := range []struct{ name, command, failing string }{
		{"loop.sh", "sh loop.sh seeds.txt 3", "generate"},
		{"Makefile", "make", "crawl"},
		{"Makefile", "make", "sync"},
	} {
		c := trawltest.New(t)
		c.Write(example.name, source(t, "examples/"+example.name))
		c.Write("seeds.txt", star(t, 0).URL)
		bin := script(t, t.TempDir(), "trawl", `test "$1" != `+example.failing+` || exit 2; exec `+programs(t)+`/trawl "$@"`)
		assert.Equal(t, "exit status of "+example.name, newShell(t, c, bin).try(t.Context(), example.command).Status, 2)
	}
}

// script writes a program into dir, and returns dir. A child process does the
// writing: a file that a parallel test's fork holds open cannot be run.
func script(t *testing.T, dir, name, text string) string {
	sh := &shell{t: t, dir: dir}
	sh.run(fmt.Sprintf("cat > %s <<'END'\n#!/bin/sh\n%s\nEND\nchmod +x %[1]s", name, text))
	return dir
}

// later returns a folder with a trawl whose clock runs ahead.
func later(t *testing.T, shift time.Duration) string {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return script(t, t.TempDir(), "trawl", fmt.Sprintf(`%s=%s exec '%s' "$@"`, clockShift, shift, self))
}

func TestNightlyMakefilePicksUpNewArticles(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "make")
	for name, killAt := range map[string]string{"whole": "", "killed at the front page": "/", "killed among the articles": "/b"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, c := testsite.New(t), trawltest.New(t)
			c.Write("Makefile", source(t, "examples/Makefile"))
			c.Write("seeds.txt", site.URL)
			want := map[string]crawldb.Status{"/": crawldb.Fetched}
			publish := func(articles ...string) {
				site.Page("/", "Today's news", articles...)
				for _, article := range articles {
					site.Page(article, "A story", "/")
					want[article] = crawldb.Fetched
				}
			}

			publish("/a", "/b")
			ctx, kill := context.WithCancel(t.Context())
			defer kill()
			if killAt != "" {
				site.Handle(killAt, func(_ http.ResponseWriter, r *http.Request) {
					kill()
					<-r.Context().Done()
				})
			}
			if r := newShell(t, c, later(t, 0)).try(ctx, "make"); (r.Status == 0) != (killAt == "") || (ctx.Err() == nil) != (killAt == "") {
				t.Fatalf("first night: %+v", r)
			}

			publish("/a", "/b", "/c")
			// The job starts a little earlier than the night before, and takes only what is due.
			newShell(t, c, later(t, day-10*time.Minute)).run("make CRAWL_FLAGS=")
			assert.Equal(t, "statuses", statuses(c, site), want)
			if _, err := os.Stat(filepath.Join(c.LinkDB, "current")); err != nil {
				t.Error(err)
			}
		})
	}
}
