package paging

import (
	"fmt"
	"maps"
	"slices"

	"example.com/trawl/internal/content/htmlform"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/net/render"
	"example.com/trawl/internal/url/urlkey"
)

// Purpose is what a request of a Route is for.
type Purpose int

// The purposes, in the order in which a Route comes to them.
const (
	// ForStart is the request of [start], and ForForm gets the page that has the form.
	ForStart Purpose = iota
	ForForm
	// ForSession is a page that was read before. It is asked for again to put the query
	// back into the site's session, or because only it leads to the next.
	ForSession
	ForPage
)

// Route is one visitor's way through the requests of a chain. It is for one goroutine at a time.
type Route struct {
	pager *Pager
	name  string
	// fixed is the URL of a detail page or a file, and "" for a keyword.
	fixed string

	started bool
	token   string
	form    *htmlform.Form
	// page is the number of the page to ask for, and lead what the one before it gave.
	page int
	lead Lead
	// wanted is the first page that has not been read, and wantedBy the link or cursor to it.
	wanted   int
	wantedBy string
}

// Route returns the way to the next page of a keyword.
func (p *Pager) Route(s *harveststate.State) *Route {
	r := &Route{pager: p, name: s.Name, started: p.start == nil, page: 1, wanted: s.Pages + 1, wantedBy: s.Next}
	if !s.Cookies && s.Next != harveststate.Replay {
		r.skipAhead()
	}
	return r
}

// RouteTo returns the way to one URL, on behalf of a keyword. It fetches a token
// first if the job's headers need one, and none is given.
func (p *Pager) RouteTo(url, name, token string) *Route {
	needsToken := urlkey.Host(url) == p.host && slices.ContainsFunc(p.headers, func(h namedTemplate) bool { return h.value.has(tokenName) })
	return &Route{pager: p, name: name, fixed: url, token: token, started: token != "" || !needsToken, page: 1, wanted: 1}
}

func (r *Route) skipAhead() {
	r.page, r.lead = r.wanted, Lead{Next: r.wantedBy}
}

// Purpose says what the next request is for.
func (r *Route) Purpose() Purpose {
	switch {
	case !r.started:
		return ForStart
	case r.sendsForm() && r.form == nil:
		return ForForm
	case r.page < r.wanted:
		return ForSession
	}
	return ForPage
}

func (r *Route) sendsForm() bool {
	form := r.pager.form
	return r.fixed == "" && form != nil && (r.page == 1 || form.turnsPages() && !r.pager.followsLinks())
}

// Page returns the number of the page that is asked for next.
func (r *Route) Page() int { return r.page }

// Token returns what [start] has fetched, or "".
func (r *Route) Token() string { return r.token }

func (r *Route) values() values { return r.pager.valuesFor(r.name, r.page, r.lead.Next, r.token) }

// Call returns the next request.
func (r *Route) Call() (call Call, err error) {
	p, v := r.pager, r.values()
	switch purpose := r.Purpose(); {
	case purpose == ForStart:
		call, err = p.start.call.fill(v)
	case r.fixed != "":
		call.URL = r.fixed
	case purpose == ForForm || p.Clicks():
		call, err = p.first.fill(v)
	case r.lead.postback != nil:
		call = *r.lead.postback
	case r.sendsForm():
		call, err = p.form.send(r.form, v)
	default:
		call, err = p.call(v, r.page, r.lead.Next)
	}
	if err != nil || urlkey.Host(call.URL) != p.host {
		return call, err
	}
	return r.withHeaders(call, v)
}

func (r *Route) withHeaders(call Call, v values) (_ Call, err error) {
	header := map[string]string{}
	maps.Copy(header, call.Header)
	for _, h := range r.pager.headers {
		if !r.started && h.value.has(tokenName) {
			continue
		}
		if header[h.name], err = h.value.fill(v); err != nil {
			return Call{}, fmt.Errorf("the header %s: %w", h.name, err)
		}
	}
	call.Header = header
	return call, nil
}

// Script returns what the browser does for the next request, or nil if that is made without one.
func (r *Route) Script() (script *render.Script, err error) {
	p := r.pager
	switch {
	case p.browser == nil || !r.started:
		return nil, nil
	case r.fixed != "" || r.page > 1 && p.followsLinks():
		return &render.Script{}, nil
	}
	script = &render.Script{Next: p.paging.Click, Continues: p.Clicks() && r.page > 1}
	if !script.Continues {
		script.Steps, err = p.browser.fill(r.values())
	}
	return script, err
}

// Prepare takes the reply to a request ForStart or ForForm.
func (r *Route) Prepare(reply Reply) (err error) {
	if r.Purpose() == ForStart {
		r.token, err = r.pager.start.tokenIn(reply)
		r.started = err == nil
	} else {
		r.form, err = r.pager.form.find(reply.Page)
	}
	if err == nil {
		_, err = r.Call()
	}
	return err
}

// Advance moves on from a page, which has the given lead.
func (r *Route) Advance(reply Reply, lead Lead) {
	if form := r.pager.form; form.turnsPages() {
		// A page that shows the form again has its newest hidden fields.
		if newer, err := form.find(reply.Page); err == nil {
			r.form = newer
		}
	}
	r.page++
	r.lead = lead
	if r.page <= r.wanted && r.wantedBy != harveststate.Replay {
		r.skipAhead()
	}
}
