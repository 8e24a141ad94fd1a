package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/url/urlkey"
)

const (
	pollInterval = 50 * time.Millisecond
	// lastLook is the most time for reading a page once render.timeout is over.
	lastLook = 5 * time.Second
)

var errStuck = errors.New("its scripts never paused within render.timeout")

// visit is one use of a tab: a page, a login, or one play of a script.
type visit struct {
	*Browser
	tab     *tab
	request httpclient.Request
	cookies mirror
	// answer deals with one request of the browser, on a goroutine of its own.
	answer func(*fetch.EventRequestPaused)

	// ctx ends with a cause when the visit cannot go on.
	ctx context.Context
	// timed is ctx with render.timeout as its deadline.
	timed     context.Context
	end       context.CancelCauseFunc
	cancel    func()
	answering sync.WaitGroup
	// requestSlots is a semaphore for the requests under way.
	requestSlots chan struct{}

	mu sync.Mutex
	traffic
	// firstProblem is the first thing that went wrong and may explain an empty page.
	firstProblem string
}

// begin borrows a tab for a visit, which the caller must start and finish.
func (b *Browser) begin(ctx context.Context, request httpclient.Request) (*visit, error) {
	t, err := b.borrow(ctx)
	if err != nil {
		return nil, err
	}
	return b.beginIn(ctx, t, request), nil
}

// beginIn is begin for a tab that the caller holds.
func (b *Browser) beginIn(ctx context.Context, t *tab, request httpclient.Request) *visit {
	v := &visit{
		Browser: b, tab: t, request: request, requestSlots: make(chan struct{}, maxAtOnce), traffic: newTraffic(),
		cookies: mirror{tab: t, client: b.client, session: request.Session},
	}
	timeout := b.settings.Render.Timeout
	v.ctx, v.end = context.WithCancelCause(ctx)
	var cancelTimed func()
	v.timed, cancelTimed = context.WithTimeout(v.ctx, timeout)
	stuck := time.AfterFunc(timeout+min(timeout, lastLook), func() { v.end(errStuck) })
	unwatch := context.AfterFunc(t.ctx, func() { v.end(errBrowserDied) })
	v.cancel = func() {
		unwatch()
		stuck.Stop()
		cancelTimed()
		v.end(nil)
	}
	return v
}

// listen has the tab's requests answered from now on.
func (v *visit) listen(answer func(*fetch.EventRequestPaused)) {
	v.answer = answer
	v.tab.visit.Store(v)
}

// start sends the tab to the visit's URL.
func (v *visit) start(answer func(*fetch.EventRequestPaused)) error {
	v.listen(answer)
	result, err := cdp.Call(v.ctx, v.tab.target, page.Navigate, page.NavigateParams{URL: v.request.URL})
	if err == nil && result.ErrorText != "" {
		err = errors.New("the browser would not open it (" + result.ErrorText + ")")
	}
	return err
}

// finish ends all requests and gives the tab back. It returns err or, if the
// visit was cancelled, the cause of that.
func (v *visit) finish(err error, reusable bool) error {
	err = v.causeOf(err)
	reusable = reusable && err == nil
	if reusable {
		_, failure := call[bool](v.ctx, v.tab, "forget")
		reusable = failure == nil
	}
	v.leave()
	v.giveBack(v.tab, urlkey.Origin(v.request.URL), reusable)
	return err
}

func (v *visit) causeOf(err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, chromedp.ErrTargetDetached) {
		v.end(errBrowserDied) // unless there is a cause already
	}
	if cause := context.Cause(v.ctx); err != nil && cause != nil {
		return cause
	}
	return err
}

// leave ends all requests, and leaves the tab as it is.
func (v *visit) leave() {
	v.mu.Lock()
	v.cancel()
	v.mu.Unlock()
	v.tab.visit.Store(nil)
	v.answering.Wait()
}

// intercept starts to answer a request, unless the visit is over.
func (v *visit) intercept(e *fetch.EventRequestPaused) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.ctx.Err() != nil {
		return false
	}
	if reason := v.admit(e, v.isMain(e)); reason != "" {
		v.skipped.Add(reason, 1)
		return false
	}
	done := v.track(e, sameSite(e.Request.URL, v.request.URL))
	v.answering.Go(func() {
		v.answer(e)
		v.mu.Lock()
		defer v.mu.Unlock()
		done()
	})
	return true
}

// noteProblem records something that went wrong, unless an earlier problem is known.
func (v *visit) noteProblem(what string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.firstProblem = cmp.Or(v.firstProblem, what)
}

func (v *visit) pause(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-v.timed.Done():
		return v.timed.Err()
	}
}

// until calls a helper until its result is not the zero value. It retries
// the calls that fail because one document is replacing another.
func until[T comparable](v *visit, helper string, args ...string) (result T, err error) {
	for none := result; ; {
		result, err = call[T](v.timed, v.tab, helper, args...)
		if _, between := errors.AsType[*cdproto.Error](err); result != none || err != nil && !between {
			return result, err
		}
		if err := v.pause(pollInterval); err != nil {
			return result, err
		}
	}
}

// settle waits until the document has loaded, and no request has been under way for render.quiet.
func (v *visit) settle() error {
	activity := func() (events, pending int) {
		v.mu.Lock()
		defer v.mu.Unlock()
		return v.events, v.pending
	}
	for {
		before, pending := activity()
		if pending > 0 {
			if err := v.pause(pollInterval / 5); err != nil {
				return err
			}
			continue
		}
		// A call returns only when no script is running, so time spent in scripts does not count as quiet.
		_, err := until[bool](v, "loaded")
		if now, _ := activity(); err == nil && now != before {
			continue
		}
		if err == nil {
			err = v.pause(v.settings.Render.Quiet)
		}
		if err == nil {
			_, err = until[bool](v, "loaded")
		}
		if now, _ := activity(); err != nil || now == before {
			return err
		}
	}
}

// isLate reports whether err says only that render.timeout is over.
func (v *visit) isLate(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) && v.ctx.Err() == nil
}

// snapshot is a document as it stands.
type snapshot struct {
	URL  string `json:"url"`
	HTML string `json:"html"`
}

// read returns the document, and copies the tab's cookies to the jar.
func (v *visit) read() (snapshot, error) {
	limit := v.settings.Fetch.MaxBytes
	s, err := call[snapshot](v.ctx, v.tab, "snapshot", v.request.URL, strconv.FormatInt(limit, 10))
	if err != nil {
		return s, err
	}
	if s.HTML == "" || int64(len(s.HTML)) > limit {
		return s, fmt.Errorf("its scripts made it larger than %d bytes; raise fetch.max_bytes", limit)
	}
	return s, v.cookies.sync(v.ctx, "")
}
