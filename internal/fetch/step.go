package fetch

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"example.com/trawl/internal/chain"
	"example.com/trawl/internal/fetcher"
	"example.com/trawl/internal/parsing"
	"example.com/trawl/internal/urlkey"
	"example.com/trawl/segments"
)

// visit parses what a visit brought, if anything, and moves its chain on.
func (w *walker) visit(ctx context.Context, parser *parsing.Parser, c *walk, v fetcher.Visit, segment string) (*segments.Content, *parsing.Page) {
	row := successOf(v)
	if row == nil {
		w.missed(c, v)
		return nil, nil
	}
	content := Content(row, v.Body)
	content.Segment = segment
	c.label(&content)
	// A page is never left half read: its chain could not be moved on.
	page := parser.Parse(context.WithoutCancel(ctx), &content)
	w.arrived(c, v, &content, &page)
	return &content, &page
}

// label says on a stored page what it was fetched for.
func (c *walk) label(content *segments.Content) {
	if content.Requested = c.state.Name; c.state.Kind == chain.Keyword {
		content.Requested, content.Keyword, content.Page = "", c.state.Name, c.state.Pages+1
	}
}

// begin starts the update that a visit makes.
func (c *walk) begin(v fetcher.Visit) *chain.State {
	s := &c.state
	s.TriedAt, s.Seen, s.Error, s.Lasting = v.Rows[0].FetchedAt, nil, "", false
	return s
}

// missed moves a chain on after a visit that brought no page.
func (w *walker) missed(c *walk, v fetcher.Visit) {
	s, row := c.begin(v), v.Rows[len(v.Rows)-1]
	if v.Rows[0].Outcome == segments.Failed {
		row = v.Rows[0] // where a loop of redirects is recorded
	}
	s.Error, s.Lasting = cmp.Or(row.Error, "status: "+strconv.Itoa(row.HTTPStatus)), true
	switch row.Outcome {
	case segments.Failed, segments.Deferred:
		s.Lasting = row.HTTPStatus/100 == 4 && row.HTTPStatus != 408 && row.HTTPStatus != 429
	case segments.RedirPerm, segments.RedirTemp:
		s.Error = "redirect: to " + row.Location + ", which " + cmp.Or(row.Error, "is on another host")
	}
	switch {
	case s.Kind == chain.Keyword && w.pager.EndsOn(row.HTTPStatus):
		s.End, s.Error, s.Lasting = chain.EndStatus, "", false
	case s.Kind == chain.Keyword && row.Outcome == segments.Gone:
		s.Error += fmt.Sprintf("; if the site ends its results so, set paging.end_on = [%d]", row.HTTPStatus)
	case s.Kind == chain.Detail && row.Outcome != segments.Failed && row.Outcome != segments.Deferred:
		s.End = string(row.Outcome)
	}
}

// arrived moves a chain on after a page. One that is no good, or that repeats
// an earlier one, is marked to give no records.
func (w *walker) arrived(c *walk, v fetcher.Visit, content *segments.Content, page *parsing.Page) {
	s := c.begin(v)
	if err := w.fault(c, content, page); err != nil {
		s.Error, content.NoRecords, page.Records = err.Error(), true, nil
		return
	}
	if s.Pages++; s.Kind == chain.Detail {
		s.End = chain.Fetched
		return
	}
	next, more := w.pager.After(page.Source)
	digest, items := digestOf(page, s.Pages)
	switch {
	case c.seen[digest]:
		s.End, content.NoRecords, page.Records = chain.Repeated, true, nil
		return
	// Rows that were all left out may be a gap in the results, unless there is
	// just one, which says "nothing found", or the page before was the same.
	case digest == gap(s.Pages) && (items <= 1 || c.seen[gap(s.Pages-1)]):
		s.End = chain.NoRecords
	case !more:
		s.End = chain.NoNext
	}
	c.seen[digest], s.Seen, s.Next = true, []string{digest}, strings.Clone(next)
	for _, found := range page.Records {
		s.Records += len(found.Rows)
	}
}

func (w *walker) fault(c *walk, content *segments.Content, page *parsing.Page) error {
	if content.Truncated {
		return fmt.Errorf("cut short: after %d bytes; if the page is that large, raise fetch.max_bytes", len(content.Body))
	}
	if c.state.Kind == chain.Detail {
		return nil
	}
	if err := cmp.Or(page.Source.Err(), w.pager.Check(page.Source)); err != nil {
		return fmt.Errorf("not a results page: %w", err)
	}
	next, more := w.pager.After(page.Source)
	if !more {
		return nil
	}
	call, err := w.pager.Call(c.state.Name, c.state.Pages+2, next)
	if err == nil && urlkey.Host(call.URL) != urlkey.Host(c.call.URL) {
		err = fmt.Errorf("next page: %s is on another host; check paging.next", call.URL)
	}
	return err
}

func gap(page int) string { return "gap-" + strconv.Itoa(page) }

// digestOf sums up the keys of a page's records in the job's first table, in any
// order, and counts the items that they came from.
func digestOf(page *parsing.Page, number int) (digest string, items int) {
	if len(page.Records) == 0 {
		return gap(number), 0
	}
	found := page.Records[0]
	if len(found.Rows) == 0 {
		return gap(number), found.Seen
	}
	var sum uint64
	var key []byte
	for _, row := range found.Rows {
		key = found.AppendKey(key[:0], row)
		sum += xxh3.Hash(key)
	}
	return strconv.FormatUint(sum, 16), found.Seen
}
