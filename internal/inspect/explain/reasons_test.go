package explain_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// world is a crawl of one site.
type world struct {
	*trawltest.Crawl
	t    *testing.T
	site *testsite.Site
}

func newWorld(t *testing.T) world {
	return world{trawltest.New(t), t, testsite.New(t)}
}

func (w world) crawl(args ...string) {
	w.t.Helper()
	w.Crawl.Crawl(append([]string{w.site.URL + "/"}, args...)...)
}

// url makes a path one of the site's.
func (w world) url(s string) string {
	if strings.HasPrefix(s, "/") {
		return w.site.URL + s
	}
	return s
}

func (w world) story(url string, args ...string) explain.Story {
	w.t.Helper()
	r := w.Try(append([]string{"explain", w.Dir, w.url(url), "--json"}, args...)...)
	var story explain.Story
	if err := json.Unmarshal([]byte(r.Stdout), &story); err != nil {
		w.t.Fatalf("explain %s: %v\n%s", url, err, r.Stderr)
	}
	if story.Known && r.Status != 0 || !story.Known && r.Status != 1 {
		w.t.Errorf("explain %s: known is %v, but the exit status is %d", url, story.Known, r.Status)
	}
	return story
}

// wants checks the verdict on a URL that the crawl has met, as JSON and as text.
func (w world) wants(url string, reason explain.Reason, words string, args ...string) explain.Story {
	w.t.Helper()
	story := w.story(url, args...)
	if v := story.Verdict; v.Reason != reason || !strings.Contains(v.Why, words) || !story.Known {
		w.t.Errorf("%.80s: got %+v, known %v; want %s with %q", url, v, story.Known, reason, words)
	}
	text := w.Try(append([]string{"explain", w.Dir, w.url(url)}, args...)...).Stdout
	if !strings.Contains(text, fmt.Sprintf("\n%s: %s\n", reason, story.Verdict.Why)) {
		w.t.Errorf("%.80s: the text lacks the verdict:\n%s", url, text)
	}
	return story
}

// follow runs the commands with which a remedy ends.
func (w world) follow(remedy string, args ...string) {
	w.t.Helper()
	for command := range strings.SplitSeq(remedy[strings.LastIndex(remedy, ": trawl ")+2:], " && ") {
		w.Run(append(strings.Fields(command)[1:], args...)...)
	}
}

func TestLinksThatTheRulesReject(t *testing.T) {
	w := newWorld(t)
	filter := w.Write("crawl/conf/regex-urlfilter.txt", "# ours\n-/private/\n+/ok|/$\n")
	manyParams := "/q?a=1"
	for i := range 32 {
		manyParams += fmt.Sprintf("&p%d=1", i)
	}
	cases := []struct {
		url    string
		reason explain.Reason
		words  string
	}{
		{"http://[bad/", explain.Invalid, "not a valid URL"},
		{"mailto:someone@example.com", explain.Scheme, "not an http or https URL"},
		{"ftp://files.test/a", explain.Scheme, "not an http or https URL"},
		{"/private/a", explain.Filter, filter + ":2: -/private/"},
		{"/other", explain.Filter, filter + ": no rule matches"},
		{"/" + strings.Repeat("x", 2050), explain.Trap, "longer than 2048 bytes; raise traps.max_url_length"},
		{"/a/b/a/c/a/d/a/e", explain.Trap, "a path segment occurs more than 3 times"},
		{manyParams, explain.Trap, "more than 32 parameters; raise traps.max_query_params"},
		{"/q?a=1&a=1&a=1&a=1", explain.Trap, "a query parameter and its value occur more than 3 times"},
		{"/q?next=%252525252F", explain.Trap, "nested or escaped more than 3 times"},
	}
	var links []string
	for _, c := range cases {
		links = append(links, c.url)
	}
	w.site.Page("/", "home", links...)
	w.site.Page("/private/a", "secret")
	w.crawl()
	for _, c := range cases {
		story := w.wants(c.url, c.reason, c.words)
		if in := story.Inlinks.Links; len(in) != 1 || in[0].From != w.url("/") || in[0].Rejected != string(c.reason) {
			t.Errorf("%.80s: linked from %+v", c.url, in)
		}
	}

	// The rule that stopped it is named even when it has gone.
	w.Write("crawl/conf/regex-urlfilter.txt", "+.\n")
	w.follow(w.wants("/private/a", explain.Filter, ":2: -/private/").Verdict.Remedies[0])
	w.wants("/private/a", explain.Fetched, "stored")
}

