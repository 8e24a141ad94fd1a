package audit_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/trawl/internal/test/assert"
)

func TestLinksAndWhatPagesLoad(t *testing.T) {
	w := newWorld(t)
	w.html("/", `<link rel=stylesheet href=/no.css><link rel=preconnect href=/never><script src=/no.js>"<a href=/never>"</script>
		<a href=/lost><b>the</b> lost one</a> <a href=/lost#x>again</a> <a href=/no.zip><img src=/ok.png alt=archive></a>
		<a rel=nofollow href=/shy>shy</a> <a rel=nofollow href=/open>open</a> <a href="http://[bad/">bad</a> <a href=/error>error</a>
		<img srcset="/ok.png 1x, /no,2.png 2x" alt=photo> <img src="data:,x"> <video poster=/no.jpg><source src=/no.mp4></video>
		<a href=mailto:a@b.test>mail</a> <template><img src=/never.png></template> <!-- <a href=/never> -->
		<a href=/sub/>sub</a> <a href=/notes.md>notes</a> <a href=/gbk>gbk</a>`)
	w.html("/sub/", `<img src=late.png><base href=/base/>`)
	w.html("/open", `<a href=/never>not crawled</a>`)
	w.site.File("/notes.md", "text/markdown", "# Notes\n\n[gone](/no.tgz)\n")
	w.site.File("/gbk", "text/html; charset=gbk",
		"<title>g</title><a href=/\xb3\xb1.zip>\xb3\xb1</a><a href=#\xb3\xb1></a><p id=\xb3\xb1>")
	w.site.File("/ok.png", "image/png", "picture")
	w.site.Status("/error", http.StatusInternalServerError)
	w.crawl()
	w.finds("",
		"broken_link /%E6%BD%AE.zip on /gbk [潮]",
		"broken_link /base/late.png on /sub/",
		"broken_link /error on / [error]",
		"broken_link /lost on / [the lost one]",
		"broken_link /no,2.png on / [photo]",
		"broken_link /no.css on / [stylesheet]",
		"broken_link /no.jpg on /",
		"broken_link /no.js on /",
		"broken_link /no.mp4 on /",
		"broken_link /no.tgz on /notes.md [gone]",
		"broken_link /no.zip on / [archive]",
		"broken_link /shy on / [shy]",
		"broken_link http://[bad/ on / [bad]")
	asked := w.asked()
	for path, n := range asked {
		if n > 1 || strings.HasPrefix(path, "/never") || path == "/lost" || path == "/sub/" {
			t.Errorf("%s was asked for %d times", path, n)
		}
	}
	assert.Equal(t, "requests for a page that works", asked["/open"], 1)
}

func TestFragments(t *testing.T) {
	w := newWorld(t)
	var home strings.Builder
	for _, href := range []string{
		"/a#id", "/a#name", "/a#top", "/a#TOP", "/a#", "/a#%E6%BD%AE", "/a#潮", "/a#a b", "/a#é", "/a#a&amp;b", "/a#id:~:text=x",
		"/a#:~:text=x", "/a#!/route", "/a#/route", "/a#tab=2", "/plain#x", "/big.zip#x", "/moved#id", "/aimed#x", "/stub#x", "#own",
		"/a#ID", "/a#field", "/a#inert", "/a#no:~:text=x", "/moved#no", "#nowhere",
	} {
		fmt.Fprintf(&home, `<a href="%s"></a>`, href)
	}
	w.html("/", home.String()+`<p id=own><a rel=nofollow href=/shy#here></a><a rel=nofollow href=/shy#no></a>
		<a rel=nofollow href=/shy-aimed#x></a>`)
	w.html("/a", `<p ID=id><a name=name></a><p id=潮><p id="a b"><p id=%C3%A9><p id="a&amp;b">
		<input name=field><template><p id=inert></template>`)
	w.html("/shy", strings.Repeat("<p>long ", 5000)+"<p id=here>")
	w.html("/stub", `<meta http-equiv=refresh content="0; url=/a">`)
	w.site.File("/plain", "text/plain", "text")
	w.site.File("/big.zip", "application/zip", "PK")
	w.site.Redirect("/moved", http.StatusMovedPermanently, "/a")
	w.site.Redirect("/aimed", http.StatusFound, "/a#id")
	w.site.Redirect("/shy-aimed", http.StatusFound, "/a#id")
	w.crawl()
	w.finds("",
		"missing_fragment /#nowhere on /",
		"missing_fragment /a#ID on /",
		"missing_fragment /a#field on /",
		"missing_fragment /a#inert on /",
		"missing_fragment /a#no:~:text=x on /",
		"missing_fragment /moved#no on /",
		"missing_fragment /shy#no on /")
}

