package e2e

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

// network resolves its own names and no others, and dials only their sites.
type network map[string]*testsite.Site

func connect(c *trawltest.Crawl, n network) {
	c.World.Resolver, c.World.Dialer = n, n
}

func (n network) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	i := slices.Index(keys(n), host)
	if i < 0 {
		return nil, &net.DNSError{Name: host, Err: "no such host", IsNotFound: true}
	}
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 9, 9, byte(i)})}, nil
}

func (n network) DialContext(ctx context.Context, kind, address string) (net.Conn, error) {
	if !strings.HasPrefix(address, "127.9.9.") {
		return nil, errors.New("not on this network")
	}
	site := n[keys(n)[netip.MustParseAddrPort(address).Addr().As4()[3]]]
	return new(net.Dialer).DialContext(ctx, kind, strings.TrimPrefix(site.URL, "http://"))
}

func TestScope(t *testing.T) {
	t.Parallel()
	const (
		seed, near, deep, above = "http://a.test/docs/", "http://a.test/docs/near", "http://a.test/docs/deep", "http://a.test/above"
		www, sub, other         = "http://www.a.test/above", "http://sub.a.test/above", "http://b.test/above"
	)
	site := testsite.New(t)
	site.Page("/docs/", "seed", near, above, www, sub, other)
	site.Page("/docs/near", "near", deep)
	for define, want := range map[string][]string{
		"scope.mode=prefix": {seed, near, deep},
		"scope.mode=host":   {seed, near, deep, above, www},
		"scope.mode=domain": {seed, near, deep, above, www, sub},
		"scope.mode=any":    {seed, near, deep, above, www, sub, other},
		"scope.max_depth=1": {seed, near, above, www},
	} {
		c := trawltest.New(t)
		connect(c, network{"a.test": site, "www.a.test": site, "sub.a.test": site, "b.test": site})
		c.Crawl(seed, "--depth", "1", "-D", define)
		// The stored scope holds, whatever a later run is given.
		c.Crawl(seed, "--add-days", "2", "-D", "scope.mode=any")
		assert.Equal(t, define, keys(c.Records()), slices.Sorted(slices.Values(want)))
		if r, found := c.Records()[other]; found {
			assert.Equal(t, "a private address that is no seed's", r.Status, crawldb.Denied)
		}
	}
}

func TestRedirects(t *testing.T) {
	t.Parallel()
	a, b, outside, c := testsite.New(t), testsite.New(t), testsite.New(t), trawltest.New(t)
	connect(c, network{"a.test": a, "b.test": b, "outside.test": outside})
	a.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /private")
	a.Page("/", "front", "/moved", "/to-b", "/to-outside", "/to-private", "/to-image")
	a.Redirect("/moved", http.StatusMovedPermanently, "/hop")
	a.Redirect("/hop", http.StatusFound, "/landing")
	a.Page("/landing", "here")
	a.Redirect("/to-b", http.StatusFound, "http://b.test/page")
	a.Redirect("/to-outside", http.StatusFound, "http://outside.test/")
	a.Redirect("/to-private", http.StatusFound, "/private")
	a.Redirect("/to-image", http.StatusFound, "/a.png")
	b.Page("/", "front")
	b.Page("/page", "there")

	c.Crawl("http://a.test/", "http://b.test/", "--depth", "2")
	assert.Equal(t, "after two rounds", statuses(c, &testsite.Site{URL: "http://a.test"}), map[string]crawldb.Status{
		"/": crawldb.Fetched, "/moved": crawldb.RedirPerm, "/hop": crawldb.RedirTemp, "/landing": crawldb.Fetched,
		"/to-b": crawldb.RedirTemp, "/to-outside": crawldb.RedirTemp, "/to-private": crawldb.RedirTemp, "/to-image": crawldb.RedirTemp,
		"/private": crawldb.Denied, "http://b.test/": crawldb.Fetched, "http://b.test/page": crawldb.Unfetched,
	})
	c.Crawl()
	assert.Equal(t, "asked of a", asked(a.Log()), []string{"/", "/hop", "/landing", "/moved", "/to-b", "/to-image", "/to-outside", "/to-private"})
	assert.Equal(t, "asked of b", asked(b.Log()), []string{"/", "/page"})
	assert.Equal(t, "requests outside the scope", len(outside.Log()), 0)
}

func TestASeedThatMovedTakesItsScopeAlong(t *testing.T) {
	t.Parallel()
	old, site, c := testsite.New(t), star(t, 1), trawltest.New(t)
	connect(c, network{"old.test": old, "new.test": site})
	old.Redirect("/", http.StatusMovedPermanently, "http://new.test/")
	c.Crawl("http://old.test/", "-D", "fetch.allow_private=true")
	assert.Equal(t, "asked", asked(site.Log()), []string{"/", "/0"})
}
