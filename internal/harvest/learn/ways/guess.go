package ways

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/url/urlkey"
)

// byGuess tries the names that the page has for its own number, and then the usual ones.
func (s Start) byGuess() (all []Way) {
	var named [][2]string
	for _, m := range s.members() {
		named = append(named, [2]string{m.value.Key, m.value.Text})
	}
	if root := s.Page.Tree(); root != nil {
		all = s.byPagerForm()
		for _, input := range tree.Select("input[name]", root) {
			named = append(named, [2]string{tree.Attr(input, "name"), cmp.Or(tree.Attr(input, "value"), "1")})
		}
		for _, name := range s.scriptedParameters() {
			named = append(named, [2]string{name, "1"})
		}
	}
	named = append(named, [2]string{"page", "1"}, [2]string{"offset", "0"})
	if strings.Contains(s.Request.URL, "pageSize=") {
		named = append(named, [2]string{"pageNum", "1"}, [2]string{"pageNo", "1"}, [2]string{"pageIndex", "1"})
	}
	tried := map[string]bool{}
	for _, pair := range named {
		if paging, ok := s.counting(pair[0], pair[1]); ok && !tried[pair[0]] {
			tried[pair[0]] = true
			all = append(all, Way{Request: withPage(s.Request, pair[0]), Paging: paging})
		}
	}
	return all
}

// withPage returns the request with {page} as a field of its form, or without one as a parameter of its URL.
func withPage(r draft.Request, name string) draft.Request {
	if r.Form == nil {
		return with(r, name, "{page}")
	}
	r.Form = new(*r.Form)
	r.Form.Fields = append(slices.Clone(r.Form.Fields), draft.FormField{Name: name, Value: "{page}"})
	return r
}

var (
	pagerField = tree.Pattern(`(?i)page`)
	goWords    = tree.Pattern(`(?i)^go|page|跳转|转到|页`)
	sizeField  = tree.Pattern(`(?i)size|count|total|rows|per|max`)
)

// byPagerForm does what a link such as javascript:goPage(2) does: it puts the number into a form's field, and sends that.
func (s Start) byPagerForm() []Way {
	isScripted := func(link *html.Node) bool { return link != nil && !canFollow(link) }
	if !slices.ContainsFunc(append(s.nextLinks(), s.pageLink("2")), isScripted) {
		return nil
	}
	for _, input := range tree.Select("form input[name]", s.Page.Tree()) {
		form, name, value := tree.Closest(input, "form"), tree.Attr(input, "name"), tree.Attr(input, "value")
		paging, counts := s.counting("page", cmp.Or(value, "1"))
		isNumber := counts && (pageName().MatchString(name) || pagerField().MatchString(name) && !sizeField().MatchString(name))
		if !isNumber || len(value) > 1 || !s.isSafeToSend(form) {
			continue
		}
		request := s.Request
		if request.Form == nil && isPost(form) {
			request.Form = &draft.Form{Select: tree.Selector(form)}
		}
		return []Way{{Request: withPage(request, name), Paging: paging}}
	}
	return nil
}

// isSafeToSend reports whether a form only asks this site for something. One with a button that is
// not for searching or paging may act on the rows, as a moderator's does.
func (s Start) isSafeToSend(form *html.Node) bool {
	button := buttonAfter(tree.Find(form, "input"))
	if wouldWrite(form) || button != nil && !searchWords().MatchString(wordsOn(button)) && !goWords().MatchString(wordsOn(button)) {
		return false
	}
	action, err := s.Page.Resolve(cmp.Or(tree.Attr(form, "action"), s.Page.Address()))
	return err == nil && urlkey.Host(action) == urlkey.Host(s.Page.Address())
}
