package ways

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/url/urlkey"
)

var pageNumber = tree.Pattern(`(?i)^(?:page |第|\[)?\s*(\d{1,6})\s*(?:页|\])?$`)

func numberIn(n *html.Node) string {
	if m := pageNumber().FindStringSubmatch(tree.Text(n)); m != nil {
		return m[1]
	}
	return ""
}

// pageLink returns the link with some number in a pager, or nil.
func (s Start) pageLink(number string) *html.Node {
	for _, n := range s.outside() {
		if !tree.Is(n, "a") || numberIn(n) != number || otherNext().MatchString(tree.Hints(n.Parent)) {
			continue
		}
		for up, i := n.Parent, 0; up != nil && i < 3; up, i = up.Parent, i+1 {
			if hasOne().MatchString(spacedText(up)) {
				return n
			}
		}
	}
	return nil
}

var hasOne = tree.Pattern(`(^|\D)1\D{1,8}2(\D|$)`)

// spacedText keeps apart the numbers that stand in neighbouring elements.
func spacedText(top *html.Node) string {
	var words []string
	for n := range top.Descendants() {
		if n.Type == html.TextNode {
			words = append(words, strings.Fields(n.Data)...)
		}
	}
	return strings.Join(words, " ")
}

// byNumberedLink makes a template of the link to page 2, or else takes the link after the present page's number.
func (s Start) byNumberedLink() (all []Way) {
	second := s.pageLink("2")
	if second == nil {
		return nil
	}
	all = s.byLinkToSecond(tree.Href(second))
	if css := afterCurrent(second); css != "" && canFollow(second) {
		all = append(all, Way{Request: s.Request, Paging: draft.Paging{Next: &extract.Field{CSS: css}}})
	}
	return all
}

var digits = tree.Pattern(`%[0-9A-Fa-f]{2}|\d+`)

// byAnyLink finds a link to this same path that asks for page 2, whatever its words are.
func (s Start) byAnyLink() []Way {
	own, _, _ := strings.Cut(s.Page.Address(), "?")
	isSecond := func(pair [2]string) bool { return pair[1] == "2" && pageName().MatchString(pair[0]) }
	for _, n := range s.outside() {
		href := tree.Href(n)
		if !slices.ContainsFunc(parameters(href), isSecond) || strings.HasSuffix(href, "p=2") && !moreWords().MatchString(tree.Text(n)) {
			continue // a blog's ?p=2 is a post
		}
		if url, err := s.Page.Resolve(href); err == nil && strings.HasPrefix(url, own+"?") {
			return s.byLinkToSecond(href)
		}
	}
	return nil
}

var moreWords = tree.Pattern(`(?i)^\W*more\b|更多`)

// byLinkToSecond finds the number in the second page's URL that counts pages or rows.
func (s Start) byLinkToSecond(href string) []Way {
	if href == "" {
		return nil
	}
	url, err := s.Page.Resolve(href)
	request, ok := s.Request.At(url)
	if err != nil || !ok || urlkey.Host(url) != urlkey.Host(s.Page.Address()) {
		return nil
	}
	url = request.URL
	start := len(origin().FindString(url))
	for _, at := range slices.Backward(digits().FindAllStringIndex(url[start:], -1)) {
		before, after := url[:start+at[0]], url[start+at[1]:]
		n, err := strconv.Atoi(url[start+at[0] : start+at[1]])
		paging := draft.Paging{Numbered: true, First: n - 1, Step: 1}
		if n > 2 {
			paging.First, paging.Step = n%s.Rows, n-n%s.Rows
		}
		isCounter := n == 1 || n == 2 || paging.Step == s.Rows && paging.First <= 1
		// A number that the first page's URL has too, such as a category's, is not the page's.
		isShared := strings.Contains(s.Request.URL+"&", lastPart(before)+strconv.Itoa(n)+(after + "&")[:1])
		if err != nil || !isCounter || isShared {
			continue
		}
		request.URL = before + "{page}" + after
		if !strings.Contains(before, "?") && before+strconv.Itoa(paging.First)+after != s.Request.URL {
			paging.FirstURL = s.Request.URL
		}
		return []Way{{Request: request, Paging: paging}}
	}
	return nil
}

var origin = tree.Pattern(`^\w+://[^/?]*`)

// lastPart returns the end of a URL from its last separator.
func lastPart(url string) string { return url[max(0, strings.LastIndexAny(url, "/?&")):] }

// afterCurrent returns a selector for the link that follows the number of the present page, or "".
func afterCurrent(second *html.Node) string {
	place, inner := second, ""
	if tree.Previous(second) == nil {
		place, inner = second.Parent, " a"
	}
	current := tree.Previous(place)
	if current == nil || numberIn(current) != "1" {
		return ""
	}
	var marks []string
	for class := range strings.FieldsSeq(tree.Attr(current, "class")) {
		if !slices.Contains(strings.Fields(tree.Attr(place, "class")), class) {
			marks = append(marks, tree.Tag(current)+"."+class)
		}
	}
	marks = append(marks, "[aria-current]", tree.Tag(current)+":not(a):not(:has(a))"+`:matches(^\W*\d+\W*$)`)
	for _, mark := range marks {
		if css := scopeOf(place) + mark + " + " + tree.Tag(place) + inner; leadsAlike(css, second) {
			return css
		}
	}
	return ""
}
