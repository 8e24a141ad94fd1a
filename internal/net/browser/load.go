package browser

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"example.com/trawl/internal/content/document/charset"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlnorm"
)

// maxLoads is how often a page may reload itself with nothing but its storage changed.
const maxLoads = 3

// load answers a request that a page makes.
func (p *pageVisit) load(e *fetch.EventRequestPaused) {
	if p.isMain(e) {
		p.navigate(e)
		return
	}
	request := p.translate(e)
	foreign := !sameSite(request.URL, p.request.URL)
	switch request.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
	case http.MethodPost:
		if foreign { // a page must not act in our name on another site
			request.Session = &httpclient.Session{}
		}
	default:
		p.skip(e, "method")
		return
	}
	if foreign && e.ResourceType == network.ResourceTypeDocument {
		p.skip(e, "frame")
		return
	}
	vital := e.ResourceType != network.ResourceTypeStylesheet && e.ResourceType != network.ResourceTypeDocument
	allowed, err := p.allowed(request.URL)
	if err == nil && !allowed {
		p.lose(request.URL, false, loss{why: "robots.txt disallows it"})
		p.skip(e, "robots.txt")
		return
	}
	var response httpclient.Response
	if err == nil {
		response, err = p.get(e, request)
	}
	if failure, ok := errors.AsType[*httpclient.Error](err); ok {
		p.lose(request.URL, vital && failure.Kind != httpclient.Logout, loss{why: failure.Error(), passing: failure.Passing()})
		p.skip(e, string(failure.Kind))
		return
	} else if err != nil {
		p.tab.refuse(e) // the visit is over
		return
	}
	defer response.Release()
	p.noteResponse(request, &response, vital)
	p.keepJSON(request, &response)
	p.fulfil(e, response.Status, response.Verbatim, response.Body)
}

// navigate answers a request for the tab's own document. The first gets the
// shell. One for another URL is a redirect, which is the crawler's to follow.
func (p *pageVisit) navigate(e *fetch.EventRequestPaused) {
	if e.Request.Method != http.MethodGet {
		p.noteProblem("it leaves by posting a form, which is not followed")
		p.skip(e, "form")
		return
	}
	if p.cookies.sync(p.ctx, "") != nil {
		p.tab.refuse(e)
		return
	}
	target, _ := urlnorm.Parse(e.Request.URL) // an invalid one is not the page's own
	own, _ := urlnorm.CutView(p.request.URL)
	changed := p.cookies.hasChanged()
	p.mu.Lock()
	p.loads++
	stays := p.loads == 1 || target == own && p.loads <= maxLoads && !changed && !p.setCookie
	if !stays && p.location == "" {
		p.location = e.Request.URL + e.Request.URLFragment
	}
	p.mu.Unlock()
	if stays {
		p.fulfil(e, http.StatusOK, http.Header{"Content-Type": {p.shell.contentType}}, p.shell.Body)
	} else {
		p.end(errLeft)
	}
}

// get makes a request, unless it is for a script or a style sheet that an earlier page loaded.
func (p *pageVisit) get(e *fetch.EventRequestPaused, request httpclient.Request) (httpclient.Response, error) {
	if request.Method != http.MethodGet || e.ResourceType != network.ResourceTypeScript && e.ResourceType != network.ResourceTypeStylesheet {
		return p.exchange(p.inner, request)
	}
	// The key has the page's origin and permissions, so that what was fetched with
	// one origin's credentials or private access is not served to another.
	key := urlkey.Origin(p.request.URL) + strconv.FormatBool(request.AllowPrivate) + request.Header["Origin"] + " " + request.URL
	known, found := p.assets.get(key)
	if found && time.Now().Before(known.stale) {
		return httpclient.Response{Status: http.StatusOK, Verbatim: known.header, Body: known.body}, nil
	}
	request.ETag, request.LastModified = known.header.Get("Etag"), known.header.Get("Last-Modified")
	response, err := p.exchange(p.inner, request)
	if found && response.Status == http.StatusNotModified {
		response.Status, response.Verbatim, response.Body = http.StatusOK, known.header, known.body
	}
	if age, keep := lifetime(response.Verbatim); keep && response.Status == http.StatusOK && !response.SetCookie {
		size := len(response.Body)
		for name, value := range response.Header {
			size += len(name) + len(value)
		}
		p.assets.put(key, asset{response.Verbatim, bytes.Clone(response.Body), time.Now().Add(age)}, size)
	}
	return response, err
}

// noteResponse records whether a response set a cookie, and whether it is a loss or makes up for one.
func (p *pageVisit) noteResponse(request httpclient.Request, response *httpclient.Response, vital bool) {
	status := response.Status
	p.mu.Lock()
	p.setCookie = p.setCookie || response.SetCookie
	p.mu.Unlock()
	if p.isRefusal != nil && status < 400 && p.isRefusal(response.Body) {
		p.lose(request.URL, vital, loss{why: "the site complains of too many requests"})
		return
	}
	if status < 400 {
		p.mu.Lock()
		delete(p.losses, brief(request.URL)) // the page has tried again
		p.mu.Unlock()
		return
	}
	l := loss{why: fmt.Sprintf("status %d", status), passing: true}
	if (status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable) && urlkey.Host(request.URL) == urlkey.Host(p.request.URL) {
		l.busy, l.retryAfter = status, response.RetryAfter
	}
	p.lose(request.URL, vital && (status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout), l)
}

// keepJSON keeps the last answer to each request, if it is JSON that the settings ask for.
func (p *pageVisit) keepJSON(request httpclient.Request, response *httpclient.Response) {
	if response.Status/100 != 2 || len(response.Body) == 0 || !p.policy.keeps(request.URL) {
		return
	}
	text := charset.Decode(response.Body, charset.Plain, "", response.Header["content-type"]).Text
	valid := json.Valid(text)
	key := request.URL + " " + request.Post.Body
	p.mu.Lock()
	defer p.mu.Unlock()
	switch size := p.loadedBytes - len(p.loaded[key].JSON) + len(text); {
	case !valid && strings.Contains(response.Header["content-type"], "json"):
		p.skipped.Add("invalid JSON not kept", 1)
	case !valid:
	case int64(size) > p.settings.Fetch.MaxBytes:
		p.skipped.Add("JSON not kept for its size", 1)
	default:
		p.loaded[key] = httpclient.Loaded{URL: request.URL, Method: request.Method, JSON: string(text)}
		p.loadedBytes = size
	}
}
