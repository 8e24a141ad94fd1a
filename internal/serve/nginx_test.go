package serve_test

import (
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

// startNginx runs the locations that the manual gives in front of a server, and returns its address.
func startNginx(t *testing.T, c *trawltest.Crawl, s *running) string {
	program := testenv.Program(t, "/usr/sbin/nginx")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	free.Close()
	var locations string
	for _, block := range regexp.MustCompile("(?s)```nginx\n(.*?)```").FindAllStringSubmatch(serveDoc(t), -1) {
		locations += strings.ReplaceAll(block[1], "http://127.0.0.1:8080", s.url)
	}
	file := c.Write("nginx/nginx.conf", `daemon off; master_process off; pid nginx.pid; events {}
		http {
			access_log off; client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
			server { listen `+address+`; `+locations+` }
		}`)
	cmd := exec.CommandContext(t.Context(), program, "-p", filepath.Dir(file), "-c", file, "-e", "stderr")
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test has killed it
	await(t, "nginx listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "http://" + address
}

func TestBehindNginx(t *testing.T) {
	testenv.SkipUnlessFull(t, "opens every page in the browser")
	site, c := smallSite(t), trawltest.New(t)
	site.File("/a", "text/html", `<title>href="/text"</title><p>high water`)
	c.Crawl(site.URL, "--depth", "1")
	const token = "the-token-of-this-test"
	guarded := start(t, c, "--token-file", c.Write("token", token))
	outer := &running{t: t, url: startNginx(t, c, guarded)}
	for _, path := range []string{"/", "/metrics", "/trawl/", "/trawl/api/overview"} {
		without, _ := outer.try(path, "Host", "crawls.example")
		with, _ := outer.try(path, "Host", "crawls.example", "Authorization", "Bearer "+token)
		assert.Equal(t, path, []int{without, with}, []int{401, 200})
	}

	b, prefixed := newTab(t), &running{t: t, url: startNginx(t, c, start(t, c)) + "/trawl"}
	assert.Equal(t, "the metrics", metricsOf(prefixed)["trawl_pages"], 1)
	b.open(prefixed.url + "/")
	c.Crawl("--index")
	b.until("document.querySelector('#pages').innerText == '3'")
	staysInside := func() {
		t.Helper()
		const addresses = "[...document.querySelectorAll('[href], [src], [action]')].map(e => new URL(e.href ?? e.src ?? e.action))"
		assert.Equal(t, "addresses outside the prefix on "+b.read("location"),
			b.read(addresses+".filter(u => u.origin == location.origin && !u.pathname.startsWith('/trawl/'))"), "")
	}
	for _, address := range strings.Split(b.read("[...document.querySelectorAll('header nav a')].map(a => a.href)"), ",") {
		b.open(address)
		staysInside()
	}
	b.do(chromedp.KeyEvent("/"), chromedp.KeyEvent("water"+kb.Enter))
	b.until("document.querySelector('.hits a')")
	b.follow(".hits a")
	b.shows(`href="/text"`, "high water")
	staysInside()
}
