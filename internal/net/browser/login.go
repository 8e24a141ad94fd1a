package browser

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/chromedp/cdproto/fetch"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/render"
	"example.com/trawl/internal/url/urlkey"
)

// Login fills in and submits a form, and waits for quiet. doer makes every
// request, none of them as a Page, and all cookies end in the client's jar. An
// error holds no value and no query. It wraps the *httpclient.Error if a document
// could not be fetched, and is ctx.Err() if ctx ended.
//
// Its tab does not count against render.tabs, so a page's requests can wait for a login without a deadlock.
func (b *Browser) Login(ctx context.Context, doer httpclient.Doer, form render.Form) (render.Landing, error) {
	v, err := b.begin(ctx, form.Request)
	if err != nil {
		return render.Landing{}, err
	}
	l := &login{visit: v, doer: doer}
	s, err := l.submit(form)
	// The tab is not used again: it has seen a password, and perhaps other origins.
	err = v.finish(err, false)
	if ctx.Err() != nil {
		return render.Landing{}, ctx.Err()
	}
	return render.Landing{URL: s.URL, Status: int(l.status.Load()), HTML: s.HTML}, err
}

type login struct {
	*visit
	doer   httpclient.Doer
	status atomic.Int64
}

func (l *login) submit(form render.Form) (snapshot, error) {
	if err := l.start(l.relay); err != nil {
		return snapshot{}, err
	}
	// Until its scripts have run, a form may be there and not work.
	if err := l.settle(); l.isLate(err) {
		return snapshot{}, errors.New("the form's page did not finish loading within render.timeout")
	} else if err != nil {
		return snapshot{}, err
	}
	for _, field := range form.Fields {
		if err := l.fill(field); err != nil {
			return snapshot{}, l.missing(err, "field", field.Key)
		}
	}
	if err := l.press(form.Submit); err != nil {
		return snapshot{}, l.missing(err, "button", form.Submit)
	}
	// The page behind a login may never stop making requests.
	if err := l.settle(); err != nil && !l.isLate(err) {
		return snapshot{}, err
	}
	return l.read()
}

func (l *login) missing(err error, what, key string) error {
	if l.isLate(err) {
		return fmt.Errorf("the page (status %d) showed no usable %s %q within render.timeout; give its name or a CSS selector", l.status.Load(), what, key)
	}
	return err
}

func (l *login) relay(e *fetch.EventRequestPaused) {
	request := l.translate(e)
	response, err := l.exchange(l.doer, request)
	defer response.Release()
	if err == nil && l.isMain(e) {
		l.status.Store(int64(response.Status))
		err = l.cookies.sync(l.ctx, request.URL)
	}
	if err != nil {
		if _, failed := errors.AsType[*httpclient.Error](err); failed && l.isMain(e) {
			l.end(fmt.Errorf("%s: %w", urlkey.Origin(request.URL), err))
		}
		l.tab.refuse(e)
		return
	}
	l.fulfil(e, response.Status, response.Verbatim, response.Body)
}
