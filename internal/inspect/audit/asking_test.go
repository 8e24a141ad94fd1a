package audit_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testsite"
)

func TestRefusalsAreNotBroken(t *testing.T) {
	w := newWorld(t)
	w.Defines = append(w.Defines, "fetch.retries=0")
	w.site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /closed\n")
	home := `<img src=/closed.png><img src=/slow.png><img src=/challenge.png><img src=/head.png><a href=/403></a>`
	for _, status := range []int{401, 403, 429, 503} {
		home += fmt.Sprintf("<img src=/%d.png>", status)
		w.site.Status(fmt.Sprintf("/%d.png", status), status)
	}
	w.html("/", home)
	w.site.Status("/403", http.StatusForbidden)
	w.site.Handle("/slow.png", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	w.site.Handle("/challenge.png", func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Cf-Mitigated", "challenge")
		out.WriteHeader(http.StatusNotFound)
	})
	w.site.Handle("/head.png", func(out http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			out.WriteHeader(http.StatusNotFound)
		}
	})
	w.crawl()
	var got []string
	for _, f := range w.audit("--strict", "-D", "fetch.timeout=1s").Findings {
		got = append(got, fmt.Sprintf("%s %s: %.8s", f.Problem, strings.TrimPrefix(f.URL, w.site.URL), f.Detail))
	}
	assert.Equal(t, "findings", got, []string{
		"could_not_check /401.png: http 401", "could_not_check /403: http 403", "could_not_check /403.png: http 403",
		"could_not_check /429.png: http 429", "could_not_check /503.png: http 503", "could_not_check /challenge.png: challeng",
		"could_not_check /closed.png: robots.t", "could_not_check /slow.png: timeout:",
	})
	assert.Equal(t, "requests against robots.txt", w.asked()["/closed.png"], 0)
}

func TestPolitenessOutlivesAnAudit(t *testing.T) {
	const delay = 40 * time.Millisecond
	w := newWorld(t)
	w.html("/", `<img src=/1.png><img src=/2.png><img src=/3.png>`)
	w.site.Redirect("/1.png", http.StatusFound, "/busy.png")
	w.site.Handle("/busy.png", func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Retry-After", "3600")
		out.WriteHeader(http.StatusTooManyRequests)
	})
	w.crawl()
	w.audit("-D", "fetch.delay="+delay.String())
	log := w.site.Log()[w.seen:]
	assert.Equal(t, "requests", w.asked(), map[string]int{"/1.png": 1, "/2.png": 1, "/3.png": 1, "/busy.png": 1})
	for i := 1; i < len(log); i++ {
		if gap := log[i].Start.Sub(log[i-1].Start); gap < delay-time.Millisecond {
			t.Errorf("%s came %v after the request before", log[i].Path, gap)
		}
	}
	w.audit("--recheck")
	assert.Equal(t, "requests during the back-off", w.asked(), map[string]int{})
}

func TestAnswersAreRememberedForAWhile(t *testing.T) {
	w := newWorld(t)
	w.html("/", `<img src=/ok.png><img src=/no.png><a href=/lost></a><a href=/old></a><a href=/a#x></a>`)
	w.html("/a", "no places")
	w.site.File("/ok.png", "image/png", "picture")
	w.site.Redirect("/old", http.StatusFound, "/nowhere")
	w.crawl()
	w.finds("--offline --only could_not_check", "could_not_check /no.png on /", "could_not_check /ok.png on /")
	broken := []string{"broken_link /lost on /", "broken_link /no.png on /", "broken_link /old on /", "missing_fragment /a#x on /"}
	w.finds("", broken...)
	assert.Equal(t, "the first requests", w.asked(), map[string]int{"/ok.png": 1, "/no.png": 1})

	w.site.File("/no.png", "image/png", "picture")
	w.html("/lost", "found")
	w.html("/a", "<p id=x>")
	w.site.Redirect("/old", http.StatusFound, "/")
	w.finds("", broken...)
	assert.Equal(t, "requests at once", w.asked(), map[string]int{})
	w.Advance(11 * time.Minute)
	w.finds("")
	assert.Equal(t, "requests after some minutes", w.asked(), map[string]int{"/no.png": 1, "/lost": 1, "/old": 1, "/a": 1})

	w.site.Status("/ok.png", http.StatusGone)
	w.Advance(time.Hour)
	w.finds("")
	w.Advance(12 * time.Hour)
	w.finds("", "broken_link /ok.png on /")
	w.site.File("/ok.png", "image/png", "picture")
	w.finds("--recheck")

	w.site.Status("/ok.png", http.StatusGone)
	w.finds("--recheck", "broken_link /ok.png on /")
	w.site.File("/ok.png", "image/png", "picture")
	w.crawl("--all")
	w.finds("")
}

// fakeNet has one name with a public address, whose connections go to a site on loopback.
type fakeNet struct {
	outside *testsite.Site
	t       *testing.T
}

const publicAddress = "203.0.113.7"

func (fakeNet) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if address, ok := map[string]string{"outside.test": publicAddress, "private.test": "10.0.0.7"}[host]; ok {
		return []netip.Addr{netip.MustParseAddr(address)}, nil
	}
	return nil, &net.DNSError{IsNotFound: true}
}

