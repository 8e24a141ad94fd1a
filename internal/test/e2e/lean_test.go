package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawl"
	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/inspect/patterns"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

func atMost(t *testing.T, what string, got, most int) {
	t.Helper()
	if got > most {
		t.Errorf("%s: %d, want at most %d", what, got, most)
	}
}

// leanLoop crawls some sites with the stages, and returns each URL's status.
func leanLoop(t *testing.T, sites []*junkSite, partitions int) map[string]crawldb.Status {
	c := trawltest.New(t)
	for _, site := range sites {
		inject(c, site.URL+"/")
	}
	for rounds := 0; ; rounds++ {
		r := c.Try("generate", c.CrawlDB, c.Segments, "-D", "generate.lean=true", "--partitions", strconv.Itoa(partitions))
		if r.Status == 1 {
			return statuses(c, sites[0].Site)
		} else if r.Status != 0 || rounds == 60 {
			t.Fatalf("round %d: %+v", rounds, r)
		}
		segment := strings.TrimSpace(r.Stdout)
		c.Run("fetch", segment, "--parse")
		c.Run("updatedb", c.CrawlDB, segment)
	}
}

func TestLeanKeepsTheContentOfGeneratedSites(t *testing.T) {
	t.Parallel()
	first, _ := strconv.Atoi(os.Getenv("TRAWL_LEAN_SEED")) // to try other sites
	var sites []*junkSite
	for i := range testenv.Size(2, 20) {
		site := newJunkSite(t, fmt.Sprintf("127.0.0.%d", i+1), uint64(first+i))
		site.addAtRandom()
		sites = append(sites, site)
	}
	inOne := leanLoop(t, sites, 1)
	pages, requests := 0, 0
	var lost []string
	for _, site := range sites {
		pages += len(site.real)
		requests += len(site.Log())
		lost = append(lost, site.lost()...)
	}
	t.Logf("%d of %d real pages lost, in %d requests for %d URLs", len(lost), pages, requests, len(inOne))
	if 1000*len(lost) > 5*pages {
		t.Errorf("%d of %d real pages were lost: %v", len(lost), pages, lost)
	}
	atMost(t, "requests", requests, len(inOne)*4/5)
	assert.Equal(t, "the crawl in three partitions", leanLoop(t, sites, 3), inOne)
}

func TestLeanHoldsBackAPatternUntilItMends(t *testing.T) {
	t.Parallel()
	site, c := newJunkSite(t, "127.0.0.1", 1), trawltest.New(t)
	form := site.addArticles(40)
	report := trawltest.JSON[crawl.Report](c, "crawl", "--dir", c.Dir, "--lean", site.URL+"/")
	assert.Equal(t, "lost", site.lost(), nil)
	assert.Equal(t, "forms", site.requestsWith(form), 6)
	assert.Equal(t, "feeds", site.requestsWith("/feed"), 3)
	assert.Equal(t, "URLs kept", report.URLs, 1+5*40)
	assert.Equal(t, "URLs held back", report.HeldBack.Total(), report.URLs-report.Outcomes.Total())

	c.Crawl("--lean", "--all")
	assert.Equal(t, "feeds after a recrawl", site.requestsWith("/feed"), 3)
	assert.Equal(t, "forms after a recrawl", site.requestsWith(form), 6)

	c.Crawl("--lean", "--add-days", "2")
	assert.Equal(t, "forms after a sample", site.requestsWith(form), 7)

	for _, path := range site.real {
		site.serve(path+"?"+form, layOut("Notes", "", site.paragraph(30)))
	}
	c.Advance(2 * day)
	c.Crawl("--lean")
	assert.Equal(t, "forms that have become pages", site.pathsWith(form), 40)

	c.Crawl("--lean", "-D", "generate.lean_exempt=/feed$")
	assert.Equal(t, "feeds that are exempt", site.pathsWith("/feed"), 40)
	assert.Equal(t, "untried without --lean", trawltest.JSON[crawl.Report](c, "crawl", "--dir", c.Dir).Untried, 0)
	c.Run("check", c.Dir)
}

