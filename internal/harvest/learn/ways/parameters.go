package ways

import (
	"slices"
	"strconv"
	"strings"

	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
)

var (
	pageName = tree.Pattern(`(?i)^_?(p|pn|pg|paged|current|(cur|curr|current|to|go)?[_.]?page[_.]?(no|` +
		`num|number|index|idx|now)?|page%5Bnumber%5D)$`)
	offsetName = tree.Pattern(`(?i)^_?(offset|start|skip|from|ofs|start_?(index|row|at))$`)
	pageInPath = tree.Pattern(`(?i)(/page/|/p|[/_-]page[_-]?|(?:list|index)[\w-]*[_-])1(/|\.\w+|)(\?|$)`)
)

// parameters returns the names and values in a URL's query, as they are written.
func parameters(url string) (pairs [][2]string) {
	_, query, _ := strings.Cut(url, "?")
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		pairs = append(pairs, [2]string{name, value})
	}
	return pairs
}

// with returns the request with one parameter of its URL set.
func with(r draft.Request, name, value string) draft.Request {
	path, query, _ := strings.Cut(r.URL, "?")
	pairs := strings.FieldsFunc(query, func(r rune) bool { return r == '&' })
	if i := slices.IndexFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair+"=", name+"=") }); i >= 0 {
		pairs[i] = name + "=" + value
	} else {
		pairs = append(pairs, name+"="+value)
	}
	r.URL = path + "?" + strings.Join(pairs, "&")
	return r
}

// counting returns the paging of a parameter, if its name and its first value are those of a counter.
func (s Start) counting(name, value string) (draft.Paging, bool) {
	n, err := strconv.Atoi(value)
	switch {
	case err != nil || n < 0:
	case pageName().MatchString(name) && (len(name) > 1 || n <= 1):
		return draft.Paging{Numbered: true, First: min(n, 1), Step: 1}, true
	case offsetName().MatchString(name) && n <= 1:
		return draft.Paging{Numbered: true, First: n, Step: s.Rows}, true
	}
	return draft.Paging{}, false
}

// byOwnParameter counts up a number that the request has already.
func (s Start) byOwnParameter() (all []Way) {
	for _, pair := range parameters(s.Request.URL) {
		if paging, ok := s.counting(pair[0], pair[1]); ok {
			all = append(all, Way{Request: with(s.Request, pair[0], "{page}"), Paging: paging, Stated: len(pair[0]) > 1})
		}
	}
	if request := s.Request; pageInPath().MatchString(request.URL) {
		request.URL = pageInPath().ReplaceAllString(request.URL, "${1}{page}${2}${3}")
		all = append(all, Way{Request: request, Paging: draft.Paging{Numbered: true, First: 1, Step: 1}})
	}
	return all
}
