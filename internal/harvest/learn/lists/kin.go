package lists

import (
	"slices"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/tree"
)

// withKin adds the siblings that are records too, though they look different, as those without a picture do.
// Each has a title that links to a page of its own, at an address like those of the items.
func (s *survey) withKin(g *group) *group {
	if len(tree.Parents(g.items)) != 1 {
		return g
	}
	isKnown, isPattern := map[string]bool{}, map[string]bool{}
	for _, n := range g.items {
		href := s.titleLink(n)
		isKnown[href], isPattern[patternOfLink(href)] = true, true
	}
	items := slices.DeleteFunc(tree.Children(g.items[0].Parent), func(n *html.Node) bool {
		href := s.titleLink(n)
		isKin := n.Data == g.items[0].Data && hasDigit(href) && !isKnown[href] && isPattern[patternOfLink(href)]
		return !g.isItem[n] && (!isKin || s.holdsList(n))
	})
	if len(items) == len(g.items) || eachOf(items) == "" {
		return g
	}
	all := s.withRuns(items)
	all.score = g.score
	return all
}

// titleLink returns where an element's longest link leads, or "" if that is too short for a title.
func (s *survey) titleLink(item *html.Node) (href string) {
	const shortestTitle = 18
	most := shortestTitle - 1
	for n := range tree.Elements(item) {
		if s.weight[n] > most && tree.Href(n) != "" {
			href, most = tree.Href(n), s.weight[n]
		}
	}
	return href
}

var number = tree.Pattern(`\d+`)

func patternOfLink(href string) string { return number().ReplaceAllString(href, "0") }
