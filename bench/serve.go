package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	serveAddress  = "127.0.0.1:8212"
	servedPages   = 200_000
	servedRecords = 1_000_000
	// idleTime is longer than the shortest time for which serve keeps a result.
	idleTime = 11 * time.Second
)

// visit is a page of trawl serve, and other views of it that a user goes on to.
type visit struct {
	path   string
	others []string
}

// visits takes the URL of a page of the crawl, and a word that many pages have.
func visits(page, word string) []visit {
	page = url.QueryEscape(page)
	return []visit{
		{"/", nil},
		{"/queues", nil},
		{"/hosts", []string{"page=3", "sort=problems", "filter=17"}},
		{"/urls", []string{"page=3000", "status=problems", "reason=4xx", "text=2019", "text=%E4%B9%A6", "due_to=0", "host=" + page}},
		{"/url?url=" + page, nil},
		{"/segments", []string{"sort=urls"}},
		{"/changes", []string{"page=3000", "change=added&page=2000"}},
		{"/changes?since=20260101000000-0002&change=changed", []string{"page=2", "page=300"}},
		{"/records", []string{"page=15000", "sort=price", "sort=title&order=asc&page=9000", "filter=%E7%AC%AC7%E5%8D%B7", "filter=abc&sort=id"}},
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
	if r.err != nil {
		return r.err
	}
	fmt.Println("| Page | First view s | Again s | After a pause s | Slowest other view s | That view | Peak MB |\n|---|---|---|---|---|---|---|")
	for _, v := range visits(page, strings.Split(page, "/")[3]) {
		if err := b.timeVisit(r.dir, v); err != nil {
			return err
		}
	}
	return nil
}

// makeServedCrawl fetches every URL, a tenth of them twice, and harvests the shop.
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
}

// timeVisit starts a server of its own, so that no other page has done a part of the work.
func (b *bench) timeVisit(dir string, v visit) error {
	server := exec.Command(b.trawlPath(), "serve", dir, "--addr", serveAddress)
	stop, err := serve(server, serveAddress)
	if err != nil {
		return err
	}
	var w stopwatch
	first, again := w.view(v.path), w.view(v.path)
	others, names := []float64{0}, append([]string{""}, v.others...)
	for _, query := range v.others {
		separator := "?"
		if strings.Contains(v.path, "?") {
			separator = "&"
		}
		others = append(others, w.view(v.path+separator+query))
	}
	time.Sleep(idleTime)
	paused := w.view(v.path)
	stop()
	name, _, _ := strings.Cut(v.path, "?")
	slowest := slices.Index(others, slices.Max(others))
	fmt.Printf("| `%s` | %.2f | %.2f | %.2f | %.2f | %s | %.0f |\n",
		name, first, again, paused, others[slowest], names[slowest], peakMB(server.ProcessState))
	return w.err
}

// stopwatch times requests to the server, and keeps the first error.
type stopwatch struct {
	err error
}

func (w *stopwatch) view(path string) (seconds float64) {
	start := time.Now()
	response, err := http.Get("http://" + serveAddress + path)
	if err == nil {
		defer response.Body.Close()
		if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
			err = fmt.Errorf("%s answered %s", path, response.Status)
		}
	}
	w.err = cmp.Or(w.err, err)
	return time.Since(start).Seconds()
}