func TestNofollow(t *testing.T) {
	w := newWorld(t)
	w.site.Page("/", "home", "/rel", "/meta", "/named", "/header")
	w.site.File("/rel", "text/html", `<a rel="ugc nofollow" href="/a">a</a>`)
	w.site.File("/meta", "text/html", `<meta name="robots" content="nofollow"><a href="/b">b</a>`)
	w.site.File("/named", "text/html", `<meta name="trawl" content="none"><a href="/c">c</a>`)
	w.site.Handle("/header", func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("X-Robots-Tag", "nofollow")
		fmt.Fprint(out, `<html><a href="/d">d</a>`)
	})
	w.crawl()
	w.wants("/a", explain.NoFollow, "/rel asks that its link not be followed, by rel=nofollow")
	w.wants("/b", explain.NoFollow, "/meta asks that its link not be followed, by robots meta tag")
	w.wants("/c", explain.NoFollow, "/named asks that its link not be followed, by robots meta tag")
	w.wants("/d", explain.NoFollow, "/header asks that its link not be followed, by X-Robots-Tag header")
	if page := w.story("/named").Page; page == nil || !page.NoIndex {
		t.Errorf("the page is %+v, want noindex", page)
	}
}

func TestLinksPastTheLimit(t *testing.T) {
	w := newWorld(t)
	w.site.Page("/", "home", "/1", "/2", "/3")
	w.site.Page("/3", "three")
	w.crawl("-D", "parse.max_links=2")
	story := w.wants("/3", explain.MaxLinks, w.url("/")+" comes past parse.max_links")
	if v := w.story("/4").Verdict; v.Reason != explain.Unlinked || strings.Contains(v.Why, "max_links") {
		t.Errorf("a URL that the long page lacks: %+v", v)
	}

	content := w.Segments + "/" + story.Inlinks.Links[0].Segment + "/content"
	rename(t, content, content+".away")
	if v := w.story("/3").Verdict; !strings.Contains(v.Why, "unless past parse.max_links (1 page not checked)") {
		t.Errorf("without the content: %+v", v)
	}
	rename(t, content+".away", content)
	w.follow(story.Verdict.Remedies[0])
	w.wants("/3", explain.Fetched, "stored")
}

func rename(t *testing.T, from, to string) {
	t.Helper()
	if err := os.Rename(from, to); err != nil {
		t.Fatal(err)
	}
}

func TestScopeAndDepth(t *testing.T) {
	w := newWorld(t)
	w.site.Page("/docs/", "home", "/docs/1", "/blog", "http://elsewhere.test/", "/docs/moved")
	w.site.Page("/docs/1", "one", "/docs/2")
	w.site.Page("/docs/2", "two")
	w.site.Redirect("/docs/moved", http.StatusFound, "/shop")
	w.Crawl.Crawl(w.url("/docs/"), "-D", "scope.mode=prefix", "-D", "scope.max_depth=1")
	w.wants("/blog", explain.Scope, "outside the scope")
	w.wants("http://elsewhere.test/", explain.Scope, "outside the scope")
	if in := w.wants("/shop", explain.Scope, "outside the scope").Inlinks.Links; len(in) != 2 || in[0].Kind != "redirect" || in[1].Through != in[0].From {
		t.Errorf("/shop is linked from %+v", in)
	}
	remedy := w.wants("/docs/2", explain.MaxDepth, "2 links from a seed").Verdict.Remedies[1]

	w.Run("inject", "--update", w.CrawlDB, w.Write("seeds.txt", w.url("/docs/")), "-D", "scope.mode=prefix", "-D", "scope.max_depth=2")
	w.wants("/docs/2", explain.NotAdded, "narrower scope")
	w.follow(remedy)
	w.wants("/docs/2", explain.Fetched, "stored")
}