func TestSitemapsAndTitles(t *testing.T) {
	w := newWorld(t)
	w.site.File("/robots.txt", "text/plain", "Sitemap: /sitemap.xml\nSitemap: /no.xml\n")
	sitemap := "<urlset>"
	for _, path := range []string{"/", "/linked", "/behind", "/shy", "/alone", "/lost"} {
		sitemap += "<url><loc>" + w.site.URL + path + "</loc></url>"
	}
	w.site.File("/sitemap.xml", "application/xml", sitemap+"</urlset>")
	w.html("/", `<a href=/linked></a><a href=/moved></a><a href=/shy rel=nofollow></a><a href=/print></a><a href=/hidden></a>`)
	w.site.Redirect("/moved", http.StatusFound, "/behind")
	w.html("/alone", `<a href=/alone>itself</a>`)
	w.site.File("/linked", "text/html", "<title>Tides</title>one")
	w.site.File("/behind", "text/html", "<title>Tides</title>two")
	w.site.File("/print", "text/html", "<title>Tides</title><link rel=canonical href=/linked>one, for printing")
	w.site.File("/shy", "text/html", "<title> </title><svg><title>drawing</title></svg>")
	w.site.File("/hidden", "text/html", "<meta name=robots content=noindex>no title")
	w.crawl()
	w.finds("",
		"broken_sitemap_entry /lost on /sitemap.xml",
		"broken_sitemap_entry /no.xml on /robots.txt",
		"orphan /alone on /sitemap.xml",
		"missing_title /shy on /shy",
		"repeated_title /behind on /behind",
		"repeated_title /behind on /linked")
}

// Each link leads into a random web of redirects, of which the crawl has seen only some.
func TestRedirectsAgainstAModel(t *testing.T) {
	const urls = 60
	w, random := newWorld(t), rand.New(rand.NewPCG(1, 2))
	path := func(i int) string { return fmt.Sprintf("/%02d", i) }
	next, isLost, home := map[int]int{}, map[int]bool{}, ""
	for i := range urls {
		home += fmt.Sprintf(`<a href=%s rel="%s"></a>`, path(i), []string{"", "nofollow"}[random.IntN(2)])
		switch n := random.IntN(10); {
		case n < 7:
			next[i] = i/6*6 + random.IntN(6)
			w.site.Redirect(path(i), http.StatusMovedPermanently, path(next[i]))
		case n < 9:
			w.html(path(i), "page")
		default:
			isLost[i] = true
		}
	}
	w.html("/", home)
	w.crawl()

	var want []string
	for i := range urls {
		end, hops := i, 0
		for to, ok := next[end]; ok && hops <= urls; to, ok = next[end] {
			end = to
			hops++
		}
		switch {
		case hops > urls:
			want = append(want, "redirect_loop "+path(i)+" on /")
		case isLost[end]:
			want = append(want, "broken_link "+path(i)+" on /")
		case hops > 1:
			want = append(want, "redirect_chain "+path(i)+" on /")
		}
	}
	r := w.audit()
	assert.Equal(t, "kinds of problem", len(r.Faults), 3)
	assert.Equal(t, "findings", slices.Sorted(slices.Values(r.lines(w.site.URL))), slices.Sorted(slices.Values(want)))
	for path, n := range w.asked() {
		assert.Equal(t, "requests for "+path, n, 1)
	}
}

func TestOutput(t *testing.T) {
	w := newWorld(t)
	home := "<a href=/one>=1+1 \"x\"\u009b2J</a>"
	for i := range 12 {
		home += fmt.Sprintf("<a href=/%02d></a>", i)
		w.html(fmt.Sprintf("/%02d", i), "<img src=/no.png alt=photo>")
	}
	w.html("/", home)
	w.site.Redirect("/one", http.StatusFound, "/two")
	w.site.Redirect("/two", http.StatusFound, "/")
	w.crawl()

	r := w.Try("audit", w.Dir)
	assert.Equal(t, "the exit status", r.Status, 0)
	assert.Contains(t, strings.ReplaceAll(r.Stdout, w.site.URL, ""),
		"Broken links (1)\n  /no.png  http 404 Not Found\n    on /00  \"photo\"  (image)\n", "    and 2 more; --all lists them\n",
		"\nRedirect chains (1)\n  /one  2 redirects\n    -> /two\n    -> /\n    on /  \"=1+1 \\\"x\\\"\\u009b2J\"\n")
	assert.Contains(t, r.Stderr, "2 problems in 13 pages with 25 links")
	assert.Contains(t, w.Run("audit", w.Dir, "--all"), "/11  ")

	rows, err := csv.NewReader(strings.NewReader(w.Run("audit", w.Dir, "--format", "csv"))).ReadAll()
	if err != nil || len(rows) != 14 {
		t.Fatal(rows, err)
	}
	assert.Equal(t, "a formula", rows[13][slices.Index(rows[0], "anchor")], `'=1+1 "x"\u009b2J`)

	for args, want := range map[string]int{
		"--strict": 3, "--strict --only redirect_chain": 3, "--strict --only orphan,redirect_loop": 0,
		"--only broken": 2, "--format xml": 2, "--format csv --json": 2, "--offline --recheck": 2,
	} {
		assert.Equal(t, args, w.Try(append([]string{"audit", w.Dir}, strings.Fields(args)...)...).Status, want)
	}
}
