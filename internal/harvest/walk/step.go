package walk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"example.com/trawl/internal/content/likeness"
	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/stage/fetch"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

// step is one visit of a chain.
type step struct {
	*walker
	chain *chain
	state *harveststate.State
	visit polite.Visit
	// content is nil if no page came. reply and page are made from it.
	content *segments.Content
	reply   paging.Reply
	page    *parse.Page
	// sign is what the visit says about the site.
	sign sign
}

// refusedError is the failure of a page that the site has sent in place of the one asked for.
type refusedError struct{ error }

func refused(format string, args ...any) error { return refusedError{fmt.Errorf(format, args...)} }

// visit parses what a visit brought, if anything, and moves its chain on.
func (w *walker) visit(ctx context.Context, parser *parse.Parser, c *chain, v polite.Visit, segment string) (*segments.Content, *parse.Page) {
	s := &step{walker: w, chain: c, state: &c.state, visit: v}
	s.begin()
	if row := v.BodyRow(); row == nil || row.Outcome != segments.Success {
		s.missed()
	} else {
		s.content = new(fetch.Content(row, v.Body))
		s.content.Segment = segment
		// A page is never left half read: its chain could not be moved on.
		if err := s.arrived(context.WithoutCancel(ctx), parser); err != nil {
			s.fail(row, err)
		}
	}
	s.end()
	return s.content, s.page
}

// begin clears what the chain's last visit noted.
func (s *step) begin() {
	s.state.TriedAt = s.visit.Rows[0].FetchedAt
	if s.state.Pages == 0 && s.state.Began.IsZero() {
		s.state.Began = s.state.TriedAt
	}
	s.state.Seen = nil
	s.state.Failure = harveststate.Failure{FailedAt: s.state.FailedAt}
}

func (s *step) end() {
	c, state := s.chain, s.state
	if s.sign == wasRefused && c.route.Token() != "" && !c.renewed {
		// The token may have lapsed, so the chain gets a new one and asks once more.
		state.Failure, s.sign = harveststate.Failure{FailedAt: state.FailedAt}, saysNothing
		c.renewed = true
		s.setOut(c, "")
	}
	if state.Error != "" && state.FailedAt.IsZero() {
		state.FailedAt = state.TriedAt
	}
	state.AtLimit = state.End == "" && state.Done(s.pager.MaxPages())
	switch {
	case !c.isProbe:
		c.refusal = s.watch.note(c, s.sign)
	case !s.goesOn(c):
		c.refusal = s.watch.noteProbe(c, s.sign)
	}
}

// countPage notes that the chain has one more page.
func (s *step) countPage() {
	s.state.Pages++
	s.state.Failure = harveststate.Failure{}
	s.chain.askedAgain, s.chain.renewed = false, false
}

// missed moves a chain on after a visit that brought no page.
func (s *step) missed() {
	state, rows := s.state, s.visit.Rows
	row := rows[len(rows)-1]
	if rows[0].Outcome == segments.Failed {
		row = rows[0] // where a loop of redirects is recorded
	}
	if s.followsToFile(row) {
		return
	}
	state.Failure = failureOf(row, state.Failure)
	status := row.HTTPStatus
	isKeyword, isFailure := state.Kind == harveststate.Keyword, row.Outcome == segments.Failed || row.Outcome == segments.Deferred
	switch purpose := s.chain.route.Purpose(); {
	case purpose != paging.ForPage:
		state.Error += ", " + s.where()
	case isChallenge(row): // whatever its status, it says nothing of the results
	case isKeyword && s.pager.EndsOn(status):
		s.finish(harveststate.EndStatus)
		return
	case isKeyword && row.Outcome == segments.Gone:
		state.Error += fmt.Sprintf("; if the site ends its results so, set paging.end_on = [%d]", status)
	case !isKeyword && !isFailure:
		state.End = string(row.Outcome)
	}
	// The fetcher has its own answer to a 429, a 503 and a challenge.
	if !isChallenge(row) && (status == http.StatusUnauthorized || status == http.StatusForbidden) {
		s.sign = wasRefused
	}
}

func failureOf(row segments.Fetch, f harveststate.Failure) harveststate.Failure {
	status := row.HTTPStatus
	f.Error, f.Lasting = cmp.Or(row.Error, "status: "+strconv.Itoa(status)), true
	switch row.Outcome {
	case segments.Failed, segments.Deferred:
		turnedAway := []int{0, http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, http.StatusServiceUnavailable}
		f.Refused = slices.Contains(turnedAway, status) || isChallenge(row)
		f.Lasting = status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests && !isChallenge(row)
	case segments.RedirPerm, segments.RedirTemp:
		f.Error = "redirect: to " + row.Location + ", which " + cmp.Or(row.Error, "is on another host")
		f.Refused = true
	}
	return f
}