func (n fakeNet) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if address == publicAddress+":80" {
		address = strings.TrimPrefix(n.outside.URL, "http://")
	} else if !strings.HasPrefix(address, "127.0.0.1:") {
		n.t.Errorf("dialled %s", address)
		return nil, errors.New("no route")
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func TestOutsideHosts(t *testing.T) {
	w, outside := newWorld(t), testsite.New(t)
	fake := fakeNet{outside, t}
	w.World.Resolver, w.World.Dialer = fake, fake
	outside.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /closed\n")
	outside.Page("/", "plain", "/never")
	outside.File("/app", "text/html", "<script></script>")
	outside.Redirect("/inward", http.StatusFound, "http://private.test/")
	home := "<a href=/away></a>"
	for _, path := range []string{"/", "/#no", "/app#no", "/closed", "/inward", "/lost"} {
		home += fmt.Sprintf(`<a href="http://outside.test%s"></a>`, path)
	}
	w.html("/", home+"<a href=http://nameless.test/></a>")
	w.site.Redirect("/away", http.StatusFound, "http://outside.test/lost")
	w.crawl()
	assert.Equal(t, "links left out", w.finds("").Outside, 8)
	assert.Equal(t, "requests without --outside", len(outside.Log()), 0)

	for range 2 {
		w.finds("--outside --recheck",
			"broken_link /away on /",
			"broken_link http://nameless.test/ on /",
			"broken_link http://outside.test/lost on /",
			"missing_fragment http://outside.test/#no on /",
			"could_not_check http://outside.test/app#no on /",
			"could_not_check http://outside.test/closed on /",
			"could_not_check http://outside.test/inward on /")
	}
	assert.Equal(t, "requests, with robots.txt", len(outside.Log()), 2*5)
	w.finds("")
}

func TestLinksThatMightActAreLeftAloneUnderALogin(t *testing.T) {
	w := newWorld(t)
	w.Write("crawl/conf/trawl.toml", "[hosts.\"127.0.0.1\"]\nlogin = \"basic\"\nuser = \"owner\"\npassword = \"${env:PASSWORD}\"\n")
	w.World.Getenv = func(name string) string { return map[string]string{"PASSWORD": "made up"}[name] }
	w.html("/", `<a rel=nofollow href=/delete></a><a href=/logout></a><img src=/no.png>`)
	w.crawl()
	w.finds("--recheck", "broken_link /no.png on /", "could_not_check /delete on /", "could_not_check /logout on /")
	assert.Equal(t, "requests", w.asked(), map[string]int{"/robots.txt": 1, "/no.png": 1})
}

func TestAKillLosesNoAnswer(t *testing.T) {
	w := newWorld(t)
	w.Defines = append(w.Defines, "fetch.checkpoint=10ms", "fetch.threads=1")
	w.html("/", `<img src=/1.png><img src=/2.png>`)
	w.crawl()

	// The folder is copied as a kill would leave it, while the second request is in flight.
	ctx, stop := context.WithCancel(t.Context())
	killed := filepath.Join(t.TempDir(), "crawl")
	w.site.Handle("/2.png", func(http.ResponseWriter, *http.Request) {
		defer stop()
		for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
			if saved, _ := filepath.Glob(w.Dir + "/audit/answers-*"); len(saved) > 0 {
				break
			}
		}
		w.CopyAsKilled(killed)
	})
	w.TryContext(ctx, "audit", w.Dir)
	w.asked()
	w.site.Status("/2.png", http.StatusOK)
	w.Dir = killed
	w.finds("", "broken_link /1.png on /")
	assert.Equal(t, "requests after the kill", w.asked(), map[string]int{"/2.png": 1})
}

func TestBesideOtherCommands(t *testing.T) {
	w := newWorld(t)
	w.html("/", `<a href=/a></a><a href=/b></a><img src=/old.png>`)
	w.html("/a", `<a href=/no.zip></a><img src=/no.png>`)
	w.html("/b", `<img src=/b.png>`)
	w.crawl()
	w.html("/", `<a href=/a></a>mended`)
	w.site.Status("/b", http.StatusNotFound)
	w.crawl("--all")
	want := []string{"broken_link /no.png on /a", "broken_link /no.zip on /a"}
	w.finds("", want...)
	w.asked()

	unlock, err := crawldir.Folder(w.Dir).Lock(w.World.Store)
	if err != nil {
		t.Fatal(err)
	}
	assert.Contains(t, w.Try("audit", w.Dir).Stderr, "another command", "--offline")
	w.finds("--offline", want...)
	unlock()

	w.Run("gc", w.Dir, "--keep", "0")
	copied := w.Dir + "-copy"
	w.Run("copy", w.Dir, copied)
	original := w.Dir
	w.Dir = copied
	assert.Contains(t, w.Run("check", w.Dir), "no damage")
	w.finds("", want...)
	assert.Equal(t, "requests from the copy", w.asked(), map[string]int{})

	files, _ := filepath.Glob(w.Dir + "/audit/*.parquet")
	assert.Equal(t, "files", len(files), 3)
	for _, file := range files {
		if err := os.WriteFile(file, []byte("damaged"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	assert.Contains(t, w.Try("check", w.Dir).Stdout, "damaged", "trawl audit")
	w.finds("", want...)
	assert.Contains(t, w.Run("check", w.Dir), "no damage")

	// Without the bodies, the links that parse has stored are all that is left.
	w.Dir = original
	bodies, _ := filepath.Glob(w.Segments + "/*/content")
	for _, dir := range bodies {
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}
	assert.Equal(t, "pages without a body", w.finds("", want[1]).Bodiless, 2)
}
