package login

import (
	"bytes"
	"context"
	"net/http"
	"slices"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/url/urlkey"
)

// maxTries bounds the tries of one request. It may need many where each new login
// lapses, through other requests, before this one is served.
const maxTries = 30

// Web returns the client with the logins around it.
func (l *Logins) Web() httpclient.Doer { return exchanges{l} }

// Watch puts a second check around a Doer that renders what Web gives it, for a
// lapse that shows only once a page's scripts have run.
func (l *Logins) Watch(renderer httpclient.Doer) httpclient.Doer { return rendered{l, renderer} }

type exchanges struct{ *Logins }

func (e exchanges) Do(ctx context.Context, req httpclient.Request) (httpclient.Response, error) {
	s := e.siteOf(req.URL)
	if s == nil {
		if req.Page && e.Active() {
			e.noteNearMiss(urlkey.Host(req.URL))
		}
		return e.client.Do(ctx, req)
	}
	switch err := e.refusesLogout(req.URL); {
	case err == nil:
	case !req.Page: // an error would fail the page that loads it
		return httpclient.Response{Status: http.StatusNoContent}, nil
	case req.Session == nil: // a harvest's own request is no logout link, whatever its keyword
		return httpclient.Response{}, err
	}
	// robots.txt is fetched before a form is sent, so that the login keeps its Crawl-delay.
	if !s.started.Load() && (!s.logsIn() || !isRobots(&req)) {
		if _, err := s.inTurn(ctx, req, (*turn).start); err != nil {
			return httpclient.Response{}, err
		}
	}
	return s.persist(ctx, req, s.exchange)
}

// answer is the response to one try, and the generation of credentials that it was sent with.
type answer struct {
	httpclient.Response
	symptom    symptom
	generation int
}

// A tryFunc sends a request once.
type tryFunc func(ctx context.Context, req httpclient.Request, rescued bool) (answer, error)

// persist tries a request until its answer shows no symptom, or a new login cannot help.
func (s *site) persist(ctx context.Context, req httpclient.Request, try tryFunc) (httpclient.Response, error) {
	rescued := false
	for n := range maxTries {
		a, err := try(ctx, req, rescued)
		if err != nil || a.symptom.what == "" {
			// The fetcher takes a redirect back to where it came from for a loop, unless cookies have changed.
			a.SetCookie = a.SetCookie || n > 0
			return a.Response, err
		}
		// Release the body's share of the memory budget before waiting for other requests, which may need it.
		var body []byte
		if a.Status == http.StatusUnauthorized || a.Status == http.StatusForbidden {
			body = bytes.Clone(a.Body)
		}
		a.Release()
		a.Body = body
		rescued = !a.symptom.weak
		again, err := s.inTurn(ctx, req, func(t *turn) (bool, error) { return t.handleSymptom(a, n > 0) })
		if err != nil {
			return httpclient.Response{}, err
		} else if !again {
			return a.Response, nil
		}
	}
	return httpclient.Response{}, s.putOff("the login keeps lapsing before this page is reached")
}

func (s *site) exchange(ctx context.Context, req httpclient.Request, rescued bool) (a answer, err error) {
	if req.Session != nil && s.usesCookies(req.URL) {
		if first := req.Session.Join(s.snapshot().generation, req); first != nil {
			if _, err := s.inTurn(ctx, req, func(t *turn) (bool, error) { return false, t.repeat(*first) }); err != nil {
				return a, err
			}
		}
	}
	// Until the site has accepted a password, send it with one request at a time,
	// so that a wrong one does not lock the account.
	weight := int64(1)
	if s.Login == "basic" && !s.snapshot().accepted {
		weight = exclusive
	}
	if err := s.access.Acquire(ctx, weight); err != nil {
		return a, err
	}
	defer s.access.Release(weight)
	if err := s.stopped(); err != nil {
		return a, err
	}
	before := s.snapshot()
	withCredentials := s.addCredentials(&req)
	if a.Response, err = s.logins.client.Do(ctx, req); err != nil || !withCredentials {
		return a, err
	}
	a.generation = before.generation
	a.symptom = s.symptomOf(req.URL, &a.Response, req.Page)
	loginCannotHelp := !s.logsIn() || s.started.Load() && rescued
	switch {
	case a.symptom.what == "":
		s.noteAnswer(&req, &a.Response, rescued)
	case !req.Page && (a.symptom.weak || slices.Contains(before.closed, bare(req.URL))),
		isRobots(&req) && loginCannotHelp:
		a.symptom = symptom{}
	case weight == exclusive && !a.symptom.weak && s.memory().hasNoProbe():
		a.Release()
		return answer{}, s.refused(s.lapse(req.URL, a.symptom) + "; " + s.remedy())
	}
	return a, nil
}

type rendered struct {
	*Logins
	renderer httpclient.Doer
}

func (r rendered) Do(ctx context.Context, req httpclient.Request) (httpclient.Response, error) {
	s := r.siteOf(req.URL)
	if s == nil || !req.Page {
		return r.renderer.Do(ctx, req)
	}
	return s.persist(ctx, req, func(ctx context.Context, req httpclient.Request, rescued bool) (a answer, err error) {
		before := s.snapshot()
		a.Response, err = r.renderer.Do(ctx, req)
		// A request was put off meanwhile. It may be one of this page's, which would then be incomplete.
		if after := s.snapshot(); after.putOff != before.putOff && ctx.Err() == nil {
			a.Release()
			return answer{}, &httpclient.Error{Kind: httpclient.Login, Message: after.trouble}
		}
		if err != nil || a.Status == http.StatusUnauthorized {
			return a, err
		}
		// A script that leaves the page shows as a redirect.
		if found := s.symptomOf(req.URL, &a.Response, true); found.what != "" && !found.weak {
			a.generation, a.symptom = before.generation, found
		} else if rescued {
			s.change(func(st *state) { st.futile = false })
		}
		return a, nil
	})
}
