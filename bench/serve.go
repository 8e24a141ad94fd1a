package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	firstServePort = 8220
	servedPages    = 200_000
	servedRecords  = 1_000_000
	// idleTime is longer than the shortest time for which serve keeps a result.
	idleTime = 11 * time.Second
)

// visit is a page of trawl serve, and other views of it that a user goes on to.
type visit struct {
	path   string
	others []string
}

// visits takes the URL of a page of the crawl, a word that many pages have, and a pattern of URLs.
func visits(page, word, pattern string) []visit {
	page = url.QueryEscape(page)
	return []visit{
		{"/", nil},
		{"/queues", nil},
		{"/hosts", []string{"page=3", "sort=problems", "filter=17"}},
		{"/urls", []string{"page=3000", "status=problems", "reason=4xx", "text=2019", "text=%E4%B9%A6", "due_to=0", "host=" + page}},
		{"/url?url=" + page, nil},
		{"/links", []string{"page=1000", "page=10000"}},
		{"/patterns", nil},
		{"/urls?pattern=" + url.QueryEscape(pattern), []string{"page=10", "text=17"}},
		{"/sync", nil},
		{"/audit", []string{"page=100", "problem=repeated_title"}},
		{"/segments", []string{"sort=urls"}},
		{"/changes", []string{"page=3000", "change=added&page=2000"}},
		{"/changes?since=20260101000000-0002&change=changed", []string{"page=2", "page=300"}},
		{"/records", []string{"page=15000", "sort=price", "sort=title&order=asc&page=9000", "filter=%E7%AC%AC7%E5%8D%B7", "filter=abc&sort=id"}},
		{"/records?keyword=17", []string{"page=10", "sort=price"}},
		{"/keywords", []string{"page=10", "sort=rows", "filter=17"}},
		{"/search?q=" + word, []string{"page=2"}},
		{"/metrics", nil},
	}
}

// serving times the pages of trawl serve on a large crawl.
func serving(b *bench) error {
	r := &scaleRun{bench: b, urls: servedPages, dir: cmp.Or(b.served, b.path("served"))}
	if _, err := os.Stat(r.dir); err != nil {
		r.makeServedCrawl()
	}
	page := string(r.do(r.mkdata("url")))
	pattern, err := r.firstPattern()
	if err != nil {
		return err
	}
	var all []*watched
	for i, v := range visits(page, strings.Split(page, "/")[3], pattern) {
		w, err := b.watch(r.dir, firstServePort+i, v)
		if err != nil {
			return err
		}
		defer w.stop()
		all = append(all, w)
	}
	time.Sleep(idleTime)
	fmt.Println("| Page | First view s | Later views s | Slowest other view s | That view | Peak MB |\n|---|---|---|---|---|---|")
	for _, w := range all {
		if err := w.finish(); err != nil {
			return err
		}
	}
	return nil
}

// firstPattern returns the pattern of URLs that trawl patterns lists first.
func (r *scaleRun) firstPattern() (string, error) {
	var report struct{ Patterns []struct{ Pattern string } }
	output := r.do(r.trawlCommand("patterns", r.dir, "--json"))
	if err := cmp.Or(r.err, json.Unmarshal(output, &report)); err != nil {
		return "", err
	}
	if len(report.Patterns) == 0 {
		return "", fmt.Errorf("%s has no patterns of URLs; remove it, so that it is made again", r.dir)
	}
	return report.Patterns[0].Pattern, nil
}

// makeServedCrawl fetches every URL, a tenth of them twice, harvests the shop, audits and syncs.
func (r *scaleRun) makeServedCrawl() {
	seeds, job := r.path("seeds.txt"), r.path("books.toml")
	r.do(r.writeSeeds(r.urls, seeds))
	r.do(r.trawlCommand("inject", r.dir+"/crawldb", seeds))
	for i, pages := range []int{r.urls, r.urls / 10} {
		r.do(r.trawlCommand("updatedb", r.dir+"/crawldb", r.dir+"/segments/"+r.segment(i+1, pages, 0)))
	}
	r.do(r.trawlCommand("linkdb", r.dir+"/linkdb", "--dir", r.dir+"/segments"))
	r.do(r.trawlCommand("index", r.dir))
	stop, err := serve(exec.Command(r.program("shop"), "-addr", shopAddress), shopAddress)
	if err == nil {
		defer stop()
		err = os.WriteFile(job, fmt.Appendf(nil, shopJob, servedRecords/keywordRecords), 0o644)
	}
	r.err = cmp.Or(r.err, err)
	r.do(r.trawlCommand("harvest", job, "--dir", r.dir, "-D", "fetch.delay=0", "-D", "fetch.per_queue=8"))
	r.do(r.trawlCommand("audit", r.dir, "--offline")) // the hosts are invented
	r.do(r.trawlCommand("sync", r.dir, "--to", r.path("pages.jsonl")))
}

// watched is a server for one visit, so that no other page has done a part of its work.
type watched struct {
	visit
	address string
	server  *exec.Cmd
	stop    func()

	// The times are in seconds. other is that of the slowest of the other views.
	first, again, other float64
	slowest             string
	// err is that of the first view that failed.
	err error
}

// watch starts a server, and views a page twice and then in its other ways.
func (b *bench) watch(dir string, port int, v visit) (*watched, error) {
	w := &watched{visit: v, address: fmt.Sprint("127.0.0.1:", port)}
	w.server = exec.Command(b.trawlPath(), "serve", dir, "--addr", w.address)
	stop, err := serve(w.server, w.address)
	if err != nil {
		return nil, err
	}
	w.stop = sync.OnceFunc(stop)
	w.first = w.view(v.path)
	w.again = w.view(v.path)
	separator := "?"
	if strings.Contains(v.path, "?") {
		separator = "&"
	}
	for _, query := range v.others {
		if seconds := w.view(v.path + separator + query); seconds > w.other {
			w.other, w.slowest = seconds, query
		}
	}
	return w, nil
}

// finish views the page once more, and prints the slower of its later views.
func (w *watched) finish() error {
	later := max(w.again, w.view(w.path))
	w.stop()
	fmt.Printf("| `%s` | %.2f | %.2f | %.2f | %s | %.0f |\n", w.path, w.first, later, w.other, w.slowest, peakMB(w.server.ProcessState))
	return w.err
}

func (w *watched) view(path string) (seconds float64) {
	start := time.Now()
	response, err := http.Get("http://" + w.address + path)
	if err == nil {
		defer response.Body.Close()
		if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
			err = fmt.Errorf("%s answered %s", path, response.Status)
		}
	}
	w.err = cmp.Or(w.err, err)
	return time.Since(start).Seconds()
}
