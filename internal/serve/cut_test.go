package serve_test

import (
	"net/url"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestURLPageOfACutCopy(t *testing.T) {
	site := testsite.New(t)
	site.Page("/", strings.Repeat("word ", 1000))
	c := trawltest.New(t)
	c.Crawl(site.URL, "-D", "fetch.max_bytes=1KiB")
	s := start(t, c)
	page := "/url?url=" + url.QueryEscape(site.URL+"/")
	assert.Equal(t, "the stored copy", s.texts(page, "#copy"), []string{"truncated; cut at the limit of 1024 bytes"})
	if verdict := s.texts(page, ".verdict .sentence"); !strings.Contains(verdict[0], "larger than fetch.max_bytes") {
		t.Errorf("the verdict is %q", verdict)
	}
}