func TestOutcomes(t *testing.T) {
	w := newWorld(t)
	unseeded := testsite.New(t) // the seed's host, but another port
	w.site.File("/robots.txt", "text/plain", "User-agent: *\n\nDisallow: /staff\nSitemap: /map.xml\n")
	w.site.Page("/", "home", "/staff/a", "/404", "/410", "/403", "/old", "/loop", "/photo", "/same", "/same-too", unseeded.URL+"/")
	w.site.Status("/410", http.StatusGone)
	w.site.Status("/403", http.StatusForbidden)
	w.site.Redirect("/old", http.StatusMovedPermanently, "/new")
	w.site.Page("/new", "new")
	w.site.Redirect("/loop", http.StatusFound, "/loop")
	w.site.Redirect("/photo", http.StatusFound, "/photo.jpg")
	for _, path := range []string{"/same", "/same-too"} {
		w.site.File(path, "text/html", "<title>Twin</title><p>The same words on both pages.")
	}
	w.crawl("-D", "sitemaps.follow=false")
	w.Run("dedup", w.Dir)

	if r := w.wants("/staff/a", explain.Robots, "robots.txt: line 3: Disallow: /staff").Checks.Robots; r == nil || r.Allowed || r.Line != 3 {
		t.Errorf("the check of robots.txt is %+v", r)
	}
	w.wants(unseeded.URL+"/", explain.AddressGuard, "127.0.0.1 is not a public address; set fetch.allow_private")
	w.wants("/404", explain.Gone, "http 404")
	w.wants("/410", explain.Gone, "http 410")
	w.wants("/403", explain.Failed, "1 round running: status: 403")
	w.wants("/loop", explain.Failed, "redirect loop")
	w.wants("/old", explain.Redirect, "(http 301) to "+w.url("/new"))
	if f := w.wants("/new", explain.Fetched, "stored").Fetches; len(f) != 1 || f[0].RedirectedFrom != w.url("/old") {
		t.Errorf("the fetches of /new are %+v", f)
	}
	w.wants("/photo", explain.Redirect, "which is rejected by filter: regex-urlfilter.txt:")
	w.wants("/photo.jpg", explain.Filter, "regex-urlfilter.txt:")
	w.wants("/same-too", explain.Duplicate, "a copy of "+w.url("/same"))
	w.wants("/map.xml", explain.SitemapsOff, "sitemaps.follow is off")

	for range 2 {
		w.Advance(5 * time.Hour)
		w.crawl()
	}
	if story := w.wants("/403", explain.Failed, "3 rounds running"); story.Record.Status != "failed" || len(story.Fetches) != 3 {
		t.Errorf("after three rounds: %+v with %d fetches", story.Record, len(story.Fetches))
	}
}

// round fetches and parses one segment by hand.
func (w world) round(fetchArgs ...string) string {
	w.t.Helper()
	dir := w.Run("generate", w.CrawlDB, w.Segments)
	w.Run(append([]string{"fetch", dir, "--parse"}, fetchArgs...)...)
	return dir
}

func (w world) inject(paths ...string) {
	w.t.Helper()
	var seeds string
	for _, path := range paths {
		seeds += w.url(path) + "\n"
	}
	w.Run("inject", w.CrawlDB, w.Write("seeds.txt", seeds))
}

func TestDeferred(t *testing.T) {
	t.Run("back-off", func(t *testing.T) {
		w := newWorld(t)
		w.site.Handle("/", func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("Retry-After", "3600")
			out.WriteHeader(http.StatusTooManyRequests)
		})
		w.inject("/")
		w.Run("updatedb", w.CrawlDB, w.round())
		w.wants("/", explain.Deferred, "back-off: status: 429")
	})
	t.Run("robots.txt", func(t *testing.T) {
		w := newWorld(t)
		w.site.Status("/robots.txt", http.StatusInternalServerError)
		w.inject("/")
		dir := w.round()
		w.Run("updatedb", w.CrawlDB, dir)
		w.wants("/", explain.Deferred, "robots.txt unreachable: status: 500")
		rename(t, dir, w.Dir+"/away")
		w.wants("/", explain.Deferred, "robots.txt unreachable: status: 500")
	})
}

func TestWaiting(t *testing.T) {
	for reason, c := range map[explain.Reason]struct {
		words    string
		generate []string
		fetch    []string
	}{
		explain.TopN:       {"--top-n or --max-pages (2)", []string{"--top-n", "2"}, nil},
		explain.MaxPerHost: {"generate.max_per_host (2)", []string{"--top-n", "5", "-D", "generate.max_per_host=2"}, nil},
		explain.TimeLimit:  {"fetch.time_limit ended the round", nil, []string{"-D", "fetch.delay=30s", "-D", "fetch.time_limit=50ms"}},
	} {
		t.Run(string(reason), func(t *testing.T) {
			w := newWorld(t)
			w.inject("/a", "/b", "/c")
			w.wants("/c", explain.Due, "waiting for the next round")
			dir := w.Run(append([]string{"generate", w.CrawlDB, w.Segments}, c.generate...)...)
			w.Run(append([]string{"fetch", dir, "--parse"}, c.fetch...)...)
			w.Run("updatedb", w.CrawlDB, dir)
			w.wants("/c", reason, c.words)
			w.inject("/later")
			w.wants("/later", explain.Due, "waiting for the next round")
		})
	}
}

