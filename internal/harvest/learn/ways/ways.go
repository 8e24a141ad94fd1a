// Package ways reads from a page how to get about its site: how to search, how to reach
// the next page, how many rows there are, and what tells a page of results from any other.
package ways

import (
	"slices"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/lists"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/store/dynrow"
)

// Start is the first page of a list.
type Start struct {
	Request draft.Request
	Page    *extract.Page
	List    *lists.List
	Rows    int
	// LinkHeader says that the reply's Link header names a next page.
	LinkHeader bool
}

// A Way may lead to the second page. Only asking the site tells whether it does.
type Way struct {
	Request draft.Request
	Paging  draft.Paging
	// Stated says that the URL or the reply spells it out, so it holds even if this list has one page.
	Stated bool
}

// Onward returns the ways to try, the likeliest first.
func (s Start) Onward() (all []Way) {
	if s.LinkHeader {
		all = append(all, Way{Request: s.Request, Paging: draft.Paging{LinkHeader: true}})
	}
	if s.List.Document != nil {
		all = append(all, s.inJSON()...)
	}
	if s.Page.Tree() != nil {
		all = slices.Concat(all, s.byNextLink(), s.byNumberedLink(), s.byUnusualPager())
	}
	all = append(all, s.byOwnParameter()...)
	// A round number of rows suggests a full page, even where nothing says so.
	if s.HasMore() || s.Rows >= 10 && s.Rows <= 100 && s.Rows%5 == 0 {
		all = append(all, s.byGuess()...)
	}
	if more := s.moreFlag(); more != nil {
		for i := range all {
			all[i].Paging.More = more.rule
		}
	}
	return all
}

// HasMore reports whether the page shows that its list goes on.
func (s Start) HasMore() bool {
	if more := s.moreFlag(); more != nil {
		return more.value.Text == "true" || more.value.Text == "1"
	}
	if slices.ContainsFunc(s.totals(), func(t total) bool { return t.count > s.Rows }) {
		return true
	}
	if s.Page.Tree() == nil {
		return false
	}
	return s.statedPages() > 1 || len(s.nextLinks()) > 0 || s.pageLink("2") != nil || s.hasMoreButton() || s.byUnusualPager() != nil
}

// byUnusualPager returns the first way of a page that may have neither a next link nor numbered ones.
func (s Start) byUnusualPager() []Way {
	for _, find := range []func() []Way{s.byPagerScript, s.byURLInMarkup, s.byAnyLink} {
		if all := find(); all != nil {
			return all
		}
	}
	return nil
}

// outside returns the elements of the page that are in no record, those after the list first.
func (s Start) outside() []*html.Node {
	isItem := map[*html.Node]bool{}
	for _, n := range s.List.Items {
		isItem[n] = true
	}
	var before, after []*html.Node
	inside, passed := map[*html.Node]bool{}, false
	for n := range tree.Elements(s.Page.Tree()) {
		switch inside[n] = isItem[n] || inside[n.Parent]; {
		case inside[n]:
			passed = true
		case passed:
			after = append(after, n)
		default:
			before = append(before, n)
		}
	}
	slices.Reverse(before)
	return append(after, before...)
}

// valueOf returns what a rule gives on a page as some type, and whether it matches at all.
func valueOf(f extract.Field, kind dynrow.Type, page *extract.Page) (dynrow.Value, bool) {
	f.Type = kind
	rule, err := extract.CompileField(f)
	if err != nil {
		return dynrow.Value{}, false
	}
	return rule.First(page)
}
