package audit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
	"example.com/trawl/internal/text/display"
)

// world is a crawl of one site.
type world struct {
	*trawltest.Crawl
	t    *testing.T
	site *testsite.Site
	// seen is how much of the site's log has been looked at.
	seen int
}

func newWorld(t *testing.T) *world {
	return &world{Crawl: trawltest.New(t), t: t, site: testsite.New(t)}
}

// html serves a page whose title is its path.
func (w *world) html(path, body string) {
	w.site.File(path, "text/html; charset=utf-8", "<!doctype html><title>"+path+"</title>"+body)
}

func (w *world) crawl(args ...string) {
	w.t.Helper()
	w.Crawl.Crawl(append([]string{w.site.URL + "/"}, args...)...)
	w.asked()
}

// asked counts the requests for each path since it was last called.
func (w *world) asked() map[string]int {
	counts := map[string]int{}
	log := w.site.Log()
	for _, r := range log[w.seen:] {
		counts[r.Path]++
	}
	w.seen = len(log)
	return counts
}

type report struct {
	auditstore.Summary
	Findings []auditstore.Finding
}

func (w *world) audit(args ...string) (r report) {
	w.t.Helper()
	if err := json.Unmarshal([]byte(w.Run(append([]string{"audit", w.Dir, "--json"}, args...)...)), &r); err != nil {
		w.t.Fatal(err)
	}
	return r
}

// lines has a line for each finding, without the address of a site.
func (r report) lines(site string) (lines []string) {
	for _, f := range r.Findings {
		line := display.Join(" ", string(f.Problem), f.URL, "on", f.Page, display.If(f.Anchor != "", "["+f.Anchor+"]"))
		lines = append(lines, strings.ReplaceAll(line, site, ""))
	}
	return lines
}

// finds requires an audit to have just these findings.
func (w *world) finds(args string, want ...string) report {
	w.t.Helper()
	r := w.audit(strings.Fields(args)...)
	assert.Equal(w.t, "findings", r.lines(w.site.URL), want)
	return r
}