func isChallenge(row segments.Fetch) bool {
	return display.Reason(row.Error) == string(httpclient.Challenge)
}

// where names a request that is not for the page that the chain needs.
func (s *step) where() string {
	switch route := s.chain.route; {
	case route.Purpose() == paging.ForStart:
		return "at start.url"
	case route.Purpose() == paging.ForForm:
		return "at the page with the form"
	case route.Page() > 1:
		return fmt.Sprintf("at page %d, which is asked for again as it leads on", route.Page())
	}
	return "at the first page, which renews the session"
}

// arrived moves a chain on after a page, or says why the page cannot be taken for what was requested.
func (s *step) arrived(ctx context.Context, parser *parse.Parser) (err error) {
	content, purpose := s.content, s.chain.route.Purpose()
	s.reply = paging.Reply{Page: s.session.Tools.Source(content), Header: s.visit.Body.Header}
	s.label()
	if content.Truncated {
		err = fmt.Errorf("cut short: after %d bytes; if it is that large, raise fetch.max_bytes", len(content.Body))
	}
	// These are read before they are parsed, as their bodies are not all stored.
	switch {
	case err != nil:
	case purpose < paging.ForSession:
		err = s.preparation()
	case s.state.Kind == harveststate.File:
		err = s.file()
	}
	s.page = new(parser.Parse(ctx, content))
	s.reply.Page = s.page.Source
	switch {
	case err != nil || purpose < paging.ForSession || s.state.Kind == harveststate.File:
	case s.page.PluginErr != nil:
		err = fmt.Errorf("plugin: %w", s.page.PluginErr)
	case s.state.Kind == harveststate.Detail:
		err = s.detail()
	default:
		err = s.results()
	}
	if s.chain.isProbe || purpose != paging.ForPage {
		s.discard()
	}
	if err != nil && purpose != paging.ForPage {
		s.state.Error = ", " + s.where()
	}
	return err
}

// label says on a stored page what it was fetched for.
func (s *step) label() {
	content, route := s.content, s.chain.route
	content.Requested = ""
	switch {
	case route.Purpose() < paging.ForSession:
		content.NoRecords = true
	case s.state.Kind != harveststate.Keyword:
		content.Requested = s.state.Name
	default:
		query := s.pager.Query(s.state.Name)
		content.Keyword, content.Variables, content.Page = query.Keyword, query.Values(), route.Page()
	}
}

// preparation takes the reply to [start], or the page with the form.
func (s *step) preparation() error {
	route := s.chain.route
	isStart := route.Purpose() == paging.ForStart
	s.reply.Cookies = s.session.Client.VisibleCookies(httpclient.Request{URL: s.chain.call.URL, Session: s.chain.session})
	err := route.Prepare(s.reply)
	if err != nil {
		if why := s.refusal(); why != "" {
			err = refused("%w; %s", err, why)
		}
	}
	if isStart {
		s.content.Body = nil // it may hold a token
		s.watch.noteToken(route.Token())
	}
	return err
}

// fail records why a page gives nothing. One that the site refused is no success in crawl_fetch either.
func (s *step) fail(row *segments.Fetch, err error) {
	s.state.Error = err.Error() + s.state.Error
	s.discard()
	if _, is := errors.AsType[refusedError](err); is {
		s.sign, s.state.Refused = wasRefused, true
		row.Outcome, row.Error = segments.Failed, err.Error()
	}
}

// discard marks a page to give no records, nor the links that they lead to.
func (s *step) discard() {
	s.content.NoRecords = true
	s.page.Records = nil
	s.page.Links = slices.DeleteFunc(s.page.Links, func(l segments.Outlink) bool { return l.Rejected == "" })
	s.page.Data.Links = 0
}

// look describes the page, whose first table has what is found.
func (s *step) look(found parse.Found) likeness.Look {
	seen := likeness.Sighting{Page: s.reply.Page, Keyword: s.content.Keyword, Rows: found.Seen, FirstRow: found.FirstItem()}
	seen.WasPromised = s.state.Next != ""
	if path := pathOf(s.content.URL); path != pathOf(s.chain.call.URL) {
		seen.RedirectedTo = path
	}
	return likeness.Of(seen)
}

// pathOf leaves out the query, and a session's id after a semicolon.
func pathOf(url string) string {
	path := urlkey.Path(url) + "?"
	return path[:strings.IndexAny(path, "?#;")]
}

// refusal says why a page that is not for results looks like a refusal, or returns "".
func (s *step) refusal() string {
	_, why := new(likeness.Memory).Judge(s.look(parse.Found{}))
	return why
}
