package polite

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlnorm"
	"example.com/trawl/segments"
)

// hop is a redirect that will be followed.
type hop struct {
	url   string
	owned bool
}

// readPage records a reply's row and decides where a redirect leads.
func (f *Fetcher) readPage(fl *flight, r *reply) {
	t := fl.task
	r.failIfBlank(t)
	row := segments.Fetch{
		Outcome:    outcomeOf(r.response.Status),
		HTTPStatus: r.response.Status,
		FetchedAt:  fl.start,
		Elapsed:    max(r.end.Sub(fl.start)-fl.trace.Waited(), 0),
		Error:      r.problem,
		Headers:    r.response.Header,
		Truncated:  r.response.Truncated,
		Note:       r.response.Note,
	}
	if r.class == guarded {
		row.Outcome = segments.Denied
	} else if r.problem != "" {
		row.Outcome = segments.Failed
	}
	follow := isRedirect(row.Outcome) && f.locate(t, r, &row)
	t.record(row)
	if follow && f.inReach(t, row.Location) {
		r.hop = f.follow(t, row.Location, r.response.SetCookie)
	}
}

func isRedirect(o segments.Outcome) bool {
	return o == segments.RedirPerm || o == segments.RedirTemp
}

func (f *Fetcher) resolveLocation(from, location string) (string, error) {
	if location == "" {
		return "", urlnorm.ErrInvalid
	}
	base, err := f.job.Rules.NewBase(from, nil)
	if err != nil {
		return "", err
	}
	target, err := base.Resolve(location)
	if err != nil || f.job.Alias != nil { // aliases have their own use for the fragment
		return target, err
	}
	return f.job.Rules.WithView(target, location), nil
}

// locate fills in a redirect's target, and says whether the rules let it pass.
func (f *Fetcher) locate(t *task, r *reply, row *segments.Fetch) bool {
	target, err := f.resolveLocation(t.url, r.response.Location)
	if err != nil {
		row.Outcome, row.Error = segments.Failed, "redirect: Location is "+err.Error()
		if r.response.Location == "" {
			row.Error = "redirect: Location is missing"
		}
		return false
	}
	verdict := f.job.Rules.Check(target)
	switch verdict.Rejected {
	case "":
		row.Location = verdict.URL
		return true
	case "filter", "trap":
		row.Location = verdict.URL
	default:
		row.Outcome = segments.Failed
	}
	row.Error = verdict.Rejected + ": " + verdict.Why
	return false
}

// inReach says whether a target is on the task's host and in its scope.
func (f *Fetcher) inReach(t *task, target string) bool {
	h := t.origin.host
	if urlkey.Host(target) != h.name {
		return false
	}
	if t.entry.Depth == 0 || target == t.entry.URL {
		return true
	}
	f.mu.Lock()
	prefixes := h.origin(urlkey.Origin(target)).state.Prefixes
	if len(prefixes) == 0 {
		// Otherwise a redirect to another port or scheme would escape the scope.
		prefixes = h.origin(urlkey.Origin(t.entry.URL)).state.Prefixes
	}
	for _, o := range h.origins {
		if len(prefixes) == 0 { // a link that was followed in this round may be to a new origin
			prefixes = o.state.Prefixes
		}
	}
	f.mu.Unlock()
	return len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(target, p) })
}

// follow returns the hop to a target, or nil if the redirect is not followed.
//
// Coming back to a URL is a loop unless a cookie was set since, which may change
// the answer. For the same reason, redirects that have set a cookie may pass through
// URLs whose rows belong to other tasks.
func (f *Fetcher) follow(t *task, target string, setCookie bool) *hop {
	if setCookie {
		t.trail, t.setCookie = t.trail[:0], true
	} else {
		t.trail = append(t.trail, t.url)
	}
	listed := &t.rows[0]
	switch {
	case slices.Contains(t.trail, target):
		listed.Outcome, listed.Error = segments.Failed, "redirect loop: back to "+target
	case t.hops >= f.settings.MaxRedirects:
		listed.Outcome, listed.Error = segments.Failed, fmt.Sprintf("too many redirects: more than %d", f.settings.MaxRedirects)
	case t.row(target) != nil || f.job.Claim(target):
		return &hop{target, true}
	case f.job.Alias != nil:
		return &hop{f.job.Alias(target), true}
	case t.setCookie:
		return &hop{target, false}
	}
	return nil
}

// advancePage moves a page's task on, and says whether it has ended.
func (f *Fetcher) advancePage(t *task, r *reply) bool {
	h := t.origin.host
	if r.hop != nil {
		if status := r.response.Status; status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect {
			t.Post = httpclient.Post{} // as in a browser, the others lead to a GET
		}
		t.owned = r.hop.owned
		f.redirect(t, r.hop.url, r.end)
		return false
	}
	if r.class == answered || r.class == guarded {
		return true
	}
	if row := t.row(t.url); row != nil && h.gate.next.After(r.end) && (r.class.pausesHost() || h.givenUp.After(r.end)) {
		row.NotBefore = h.gate.next
		// A busy host is not the URL's fault, so the URL is deferred, and fails only
		// when it has used up its retries.
		if r.class == busy && (t.attempts < f.settings.Retries || f.isDeferred(h, r.end)) {
			row.Outcome, row.Error = segments.Deferred, "back-off: "+r.problem
		}
	}
	return !f.retry(t, r)
}

func (f *Fetcher) redirect(t *task, url string, now time.Time) {
	t.url = url
	t.attempts = 0
	t.checkedBy = nil
	t.hops++
	t.origin = f.host(urlkey.Host(url)).origin(urlkey.Origin(url))
	f.place(t, true, now)
}
