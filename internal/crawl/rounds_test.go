package crawl_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/trawltest"
)

const second = time.Second

// byLevels makes each round a link level, and sets no limit to speak of.
const byLevels = "--depth=1000"

func slowHost() *host { return &host{pages: 12, fan: 11, robots: "Crawl-delay: 10\n"} }

// summary returns what must not depend on how the rounds were cut.
func summary(c *trawltest.Crawl) map[string]string {
	all := map[string]string{}
	for url, r := range c.Records() {
		all[url] = fmt.Sprintf("%s depth %d score %.9g via %s every %v", r.Status, r.Depth, r.Score, r.Via, r.Interval)
	}
	return all
}

func wantSame(t *testing.T, got, want map[string]string) {
	t.Helper()
	both := maps.Clone(want)
	maps.Copy(both, got)
	for url := range both {
		if got[url] != want[url] {
			t.Errorf("%s is %q, want %q", url, got[url], want[url])
		}
	}
}

// tangle returns a host with random links, and one of everything that keeps a link from being followed.
func tangle(seed uint64) *host {
	random := rand.New(rand.NewPCG(seed, 0))
	h := &host{pages: 30, fan: 1 + int(seed%3), robots: "Disallow: /p/secret\nSitemap: /map.xml\n", links: map[int]string{
		1: "/p/secret /p/missing /p/photo.jpg /elsewhere/3 http://outside.test/ /p/a/a/a/a/a/1",
	}}
	for range 12 {
		h.links[random.IntN(h.pages)] += fmt.Sprintf(" /p/%d", random.IntN(h.pages))
	}
	return h
}

func TestFollowingLinksGivesWhatLevelsGive(t *testing.T) {
	for seed, args := range [][]string{
		{}, {"-D", "scope.mode=prefix"}, {"-D", "scope.max_depth=3"}, {"--max-pages=17"}, {"--top-n=40"}, {"-D", "sitemaps.follow=false"},
	} {
		simulateAs(t, fmt.Sprint(seed), map[string]*host{"a.test": tangle(uint64(seed)), "b.test": {pages: 1, fan: 1}}, func(t *testing.T, w *web) {
			args = append(args, w.seeds()...)
			levels := w.newCrawl()
			want := run(levels, append(args, byLevels)...)
			c := w.newCrawl()
			got := run(c, args...)
			wantSame(t, summary(c), summary(levels))
			w.wantPolite("a.test", second)
			if keepsLevels := seed == 2; got.Links != want.Links || (got.Rounds == want.Rounds) != keepsLevels {
				t.Errorf("%v: %d links in %d rounds; by levels %d in %d", args, got.Links, got.Rounds, want.Links, want.Rounds)
			}
		})
	}
}

func TestAnInterruptedRoundFollowsTheSameLinks(t *testing.T) {
	simulate(t, map[string]*host{"a.test": tangle(1), "b.test": {pages: 1, fan: 1}}, func(t *testing.T, w *web) {
		whole := w.newCrawl()
		run(whole, w.seeds()...)
		c := w.newCrawl()
		for range 3 {
			ctx, stop := context.WithTimeout(t.Context(), 6500*time.Millisecond)
			if r := c.TryContext(ctx, append([]string{"crawl", "--dir", c.Dir}, w.seeds()...)...); r.Status == 0 {
				t.Fatal("the crawl was not interrupted")
			}
			stop()
		}
		if report := run(c); report.Resumed != 1 || report.Rounds != 0 {
			t.Errorf("the rest took further rounds: %+v", report)
		}
		wantSame(t, summary(c), summary(whole))
		w.wantPolite("a.test", second)
	})
}

func TestAThinSiteTakesFewRounds(t *testing.T) {
	simulate(t, map[string]*host{"a.test": {pages: 40, fan: 1}}, func(t *testing.T, w *web) {
		c := w.newCrawl()
		if report := run(c, w.seeds()...); report.Rounds != 9 || report.Outcomes["success"] != 40 {
			t.Errorf("%+v", report)
		}
		assert.Contains(t, c.Run("explain", c.Dir, "http://a.test/p/10"), "by a link from http://a.test/p/9")
	})
}

func TestDepthStillCountsLinkLevels(t *testing.T) {
	simulate(t, map[string]*host{"a.test": {pages: 12, fan: 1}, "slow.test": slowHost()}, func(t *testing.T, w *web) {
		if report := run(w.newCrawl(), append(w.seeds(), "--depth=3")...); report.Outcomes["success"] != 3+12 {
			t.Errorf("%+v", report)
		}
		c := w.newCrawl()
		c.Run("inject", c.CrawlDB, c.Write("seeds", strings.Join(w.seeds(), "\n")))
		if rounds := loop(c); rounds != 12 {
			t.Errorf("a loop without --any-depth took %d rounds", rounds)
		}
	})
}

// loop runs the stages until nothing is due, and returns the number of rounds.
func loop(c *trawltest.Crawl, flags ...string) (rounds int) {
	generate := append([]string{"generate", c.CrawlDB, c.Segments, "--as-of", time.Now().Format(time.RFC3339)}, flags...)
	for r := c.Try(generate...); r.Status == 0; r = c.Try(generate...) {
		segment := strings.TrimSpace(r.Stdout)
		c.Run("fetch", segment)
		c.Run("parse", segment)
		c.Run("updatedb", c.CrawlDB, segment)
		rounds++
	}
	return rounds
}

