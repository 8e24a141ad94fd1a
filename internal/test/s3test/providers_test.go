package s3test

import (
	"net/http"
	"strings"
	"testing"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// smallPart is the smallest part that S3 allows.
const smallPart = 5 << 20

// siteWithLargeFile is smallSite with a body that is stored in two parts.
func siteWithLargeFile(t *testing.T) *testsite.Site {
	site := smallSite(t)
	site.Page("/", "home", "/a", "/b", "/large")
	site.File("/large", "application/octet-stream", string(noise(smallPart+1)))
	return site
}

// supersede refetches a page of a crawl, so that gc must rewrite its segment.
func supersede(site *testsite.Site, c *trawltest.Crawl) {
	site.Page("/b", "harbour closed")
	c.Run("refetch", c.Dir, "/b")
	c.Crawl()
}

// through returns the Store of a new process that reaches the server by a proxy.
func through(p *Proxy) storage.Store {
	return storage.New(storage.Options{Getenv: p.Getenv, Transport: &wire{}, PartBytes: smallPart})
}

// crawlThrough returns a new crawl folder behind a proxy.
func crawlThrough(t *testing.T, p *Proxy) *trawltest.Crawl {
	c, _ := newCrawl(t)
	c.World.Store = through(p)
	return c
}

func wantRefusal(t *testing.T, r trawltest.Result, cause ...string) {
	t.Helper()
	equal(t, r.Status, 2)
	assert.Contains(t, r.Stderr, cause...)
}

func wantPlayed(t *testing.T, p *Proxy, kinds ...Kind) {
	t.Helper()
	for _, kind := range kinds {
		if p.Played(kind) == 0 {
			t.Errorf("no %s met the quirk, so this tests nothing", kind)
		}
	}
}

func TestCrawlGCAndCopyAreWholeDespiteQuirks(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		quirk  Quirk
		played []Kind
	}{
		"Amazon": {Amazon(), []Kind{Copy, PartCopy, Completion}},
		"Ceph":   {Ceph, []Kind{ConditionalWrite}},
		"R2":     {R2(), []Kind{PartUpload, PartCopy}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := NewProxy(t, server(t), tc.quirk)
			site := siteWithLargeFile(t)
			disk := trawltest.New(t)
			bucket := crawlThrough(t, p)
			disk.Crawl(site.URL)
			bucket.Crawl(site.URL)
			for _, c := range []*trawltest.Crawl{disk, bucket} {
				supersede(site, c)
				assert.Contains(t, c.Run("gc", c.Dir, "--keep", "0"), "1 superseded page")
			}
			copied := crawlThrough(t, p)
			copied.Run("copy", bucket.Dir, copied.Dir)
			assert.Contains(t, copied.Run("check", copied.Dir), "no damage")
			equal(t, contents(copied), contents(disk))
			wantPlayed(t, p, tc.played...)
		})
	}
}

func TestUnfitProvidersAreRefusedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	site, local := smallSite(t), recrawled(t)
	stored := uploaded(t, local)
	before := tree(t, stored.World.Store, stored.Dir)
	for name, tc := range map[string]struct {
		quirk Quirk
		cause string
	}{
		"Google":             {Google(), "ignores conditional writes"},
		"OSS":                {OSS, "501 NotImplemented"},
		"only If-None-Match": {Ignoring("If-Match"), "in spite of If-Match"},
		"no If-Match fits":   {NeverMatching, "412 to If-Match"},
	} {
		t.Run(name, func(t *testing.T) {
			p := NewProxy(t, server(t), tc.quirk)
			fresh, _ := newCrawl(t)
			for _, line := range [][]string{
				{"crawl", site.URL, "--dir", fresh.Dir},
				{"crawl", "--dir", stored.Dir, "--add-days", "99"},
				{"gc", stored.Dir, "--keep", "0"},
				{"copy", local.Dir, fresh.Dir},
				{"copy", stored.Dir, fresh.Dir},
			} {
				wantRefusal(t, crawlThrough(t, p).Try(line...), tc.cause, "conditional writes")
			}
			equal(t, tree(t, fresh.World.Store, fresh.Dir), "")
			equal(t, tree(t, stored.World.Store, stored.Dir), before)
			assert.Contains(t, crawlThrough(t, p).Run("status", stored.Dir), "fetched")
		})
	}
}

func TestGCAndCopyLoseNothingToCopiesThatKeepFailing(t *testing.T) {
	t.Parallel()
	for _, kind := range []Kind{Copy, PartCopy, Completion} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			if kind != Copy {
				testenv.SkipUnlessFull(t, "waits for a large copy to fail ten times")
			}
			site, source := siteWithLargeFile(t), trawltest.New(t)
			source.Crawl(site.URL)
			supersede(site, source)
			want := contents(source)
			p := NewProxy(t, server(t), Faithful)
			c, second := crawlThrough(t, p), crawlThrough(t, p)
			c.Run("copy", source.Dir, c.Dir)

			p.Play(AmazonFailing(kind))
			wantRefusal(t, second.Try("copy", c.Dir, second.Dir), "200 OK", "InternalError")
			wantRefusal(t, second.Try("status", second.Dir), "no crawl")
			wantRefusal(t, c.Try("gc", c.Dir, "--keep", "0"), "200 OK", "InternalError")
			equal(t, contents(c), want)

			p.Play(Faithful)
			c.Run("gc", c.Dir, "--keep", "0")
			second.Run("copy", c.Dir, second.Dir)
			assert.Contains(t, second.Run("check", second.Dir), "no damage")
			equal(t, contents(second), want)
		})
	}
}

func TestARenameKeepsWhatItCouldNotCopy(t *testing.T) {
	t.Parallel()
	for kind, size := range map[Kind]int{Copy: 10, PartCopy: smallPart + 1, Completion: smallPart + 1} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			p := NewProxy(t, server(t), Faithful)
			store, dir := through(p), server(t).Dir()
			must(t, storage.WriteFile(store, dir+"/from/file", noise(size)))
			p.Play(AmazonFailing(kind))
			err := store.Rename(dir+"/from", dir+"/to")
			if err == nil {
				t.Fatal("the rename succeeded")
			}
			assert.Contains(t, err.Error(), "200 OK", "InternalError")
			tries := p.Played(kind)
			if store.Rename(dir+"/from/file", dir+"/to") == nil {
				t.Error("the second rename succeeded")
			}
			equal(t, p.Played(kind)-tries, 2) // now that the server is known to fail
			equal(t, tree(t, store, dir), "from/file")
		})
	}
}

func TestAnOlderFileDoesNotPassForALostUpload(t *testing.T) {
	t.Parallel()
	p := NewProxy(t, server(t), Faithful)
	store, name := through(p), server(t).Dir()+"/file"
	must(t, storage.WriteFile(store, name, noise(smallPart+1)))
	p.Play(func(p *Proxy, w http.ResponseWriter, r *http.Request) {
		if KindOf(r) == Completion {
			refuse(w, r, http.StatusNotFound, "NoSuchUpload")
		} else {
			p.Pass(w, r)
		}
	})
	if storage.WriteFile(store, name, make([]byte, smallPart+1)) == nil {
		t.Error("a write that was never completed succeeded")
	}
}

func TestLocksExcludeOnCeph(t *testing.T) {
	t.Parallel()
	p := NewProxy(t, server(t), Ceph)
	dir := server(t).Dir()
	testExclusion(t, place{through(p).WithLease(4 * lease), through(p).WithLease(4 * lease), dir})
	if files := tree(t, through(p), dir); strings.Contains(files, "probe") {
		t.Errorf("the folder holds %s", files)
	}
}
