package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// manual serves a real manual. Unlike http.FileServer, it does not redirect index.html.
func manual(t *testing.T, name string) (site *testsite.Site, root string) {
	site, root = testsite.New(t), testenv.Site(t, name)
	site.Otherwise(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, err := http.Dir(root).Open(r.URL.Path)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer f.Close()
		http.ServeContent(w, r, r.URL.Path, time.Unix(1e9, 0), f)
	}))
	return site, root
}

// htmlPages returns the HTML pages that some requests were given.
func htmlPages(log []testsite.Request) []string {
	return asked(slices.DeleteFunc(slices.Clone(log), func(r testsite.Request) bool {
		return r.Status != http.StatusOK || !strings.HasSuffix(r.Path, ".html")
	}))
}

func TestRealManuals(t *testing.T) {
	t.Parallel()
	for name, atLeast := range map[string]int{"postgresql": 1100, "python": 500} {
		t.Run(name, func(t *testing.T) {
			if name == "python" {
				testenv.SkipUnlessFull(t, "crawls a second manual three times")
			}
			testenv.Program(t, "wget")
			site, _ := manual(t, name)
			seed := site.URL + "/index.html"
			whole, staged := trawltest.New(t), trawltest.New(t)
			sh := newShell(t, whole, programs(t))

			// wget exits with 8 if a link is broken.
			sh.run("wget -q -r -l inf --no-config -P mirror " + seed + " || test $? = 8")
			byWget := site.Log()
			sh.run("trawl crawl -D fetch.delay=0 " + seed)
			byTrawl := site.Log()[len(byWget):]

			pages := htmlPages(byTrawl)
			t.Logf("%d pages, in %d requests", len(pages), len(byTrawl))
			if len(pages) < atLeast {
				t.Errorf("only %d pages", len(pages))
			}
			assert.Equal(t, "pages, against wget's", pages, slices.Compact(htmlPages(byWget)))
			seen, known := map[string]bool{}, statuses(whole, site)
			for _, r := range byTrawl {
				if seen[r.Path] {
					t.Errorf("%s was asked for twice", r.Path)
				}
				seen[r.Path] = true
			}
			assert.Equal(t, "the CrawlDB's URLs, against those asked of the host", keys(known), asked(byTrawl))
			for _, page := range pages {
				assert.Equal(t, page, known[page], crawldb.Fetched)
			}

			staged.Write("conf/trawl.toml", "fetch.delay = \"0\"\n")
			newShell(t, staged, programs(t)).run("echo " + seed + ` | inject crawl/crawldb -
				while seg=$(generate crawl/crawldb crawl/segments); do fetch "$seg"; parse "$seg"; updatedb crawl/crawldb "$seg"; done
				linkdb crawl/linkdb --dir crawl/segments`)
			assert.Equal(t, "the six programs' CrawlDB", timeless(staged), timeless(whole))
			const digest = "SELECT count(*), sum(hash(to_url, from_url, anchor)) FROM 'crawl/linkdb/current/*.parquet'"
			assert.Equal(t, "the six programs' LinkDB", staged.SQL(digest), whole.SQL(digest))
		})
	}
}

func TestRecrawlAdaptsIntervals(t *testing.T) {
	t.Parallel()
	site, root := manual(t, "postgresql")
	c := trawltest.New(t)
	c.Crawl(site.URL + "/index.html")
	first := site.Log()
	pages := htmlPages(first)

	edited := slices.DeleteFunc(slices.Clone(pages), func(p string) bool { return !strings.HasPrefix(p, "/sql-") })[:10]
	for _, page := range edited {
		body, err := os.ReadFile(filepath.Join(root, page))
		if err != nil {
			t.Fatal(err)
		}
		site.File(page, "text/html", strings.Replace(string(body), "</body>", "<p>Revised.</p></body>", 1))
	}
	c.Crawl("--add-days", "31")

	second := site.Log()[len(first):]
	assert.Equal(t, "pages sent in full", htmlPages(second), edited)
	assert.Equal(t, "URLs asked for", asked(second), asked(first))
	records := c.Records()
	for _, page := range pages {
		status, answer, interval := crawldb.NotModified, 304, 42*day
		if slices.Contains(edited, page) {
			status, answer, interval = crawldb.Fetched, 200, 24*day
		} else if page == "/index.html" {
			interval = day * 14 / 10
		}
		if r := records[site.URL+page]; r.Status != status || r.HTTPStatus != answer || r.Interval != interval {
			t.Errorf("%s: %s, %d, %v; want %s, %d, %v", page, r.Status, r.HTTPStatus, r.Interval, status, answer, interval)
		}
	}
}
