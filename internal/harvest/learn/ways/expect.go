package ways

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/store/dynrow"
)

// Expect returns a rule for what lies closest around the list and is on all the pages, empty ones included, or nil.
func (s Start) Expect(pages []*extract.Page) *extract.Field {
	for _, rule := range s.surroundings() {
		lacks := func(page *extract.Page) bool {
			_, found := valueOf(rule, dynrow.Text, page)
			return !found
		}
		if !slices.ContainsFunc(pages, lacks) {
			return &rule
		}
	}
	return nil
}

func (s Start) surroundings() (rules []extract.Field) {
	if doc := s.List.Document; doc != nil {
		if path := strings.TrimSuffix(s.List.Each.JSON, ".*"); path != "$" {
			rules = append(rules, *doc.At(path))
		}
		for _, t := range s.totals() {
			rules = append(rules, *t.rule)
		}
		return rules
	}
	for n := tree.Around(s.List.Items); n != nil && !tree.Is(n, "body", "html"); n = n.Parent {
		if marked := tree.Marked([]*html.Node{n}); len(marked) > 0 {
			rules = append(rules, extract.Field{CSS: marked[0].CSS})
		} else if tree.Is(n, "main", "pre", "table") {
			rules = append(rules, extract.Field{CSS: n.Data})
		}
	}
	if box := searchBox(s.Page.Tree()); box != nil {
		rules = append(rules, extract.Field{CSS: "input[name=" + tree.Quote(tree.Attr(box, "name")) + "]"})
	}
	return rules
}