func TestWhatLeanHoldsBackIsNotUnfinished(t *testing.T) {
	t.Parallel()
	site, c := newJunkSite(t, "127.0.0.1", 1), trawltest.New(t)
	site.addArticles(20)
	report := trawltest.JSON[crawl.Report](c, "crawl", "--dir", c.Dir, "--lean", "--depth", "1", site.URL+"/")
	assert.Equal(t, "URLs that wait for a trial", report.Unfinished, report.URLs-1)

	report = trawltest.JSON[crawl.Report](c, "crawl", "--dir", c.Dir, "--lean")
	held := report.HeldBack.Total()
	assert.Equal(t, "any held back", held > 0, true)
	assert.Equal(t, "untried and unfinished", []int{report.Untried, report.Unfinished}, []int{0, 0})
	assert.Equal(t, "unfinished after resume", trawltest.JSON[crawl.Report](c, "resume", c.Dir).Unfinished, 0)

	s := trawltest.JSON[status.Status](c, "status", c.Dir)
	assert.Equal(t, "held back, in status", s.HeldBack, report.HeldBack)
	assert.Equal(t, "untried, unfinished and due", []int{s.Untried, s.Unfinished, s.Due.Now}, []int{0, 0, 0})
	assert.Contains(t, c.Run("status", c.Dir), "Held back", "--lean", "once more falls due")
	assert.Equal(t, "due if all are exempt", trawltest.JSON[status.Status](c, "status", c.Dir, "-D", "generate.lean_exempt=.").Due.Now, held)

	site.endless["/slow"] = func(http.ResponseWriter, *http.Request) { c.Advance(2 * time.Hour) }
	report = trawltest.JSON[crawl.Report](c, "crawl", "--dir", c.Dir, "--lean", "--time-limit", "1h", site.URL+"/slow")
	assert.Contains(t, report.Stopped, "--time-limit")
	assert.Equal(t, "alarms", len(report.Alarms), 0)

	report = trawltest.JSON[crawl.Report](c, "crawl", "--dir", c.Dir, "--max-pages", "1")
	assert.Equal(t, "unfinished without --lean", report.Unfinished, held-1)
	assert.Equal(t, "the same in status", trawltest.JSON[status.Status](c, "status", c.Dir).Unfinished, held-1)
}

func TestLeanLeavesEndlessSpaces(t *testing.T) {
	t.Parallel()
	site, c := newJunkSite(t, "127.0.0.1", 2), trawltest.New(t)
	calendar, pager := site.addCalendar(0, 9), site.addPager(5)
	site.addSoft404("Page not found", "We have nothing at")
	// On this one no word gives the page away. As there are two hosts, fetch would follow links without --lean.
	other := newJunkSite(t, "127.0.0.2", 3)
	other.addSoft404("Hups", "Tääl ei oo mittää:")

	assert.Contains(t, c.Crawl("--lean", "--max-pages", "500", site.URL+"/", other.URL+"/"), "Nothing is due", "linked only from dead ends")
	assert.Equal(t, "lost", site.lost(), nil)
	atMost(t, "months", site.requestsWith(calendar), 10+2*13)
	assert.Equal(t, "pages of the pager", site.requestsWith(pager), 5+13)
	assert.Equal(t, "requests below the broken link", site.requestsWith("/broken/"), 1)
	atMost(t, "the same on the other site", other.requestsWith("/broken/"), 1+2+4)
	story := trawltest.JSON[explain.Story](c, "explain", c.Dir, site.URL+"/broken/")
	assert.Equal(t, "the verdict", string(story.Worth.Verdict), "soft 404")

	// A real page that links to a stray clears it.
	var stray string
	for url, r := range c.Records() {
		if r.Via == site.URL+"/broken/" {
			stray = url
		}
	}
	assert.Contains(t, c.Run("explain", c.Dir, stray), "only dead ends link to it, such as "+site.URL+"/broken/")
	site.home = append(site.home, stray)
	c.Crawl("--lean", "--all")
	assert.Equal(t, "a stray that the front page links to", c.Records()[stray].Status, crawldb.Fetched)
}

