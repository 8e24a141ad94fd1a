package cluster

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/s3test"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

func TestProvidersQuirksLeaveACrawlWholeOrAreRefused(t *testing.T) {
	t.Parallel()
	s3 := testenv.S3(t)
	seed := newSynthetic(t, 1, 3).origins[0] + "/0"
	alone := trawltest.New(t)
	alone.Crawl(seed)

	// behind returns a task queue whose processes reach the bucket by a proxy.
	behind := func(t *testing.T, quirk s3test.Quirk) (*rig, *s3test.Proxy) {
		r, proxy := newRig(t), s3test.NewProxy(t, s3, quirk)
		r.env = append(r.env, proxy.Env()...)
		return r, proxy
	}
	crawl := func(r *rig, dir string) *process {
		return r.start("crawl", seed, "--dir", dir, "-D", "fetch.delay=0")
	}
	wantWhole := func(t *testing.T, r *rig, dir string) {
		t.Helper()
		assert.Contains(t, crawl(r, dir).exits(0), "3 success")
		assert.Contains(t, r.local("check", dir).exits(0), "no damage")
		copied := filepath.Join(t.TempDir(), "crawl")
		r.local("copy", dir, copied).exits(0)
		sameTables(t, alone, copied)
	}

	for name, tc := range map[string]struct {
		quirk  s3test.Quirk
		played s3test.Kind
	}{
		"Amazon": {s3test.Amazon(), s3test.Copy},
		"Ceph":   {s3test.Ceph, s3test.ConditionalWrite},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, proxy := behind(t, tc.quirk)
			r.workers(2)
			wantWhole(t, r, s3.Dir())
			if proxy.Played(tc.played) == 0 {
				t.Error("the quirk was never met")
			}
		})
	}

	t.Run("Amazon, failing every copy", func(t *testing.T) {
		t.Parallel()
		testenv.SkipUnlessFull(t, "waits out a step's three tries")
		r, proxy := behind(t, s3test.AmazonFailing(s3test.Copy))
		r.workers(1)
		dir := s3.Dir()
		assert.Contains(t, crawl(r, dir).exits(2), "200 OK", "InternalError")
		proxy.Play(s3test.Faithful)
		wantWhole(t, r, dir)
	})

	t.Run("R2", func(t *testing.T) {
		t.Parallel()
		testenv.SkipUnlessFull(t, "stores a body that is larger than a part")
		r, proxy := behind(t, s3test.R2())
		r.workers(1)
		dir := s3.Dir()
		assert.Contains(t, r.start("crawl", largeFile(t), "--dir", dir, "-D", "fetch.delay=0").exits(0), "1 success")
		assert.Contains(t, r.local("check", dir).exits(0), "no damage")
		if proxy.Played(s3test.PartUpload) < 2 || proxy.Played(s3test.PartCopy) == 0 {
			t.Error("the body did not go in parts")
		}
	})

	for name, tc := range map[string]struct {
		quirk s3test.Quirk
		cause string
	}{
		"Google": {s3test.Google(), "ignores conditional writes"},
		"OSS":    {s3test.OSS, "501 NotImplemented"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, _ := behind(t, tc.quirk)
			dir := s3.Dir()
			assert.Contains(t, crawl(r, dir).exits(2), tc.cause)
			left, err := storage.New(storage.Options{Getenv: s3.Getenv}).ListAll(dir)
			if err != nil || len(left) > 0 {
				t.Errorf("the folder holds %v (%v)", left, err)
			}

			// A client that reaches the bucket by a better way learns why the workers cannot use it.
			r.workers(1)
			r.env = append(r.env, s3.Env()...)
			assert.Contains(t, crawl(r, dir).exits(2), tc.cause)
		})
	}
}

// largeFile returns the URL of 17 MiB that do not compress.
func largeFile(t *testing.T) string {
	body := make([]byte, 17<<20)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(body)
	site := testsite.New(t)
	site.File("/large", "application/octet-stream", string(body))
	return site.URL + "/large"
}
