package render_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/internal/render"
	"example.com/trawl/internal/testenv"
	"example.com/trawl/internal/trawltest"
	"example.com/trawl/internal/web"
)

// rig is a browser that several tests share, since it is costly to start.
type rig struct {
	settings *conf.Settings
	client   *web.Client
	browser  *render.Browser
}

func newRig(t *testing.T, defines ...string) *rig {
	t.Helper()
	settings, err := conf.Load("", append([]string{"render.browser=" + testenv.Program(t, "chromium"), "render.quiet=100ms"}, defines...))
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{settings: settings, client: web.NewClient(web.Options{UserAgent: "trawl/test"})}
	t.Cleanup(r.client.Close)
	if r.browser, err = render.New(settings, r.client); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.browser.Close)
	return r
}

// app serves a page that has nothing but a script, which may await and may call show.
func app(site *trawltest.Site, path, script string) {
	site.File(path, "text/html", `<!doctype html><title>App</title><div id="app"></div><script type="module">
		const show = html => document.querySelector("#app").insertAdjacentHTML("beforeend", html);
		`+script+`</script>`)
}

// echo answers with what the test picks from the request.
func echo(site *trawltest.Site, path string, pick func(*http.Request) string) {
	site.Handle(path, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		fmt.Fprint(w, pick(r))
	})
}

func hits(site *trawltest.Site, path string) (n int) {
	for _, r := range site.Log() {
		if r.Path == path {
			n++
		}
	}
	return n
}

// hurry shortens render.timeout for the rest of a test that waits for it.
func (r *rig) hurry(t *testing.T) {
	old := r.settings.Render.Timeout
	r.settings.Render.Timeout = time.Second
	t.Cleanup(func() { r.settings.Render.Timeout = old })
}

func TestInChromium(t *testing.T) {
	r := newRig(t)
	t.Run("login", r.testLogin)
}
