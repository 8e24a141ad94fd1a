package try_test

import (
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"

	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/inspect/try"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestTryAgreesWithACrawl(t *testing.T) {
	site := testsite.New(t)
	site.Redirect("/docs/old", http.StatusMovedPermanently, "/docs/")
	site.File("/docs/", "text/html", `<title>Docs</title><p>Some words. <a href=a>a</a> <a href=/blog>b</a> <a href=c.png>c</a>
		<a href=d rel=nofollow>d</a> <a href=x/x/x/x/>e</a> <a href=mailto:f@example.com>f</a> <a href=http://elsewhere.test/>g</a>`)
	for _, setting := range []string{"scope.mode=host", "scope.mode=prefix", "scope.max_depth=0"} {
		c := trawltest.New(t)
		c.Defines = append(c.Defines, setting)
		t.Chdir(t.TempDir())
		got := trawltest.JSON[try.Trial](c, "try", site.URL+"/docs/old")
		if left, _ := os.ReadDir("."); len(left) > 0 {
			t.Errorf("try wrote %v", left)
		}
		if len(got.Fetches) != 2 || len(got.Links) != 7 || !strings.HasPrefix(got.Text, "Some words.") {
			t.Fatalf("got %+v", got)
		}

		c.Crawl(site.URL+"/docs/old", "--depth", "1")
		if stored := trawltest.JSON[explain.Story](c, "explain", c.Dir, site.URL+"/docs/").Page; !reflect.DeepEqual(got.Page, stored) {
			t.Errorf("try gives %+v, and a crawl %+v", got.Page, stored)
		}
		for _, l := range got.Links {
			want := trawltest.JSON[explain.Story](c, "explain", c.Dir, l.URL).Verdict.Reason
			if l.Dropped != want && (l.Dropped != "" || want != explain.Due) {
				t.Errorf("%s: %s: try says %q, and a crawl %q", setting, l.URL, l.Dropped, want)
			}
		}
	}
}

func TestTextAndTheCrawlsSettings(t *testing.T) {
	c, site := trawltest.New(t), testsite.New(t)
	site.Page("/", "home", "/1", "/2", "/3", "/4", "/tag")
	c.Write("crawl/conf/regex-urlfilter.txt", "-/tag\n+.\n")
	text := c.Run("try", site.URL, "--dir", c.Dir)
	if !strings.Contains(text, "Kept        4 links") || !strings.Contains(text, "regex-urlfilter.txt:1: -/tag") || strings.Contains(text, site.URL+"/4") {
		t.Errorf("got:\n%s", text)
	}
	if text := c.Run("try", site.URL, "--all"); !strings.Contains(text, site.URL+"/4") {
		t.Errorf("got:\n%s", text)
	}
}

func TestNoPage(t *testing.T) {
	c, site, other := trawltest.New(t), testsite.New(t), testsite.NewOn(t, "127.0.0.2")
	site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /staff\n")
	site.Redirect("/away", http.StatusFound, other.URL+"/")
	other.Page("/", "other")
	for path, want := range map[string]string{
		"/staff": "robots.txt: line 2", "/a.png": "filter: regex-urlfilter.txt:", "/missing": "gone 404", "/away": "not a public address",
	} {
		if r := c.Try("try", site.URL+path); r.Status != 1 || !strings.Contains(r.Stdout, want) {
			t.Errorf("%s: got %+v, want %q", path, r, want)
		}
	}
	for _, r := range append(site.Log(), other.Log()...) {
		if r.Path == "/staff" || r.Path == "/a.png" || r.Path == "/" {
			t.Errorf("%s was asked for", r.Path)
		}
	}
	if got := trawltest.JSON[try.Trial](c, "try", site.URL+"/away", "-D", "fetch.allow_private=true"); !strings.Contains(got.Text, "other") {
		t.Errorf("a redirect to another host gives %+v", got)
	}
	if r := c.Try("try", "seeds.txt"); r.Status != 2 || !strings.Contains(r.Stderr, "is not a URL") {
		t.Errorf("got %+v", r)
	}
}

func TestSelectors(t *testing.T) {
	c, site := trawltest.New(t), testsite.New(t)
	site.File("/", "text/html", `<table><tr><td class=name><a href=/1>Emma</a><tr><td class=name>红楼梦</table>`)
	if text := c.Run("try", site.URL, "--css", "td.name"); !strings.Contains(text, "2  td.name  红楼梦") {
		t.Errorf("got:\n%s", text)
	}
	if r := c.Try("try", site.URL, "--xpath", "//table/tr"); r.Status != 1 || !strings.Contains(r.Stdout, "//table/tbody/tr") {
		t.Errorf("got %+v", r)
	}
	job := c.Write("job.toml", `url = "`+site.URL+`/"
paging.next = "a.next"
records.books = { each = "tr", fields = { all = ".", name = "td.nmae" } }`)
	text := c.Run("harvest", job, "--dry-run")
	for _, want := range []string{"did you mean td.name?", `paging.next: css "a.next" matches nothing`} {
		if !strings.Contains(text, want) {
			t.Errorf("the dry run lacks %q:\n%s", want, text)
		}
	}
}
