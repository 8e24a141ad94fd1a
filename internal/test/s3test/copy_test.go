package s3test

import (
	"context"
	"net"
	"net/netip"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/faulty"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
	"example.com/trawl/internal/upkeep/copydir"
)

// elsewhere sends every name to one server on loopback.
type elsewhere string

func (elsewhere) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
}

func (e elsewhere) DialContext(ctx context.Context, network, _ string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, string(e))
}

func TestAStoredCrawlGoesToS3AndBack(t *testing.T) {
	t.Parallel()
	site, old, back := testsite.New(t), trawltest.New(t), trawltest.New(t)
	first, _ := newCrawl(t)
	second, _ := newCrawl(t)
	must(t, exec.Command("tar", "-xzf", testenv.Root(t)+"/internal/test/e2e/testdata/format-1.tar.gz", "-C", filepath.Dir(old.Dir)).Run())
	stored := tree(t, storage.Disk{}, old.Dir)
	write(t, storage.Disk{}, old.Dir, ".cookies.json", ".cluster/task", "index/_index.json", "conf/secret", "crawldb/.scratch/run")
	equal(t, strings.Join(trawltest.JSON[copydir.Report](first, "copy", old.Dir, first.Dir).LeftOut, " "), "conf index")
	first.Run("copy", first.Dir, second.Dir)
	first.Run("copy", second.Dir, back.Dir)
	for name := range strings.FieldsSeq(stored) {
		if !strings.Contains("/"+name, "/.") {
			equal(t, read(t, storage.Disk{}, back.Dir+"/"+name), read(t, storage.Disk{}, old.Dir+"/"+name))
		}
	}
	equal(t, visibleFiles(t, back), visibleFiles(t, old)-1) // with views.sql, without the index and the settings
	if files := tree(t, first.World.Store, first.Dir); strings.Contains(files, "cookies") || strings.Contains(files, "cluster") {
		t.Errorf("the copy holds %s", files)
	}

	site.Page("/", "home", "/new")
	site.Page("/new", "a page since the copy")
	for _, c := range []*trawltest.Crawl{second, back} {
		route := elsewhere(strings.TrimPrefix(site.URL, "http://"))
		c.World.Resolver, c.World.Dialer = route, route
		c.Advance(time.Until(old.Records()["http://fixture.test/"].LastFetch) + time.Hour)
		assert.Contains(t, c.Run("check", c.Dir), "no damage")
		c.Crawl("--add-days", "90")
		assert.Contains(t, c.Run("export", c.Dir, "pages"), "a page since the copy")
		assert.Contains(t, c.Run("check", c.Dir), "no damage")
	}
	equal(t, contents(second), contents(back))
}

func TestAKilledUploadIsFinished(t *testing.T) {
	t.Parallel()
	source := recrawled(t)
	want, files := contents(source), 0
	eachKill(t, func(n int) int {
		c, _ := newCrawl(t)
		tried := killAt(t, c, n, "copy", source.Dir, c.Dir)
		if c.Try("status", c.Dir).Status == 0 {
			equal(t, contents(c), want)
		}
		if report := trawltest.JSON[copydir.Report](c, "copy", source.Dir, c.Dir); n == 0 {
			equal(t, report.Files, 0)
			files = visibleFiles(t, c)
		}
		equal(t, contents(c), want)
		equal(t, visibleFiles(t, c), files)
		return tried
	})
}

func TestAKilledCopyToDiskIsFinished(t *testing.T) {
	t.Parallel()
	source := recrawled(t)
	want := contents(source)
	eachKill(t, func(n int) int {
		c, dying := trawltest.New(t), faulty.New(storage.Disk{}, n, faulty.Crash)
		c.World.Store = dying
		c.Try("copy", source.Dir, c.Dir)
		c.World.Store = storage.Disk{}
		c.Run("copy", source.Dir, c.Dir)
		equal(t, contents(c), want)
		equal(t, visibleFiles(t, c), visibleFiles(t, source))
		return len(dying.Ops())
	})
}

func TestCopyFollowsASourceThatMovedOn(t *testing.T) {
	t.Parallel()
	source := recrawled(t)
	whole, _ := newCrawl(t)
	c, _ := newCrawl(t)
	killAt(t, c, killAt(t, whole, 0, "copy", source.Dir, whole.Dir)-10, "copy", source.Dir, c.Dir)
	assert.Contains(t, tree(t, c.World.Store, c.Dir), "linkdb/manifests/")
	source.Run("rollback", source.Dir)
	c.Run("copy", source.Dir, c.Dir)
	equal(t, contents(c), contents(source))
	equal(t, visibleFiles(t, c), visibleFiles(t, uploaded(t, source)))
}

func TestCopyRefuses(t *testing.T) {
	t.Parallel()
	source, other := recrawled(t), trawltest.New(t)
	other.Run("inject", other.CrawlDB, other.Write("seeds", "http://example.test/"))
	c := uploaded(t, other)
	store, half, busy := c.World.Store, server(t).Dir(), server(t).Dir()
	killAt(t, c, 3, "copy", other.Dir, half)
	write(t, store, busy, "photos/cat")
	refuses := func(from, to, want string) {
		t.Helper()
		before := tree(t, store, to)
		r := c.Try("copy", from, to)
		equal(t, r.Status, 2)
		assert.Contains(t, r.Stderr, want)
		equal(t, tree(t, store, to), before)
	}
	refuses(source.Dir, c.Dir, "holds another crawl")
	refuses(source.Dir, half, "unfinished copy of "+other.Dir)
	refuses(source.Dir, busy, "already holds photos")
	refuses(c.Dir, c.Dir+"/inner", "lies in")
	refuses(busy, server(t).Dir(), "holds no crawl")
	assert.Contains(t, c.Try("copy", c.Dir+"/views.sql", c.Write("mine.sql", "SELECT 1")).Stderr, "Trawl did not write it")
	for _, lock := range []string{".lock", "crawldb/.lock", "linkdb/.lock", "segments/.fetch.lock"} {
		unlock, err := store.Lock(source.Dir+"/"+lock, storage.Shared)
		must(t, err)
		refuses(source.Dir, server(t).Dir(), "another command is")
		unlock()
	}
}
