package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
)

// crawler is a way to crawl from a seed into a path.
type crawler struct {
	name    string
	command func(seed, out string) *exec.Cmd
	// pages reads the number of pages from the output or from the path.
	pages func(output []byte, out string) (int, error)
}

// trawl is the whole of trawl crawl, with only pace and scope set.
func (b *bench) trawl(inFlight int) crawler {
	n := strconv.Itoa(inFlight)
	return crawler{"Trawl", func(seed, out string) *exec.Cmd {
		return exec.Command(b.trawlPath(), "crawl", seed, "--dir", out, "--json", "-D", "fetch.delay=0",
			"-D", "fetch.threads="+n, "-D", "fetch.per_queue="+n)
	}, func(output []byte, _ string) (int, error) {
		var report struct{ Outcomes struct{ Success int } }
		err := json.Unmarshal(output, &report)
		return report.Outcomes.Success, err
	}}
}

// acrossHosts lets Trawl leave the seed's host. The synthetic web links to
// loopback addresses alone.
func acrossHosts(c crawler) crawler {
	command := c.command
	c.command = func(seed, out string) *exec.Cmd {
		cmd := command(seed, out)
		cmd.Args = append(cmd.Args, "-D", "scope.mode=any", "-D", "fetch.allow_private=true")
		return cmd
	}
	return c
}

func (b *bench) colly(inFlight int) crawler {
	return crawler{"Colly, GOGC=400", func(seed, out string) *exec.Cmd {
		cmd := exec.Command(b.program("colly"), "-p", strconv.Itoa(inFlight), "-o", out, seed)
		cmd.Env = append(os.Environ(), "GOGC=400")
		return cmd
	}, func(output []byte, _ string) (pages int, err error) {
		_, err = fmt.Sscanf(string(output), "pages=%d", &pages)
		return pages, err
	}}
}

func wget2() crawler {
	return crawler{"wget2 (mirrors only)", func(seed, out string) *exec.Cmd {
		return exec.Command("wget2", "-q", "-r", "-l", "0", "--no-robots", "--no-proxy", "--max-redirect=0",
			"--ignore-tags=img,link,script,object", "--max-threads=4", "-P", out, seed)
	}, func(_ []byte, out string) (int, error) {
		_, pages, err := diskUse(out, "*.html")
		return pages, err
	}}
}

// result is the medians of a crawler's runs.
type result struct {
	cost
	name     string
	pages    int
	storedMB float64
}

func (r result) perSecond() float64    { return float64(r.pages) / r.wall }
func (r result) perCPUSecond() float64 { return float64(r.pages) / r.cpu }

// wgetSawErrors is wget2's exit status when some page gave a 404.
const wgetSawErrors = 8

// compare runs the crawlers in turn, several times over, and prints a table with
// the ratios of the first to each other.
func (b *bench) compare(seed string, runs int, crawlers ...crawler) ([]result, error) {
	out := b.path("out")
	costs, results := make([][]cost, len(crawlers)), make([]result, len(crawlers))
	for range runs {
		for i, c := range crawlers {
			one, err := measure(c.command(seed, out), wgetSawErrors)
			if err != nil {
				return nil, err
			}
			pages, err := c.pages(one.output, out)
			if err != nil {
				return nil, err
			}
			size, _, err := diskUse(out, "")
			if err != nil {
				return nil, err
			}
			costs[i] = append(costs[i], one)
			results[i] = result{median(costs[i]), c.name, pages, float64(size) / 1e6}
			if err := os.RemoveAll(out); err != nil {
				return nil, err
			}
		}
	}
	fmt.Println("| Crawler | Pages | Wall s | Pages/s | CPU s | Pages per CPU s | Peak MB | Stored MB |\n|---|---|---|---|---|---|---|---|")
	for _, r := range results {
		fmt.Printf("| %s | %d | %.1f | %.0f | %.1f | %.0f | %.0f | %.0f |\n", r.name, r.pages, r.wall, r.perSecond(), r.cpu, r.perCPUSecond(), r.peakMB, r.storedMB)
	}
	fmt.Println()
	ours := results[0]
	for _, peer := range results[1:] {
		if peer.pages != ours.pages {
			return nil, fmt.Errorf("%s got %d pages and %s %d, so they did not do the same work", ours.name, ours.pages, peer.name, peer.pages)
		}
		fmt.Printf("Against %s: %.2f × the pages per CPU second, %.2f × the pages/s, %.2f × the memory, %.2f × the bytes.\n", peer.name,
			ours.perCPUSecond()/peer.perCPUSecond(), ours.perSecond()/peer.perSecond(), ours.peakMB/peer.peakMB, ours.storedMB/peer.storedMB)
	}
	return results, nil
}
