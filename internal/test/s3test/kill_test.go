package s3test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

// killAt runs a command that dies just before its nth write, and returns how
// many it tried. It takes no lease, which the next would have to wait out.
func killAt(t *testing.T, c *trawltest.Crawl, n int, args ...string) int {
	whole := c.World.Store
	defer func() { c.World.Store = whole }()
	store, w := process(t, time.Nanosecond)
	probed(t, store)
	var tried atomic.Int64
	w.set(func(r *http.Request) (*http.Response, error) {
		if writes(r) {
			tried.Add(1)
		}
		if n > 0 && tried.Load() >= int64(n) {
			return nil, errCut
		}
		return network.RoundTrip(r)
	})
	c.World.Store = unlocked{store}
	if r := c.Try(args...); n == 0 && r.Status != 0 {
		t.Fatal(r.Stderr)
	}
	return int(tried.Load())
}

// eachKill calls try with 0, for a whole run that counts its writes, and then
// with an evenly spaced sample of those.
func eachKill(t *testing.T, try func(n int) (writes int)) {
	total := try(0)
	step := total/testenv.Size(1, 15) + 1
	for n := (step + 1) / 2; n <= total; n += step {
		if try(n); t.Failed() {
			t.Fatalf("killed at write %d of %d", n, total)
		}
	}
}

// recrawled returns a crawl on disk in which one segment is superseded and another partly so.
func recrawled(t *testing.T) *trawltest.Crawl {
	site, c := smallSite(t), trawltest.New(t)
	c.Crawl(site.URL)
	site.Page("/", "new home", "/a", "/b", "/gone")
	site.Page("/b", "harbour closed")
	c.Crawl("--add-days", "31")
	return c
}

func uploaded(t *testing.T, from *trawltest.Crawl) *trawltest.Crawl {
	c, _ := newCrawl(t)
	c.Run("copy", from.Dir, c.Dir)
	return c
}

// visibleFiles counts the files of a crawl, hidden ones aside.
func visibleFiles(t *testing.T, c *trawltest.Crawl) (n int) {
	for name := range strings.FieldsSeq(tree(t, c.World.Store, c.Dir)) {
		if !strings.Contains("/"+name, "/.") {
			n++
		}
	}
	return n
}

func TestAKilledGCLosesNothing(t *testing.T) {
	t.Parallel()
	source := recrawled(t)
	want, files := contents(source), 0
	eachKill(t, func(n int) int {
		c := uploaded(t, source)
		write(t, c.World.Store, c.Dir, ".cluster/task")
		tried := killAt(t, c, n, "gc", c.Dir, "--keep", "0")
		equal(t, contents(c), want)
		c.Run("gc", c.Dir, "--keep", "0")
		assert.Contains(t, c.Run("check", c.Dir), "no damage")
		equal(t, read(t, c.World.Store, c.Dir+"/.cluster/task"), ".cluster/task")
		if n == 0 {
			files = visibleFiles(t, c)
			equal(t, strings.Count(tree(t, c.World.Store, c.Segments), "_segment.json"), 2)
		}
		equal(t, visibleFiles(t, c), files)
		return tried
	})
}

func TestAKilledRollbackIsFinished(t *testing.T) {
	t.Parallel()
	source := recrawled(t)
	want, undone := "", ""
	eachKill(t, func(n int) int {
		c := uploaded(t, source)
		tried := killAt(t, c, n, "rollback", c.Dir)
		if n == 0 {
			want, undone = contents(c), tree(t, c.World.Store, c.Dir+"/undone")
			assert.Contains(t, undone, "_segment.json", "content/part-")
			return tried - 2 // the last two only clear scratch, after which a second run goes further back
		}
		c.Run("rollback", c.Dir)
		equal(t, contents(c), want)
		equal(t, tree(t, c.World.Store, c.Dir+"/undone"), undone)
		equal(t, strings.Count(tree(t, c.World.Store, c.Segments), "_segment.json"), 2)
		return tried
	})
	source.Run("rollback", source.Dir)
	equal(t, want, contents(source))
}
