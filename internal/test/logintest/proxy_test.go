package logintest

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
)

// The proxy answers in place of the site, so a page's words show which way it came.
func TestEachHostHasItsProxy(t *testing.T) {
	t.Parallel()
	proxied, direct := testsite.New(t), testsite.NewOn(t, "127.0.0.2")
	direct.Page("/", "came directly")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ada:"+password)):
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.URL.Path == "/":
			fmt.Fprint(w, `<!doctype html><p>came by proxy<script src=/more.js></script>`)
		case r.URL.Path == "/more.js":
			fmt.Fprint(w, `document.body.append("and so did its script")`)
		default:
			http.NotFound(w, r)
		}
	}))
	defer proxy.Close()
	address := strings.TrimPrefix(proxy.URL, "http://")
	u := newUser(t, "[hosts.'127.0.0.1']\nproxy = 'http://ada:${env:PASSWORD}@"+address+"'\n[hosts.'127.0.0.2']\nproxy = 'none'")
	u.crawl(0, "", proxied.URL, direct.URL)
	u.expect(0, "came by proxy", "export", u.Dir, "pages")
	u.expect(0, "came directly", "export", u.Dir, "pages")
	if testenv.Size(0, 1) == 1 {
		browser := "render.browser=" + testenv.Program(t, "chromium")
		u.expect(0, "so did its script", "try", proxied.URL, "--dir", u.Dir, "-D", "render.mode=always", "-D", browser)
	}
	same(t, "requests past the proxy", len(proxied.Log()), 0)

	u.expect(2, "not written in the settings", "try", proxied.URL, "-D", "hosts.127.0.0.1.proxy=http://ada:h0rse@"+address)
	u.env["PASSWORD"] = "wrong h0rse/@"
	u.expect(1, `check the user and password in hosts."127.0.0.1".proxy`, "try", proxied.URL, "--dir", u.Dir)
	u.expect(2, "expected a URL", "try", proxied.URL, "-D", "hosts.127.0.0.1.proxy=${env:PASSWORD}")
	u.keptSecret([]string{"h0rse"})
}
