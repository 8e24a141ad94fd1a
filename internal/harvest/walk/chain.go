package walk

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/net/render"
	"example.com/trawl/internal/stage/fetch"
)

// chain is a keyword, a detail page or a file that is under way. It has no lock: only the
// goroutine that holds its latest visit may touch it.
type chain struct {
	state harveststate.State
	seen  seen
	route *paging.Route
	// call is the request under way, and prepared how the fetcher makes it.
	call     paging.Call
	prepared polite.Prepared
	// session holds a keyword's own cookies, since a site may keep the query in its
	// session. They do not outlive a round, and neither does its tab in the browser.
	session *httpclient.Session
	tab     render.Tab
	// number picks the recorder. A chain keeps to one, so that no page is
	// committed before the page that led to it.
	number int

	// isProbe is set if the chain only tests whether the site still answers. Nothing comes of it.
	isProbe bool
	// refusal is what the fetch must do after the latest visit, if anything.
	refusal *fetch.Refusal
	// These count the second tries at the present page.
	askedAgain, renewed bool
	redirects           int
}

func (w *walker) newChain(s harveststate.State) *chain {
	c := &chain{state: s, seen: recallSeen(s.Seen), number: w.started}
	w.started++
	c.state.Rows = s.RowCount()
	w.setOut(c, w.watch.latestToken())
	return c
}

// setOut puts a chain at the start of its way to the page that it needs, as a new visitor.
func (w *walker) setOut(c *chain, token string) {
	if c.state.Kind == harveststate.Keyword {
		c.session, c.route = &httpclient.Session{}, w.pager.Route(&c.state)
	} else {
		c.route = w.pager.RouteTo(c.state.Name, w.watch.someKeyword(), token)
	}
}

// prepare works out a chain's next request, and returns the key of its rows.
func (w *walker) prepare(c *chain) (key string, err error) {
	if c.call, err = c.route.Call(); err != nil {
		return "", err
	}
	c.prepared = polite.Prepared{
		Post:    httpclient.Post{ContentType: c.call.ContentType, Body: c.call.Body},
		Session: c.session, Header: c.call.Header, Urgent: c.isProbe,
	}
	script, err := c.route.Script()
	if script != nil && c.state.Kind != harveststate.File {
		if c.tab == nil {
			c.tab = w.newTab()
		}
		c.prepared.Web = played{c.tab, *script}
	}
	return keyOf(c.call), err
}

// played is a Doer that has a tab play a script.
type played struct {
	tab    render.Tab
	script render.Script
}

func (p played) Do(ctx context.Context, request httpclient.Request) (httpclient.Response, error) {
	return p.tab.Play(ctx, request, p.script)
}

func (c *chain) close() {
	if c.tab != nil {
		c.tab.Close()
	}
}

// CallOf returns the page that a chain needs next, as far as its job file tells, and a key for it.
func CallOf(pager *paging.Pager, s *harveststate.State) (call paging.Call, key string, err error) {
	call.URL = s.Name
	if s.Kind == harveststate.Keyword {
		call, err = pager.Call(s.Name, s.Pages+1, s.Next)
	}
	return call, keyOf(call), err
}

// keyOf returns the key under which a request's rows are stored: the URL, with a hash
// of the body as a fragment if it is a POST.
func keyOf(call paging.Call) string {
	if call.ContentType == "" {
		return call.URL
	}
	return call.URL + fmt.Sprintf("#%016x", xxh3.HashString(call.Body))
}