func TestUnfinishedSegmentAndNoAdditions(t *testing.T) {
	w := newWorld(t)
	w.site.Page("/", "home", "/next")
	w.inject("/")
	dir := w.Run("generate", w.CrawlDB, w.Segments)
	name := dir[strings.LastIndexByte(dir, '/')+1:]
	w.wants("/", explain.Unfinished, "it is in segment "+name)
	w.Run("fetch", dir, "--parse")
	if story := w.wants("/", explain.Unfinished, name); len(story.Fetches) != 1 {
		t.Errorf("the fetches are %+v", story.Fetches)
	}
	w.wants("/next", explain.Unfinished, "a link to it is in segment "+name)
	w.Run("updatedb", w.CrawlDB, dir, "--no-additions")
	w.wants("/next", explain.NotAdded, "--no-additions")
}

func TestRemovedByFilter(t *testing.T) {
	w := newWorld(t)
	w.site.Page("/", "home", "/tag/a", "/v1/page")
	w.site.Page("/tag/a", "a", "/tag/b")
	w.site.Page("/v1/page", "page")
	w.crawl("--depth", "2")
	w.Write("crawl/conf/regex-urlfilter.txt", "-/tag/\n+.\n")
	w.Write("crawl/conf/regex-normalize.xml", "<regex-normalize><regex><pattern>/v1/</pattern><substitution>/v2/</substitution></regex></regex-normalize>")
	w.wants("/tag/b", explain.Filter, "stored, but generate skips it")
	if story := w.wants("/v1/page", explain.Fetched, "stored"); story.URL != w.url("/v1/page") {
		t.Errorf("before --normalize the story is of %s", story.URL)
	}

	w.Run("updatedb", w.CrawlDB, "--filter", "--normalize")
	w.wants("/tag/a", explain.Removed, "updatedb --filter removed it at ")
	w.wants("/tag/b", explain.Removed, "regex-urlfilter.txt:1: -/tag/")
	if story := w.wants("/v1/page", explain.Due, "waiting"); story.URL != w.url("/v2/page") || len(story.Rewrites) != 1 {
		t.Errorf("after --normalize the story is of %s, by %+v", story.URL, story.Rewrites)
	}

	// The change log outlives the segments and the rule.
	rename(t, w.Segments, w.Dir+"/away")
	w.Write("crawl/conf/regex-urlfilter.txt", "+.\n")
	w.wants("/tag/a", explain.Removed, "under other rules")
}

func TestNeverMet(t *testing.T) {
	w := newWorld(t)
	w.site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /staff\n")
	w.site.Page("/", "home", "/docs/")
	w.crawl()
	story := w.story(strings.ToUpper(w.site.URL) + "/x/../staff?PHPSESSID=1#top")
	if story.Known || story.Verdict.Reason != explain.Unlinked || story.URL != w.url("/staff") || len(story.Rewrites) != 2 ||
		!story.Checks.InScope || story.Checks.Robots.Allowed {
		t.Errorf("got %+v", story)
	}
	if story := w.story("/logo.png"); story.Known || story.Verdict.Reason != explain.Filter {
		t.Errorf("got %+v", story)
	}
	if story := w.story("/docs"); len(story.Similar) != 1 || story.Similar[0] != w.url("/docs/") {
		t.Errorf("similar to /docs: %v", story.Similar)
	}
	if r := w.Try("explain", w.Dir+"x", w.url("/")); r.Status != 2 || !strings.Contains(r.Stderr, "holds no crawl") {
		t.Errorf("with a wrong folder: %+v", r)
	}
}

func TestAURLThatLeanHoldsBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var links []string
	for i := range 30 {
		links = append(links, fmt.Sprintf("/edit?page=%d", i))
	}
	w.site.Page("/", "home", links...)
	w.crawl("--lean")
	var held string
	for url, r := range w.Records() {
		if r.LastTry.IsZero() {
			held = url
		}
	}
	story := w.wants(held, explain.Lean, w.url("/edit?page={n}")+" has proved worthless: 0 of 12 requests worth it (12 error)")
	w.follow(strings.ReplaceAll(story.Verdict.Remedies[0], "'", ""))
	w.wants(held, explain.Gone, "404")
}
