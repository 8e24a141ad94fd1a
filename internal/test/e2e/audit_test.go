package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// audited returns a line for each finding of an audit, without the site's address.
func audited(c *trawltest.Crawl, site string, args ...string) (lines []string) {
	report := trawltest.JSON[struct{ Findings []auditstore.Finding }](c, append([]string{"audit", c.Dir}, args...)...)
	for _, f := range report.Findings {
		if f.Problem == auditstore.RepeatedTitle {
			f.URL = f.Detail
		}
		lines = append(lines, strings.ReplaceAll(fmt.Sprint(f.Problem, " ", f.URL, " on ", f.Page), site, ""))
	}
	return lines
}

// auditBlog is a part of the test that has the real applications, as starting them is slow.
func auditBlog(t *testing.T, c *trawltest.Crawl, blog string) {
	var targets []string
	for _, line := range audited(c, blog, "--only", "broken_link,missing_fragment") {
		assert.Contains(t, line, "/notice-3/")
		targets = append(targets, strings.Fields(line)[1])
	}
	assert.Equal(t, "the blog's broken links", targets,
		[]string{"form.pdf", "lost.zip", "no-such-page/", "wp-content/uploads/lost.png", "sample-page/#nope"})
}

// saboteur plants faults in a manual, each on a page of its own.
type saboteur struct {
	t    *testing.T
	site *testsite.Site
	root string
	// pages are the paths that have no fault yet.
	pages   []string
	sitemap string
	planted []string
}

// edit changes the next page, and returns its path.
func (s *saboteur) edit(old, replacement string) string {
	path := s.pages[0]
	s.pages = s.pages[1:]
	body, err := os.ReadFile(s.root + path)
	if err != nil {
		s.t.Fatal(err)
	}
	s.site.File(path, "text/html", strings.Replace(string(body), old, replacement, 1))
	return path
}

func (s *saboteur) expect(problem auditstore.Problem, url, page string) {
	s.planted = append(s.planted, fmt.Sprint(problem, " ", url, " on ", page))
}

// link puts a URL into some markup at the end of the next page.
func (s *saboteur) link(problem auditstore.Problem, markup, url string) {
	s.expect(problem, url, s.edit("</body>", fmt.Sprintf(markup, url)+"</body>"))
}

func (s *saboteur) list(problem auditstore.Problem, path string) {
	s.sitemap += "<url><loc>" + s.site.URL + path + "</loc></url>"
	s.expect(problem, path, "/sitemap.xml")
}

// redirect serves a chain of redirects, and returns its start.
func (s *saboteur) redirect(paths ...string) string {
	for i, next := range paths[1:] {
		s.site.Redirect(paths[i], http.StatusMovedPermanently, next)
	}
	return paths[0]
}

// kinds returns a way to plant each kind of fault, given a path that is not in use.
func (s *saboteur) kinds() []func(p string) {
	const a = `<a href="%s">planted</a>`
	const broken, fragment = auditstore.BrokenLink, auditstore.MissingFragment
	return []func(string){
		func(p string) { s.link(broken, a, p+".html") },
		func(p string) { s.link(broken, `<a rel="nofollow" href="%s">planted</a>`, p+".html") },
		func(p string) { s.link(broken, a, p+".zip") },
		func(p string) { s.link(broken, `<img src="%s"/>`, p+".png") },
		func(p string) { s.link(broken, `<img srcset="gin.svg 1x, %s 2x"/>`, p+".webp") },
		func(p string) { s.link(broken, `<link rel="stylesheet" href="%s"/>`, p+".css") },
		func(p string) { s.link(broken, `<script src="%s"></script>`, p+".js") },
		func(p string) { s.link(broken, a, s.redirect(p, p+"/lost")) },
		func(p string) { s.link(fragment, a, "/sql.html#"+p[1:]) },
		func(p string) { s.link(fragment, a, s.redirect(p, "/sql.html")+"#planted") },
		func(p string) { s.link(auditstore.RedirectChain, a, s.redirect(p, p+"/on", "/sql.html")) },
		func(p string) { s.link(auditstore.RedirectLoop, a, s.redirect(p, p+"/on", p)) },
		func(p string) { s.list(auditstore.BrokenSitemapEntry, p) },
		func(p string) {
			s.site.Page(p, "nothing links here")
			s.list(auditstore.Orphan, p)
		},
		func(string) {
			page := s.edit("<title>", "<title></title><title>")
			s.expect(auditstore.MissingTitle, page, page)
		},
		func(string) {
			s.expect(auditstore.RepeatedTitle, "Planted", s.edit("<title>", "<title>Planted</title><title>"))
		},
	}
}

func TestAuditFindsWhatWasPlantedInAManual(t *testing.T) {
	t.Parallel()
	testenv.SkipUnlessFull(t, "crawls a manual")
	site, root := manual(t, "postgresql")
	s := &saboteur{t: t, site: site, root: root}
	files, _ := filepath.Glob(root + "/sql-*.html")
	for _, i := range rand.New(rand.NewPCG(20, 50)).Perm(len(files)) {
		s.pages = append(s.pages, "/"+filepath.Base(files[i]))
	}
	kinds := s.kinds()
	for i := range 50 {
		kinds[i%len(kinds)](fmt.Sprint("/planted-", i))
	}
	site.File("/robots.txt", "text/plain", "Sitemap: /sitemap.xml\n")
	site.File("/sitemap.xml", "application/xml", "<urlset>"+s.sitemap+"</urlset>")
	c := trawltest.New(t)
	c.Crawl(site.URL + "/index.html")

	found := audited(c, site.URL)
	for _, line := range s.planted {
		if !slices.Contains(found, line) {
			t.Errorf("not found: %s", line)
		}
	}
	for _, line := range found {
		if !slices.Contains(s.planted, line) && !isRepeatedTitle(root, line) {
			t.Errorf("neither planted nor in the manual: %s", line)
		}
	}
}

// isRepeatedTitle checks a finding against the manual's files.
func isRepeatedTitle(root, finding string) bool {
	rest, isAboutTitle := strings.CutPrefix(finding, string(auditstore.RepeatedTitle)+" ")
	title, page, _ := strings.Cut(rest, " on /")
	files, _ := filepath.Glob(root + "/*.html")
	files = slices.DeleteFunc(files, func(file string) bool {
		body, _ := os.ReadFile(file)
		return !bytes.Contains(body, []byte("<title>"+title+"</title>"))
	})
	return isAboutTitle && len(files) > 1 && slices.Contains(files, filepath.Join(root, page))
}
