package serve_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
)

// browser is the one Chromium of all these tests, since starting it costs more than most of them do.
var browser chromium

func TestMain(m *testing.M) {
	standInForTrawl()
	defer browser.stop()
	m.Run()
}

// chromium is started by the first test that needs it, and can reach nothing but 127.0.0.1.
type chromium struct {
	once sync.Once
	ctx  context.Context
	end  context.CancelFunc
	err  error
}

func (c *chromium) start(t *testing.T) context.Context {
	t.Helper()
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testenv.Program(t, "chromium")),
		chromedp.Flag("proxy-server", "http://nowhere.invalid:1"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-background-networking", "disable-component-update", "disable-sync",
		"disable-extensions", "no-first-run", "no-pings", "disable-breakpad", "disable-dev-shm-usage", "use-mock-keychain",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	c.once.Do(func() {
		allocator, endProcess := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, endFirstTab := chromedp.NewContext(allocator)
		c.ctx, c.err = ctx, chromedp.Do(ctx, chromedp.Navigate("about:blank"))
		c.end = func() {
			endFirstTab()
			endProcess()
		}
	})
	if c.err != nil {
		t.Fatal(c.err)
	}
	return c.ctx
}

func (c *chromium) stop() {
	if c.end != nil {
		c.end()
	}
}

// tab is a page of the browser.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu      sync.Mutex
	console []string
}

// newTab opens a tab of 1200 by 800 pixels, which is closed when the test ends.
func newTab(t *testing.T) *tab {
	t.Helper()
	ctx, timeUp := context.WithTimeout(browser.start(t), 3*time.Minute)
	ctx, endTab := chromedp.NewContext(ctx, chromedp.WithNewWindow(true)) // a tab behind another would not update itself
	t.Cleanup(func() {
		endTab()
		timeUp()
	})
	b, messages := &tab{t: t, ctx: ctx}, chromedp.Console(ctx)
	go func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			b.mu.Lock()
			b.console = append(b.console, fmt.Sprint(m.Type, ": ", m.Text))
			b.mu.Unlock()
		}
	}()
	b.do(chromedp.EmulateViewport(1200, 800))
	return b
}

// skipUnlessFull keeps a long walk through the pages out of the quick tier.
func skipUnlessFull(t *testing.T) {
	t.Helper()
	if !testenv.Full() {
		t.Skip("runs in the full tier")
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// until waits for an expression to hold, across any loading of pages.
func (b *tab) until(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("document.readyState == 'complete' && !!("+expression+")"))
		if holds {
			return
		} else if time.Now().After(deadline) {
			b.t.Fatalf("gave up on %s (%v) in:\n%s", expression, err, b.read("document.body.innerText"))
		}
	}
}

func (b *tab) read(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatal(err)
	}
	return text
}

// shows requires some texts to be on the page, and that nothing of a site's has become an element or a link.
func (b *tab) shows(texts ...string) {
	b.t.Helper()
	where, shown := b.read("location.pathname"), b.read("document.querySelector('main').innerText")
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.t.Errorf("%s does not show %s in:\n%s", where, text, shown)
		}
	}
	assert.Equal(b.t, "elements of the site on "+where, b.read("document.querySelectorAll('main :is(img, script, marquee, [onerror])').length"), "0")
	assert.Equal(b.t, "other links on "+where, b.read("[...document.links].filter(a => a.protocol != 'http:' || a.hostname != '127.0.0.1')"), "")
}

// open loads a page.
func (b *tab) open(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
}

// follow clicks the first match of a selector, such as a link or a form's button, and waits for the next page.
func (b *tab) follow(selector string) {
	b.t.Helper()
	b.read(fmt.Sprintf("window.isLeft = true, document.querySelector(%q).click()", selector))
	b.until("!window.isLeft")
}

// fill gives a value to the first field that matches a selector.
func (b *tab) fill(selector, value string) {
	b.t.Helper()
	b.read(fmt.Sprintf("document.querySelector(%q).value = %q", selector, value))
}

// texts returns the visible text of each match of a selector, with its spaces made single.
func (b *tab) texts(selector string) []string {
	b.t.Helper()
	script := fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText.trim().replace(/\s+/g, " "))`, selector)
	texts, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](script))
	if err != nil {
		b.t.Fatal(err)
	}
	return texts
}