func TestNoHostWaitsForASlowOne(t *testing.T) {
	drivers := map[string]func(*trawltest.Crawl){
		"crawl":      func(c *trawltest.Crawl) { c.Crawl("--strict") },
		"loop":       func(c *trawltest.Crawl) { loop(c, "--any-depth") },
		"partitions": func(c *trawltest.Crawl) { loop(c, "--any-depth", "--partitions=4") },
	}
	for name, drive := range drivers {
		hosts := map[string]*host{
			"slow.test": slowHost(), "tree.test": {pages: 31, fan: 2}, "chain.test": {pages: 20, fan: 1},
			// Only a new round can reach late.test.
			"short.test": {pages: 3, fan: 1, links: map[int]string{2: "http://late.test/p/0"}},
		}
		simulateAs(t, name, hosts, func(t *testing.T, w *web) {
			c := w.newCrawl()
			c.Run("inject", c.CrawlDB, c.Write("seeds", strings.Join(w.seeds(), "\n")), "-D", "scope.mode=any")
			hosts["late.test"] = &host{pages: 10, fan: 1}
			start := time.Now()
			drive(c)
			for name, within := range map[string]time.Duration{"slow.test": 123, "tree.test": 35, "chain.test": 23, "late.test": 16} {
				w.wantDone(name, start, within*second)
				w.wantPolite(name, second)
			}
			w.wantPolite("slow.test", 10*second)
			for url, r := range c.Records() {
				if r.Status != "fetched" || r.Fetches != 1 || r.Retries != 0 {
					t.Errorf("%s: %+v", url, r)
				}
			}
			if n := len(c.Records()); n != 12+31+20+3+10 {
				t.Errorf("%d URLs", n)
			}
		})
	}
}

func hang(_ int, _ http.ResponseWriter, r *http.Request) bool {
	<-r.Context().Done()
	return true
}

func TestOtherHostsGoOnWhileARoundWaitsForOneThatHangs(t *testing.T) {
	hosts := map[string]*host{
		"slow.test": slowHost(), "big.test": {pages: 60, fan: 59}, "hangs.test": {pages: 1, fan: 1, answer: hang},
		"short.test": {pages: 1, fan: 1, links: map[int]string{0: "http://late.test/p/0"}},
	}
	simulate(t, hosts, func(t *testing.T, w *web) {
		seeds, c, start := w.seeds(), w.newCrawl(), time.Now()
		hosts["late.test"] = &host{pages: 3, fan: 1}
		run(c, append(seeds, "-D", "scope.mode=any")...)
		w.wantDone("big.test", start, 63*second)
		w.wantDone("late.test", start, 36*second)
		if r := c.Records()["http://hangs.test/p/0"]; r.Retries != 1 {
			t.Errorf("%+v", r)
		}
	})
}

func TestAShortOutageDoesNotWaitForASlowHost(t *testing.T) {
	hosts := map[string]*host{"slow.test": slowHost(), "blip.test": {pages: 6, fan: 1}}
	simulate(t, hosts, func(t *testing.T, w *web) {
		start := time.Now()
		hosts["blip.test"].answer = func(page int, w http.ResponseWriter, _ *http.Request) bool {
			down := page == 2 && time.Since(start) < 15*second
			if down {
				w.WriteHeader(http.StatusBadGateway)
			}
			return down
		}
		if report := run(w.newCrawl(), append(w.seeds(), "--strict")...); report.Outcomes["success"] != 12+6 || report.Retried != 1 {
			t.Errorf("%+v", report)
		}
		w.wantDone("blip.test", start, 35*second)
		w.wantPolite("slow.test", 10*second)
	})
}

func TestAnOutageIsSeenWhenRoundsAreShort(t *testing.T) {
	faults := map[string]func(http.ResponseWriter){
		"missing": func(w http.ResponseWriter) { w.WriteHeader(http.StatusNotFound) },
		"parked":  func(w http.ResponseWriter) { fmt.Fprint(w, `<!doctype html><p>For sale <a href="/p/buy">here</a>`) },
	}
	for name, fault := range faults {
		hosts := map[string]*host{"slow.test": slowHost(), "news.test": {pages: 1, fan: 1}}
		simulateAs(t, name, hosts, func(t *testing.T, w *web) {
			c := w.newCrawl()
			run(c, w.seeds()...)
			before := c.Records()
			time.Sleep(2 * day)
			hosts["news.test"].pages = 5
			hosts["slow.test"].answer = func(_ int, w http.ResponseWriter, _ *http.Request) bool { fault(w); return true }
			report := run(c, "--all")
			wantAlarm(t, report.Alarms, "outage")
			if len(c.Records()) != 12+5 {
				t.Errorf("%s: %d URLs", name, len(c.Records()))
			}
			for url, r := range c.Records() {
				if strings.Contains(url, "slow") && r.Signature != before[url].Signature {
					t.Errorf("%s: %s lost its page", name, url)
				}
			}
		})
	}
}

func TestARecrawlDoesNotWaitForASlowHost(t *testing.T) {
	hosts := map[string]*host{"slow.test": slowHost(), "news.test": {pages: 1, fan: 1}}
	simulate(t, hosts, func(t *testing.T, w *web) {
		c := w.newCrawl()
		run(c, w.seeds()...)
		time.Sleep(2 * day)
		hosts["news.test"].pages = 10
		clear(w.log)
		start := time.Now()
		report := run(c, "--all", "--strict")
		w.wantDone("news.test", start, 14*second)
		w.wantPolite("slow.test", 10*second)
		if report.Outcomes["success"] != 22 {
			t.Errorf("%+v", report)
		}
	})
}

func TestProgressNamesTheHostThatDecidesTheTimeLeft(t *testing.T) {
	simulate(t, map[string]*host{"slow.test": slowHost(), "big.test": {pages: 30, fan: 29}}, func(t *testing.T, w *web) {
		c := w.newCrawl()
		r := c.Try(append([]string{"crawl", "--dir", c.Dir}, w.seeds()...)...)
		assert.Contains(t, r.Stderr, "at least 1m", "left for slow.test")
	})
}
