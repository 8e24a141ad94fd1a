package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/robots"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/url/urlkey"
)

// byteOrderMark outranks a <meta charset> in the DOM, and a host's encoding setting.
const byteOrderMark = "\ufeff"

// errLeft ends the visit of a page whose script has sent the tab elsewhere.
var errLeft = errors.New("the page left")

// pageVisit is the rendering of one page.
type pageVisit struct {
	*visit
	*pages
	shell shell
	rule  rule
	// isRefusal, if set, finds the replies to its requests that fail whatever their status.
	isRefusal func(body []byte) bool

	// The rest is under the visit's lock.

	// rules has, for each origin, a function that fetches its robots.txt at most once.
	rules map[string]func() (*robots.Rules, error)
	// loads counts the times that the tab was given the shell.
	loads int
	// location is the URL to which a script navigated, if one did.
	location string
	// setCookie says that one of its requests changed the jar.
	setCookie bool
	// losses are the scripts and data of its own site that did not come, by URL without query.
	losses      map[string]loss
	loaded      map[string]httpclient.Loaded
	loadedBytes int
}

// loss is why one of a page's requests failed.
type loss struct {
	why     string
	passing bool // a retry may succeed
	// busy is the status, if the page's own host asked us to slow down.
	busy       int
	retryAfter time.Duration
}

func (p *pages) newVisit(base *visit, s shell, rule rule) *pageVisit {
	return &pageVisit{
		visit: base, pages: p, shell: s, rule: rule,
		rules: map[string]func() (*robots.Rules, error){}, losses: map[string]loss{}, loaded: map[string]httpclient.Loaded{},
	}
}

func (p *pages) render(ctx context.Context, request httpclient.Request, s shell, rule rule) (httpclient.Response, error) {
	base, err := p.browser.begin(ctx, request)
	if err != nil {
		return httpclient.Response{}, err
	}
	v := p.newVisit(base, s, rule)
	dom, ready, err := v.run()
	err = v.finish(err, true)
	if errors.Is(err, errLeft) {
		response := v.response(http.StatusFound, "redirect")
		response.Location = v.location
		return response, nil
	}
	if err == nil && rule.waitFor == "" {
		err = v.checkContent(dom)
	}
	return v.result(dom, ready, err)
}

// result returns the response of a visit that is over.
func (p *pageVisit) result(dom snapshot, ready string, err error) (httpclient.Response, error) {
	if err != nil {
		for _, l := range p.losses {
			if l.busy != 0 {
				response := p.response(l.busy, "busy")
				response.RetryAfter = l.retryAfter
				return response, nil
			}
		}
		return httpclient.Response{}, err
	}
	response := p.response(p.shell.Status, ready)
	response.Header["content-type"] = p.shell.mediaType + "; charset=utf-8"
	response.Body = []byte(byteOrderMark + dom.HTML)
	for _, key := range slices.Sorted(maps.Keys(p.loaded)) {
		response.Loaded = append(response.Loaded, p.loaded[key])
	}
	return response, nil
}

// run returns the DOM, and what showed that it was ready.
func (p *pageVisit) run() (dom snapshot, ready string, err error) {
	if err = p.cookies.sync(p.ctx, p.request.URL); err == nil {
		err = p.start(p.load)
	}
	if err == nil {
		ready, err = p.wait()
	}
	if err == nil {
		dom, err = p.read()
	}
	if err == nil && urlkey.Origin(dom.URL) != urlkey.Origin(p.request.URL) {
		err = errors.New("a script left the page for something that is not on the web")
	}
	return dom, ready, err
}

func (p *pageVisit) wait() (ready string, err error) {
	if selector := p.rule.waitFor; selector != "" {
		ready = "selector"
		if _, err = until[bool](p.visit, "matches", selector); p.isLate(err) {
			return "", errors.New("nothing matched wait_for (" + selector + ") within render.timeout" + p.because())
		}
	} else {
		ready, err = "quiet", p.settle()
		if url := p.stillAwaited(); p.isLate(err) && url != "" {
			return "", fmt.Errorf("%s was still loading at render.timeout; raise that, or set render.wait_for", brief(url))
		}
	}
	if err == nil {
		err = p.checkView()
	}
	if err == nil {
		err = p.scroll()
	}
	if p.isLate(err) {
		return "timeout", nil
	}
	return ready, err
}

// scroll goes through the page to its end, for as long as that brings more.
func (p *pageVisit) scroll() error {
	last := 0
	// A third of the time may go on pauses for parts that load only once the scrolling rests.
	patience := strconv.FormatInt(p.settings.Render.Timeout.Milliseconds()/3, 10)
	for range p.rule.scroll {
		size, err := until[int](p.visit, "scroll", patience)
		if err == nil {
			err = p.settle()
		}
		if err != nil || size == last {
			return err
		}
		last = size
	}
	return nil
}

func (p *pageVisit) stillAwaited() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.awaited) == 0 {
		return ""
	}
	return slices.Min(slices.Collect(maps.Values(p.awaited)))
}

func (p *pageVisit) because() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.firstProblem == "" {
		return ""
	}
	return ", and " + p.firstProblem
}

// checkContent returns an error for a page that lacks its content, so that it does not replace a good copy.
func (p *pageVisit) checkContent(dom snapshot) error {
	if len(p.losses) > 0 {
		l := p.losses[slices.Min(slices.Collect(maps.Keys(p.losses)))]
		return httpclient.RenderError(l.why+"; if the page can do without it, set render.wait_for", l.passing)
	}
	if because := p.because(); because != "" && p.shell.outline.isEmpty() {
		if now := outlineOf([]byte(dom.HTML)); now.letters <= p.shell.outline.letters && now.links <= p.shell.outline.links {
			return errors.New("the page stayed empty" + because)
		}
	}
	return nil
}

func (p *pageVisit) response(status int, how string) httpclient.Response {
	header := map[string]string{}
	maps.Copy(header, p.shell.Header)
	// These describe the shell, not the DOM.
	for _, name := range []string{"etag", "last-modified", "content-length", "content-encoding", skippedHeader} {
		delete(header, name)
	}
	header[renderedHeader] = how + "; " + display.Plural(p.requests, "request")
	if len(p.skipped) > 0 {
		header[skippedHeader] = p.skipped.String()
	}
	return httpclient.Response{
		Status: status, Header: header, Note: p.shell.Note, WireBytes: p.shell.WireBytes,
		SetCookie: p.shell.SetCookie || p.setCookie || p.cookies.hasChanged(),
	}
}

// lose notes that a request failed. vital says that it was for a script or for
// data, without which the page fails if the request was to its own site.
func (p *pageVisit) lose(url string, vital bool, l loss) {
	l.why = brief(url) + " did not load (" + strings.TrimSpace(l.why) + ")"
	p.mu.Lock()
	defer p.mu.Unlock()
	p.firstProblem = cmp.Or(p.firstProblem, l.why)
	if vital && sameSite(url, p.request.URL) {
		p.losses[brief(url)] = l
	}
}
