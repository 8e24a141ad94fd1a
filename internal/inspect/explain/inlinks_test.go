package explain_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/trawl/internal/inspect/explain"
)

// linksTo requires a URL's inlinks, each given as its source and what else is said of it.
func (w world) linksTo(url string, want ...string) {
	w.t.Helper()
	var got []string
	for _, l := range w.story(url).Inlinks.Links {
		words := strings.Fields(l.From + " " + l.Rejected + " " + l.Through)
		got = append(got, strings.ReplaceAll(strings.Join(words, " "), w.site.URL, ""))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		w.t.Errorf("%s is linked from %q, want %q", url, got, want)
	}
}

func TestInlinksAreThoseOfTheLatestPages(t *testing.T) {
	const outside = "http://elsewhere.test/"
	w := newWorld(t)
	w.site.Page("/", "home", "/p1", "/p2", "/p3", "/p4", "/p5")
	w.site.Page("/p1", "one", "/old1", "/target", outside, "/a.zip")
	w.site.Page("/p2", "two", "/old2", "/target", outside, "/a.zip")
	w.site.File("/p3", "text/html", `<a rel=nofollow href=/target>t</a> <a rel=nofollow href=/old1>o</a>`)
	w.site.File("/p4", "text/html", `<meta name=robots content=nofollow><a href=/target>t</a>`)
	w.site.Page("/p5", "five", outside, "/a.zip", "/b.zip")
	w.site.Page("/target", "target")
	w.site.Redirect("/old1", http.StatusMovedPermanently, "/lost")
	w.site.Redirect("/old2", http.StatusFound, "/old1")
	w.crawl()
	w.linksTo("/lost", "/p1 /old1", "/p2 /old2", "/p3 nofollow /old1")
	w.linksTo("/target", "/p1", "/p2", "/p3 nofollow", "/p4 nofollow")
	w.linksTo(outside, "/p1", "/p2", "/p5")
	if text := w.Run("explain", w.Dir, w.url("/lost")); !strings.Contains(text, `"to /old2" through `+w.url("/old2")) {
		t.Errorf("the text does not name the redirect:\n%s", text)
	}

	w.site.Page("/p1", "mended")
	w.site.File("/p3", "text/html", "mended")
	w.site.Status("/p5", http.StatusNotFound)
	check := func() {
		t.Helper()
		w.linksTo("/lost", "/p2 /old2")
		w.linksTo("/target", "/p2", "/p4 nofollow")
		w.linksTo(outside, "/p2")
		w.linksTo("/a.zip", "/p2 filter")
		w.linksTo("/b.zip")
	}
	// First with a LinkDB that has not seen the new versions.
	w.Advance(60 * day)
	segment := w.Run("generate", w.CrawlDB, w.Segments)
	w.Run("fetch", segment, "--parse")
	w.Run("updatedb", w.CrawlDB, segment)
	check()
	w.Run("linkdb", w.LinkDB, segment)
	check()
}

func TestAdviceThatWorks(t *testing.T) {
	w := newWorld(t)
	w.site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /closed\n")
	w.site.File("/", "text/html; charset=utf-8",
		"<title>שלום\u200e می\u200cرود</title><a rel=nofollow href=/closed/a>a</a><img src=/a.png>")
	w.site.Page("/closed/a", "closed")
	w.site.File("/a.png", "image/png", "picture")
	w.crawl()
	if text := w.Run("explain", w.Dir, w.url("/")); !strings.Contains(text, "\"שלום\u200e می\u200cرود\"") {
		t.Errorf("the title is not as it was written:\n%s", text)
	}

	for _, url := range []string{"/closed/a", "/closed/b"} {
		v := w.story(url).Verdict
		if !strings.Contains(v.Why, "robots.txt forbids it (line 2") ||
			strings.Contains(strings.Join(v.Remedies, ""), "make it a seed") {
			t.Errorf("%s: %+v", url, v)
		}
	}
	w.follow(w.story("/closed/a").Verdict.Remedies[0])
	w.wants("/closed/a", explain.Fetched, "stored")

	image := w.story("/a.png").Verdict
	if !strings.Contains(image.Why, "filter.assets") {
		t.Errorf("got %+v", image)
	}
	w.follow(image.Remedies[0])
	w.wants("/a.png", explain.Fetched, "stored", "-D", "filter.assets=true")
}
