package paging

import (
	"slices"
	"strings"

	"example.com/trawl/internal/url/urlkey"
)

// mistake is something that may be wrong with a request, and the key to blame.
type mistake struct {
	found        bool
	key, problem string
}

func (r Request) firstOf(mistakes []mistake) error {
	for _, m := range mistakes {
		if m.found {
			return r.errorf(m.key, "%s", m.problem)
		}
	}
	return nil
}

// ways returns the keys that each say how to reach the next page.
func (g Paging) ways() (keys []string) {
	for key, set := range map[string]bool{"next": g.Next != nil, "cursor": g.Cursor != nil, "link_header": g.LinkHeader, "click": g.Click != ""} {
		if set {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	slices.Reverse(keys)
	return keys
}

func (p *Pager) checkPaging(r Request) error {
	// These keep a page's number far from overflow.
	const maxFirst, maxStep = 1 << 53, 1 << 30
	const noPage = "the request has no {page} to count; put it in url or post, or remove this key"
	g, page, cursor := p.paging, p.Holder(pageName), p.Holder(cursorName)
	ways := g.ways()
	if len(ways) > 1 {
		return r.errorf("paging."+ways[1], "%s each say how to reach the next page; keep one", strings.Join(ways, " and "))
	}
	return r.firstOf([]mistake{
		{cursor != "" && g.Cursor == nil, cursor, `nothing says where to find {cursor}; add [paging] with a path such as cursor = "$.next"`},
		{page != "" && r.Paging == nil, page, "{page} needs paging; add [paging] with first = 1"},
		{g.Cursor != nil && cursor == "", "paging.cursor", "the request has no {cursor}; put it in url or post, or use next if the value is a link"},
		{g.FirstCursor != nil && g.Cursor == nil, "paging.first_cursor", "there is no cursor; add cursor, or remove this key"},
		{r.Paging != nil && page == "" && ways == nil && g.MaxPages != 1, "paging",
			"the request has no {page}; put it in url or post, or add next, cursor, link_header or click, or max_pages = 1 for a single page"},
		{page == "" && g.Step != 1, "paging.step", noPage},
		{page == "" && g.First != 1, "paging.first", noPage},
		{g.First < 0 || g.First > maxFirst, "paging.first", "out of range; write the first page's number, such as 0 or 1"},
		{g.Step < 1 || g.Step > maxStep, "paging.step", "out of range; write 1, or the number of records on a page if {page} is an offset"},
		{g.MaxPages < 0, "paging.max_pages", "out of range; write a number from 1 up, or 0 for no limit"},
		{p.MaxEmpty() < 0, "paging.max_empty", "out of range; write a number from 1 up, or 0 to end at the first empty page"},
	})
}

// checkParts finds tables that do not go together.
func (p *Pager) checkParts(r Request) error {
	first, _ := p.first.fill(p.grammar.sample()) // compileCall has tried that
	posts, token := p.first.contentType != "", p.Holder(tokenName)
	takesToken := p.start != nil && p.start.takesToken()
	return r.firstOf([]mistake{
		{urlkey.Host(first.URL) != p.host, "paging.first_url", "it is on another host than url; write a job for each site"},
		{token != "" && !takesToken, token, `nothing says where to find {token}; add [start] with a url, and a rule such as token = "$.token"`},
		{token == "" && takesToken, "start", "the request has no {token}; put it in headers, url or post, or remove the token"},
		{r.Fill != nil && posts, "form", "[form] sends the page's own form, and [post] one that is written out; keep one"},
		{p.browser != nil && (r.Fill != nil || p.usual.contentType != ""), "browser",
			"the browser sends a form by its steps; remove [form] or [post], and type and click in browser.steps"},
	})
}
