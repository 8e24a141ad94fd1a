package serve_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/trawltest"
)

func cutInHalf(t *testing.T, file string) (mend func()) {
	t.Helper()
	whole, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	write := func(data []byte) {
		if err := os.WriteFile(file, data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write(whole[:len(whole)/2])
	return func() { write(whole) }
}

// outlives checks that every page is served in spite of a damaged file, and that some of them name it.
func (s *running) outlives(file, storedURL string, naming ...string) {
	s.t.Helper()
	paths := []string{"/metrics", "/audit", "/search?q=water", "/changes?since=2000-01-01", "/url?url=" + url.QueryEscape(storedURL)}
	for _, name := range lists {
		paths = append(paths, "/"+strings.TrimPrefix(name, "overview"))
	}
	for _, path := range paths {
		if code, _ := s.try(path); code != http.StatusOK {
			s.t.Errorf("with %s damaged, %s gives %d", file, path, code)
		}
	}
	for _, path := range naming {
		assert.Equal(s.t, path+" names "+file, strings.Contains(strings.Join(s.texts(path, ".damage"), ""), file), true)
	}
}

func TestADamagedSegmentIsNamedAndTheRestShown(t *testing.T) {
	site, c := smallSite(t), trawltest.New(t)
	c.Write("crawl/conf/trawl.toml", "[records.paragraphs]\nfields.text = 'p'\n")
	c.Crawl(site.URL)
	site.Page("/a", "high water at seven", "/b")
	c.Crawl("--all")
	c.Run("index", c.Dir)
	files, _ := filepath.Glob(c.Segments + "/*/_segment.json") // the pattern is sound
	for i, file := range files {
		mend := cutInHalf(t, file)
		s := start(t, c)
		s.outlives(file, site.URL+"/a", "/", "/segments", "/records", "/url?url="+site.URL+"/never")
		assert.Equal(t, "the segments", len(s.texts("/segments", "tbody tr")), len(files))
		assert.Equal(t, "records are shown", len(s.texts("/records", "tbody tr")) > 0, true)
		r := c.Try("status", c.Dir)
		if r.Status != 2 || !strings.Contains(r.Stdout, file) || !strings.Contains(r.Stdout, "3 pages") {
			t.Errorf("status: %+v", r)
		}
		if i == 0 {
			b := newTab(t)
			b.open(s.url + "/segments")
			b.shows(file, "damaged", "merged")
		}
		mend()
	}
}

func TestOtherDamagedFilesAreNamedAndTheRestShown(t *testing.T) {
	site, c := smallSite(t), trawltest.New(t)
	c.Crawl(site.URL)
	c.Run("audit", c.Dir)
	for file, naming := range map[string][]string{
		"/_last_crawl.json":                        {"/"},
		"/linkdb/versions/00000001/_manifest.json": {"/", "/links", "/url?url=" + site.URL + "/a"},
		"/audit/_audit.json":                       {"/audit"},
	} {
		mend := cutInHalf(t, c.Dir+file)
		s := start(t, c)
		s.outlives(file, site.URL+"/a", naming...)
		assert.Equal(t, "damaged segments", metricsOf(s)["trawl_damaged_segments"], 0)
		if r := c.Try("status", c.Dir); naming[0] == "/" && (r.Status != 2 || !strings.Contains(r.Stdout, file)) {
			t.Errorf("status: %+v", r)
		}
		mend()
	}
}
