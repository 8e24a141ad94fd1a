package serve_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/inspect/changes"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestChangesOfEachRun(t *testing.T) {
	site, c := testsite.New(t), trawltest.New(t)
	article := func(path string, paragraphs ...string) {
		site.File(path, "text/html", "<title>Harbour</title><article><p>"+strings.Join(paragraphs, "<p>"))
	}
	long := func(words string) (paragraphs []string) {
		for i := range 400 {
			paragraphs = append(paragraphs, fmt.Sprint(i, strings.Repeat(words, 8)))
		}
		return paragraphs
	}
	site.Page("/", "home", "/ferry", "/long", "/lost", "/moved")
	article("/ferry", "The ferry leaves at six, and a ticket costs five pounds.")
	article("/long", long(" before the storm")...)
	site.Page("/lost", "soon gone")
	site.Page("/moved", "soon elsewhere")
	c.Crawl(site.URL)
	c.Advance(time.Minute)
	article("/ferry", "The pier is closed for repairs.", "The ferry leaves at ten, and a ticket costs nine pounds.")
	article("/long", long(" after a flood")...)
	site.Status("/lost", http.StatusNotFound)
	site.Redirect("/moved", http.StatusMovedPermanently, "/ferry")
	c.Crawl("--all")
	c.Advance(time.Minute)
	c.Try("crawl", "--dir", c.Dir) // nothing is due

	t.Run("the command", func(t *testing.T) {
		if r := c.Try("changes", c.Dir); r.Stdout != "" || !strings.Contains(r.Stderr, "--runs") {
			t.Errorf("after a run with nothing due: %+v", r)
		}
		runs := strings.Split(c.Run("changes", c.Dir, "--runs"), "\n")
		for i, want := range []string{"2 changed, 2 removed", "5 added"} {
			flags, summary, _ := strings.Cut(runs[i], "\t")
			counts := trawltest.JSON[changes.Counts](c, append([]string{"changes", c.Dir}, strings.Fields(flags)...)...)
			assert.Equal(t, flags, []string{summary, counts.Summary()}, []string{want, want})
		}
		got := c.Run("changes", c.Dir, "--words", "--since", strings.Fields(runs[0])[1])
		for _, want := range []string{"at {+ten+}, and", "/lost\n", "/moved\tredirects\t" + site.URL + "/ferry"} {
			assert.Equal(t, want+" is printed", strings.Contains(got, want), true)
		}
	})

	t.Run("in a browser", func(t *testing.T) {
		skipUnlessFull(t)
		b, s := newTab(t), start(t, c)
		b.open(s.url + "/changes")
		b.shows("The latest run fetched nothing")
		edits := []string{"All 4", "Added 0", "Changed 2", "Removed 2"}
		assert.Equal(t, "the last run that changed something", b.texts(".tabs a"), edits)
		assert.Equal(t, "marks", b.texts(".changes li:nth-child(1) mark"), []string{"six", "five", "ten", "nine"})
		assert.Equal(t, "fates", b.texts(".fate"), []string{"Gone", "Now redirects to " + site.URL + "/ferry"})
		const inView = `[".minus", ".plus"].map(side => {
			const diff = document.querySelector(".changes li:nth-child(2) .diff")
			return diff.querySelector(side).getBoundingClientRect().top < diff.getBoundingClientRect().bottom
		})`
		assert.Equal(t, "both sides of a long diff are in view", b.read(inView), "true,true")
		b.shows("The diff is shortened")

		printed := b.texts("#period")[0]
		b.read("document.querySelector('[name=run]').selectedIndex = 1")
		b.follow("#runs button")
		assert.Equal(t, "the first run", b.texts(".tabs a"), []string{"All 5", "Added 5", "Changed 0", "Removed 0"})

		b.fill("[name=since]", "last Tuesday")
		b.follow("#times button")
		b.shows("Since: give a segment")
		assert.Equal(t, "the form after a mistake", b.read("document.querySelector('[name=since]').value"), "last Tuesday")
		for _, typed := range []string{printed, strings.TrimPrefix(printed, "since ")} {
			b.fill("[name=since]", typed)
			b.follow("#times button")
			assert.Equal(t, typed, b.texts(".tabs a"), edits)
		}
	})

	t.Run("with a damaged segment", func(t *testing.T) {
		names, _ := filepath.Glob(c.Segments + "/*/_segment.json")
		latest := names[len(names)-1]
		sound, _ := os.ReadFile(latest)
		name := strings.TrimPrefix(latest, filepath.Dir(c.Dir)+"/")
		c.Write(name, "{")
		defer c.Write(name, string(sound))
		s := start(t, c)
		assert.Equal(t, "the pages", s.texts("/changes", ".changes .badge"), []string{"changed", "changed", "removed", "removed"})
		assert.Equal(t, "the file is named", strings.Contains(s.page("/changes").Find("#damage").Text(), latest), true)
	})

	t.Run("without a record of the runs", func(t *testing.T) {
		c.Write("crawl/_last_crawl.json", "{}")
		c.Advance(time.Hour)
		site.Page("/", "a new home")
		c.Crawl("--all")
		c.Write("crawl/_last_crawl.json", "{}")
		var got []string
		for _, run := range trawltest.JSON[struct{ Runs []changes.PastRun }](c, "changes", c.Dir, "--runs").Runs {
			got = append(got, run.Summary())
		}
		assert.Equal(t, "runs parted by a pause", got, []string{"1 changed", "5 added, 2 changed, 2 removed"})
	})
}
