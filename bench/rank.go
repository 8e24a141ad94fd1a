package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strconv"
)

// pageRank ranks a crawl in which every page of a million is fetched.
func pageRank(b *bench) error {
	const pages = 1_000_000
	r := &scaleRun{bench: b, urls: pages, dir: b.path("rank"), costs: map[string]cost{}}
	r.do(exec.Command("sh", "-c", `"$0" -urls "$1" seeds | "$2" inject "$3" -`, r.program("mkdata"), strconv.Itoa(pages), r.trawlPath(), r.dir+"/crawldb"))
	r.segment(1, pages, 0)
	for _, stage := range [][2]string{{"updatedb", "/crawldb"}, {"linkdb", "/linkdb"}} {
		r.do(r.trawlCommand(stage[0], r.dir+stage[1], "--dir", r.dir+"/segments"))
	}
	r.time("rank", func(dir string) *exec.Cmd { return r.trawlCommand("rank", dir) })
	output := r.do(r.trawlCommand("rank", r.dir, "--json"))
	r.do(exec.Command("rm", "-r", r.dir))
	if r.err != nil {
		return r.err
	}
	var report struct{ URLs, Links, Iterations int }
	err := json.Unmarshal(output, &report)
	c := r.costs["rank"]
	fmt.Printf("%d URLs, %d links, %d iterations: %.1f s, %.1f CPU s, %.0f MB\n", report.URLs, report.Links, report.Iterations, c.wall, c.cpu, c.peakMB)
	return err
}
