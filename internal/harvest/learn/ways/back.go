package ways

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/url/urlkey"
)

var (
	firstWords    = tree.Pattern(`(?i)^[^\pL\d]*(first( page)?|1|首\s*[页頁]|第[一1][页頁])[^\pL\d]*$`)
	previousWords = tree.Pattern(`(?i)^[^\pL\d]*(prev(ious)?( page| \d+| results| posts)?|newer( posts| entries)?|` +
		`[上前]一?[页頁]|前へ|[<‹«←])[^\pL\d]*$`)
	laterInPath = tree.Pattern(`(?i)([/_-]page[/_-]?)(?:[2-9]|[1-9]\d+)(/|\.\w+|)(\?|$)`)
	laterIndex  = tree.Pattern(`(/index)_\d+(\.\w+)$`)
)

// Backward returns the requests that may bring an earlier page of the list, those for the first page first.
func (s Start) Backward() (all []draft.Request) {
	if s.Request.Form != nil {
		return nil
	}
	first, previous := s.linksBack()
	for _, request := range slices.Concat(s.ifEarlier(first), s.withCounterReset(), s.ifEarlier(previous)) {
		if !slices.Contains(all, request) {
			all = append(all, request)
		}
	}
	return all
}

// linksBack returns the pager's links to the first page and to the one before. Either may be nil.
func (s Start) linksBack() (first, previous *html.Node) {
	if s.Page.Tree() == nil {
		return nil, nil
	}
	links := slices.DeleteFunc(s.outside(), func(n *html.Node) bool {
		return tree.Href(n) == "" || otherNext().MatchString(tree.Hints(n)+tree.Hints(n.Parent))
	})
	i := slices.IndexFunc(links, func(n *html.Node) bool {
		return strings.HasPrefix(tree.Attr(n, "rel"), "prev") || previousWords().MatchString(tree.Text(n))
	})
	if i < 0 {
		return s.pageLink("1"), nil
	}
	// Outside the pager, 首页 is the site's home page.
	const maxPagerWeight = 150
	for _, n := range links {
		if firstWords().MatchString(tree.Text(n)) && tree.Weight(tree.Text(tree.Around([]*html.Node{n, links[i]}))) < maxPagerWeight {
			return n, links[i]
		}
	}
	return nil, links[i]
}

// ifEarlier returns the request for a link if its URL, beside this page's, lacks one number or has a lower one in its place.
func (s Start) ifEarlier(link *html.Node) []draft.Request {
	if tree.Href(link) == "" {
		return nil
	}
	url, err := s.Page.Resolve(tree.Href(link))
	request, ok := s.Request.At(url)
	if err != nil || !ok || urlkey.Host(url) != urlkey.Host(s.Page.Address()) {
		return nil
	}
	own, other := numbersIn(s.Request.URL), numbersIn(request.URL)
	gone, added := without(own, other), without(other, own)
	if len(gone) != 1 || gone[0] == 0 || len(added) > 0 && slices.Min(added) > gone[0] {
		return nil
	}
	return []draft.Request{request}
}

func numbersIn(url string) (numbers []int) {
	for _, match := range digits().FindAllString(url, -1) {
		if n, err := strconv.Atoi(match); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// without returns some numbers with one taken out for each of the others.
func without(numbers, others []int) []int {
	left := slices.Clone(numbers)
	for _, n := range others {
		if i := slices.Index(left, n); i >= 0 {
			left = slices.Delete(left, i, i+1)
		}
	}
	return left
}

// withCounterReset returns the request with the number of its page, or of its first row, set back.
func (s Start) withCounterReset() (all []draft.Request) {
	for _, pair := range parameters(s.Request.URL) {
		name := pair[0]
		n, _ := strconv.Atoi(pair[1])
		// Without a pager, nothing but asking tells whether pages count from 0.
		isData := s.List.Document != nil
		switch isPage := pageName().MatchString(name) && (len(name) > 1 || isData); {
		case isPage && n > 1:
			all = append(all, with(s.Request, name, "1"))
		case isPage && n == 1 && isData:
			all = append(all, with(s.Request, name, "0"))
		case offsetName().MatchString(name) && n > 1 && !mayBeTime(name, n):
			all = append(all, with(s.Request, name, "0"))
		}
	}
	request := s.Request
	request.URL = laterInPath().ReplaceAllString(request.URL, "${1}1${2}${3}")
	if s.Page.Tree() != nil && s.hasPagerScript() {
		request.URL = laterIndex().ReplaceAllString(request.URL, "${1}${2}")
	}
	if request != s.Request {
		all = append(all, request)
	}
	return all
}

// mayBeTime reports whether a parameter such as from=2020 may be the user's own filter, and no count of rows.
func mayBeTime(name string, n int) bool {
	const earliestYear = 1000
	return (strings.EqualFold(name, "from") || strings.EqualFold(name, "start")) && n >= earliestYear
}

// LaterPage returns the part of a URL that asks for a page after the first, such as "page=3", or "".
func LaterPage(url string) string {
	for _, pair := range parameters(url) {
		n, _ := strconv.Atoi(pair[1])
		if n > 1 && (len(pair[0]) > 1 && pageName().MatchString(pair[0]) || offsetName().MatchString(pair[0]) && !mayBeTime(pair[0], n)) {
			return pair[0] + "=" + pair[1]
		}
	}
	return ""
}