func TestLeanLearnsAParameterAndKeepsPagesWithoutTwins(t *testing.T) {
	t.Parallel()
	site, c := newJunkSite(t, "127.0.0.1", 4), trawltest.New(t)
	for i := range 100 {
		path, body := fmt.Sprintf("/notice/%d", i), site.paragraph(30)
		if i < 97 {
			site.serveReal(path, "Notice", body, path+"?from="+site.word())
			site.home = append(site.home, path)
		} else {
			site.serveReal(path+"?from=front", "Notice", body)
			site.home = append(site.home, path+"?from=front")
		}
		site.endless[path+"?"] = func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, layOut("Notice", "", body)) }
	}
	// These pages have no twins, and are found only after the parameter is learnt.
	pager := site.addPager(8)
	site.serveReal(pager+"7", "Page 7", site.paragraph(30), site.home[97:100]...)
	site.home = slices.Delete(site.home, 97, 100)

	assert.Contains(t, c.Crawl("--lean", site.URL+"/"), "twins of other URLs")
	assert.Equal(t, "lost", site.lost(), nil)
	atMost(t, "requests with the parameter", site.requestsWith("from="), 25)

	worst := trawltest.JSON[patterns.Report](c, "patterns", c.Dir).Patterns[0]
	assert.Equal(t, "idle parameters", worst.Idle, []string{"from"})
	rules := c.Write("new.xml", "<regex-normalize>"+worst.Rewrite+"</regex-normalize>")
	trial := trawltest.JSON[patterns.Trial](c, "patterns", c.Dir, "--try", rules)
	assert.Equal(t, "URLs rewritten, and good ones", []int{trial.Rewritten.URLs, trial.Rewritten.Good}, []int{100, 3})
}

func TestLeanTakesFewRoundsOverWhatRobotsDenies(t *testing.T) {
	t.Parallel()
	site, c := newJunkSite(t, "127.0.0.1", 5), trawltest.New(t)
	site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /private")
	for i := range 300 {
		site.home = append(site.home, fmt.Sprintf("/private/%d", i))
	}
	report := trawltest.JSON[crawl.Report](c, "crawl", "--dir", c.Dir, "--lean", site.URL+"/")
	assert.Equal(t, "denied", report.Outcomes["denied"], 300)
	atMost(t, "rounds", report.Rounds, 4)
}

func TestPatternsShowTheWasteOfACrawlThatWasNotLean(t *testing.T) {
	t.Parallel()
	site, c := newJunkSite(t, "127.0.0.1", 6), trawltest.New(t)
	form := site.addArticles(30)
	inject(c, site.URL+"/")
	assert.Equal(t, "exit status before any fetch", c.Try("patterns", c.Dir).Status, 1)
	assert.Contains(t, c.Crawl(), "120 of 151 requests bought nothing new: trawl patterns "+c.Dir, "--lean")
	before, _ := os.Readlink(c.CrawlDB + "/current")

	filter := ""
	why := map[string]int{}
	for _, p := range trawltest.JSON[patterns.Report](c, "patterns", c.Dir, "--limit", "4").Patterns {
		filter += p.Filter + "\n"
		for verdict, n := range p.WhyNot {
			why[verdict] += n
		}
	}
	assert.Equal(t, "why not", why, map[string]int{"noindex": 30, "canonical elsewhere": 30, "duplicate": 30, "feed": 30})
	assert.Contains(t, c.Run("patterns", c.Dir), "/*?"+form, "30, with 30 requests, 0% worth it")

	tried := c.Run("patterns", c.Dir, "--try", c.Write("safe.txt", filter+"+.\n"))
	assert.Contains(t, tried, "would drop 90 of 151 URLs, with 0 good pages among them")
	tried = c.Run("patterns", c.Dir, "--try", c.Write("rash.txt", "-"+site.real[0]+"\n+.\n"))
	assert.Contains(t, tried, "would drop 5 of 151 URLs, with 1 good page among them", site.URL+site.real[0]+"\n", "rash.txt:1")
	assert.Contains(t, c.Try("patterns", c.Dir, "--try", c.Write("bad.txt", "-(\n")).Stderr, "bad.txt:1")
	after, _ := os.Readlink(c.CrawlDB + "/current")
	assert.Equal(t, "the CrawlDB's version", after, before)

	// The first lean run learns from what is stored.
	c.Crawl("--lean", "--all")
	assert.Equal(t, "forms", site.requestsWith(form), 30)
	assert.Equal(t, "requests for an article and its junk", site.requestsWith(site.real[0]), 5+1)
}

