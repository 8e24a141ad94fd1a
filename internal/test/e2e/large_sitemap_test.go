package e2e

import (
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// sitemapOfSize lists so many URLs, made long enough to fill exactly size bytes.
func sitemapOfSize(origin string, urls, size int) string {
	const end = "</urlset>"
	var text strings.Builder
	text.WriteString("<urlset>")
	padding := strings.Repeat("x", size/urls-len(origin)-40)
	for i := range urls {
		fmt.Fprintf(&text, "<url><loc>%s/%05d-%s</loc></url>", origin, i, padding)
	}
	return text.String() + strings.Repeat("\n", size-text.Len()-len(end)) + end
}

// storedInGzip packs text without making it smaller.
func storedInGzip(t *testing.T, text string) string {
	var packed strings.Builder
	w, err := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(w, text); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestTheLargestLegalSitemapGivesEveryURL(t *testing.T) {
	t.Parallel()
	const urls = 50_000
	site := testsite.New(t)
	sitemap := sitemapOfSize(site.URL, urls, 50<<20)
	site.File("/map", "text/xml", sitemap)
	site.File("/map.gz", "application/gzip", storedInGzip(t, sitemap))
	for _, path := range []string{"/map", "/map.gz"} {
		c := trawltest.New(t)
		inject(c, site.URL+path)
		round(c)
		assert.Equal(t, "URLs from "+path, len(c.Records())-1, urls)
	}
}

func TestOnlyASitemapMayPassFetchMaxBytes(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	c := trawltest.New(t)
	c.Defines = append(c.Defines, "fetch.max_bytes=1KiB", "sitemaps.max_bytes=8KiB")
	site.File("/fits", "text/xml", sitemapOfSize(site.URL, 10, 8<<10))
	site.File("/over", "text/xml", sitemapOfSize(site.URL, 10, 8<<10+1))
	site.File("/list", "text/plain", strings.Repeat(site.URL+"/a\n", 100))
	site.File("/sitemap.xml", "text/xml", "<data>"+strings.Repeat("x", 4<<10))
	inject(c, site.URL+"/fits", site.URL+"/over", site.URL+"/list", site.URL+"/sitemap.xml")
	round(c)
	records := c.Records()
	for path, note := range map[string]string{
		"/fits":        "",
		"/list":        "",
		"/over":        "cut at the limit of 8192 bytes",
		"/sitemap.xml": "cut at the limit of 1024 bytes",
	} {
		assert.Equal(t, "the note on "+path, records[site.URL+path].Note, note)
	}
}
