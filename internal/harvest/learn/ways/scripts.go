package ways

import (
	"cmp"
	"strings"

	"example.com/trawl/internal/harvest/learn/tree"
)

// Many Chinese government sites have a script write their pager, from a call such as createPageHTML(12, 0, "index", "html").
var (
	pagerVariable = tree.Pattern(`countPage\s*=\s*(\d+)`)
	pageExtension = tree.Pattern(`\bs?html?\b`)
	pagerCall     = tree.Pattern(`createPage\w*\(\s*(?:['"]\w+['"]\s*,\s*)??["']?(\d+)["']?\s*,` +
		`\s*["']?([01])["']?\s*,\s*["']([\w-]+)["']\s*,\s*["'](\w+)["']`)
)

func (s Start) hasPagerScript() bool {
	return len(tree.Select(`script:matches(createPage|countPage)`, s.Page.Tree())) > 0
}

func (s Start) byPagerScript() []Way {
	for _, script := range tree.Select("script:not(:empty)", s.Page.Tree()) {
		code, second := script.FirstChild.Data, ""
		if m := pagerCall().FindStringSubmatch(code); m != nil && m[1] != "1" {
			second = m[3] + "_" + string(m[2][0]+1) + "." + m[4]
		} else if m := pagerVariable().FindStringSubmatch(code); m != nil && m[1] != "1" && strings.Contains(code, "index") {
			second = "index_1." + cmp.Or(pageExtension().FindString(code), "html")
		}
		if second != "" {
			return s.byLinkToSecond(second)
		}
	}
	return nil
}

// byURLInMarkup finds the second page's URL where a script will look for it: in the call of a next link,
// as a pattern in an attribute, or in a menu of pages.
func (s Start) byURLInMarkup() []Way {
	for _, option := range tree.Select("option[value]", s.Page.Tree()) {
		if href := tree.Attr(option, "value"); numberIn(option) == "2" && strings.ContainsAny(href, "/.?") {
			return s.byLinkToSecond(href)
		}
	}
	for _, n := range s.outside() {
		for _, a := range n.Attr {
			second := ""
			if m := quotedPath().FindStringSubmatch(a.Val); m != nil && nextRank(n) > 0 && !canFollow(n) {
				second = m[1]
			} else if urlPattern().MatchString(a.Val) {
				second = strings.Replace(a.Val, "{page}", "2", 1)
			}
			if all := s.byLinkToSecond(second); all != nil {
				return all
			}
		}
	}
	return nil
}

var (
	quotedPath = tree.Pattern(`\(.*['"]([^'"\s]*[/?][^'"\s]*|[^'"\s]+\.s?html?)['"]`)
	urlPattern = tree.Pattern(`^(/|\?|http)\S*\{page\}\S*$`)
	// A script that turns the page ends a URL with the number, as in "list.jsp?pn=" + n.
	addedParameter = tree.Pattern(`[?&]([\w.]+)=['"]\s*\+`)
)

// scriptedParameters returns the names that the page's scripts add to a URL.
func (s Start) scriptedParameters() (names []string) {
	for _, script := range tree.Select("script:not(:empty)", s.Page.Tree()) {
		for _, m := range addedParameter().FindAllStringSubmatch(script.FirstChild.Data, -1) {
			names = append(names, m[1])
		}
	}
	return names
}