func TestPatternsOfTheLastReleasesCrawl(t *testing.T) {
	t.Parallel()
	_, c := fixtureCrawl(t)
	unpackCrawl(t, c, "format-1.tar.gz")
	assert.Contains(t, c.Run("patterns", c.Dir), "2 of 5 requests bought nothing new", "1 error", "1 redirect")
}

func TestLeanLosesNoPageOfAManual(t *testing.T) {
	t.Parallel()
	testenv.SkipUnlessFull(t, "crawls a manual")
	site, root := manual(t, "postgresql")
	c := trawltest.New(t)
	c.Crawl("--lean", site.URL+"/index.html")
	files, _ := filepath.Glob(root + "/*.html")
	assert.Equal(t, "pages", len(htmlPages(site.Log())), len(files))
}

func TestLeanOnRealApplications(t *testing.T) {
	t.Parallel()
	apps := testenv.Apps(t)
	articles, _ := filepath.Glob(apps.Dir + "/articles/*.html")
	assert.Equal(t, "articles", len(articles), 40)
	for _, app := range []struct {
		name, url string
		requests  int
		// own matches the URLs of the pages that must hold the articles, and the messages of their commits.
		own, commits string
	}{
		{name: "wiki", url: apps.Wiki, requests: 130, own: `title=[^:&]+$`},
		{name: "blog", url: apps.Blog, requests: 100, own: `/\d{4}/\d\d/[^/]+/$`},
		{name: "code", url: apps.Code, requests: 900, own: `/tree/[^?]+$`, commits: `/commit/\?id=`},
	} {
		c := trawltest.New(t)
		c.Crawl("--lean", app.url)
		log, _ := os.ReadFile(filepath.Join(apps.Dir, app.name+".log"))
		t.Logf("%s: %d requests", app.name, strings.Count(string(log), "\n"))
		atMost(t, app.name+": requests", strings.Count(string(log), "\n"), app.requests)

		const query = "SELECT replace(text, chr(10), ' ') FROM 'crawl/segments/*/parse_text/*.parquet' WHERE regexp_matches(url, '%s')"
		texts := strings.Join(c.SQL(fmt.Sprintf(query, app.own)), "\n")
		for _, file := range articles {
			source, _ := os.ReadFile(file)
			if opening := regexp.MustCompile(`<p>(.*?) ?</p>`).FindSubmatch(source)[1]; !strings.Contains(texts, string(opening)) {
				t.Errorf("%s lacks %s", app.name, filepath.Base(file))
			}
		}
		if app.commits != "" {
			messages := regexp.MustCompile(`Add \S+ \d+\.html`).FindAllString(strings.Join(c.SQL(fmt.Sprintf(query, app.commits)), "\n"), -1)
			assert.Equal(t, "commit messages", len(slices.Compact(slices.Sorted(slices.Values(messages)))), len(articles))
		}
	}
}
