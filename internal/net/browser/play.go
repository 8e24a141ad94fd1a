package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"

	"example.com/trawl/internal/content/likeness"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/render"
)

// patienceInQuiets is how many times render.quiet a page has for what it does with no request under way.
const patienceInQuiets = 10

// Tabs returns a function that makes a Tab, whose requests inner makes.
func (b *Browser) Tabs(ctx context.Context, inner httpclient.Doer) (func() render.Tab, error) {
	policy, err := newPolicy(b.settings.Render)
	if err != nil {
		return nil, err
	}
	t, err := b.borrow(ctx)
	if err != nil {
		return nil, err
	}
	b.keep(t)
	shared := b.newPages(inner, policy)
	return func() render.Tab { return &player{pages: shared} }, nil
}

// player is a render.Tab. It does not count against render.tabs, which its owner keeps to.
type player struct {
	*pages
	// tab is nil until a page is loaded, and after a failure. url is that of its document.
	tab *tab
	url string
}

func (p *player) Close() {
	if p.tab != nil {
		p.tab.close()
		p.tab = nil
	}
}

func (p *player) Play(ctx context.Context, request httpclient.Request, script render.Script) (httpclient.Response, error) {
	response, err := p.play(ctx, request, script)
	if err != nil || response.Status/100 != 2 {
		p.Close() // what it shows is in doubt
	}
	return asDoer(ctx, response, err)
}

func (p *player) play(ctx context.Context, request httpclient.Request, script render.Script) (_ httpclient.Response, err error) {
	request.URL, _, _ = strings.Cut(request.URL, "#")
	if !script.Continues {
		p.Close()
		p.url = request.URL
		if p.tab, err = p.browser.borrow(ctx); err != nil {
			return httpclient.Response{}, err
		}
	} else if p.tab == nil {
		return httpclient.Response{}, errors.New("the page failed to load after a click, which cannot be repeated by itself")
	}
	loaded := shell{Response: httpclient.Response{Status: http.StatusOK}, mediaType: "text/html"}
	s := &scene{p.newVisit(p.browser.beginIn(ctx, p.tab, request), loaded, p.policy.ruleFor(request.URL))}
	s.isRefusal = likeness.SaysSlowDown
	dom, more, err := s.run(p.url, script)
	err = s.causeOf(err)
	s.leave()
	if status := s.shell.Status; status >= 400 {
		response := s.response(status, "status")
		response.RetryAfter = s.shell.RetryAfter
		return response, nil
	}
	p.url = dom.URL
	response, err := s.result(dom, "script", cmp.Or(s.lost(), err))
	if more && err == nil {
		response.Header[render.MoreHeader] = "true"
	}
	return response, err
}

// scene is one play of a script. Unlike a page that is rendered, it may go from document to document.
type scene struct{ *pageVisit }

// run returns the DOM that the script leads to, and whether it leads on.
func (s *scene) run(url string, script render.Script) (dom snapshot, more bool, err error) {
	if err = s.cookies.sync(s.ctx, url); err != nil {
		return dom, false, err
	}
	if script.Continues {
		s.listen(s.answerAny)
		err = s.turn(script.Next)
	} else {
		err = s.open(script.Steps)
	}
	if err == nil {
		_, err = s.within(patienceInQuiets, "isIdle")
	}
	if err == nil && script.Next != "" {
		more, err = s.within(2, "leadsOn", script.Next)
	}
	if err == nil && script.Next == "" {
		err = s.scroll()
	}
	if s.isLate(err) {
		return dom, false, errors.New("the page was still busy at render.timeout; raise that")
	} else if err != nil {
		return dom, false, err
	}
	dom, err = s.read()
	return dom, more, err
}

func (s *scene) open(steps []render.Step) error {
	if err := s.start(s.answerAny); err != nil {
		return err
	}
	for _, step := range steps {
		if err := s.settle(); err != nil {
			return err
		}
		if err := s.take(step); s.isLate(err) {
			return fmt.Errorf("the page showed no usable %q within render.timeout%s; check browser.steps",
				cmp.Or(step.Type, step.Click, step.WaitFor), s.because())
		} else if err != nil {
			return err
		}
	}
	return s.settle()
}

func (s *scene) take(step render.Step) (err error) {
	switch {
	case step.Click != "":
		return s.press(step.Click)
	case step.WaitFor != "":
		_, err = until[bool](s.visit, "matches", step.WaitFor)
		return err
	}
	if err = s.fill(render.Field{Key: step.Type, Value: step.Text}); err == nil && step.Enter {
		err = s.press("")
	}
	return err
}

// turn presses the control that leads on, and waits for what that brings.
func (s *scene) turn(control string) error {
	if _, err := until[bool](s.visit, "turn", control); err != nil {
		return err
	}
	if err := s.settle(); err != nil {
		return err
	}
	_, err := s.within(patienceInQuiets, "hasTurned")
	return err
}

// within calls a helper until it is true, for some times render.quiet. If that took
// more than one call, the page has been at work, and must settle again.
func (s *scene) within(quiets int, helper string, args ...string) (bool, error) {
	end := time.Now().Add(time.Duration(quiets) * s.settings.Render.Quiet)
	for waited := false; ; waited = true {
		so, err := call[bool](s.timed, s.tab, helper, args...)
		switch {
		case so && waited:
			return true, s.settle()
		case so || time.Now().After(end):
			return so, err
		}
		if err := s.pause(pollInterval); err != nil {
			return false, err
		}
	}
}

// lost returns an error if a script or data of the page's own site did not come.
func (s *scene) lost() error {
	if len(s.losses) == 0 {
		return nil
	}
	first := s.losses[slices.Min(slices.Collect(maps.Keys(s.losses)))]
	return httpclient.RenderError(first.why, first.passing)
}

// answerAny answers a request of the page, or one for the tab's next document.
func (s *scene) answerAny(e *fetch.EventRequestPaused) {
	if !s.isMain(e) {
		s.load(e)
		return
	}
	if err := s.loadDocument(e); err != nil {
		s.end(err)
		s.tab.refuse(e)
	}
}

func (s *scene) loadDocument(e *fetch.EventRequestPaused) error {
	request := s.translate(e)
	if !sameSite(request.URL, s.request.URL) {
		return fmt.Errorf("the page leaves for another site, %s", brief(request.URL))
	}
	if allowed, err := s.allowed(request.URL); !allowed {
		return cmp.Or(err, fmt.Errorf("the page leads to %s, which robots.txt disallows", brief(request.URL)))
	}
	response, err := s.exchange(s.inner, request)
	if err != nil {
		return err
	}
	defer response.Release()
	if response.Status >= 400 {
		s.mu.Lock()
		s.shell.Status, s.shell.RetryAfter = response.Status, response.RetryAfter
		s.mu.Unlock()
		return fmt.Errorf("status %d", response.Status)
	}
	if err := s.cookies.sync(s.ctx, request.URL); err != nil {
		return err
	}
	s.fulfil(e, response.Status, response.Verbatim, response.Body)
	return nil
}
