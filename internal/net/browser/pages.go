package browser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/semaphore"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/content/document/charset"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlnorm"
)

// The headers that a rendered page's response gains.
const (
	renderedHeader = "x-trawl-rendered"
	skippedHeader  = "x-trawl-skipped"
)

// waitingBytes bounds the total size of the pages that wait for a tab.
const waitingBytes = 64 << 20

// pages is a Doer that renders the pages which the settings pick.
type pages struct {
	browser *Browser
	inner   httpclient.Doer
	policy  policy
	waiting *semaphore.Weighted
	assets  cache[asset]
	robots  cache[siteRules]
}

// Around returns a Doer that has inner fetch each page, and then renders those
// that the settings pick. It starts the browser, to find out now if it cannot.
func (b *Browser) Around(ctx context.Context, inner httpclient.Doer) (httpclient.Doer, error) {
	policy, err := newPolicy(b.settings.Render)
	if err != nil {
		return nil, err
	}
	t, err := b.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer b.keep(t)
	for _, r := range policy.rules {
		if r.waitFor == "" {
			continue
		}
		_, err := call[bool](ctx, t, "matches", r.waitFor)
		if _, thrown := errors.AsType[*helperError](err); thrown {
			return nil, fmt.Errorf("render: wait_for is %q, which is not a CSS selector; write one such as table.results", r.waitFor)
		} else if err != nil {
			return nil, err
		}
	}
	return b.newPages(inner, policy), nil
}

func (b *Browser) newPages(inner httpclient.Doer, policy policy) *pages {
	return &pages{
		browser: b, inner: inner, policy: policy, waiting: semaphore.NewWeighted(waitingBytes),
		assets: cache[asset]{limit: assetBytes}, robots: cache[siteRules]{limit: robotsBytes},
	}
}

// shell is a page as its server sent it, before any script has run.
type shell struct {
	httpclient.Response
	// contentType names the encoding that parse would read it in.
	mediaType, contentType string
	outline                outline
}

// Do returns a rendered page as a response whose body is the DOM, and one whose
// script leaves for another URL as a redirect.
func (p *pages) Do(ctx context.Context, request httpclient.Request) (httpclient.Response, error) {
	if !request.Page {
		return p.inner.Do(ctx, request)
	}
	if document, view := urlnorm.CutView(request.URL); view != "" {
		return p.doView(ctx, request, document, view)
	}
	url, _, _ := strings.Cut(request.URL, "#")
	return p.do(ctx, request, url, p.policy.ruleFor(url))
}

// do fetches a page and, if the rule picks it, renders it at url.
func (p *pages) do(ctx context.Context, request httpclient.Request, url string, rule rule) (httpclient.Response, error) {
	s, picked, err := p.fetch(ctx, request, rule)
	if !picked {
		return s.Response, err
	}
	size := int64(len(s.Body))
	held := p.waiting.TryAcquire(size)
	if held {
		s.detach()
	} else {
		s.Release()
		s = shell{}
	}
	done, err := p.browser.await(ctx)
	if held {
		p.waiting.Release(size)
	}
	if err != nil {
		return httpclient.Response{}, err
	}
	defer done()
	if !held { // too much was waiting, so it is fetched again
		if s, picked, err = p.fetch(ctx, request, rule); !picked {
			return s.Response, err
		}
		s.detach()
	}

	request.URL = url
	response, err := p.render(ctx, request, s, rule)
	if errors.Is(err, errBrowserDied) { // another page may have killed it
		response, err = p.render(ctx, request, s, rule)
	}
	return asDoer(ctx, response, err)
}

// asDoer gives a result the form that a Doer promises.
func asDoer(ctx context.Context, response httpclient.Response, err error) (httpclient.Response, error) {
	if failure, ok := errors.AsType[*httpclient.Error](err); ctx.Err() != nil {
		return httpclient.Response{}, ctx.Err()
	} else if ok {
		return httpclient.Response{}, failure
	} else if err != nil {
		return httpclient.Response{}, httpclient.RenderError(err.Error(), false)
	}
	return response, nil
}

// fetch gets a page, and says whether it is to be rendered.
func (p *pages) fetch(ctx context.Context, request httpclient.Request, rule rule) (s shell, picked bool, err error) {
	if rule.mode != never && !document.NamesFile(request.URL) {
		// An unchanged shell says nothing of the data that it loads, and the
		// stored copy may be from before rendering was turned on.
		request.ETag, request.LastModified = "", ""
	}
	s.Response, err = p.inner.Do(ctx, request)
	// A cut or blank body is for the caller to judge, and rendering would hide what it is.
	if err != nil || rule.mode == never || s.Status/100 != 2 || s.Cut || httpclient.IsBlank(s.Body) {
		return s, false, err
	}
	in := document.Input{ContentType: s.Header["content-type"], Body: s.Body, Charset: p.browser.settings.Host(urlkey.Host(request.URL)).Encoding}
	s.mediaType = document.MediaType(in.ContentType, in.Body)
	if s.mediaType != "text/html" && s.mediaType != "application/xhtml+xml" {
		return s, false, nil
	}
	text, format, _ := document.Decode(in)
	if format != charset.HTML {
		return s, false, nil
	}
	s.contentType = s.mediaType + "; charset=" + text.Name
	s.outline = outlineOf(text.Text)
	_, view := urlnorm.CutView(request.URL)
	needsScripts := s.outline.scripted && s.outline.isEmpty() || view != "" && hasScript(text.Text)
	if rule.mode == auto && !needsScripts {
		return s, false, nil
	}
	if s.Truncated {
		s.Release()
		return shell{}, false, httpclient.RenderError("only a part of the page arrived: "+s.Note, false)
	}
	return s, true, nil
}

// detach gives back the body's share of the client's memory, which the page's own requests may need.
func (s *shell) detach() {
	body := bytes.Clone(s.Body)
	s.Release()
	s.Body = body
}
