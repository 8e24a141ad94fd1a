package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/trawl/internal/content/markdown"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestNightlyMakefileKeepsACorpusCurrent(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "make")
	site, c := testsite.New(t), trawltest.New(t)
	c.Write("Makefile", source(t, "examples/Makefile"))
	c.Write("seeds.txt", site.URL)
	c.Write("conf/trawl.toml", "fetch.delay = \"0\"\n")
	night := func(number int) trawltest.Result {
		return newShell(t, c, later(t, time.Duration(number)*day)).try(t.Context(), "LC_ALL=C make KEEP=1d")
	}
	goodNight := func(number int, synced string) {
		t.Helper()
		r := night(number)
		assert.Equal(t, "exit status after "+r.Stderr, r.Status, 0)
		assert.Contains(t, r.Stdout, "synced corpus: "+synced)
	}
	// file returns a page's Markdown, or "" if it has no file.
	file := func(path string) string {
		text, _ := os.ReadFile(filepath.Join(filepath.Dir(c.Dir), "corpus", markdown.FileName(site.URL+path)))
		return string(text)
	}

	site.Page("/", "The notices of the harbour", "/tides", "/boats", "/fees", "/ferry")
	site.Page("/tides", "High water is at five to seven in the morning.")
	site.Page("/boats", "Four boats are moored at the quay.")
	site.Page("/fees", "A mooring costs nine pounds a night.")
	site.Page("/ferry", "The ferry leaves from the north quay.")
	goodNight(0, "5 pages added")
	firstSegments, err := filepath.Glob(c.Segments + "/2*")
	if err != nil {
		t.Fatal(err)
	}

	site.Page("/", "The latest notices of the harbour", "/tides", "/boats", "/fees", "/ferry", "/moving")
	site.Page("/tides", "High water is at noon, and low water at six.")
	site.Page("/moving", "The harbour office is moving to the old mill.")
	site.Status("/ferry", http.StatusGone)
	goodNight(1, "1 page added, 2 replaced, 1 deleted, 2 unchanged")
	assert.Contains(t, file("/tides"), "at noon")
	assert.Contains(t, file("/moving"), "old mill")
	assert.Equal(t, "file of the ferry", file("/ferry"), "")

	goodNight(2, "0 pages added, 0 replaced, 0 deleted, 5 unchanged")
	goodNight(4, "0 pages added, 0 replaced, 0 deleted, 5 unchanged")
	if _, err := os.Stat(firstSegments[0]); err == nil {
		t.Errorf("gc has left %s, whose only page was replaced", firstSegments[0])
	}

	// A night on which the site refuses everything raises the alarm, and costs no file.
	for _, path := range []string{"/", "/tides", "/boats", "/fees", "/moving"} {
		site.Status(path, http.StatusForbidden)
	}
	r := night(5)
	assert.Contains(t, r.Stdout, "0 deleted, 5 unchanged")
	assert.Contains(t, r.Stderr, "Error 3")
	assert.Contains(t, r.Stdout, "blocked: 127.0.0.1")
	assert.Contains(t, file("/boats"), "Four boats")

	// The site comes back with three of its five pages hidden, which takes a person's word.
	site.Page("/", "The notices of the harbour", "/tides", "/boats", "/fees", "/moving")
	site.Page("/fees", "A mooring costs nine pounds a night.")
	for _, path := range []string{"/tides", "/boats", "/moving"} {
		site.File(path, "text/html", `<meta name="robots" content="noindex"><p>A draft of `+path)
	}
	assert.Contains(t, night(6).Stderr, "would delete 3 of the 5 pages")
	assert.Contains(t, file("/boats"), "Four boats")
	newShell(t, c, later(t, 6*day)).run("make sync SYNC_FLAGS=--force")
	assert.Equal(t, "file of the boats", file("/boats"), "")
	goodNight(7, "0 pages added, 0 replaced, 0 deleted, 2 unchanged")
}
