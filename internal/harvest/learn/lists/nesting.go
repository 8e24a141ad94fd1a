package lists

import (
	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/tree"
)

// holdsList reports whether an element is little more than a list of linked records, as a section or a row of a grid is.
func (s *survey) holdsList(item *html.Node) bool {
	most := func(weight int) bool { return weight*10 >= s.weight[item]*7 }
	for n := item; n != nil; {
		counts, weights := map[string]int{}, map[string]int{}
		children := tree.Children(n)
		n = nil
		for _, c := range children {
			if most(s.weight[c]) {
				n = c
			}
			if kind := s.kindOf(c); s.linked[c] > 0 && (tree.Is(c, "li", "article", "tr") || tree.Is(c, "div") && kind != "div") {
				counts[kind]++
				if weights[kind] += s.weight[c]; counts[kind] >= 4 && most(weights[kind]) {
					return true
				}
			}
		}
	}
	return false
}

// settleNesting decides between groups of which one lies in the other. Where the inner records are nearly all
// that the outer ones have, those are mere wrappers. Where they are a small part, they are fields, such as comments.
func (s *survey) settleNesting(groups []*group) {
	scores := map[*group]float64{}
	for _, g := range groups {
		scores[g] = g.score
	}
	for _, outer := range groups {
		isOuter, total := map[*html.Node]bool{}, 0
		for _, n := range outer.items {
			for _, part := range append(outer.tail(n), n) {
				isOuter[part] = true
				total += s.weight[part]
			}
		}
		for _, inner := range groups {
			weight, count, holders := s.partIn(inner.items, isOuter)
			fills := count >= 2*len(outer.items) && weight*10 >= total*8 ||
				count >= 3*len(outer.items) && weight*10 >= total*6 && outer.run > 0
			switch {
			case fills && inner.fields >= 2 && scores[inner] > scores[outer]/3:
				outer.score = min(outer.score, scores[inner]*0.9)
			case count == len(inner.items) && holders*2 > len(outer.items) && scores[outer] > scores[inner]*0.6 && weight*2 < total:
				inner.score = min(inner.score, scores[outer]*0.9)
			}
		}
	}
}

// partIn returns the weight and the number of the items that lie in some elements, and how many of those hold any.
func (s *survey) partIn(items []*html.Node, isOuter map[*html.Node]bool) (weight, count, holders int) {
	holds := map[*html.Node]bool{}
	for _, n := range items {
		for up := range n.Ancestors() {
			if isOuter[up] {
				weight, count, holds[up] = weight+s.weight[n], count+1, true
				break
			}
		}
	}
	return weight, count, len(holds)
}

// areLabelled reports whether items are the fields of other records: each parent has one for every label, as in "Author", "Year".
func areLabelled(items []*html.Node) bool {
	const enough = 60
	items = items[:min(len(items), enough)]
	parents := tree.Parents(items)
	type use struct {
		parent *html.Node
		label  string
	}
	labels, uses := map[string]bool{}, map[use]bool{}
	for _, n := range items {
		if children := tree.Children(n); len(children) > 0 && tree.Text(children[0]) != "" {
			label := tree.Text(children[0])
			labels[label], uses[use{n.Parent, label}] = true, true
		}
	}
	return len(parents) > 1 && len(items) >= 2*len(parents) && len(uses) == len(items) && len(labels)*len(parents) <= len(items)*3/2
}
