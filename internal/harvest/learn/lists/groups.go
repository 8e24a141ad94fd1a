package lists

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/tree"
)

// A group is elements that may each be a record, or begin one.
type group struct {
	items  []*html.Node
	isItem map[*html.Node]bool
	// run is how many of the elements after each item belong to its record, as a dd does to its dt.
	run int
	// trailed says that the bare text after each item belongs to its record.
	trailed bool
	// fields is about how many values a record has.
	fields int
	score  float64
}

func setOf(nodes []*html.Node) map[*html.Node]bool {
	set := make(map[*html.Node]bool, len(nodes))
	for _, n := range nodes {
		set[n] = true
	}
	return set
}

// kinship is a way in which elements can be alike: they have one kind, and lie at one depth below one ancestor.
type kinship struct {
	ancestor *html.Node
	kind     string
}

// groups returns every set of elements that might be the page's list.
func (s *survey) groups() (groups []*group) {
	type identity struct {
		first, last *html.Node
		count       int
	}
	seen := map[identity]bool{}
	add := func(items []*html.Node) {
		if items = s.withoutStrays(items); len(items) == 0 || len(items) == 1 && headerOf(items[0]) == nil {
			return
		}
		if id := (identity{items[0], items[len(items)-1], len(items)}); !seen[id] {
			seen[id] = true
			groups = append(groups, s.withRuns(items))
		}
	}
	for _, family := range s.families() {
		add(family)
		if len(family) > 3 && family[0].Parent == family[len(family)-1].Parent {
			add(s.alternate(family))
		}
	}
	return groups
}

// families returns the elements of each kinship, in the order of the page.
func (s *survey) families() (families [][]*html.Node) {
	index := map[kinship]int{}
	for _, n := range s.elements {
		if s.weight[n] == 0 || isFormatting(n) || tree.Is(n, "html", "body", "th", "thead", "button", "label") {
			continue
		}
		for _, k := range s.kinships(n) {
			i, ok := index[k]
			if !ok {
				i, index[k] = len(families), len(families)
				families = append(families, nil)
			}
			families[i] = append(families[i], n)
		}
	}
	return slices.DeleteFunc(families, func(f []*html.Node) bool { return len(f) == 1 && !tree.Is(f[0], "tr") })
}

func (s *survey) kinships(n *html.Node) []kinship {
	all := []kinship{{n.Parent, n.Data}}
	for _, m := range s.marks[n] {
		all = append(all, kinship{n.Parent, n.Data + m.CSS})
		if !m.Weak {
			all = append(all, kinship{nil, n.Data + m.CSS})
		}
	}
	if tree.Is(n, "article") || strings.Contains(n.Data, "-") {
		all = append(all, kinship{nil, n.Data})
	}
	// Cousins, such as the cards in the rows of a grid.
	const generations = 4
	path := s.kindOf(n)
	for up, i := n.Parent, 0; up.Parent != nil && i < generations; up, i = up.Parent, i+1 {
		path = s.kindOf(up) + ">" + path
		all = append(all, kinship{up.Parent, path})
	}
	return slices.Compact(all)
}

// alternate returns every other sibling, if the two halves differ as the two rows of one record do.
func (s *survey) alternate(siblings []*html.Node) []*html.Node {
	var halves [2][]*html.Node
	for i, n := range slices.DeleteFunc(slices.Clone(siblings), isHeaderRow) {
		halves[i%2] = append(halves[i%2], n)
	}
	if len(halves[1]) < 2 || !s.differ(halves[0], halves[1]) {
		return nil
	}
	return halves[0]
}

// differ reports whether two sets of elements are of different sorts, and not just the stripes of one list.
func (s *survey) differ(a, b []*html.Node) bool {
	if a[0].Data != b[0].Data {
		return true
	}
	if tree.Is(a[0], "tr") {
		return usualWidth(a) != usualWidth(b)
	}
	shapeA, shapeB := s.usualShape(a), s.usualShape(b)
	return shapeA.likeness(shapeB) < 0.4 || len(shapeA)+len(shapeB) == 0 && s.kindOf(a[0]) != s.kindOf(b[0])
}

var parentFolder = tree.Pattern(`(?i)^(\.\./?|\[?(to )?parent directory\]?/?)$`)

// withoutStrays drops the headers, separators and pagers that lie among records.
func (s *survey) withoutStrays(items []*html.Node) []*html.Node {
	if len(items) == 0 {
		return nil
	}
	usual, width, merged := s.usualShape(items), usualWidth(items), slices.ContainsFunc(items, spansRows)
	return slices.DeleteFunc(slices.Clone(items), func(n *html.Node) bool {
		switch {
		case s.linked[n] < 20 && parentFolder().MatchString(tree.Text(tree.Find(n, "a"))):
			return true
		case strings.HasPrefix(tree.Href(n), "?C="): // it sorts a folder that Apache lists
			return true
		case tree.Is(n, "tr") && (width > 1 || isHeaderRow(n)):
			return isHeaderRow(n) || tree.Closest(n, "tfoot") != nil || widthOf(n)*2 <= width && (!merged || spansColumns(n))
		}
		return len(usual) > 0 && s.shapeOf(n).shared(usual)*4 < len(usual) || n == items[0] && s.isHeaderItem(n, items)
	})
}

// isHeaderItem reports whether the first of a list's items holds the titles of its columns.
func (s *survey) isHeaderItem(first *html.Node, items []*html.Node) bool {
	hasNoLink := func(n *html.Node) bool { return s.linked[n] == 0 }
	hasNoDigit := func(n *html.Node) bool { return !hasDigit(tree.Text(n)) }
	isTitle := func(cell *html.Node) bool { return titleWord().MatchString(tree.Text(cell)) }
	if len(items) <= 3 || !hasNoLink(first) || !hasNoDigit(first) {
		return false
	}
	return !slices.ContainsFunc(items[1:], hasNoLink) ||
		slices.ContainsFunc(tree.Children(first), isTitle) && !slices.ContainsFunc(sampleOf(items[1:]), hasNoDigit)
}

// withRuns finds out what follows each item and belongs to it.
func (s *survey) withRuns(items []*html.Node) *group {
	const maxRun = 4
	g := &group{items: items, isItem: setOf(items)}
	sample := sampleOf(items)
	if len(tree.Parents(sample))*2 > len(sample) {
		return g // what follows an only child is a part of its parent
	}
	trailed := 0
	for _, n := range sample {
		if next := n.NextSibling; next != nil && next.Type == html.TextNode && tree.Weight(next.Data) > 0 {
			trailed++
		}
	}
	if trailed*10 >= len(sample)*9 { // and each has a line of its own, unlike the links in a sentence
		g.trailed = tree.Closest(items[0], "pre") != nil || len(tree.Select("> br", items[0].Parent)) >= len(items)-1
	}
	for at := sample; g.run < maxRun; g.run++ {
		var next []*html.Node
		for _, n := range at {
			if n = tree.Next(n); n != nil && !g.isItem[n] && (next == nil || n.Data == next[0].Data) {
				next = append(next, n)
			}
		}
		if len(next)*10 < len(sample)*8 || !s.differ(sample, next) || s.comesFirst(next[0], items[0]) {
			break
		}
		at = next
	}
	return g
}

// comesFirst reports whether an element like follower stands before the first item, so that it is the one to begin records.
func (s *survey) comesFirst(follower, first *html.Node) bool {
	before := tree.Previous(first)
	return before != nil && s.weight[before] > 0 && !isHeaderRow(before) && !s.differ([]*html.Node{before}, []*html.Node{follower})
}

// tail returns the elements after an item that belong to its record.
func (g *group) tail(item *html.Node) (tail []*html.Node) {
	for n := tree.Next(item); n != nil && len(tail) < g.run && !g.isItem[n]; n = tree.Next(n) {
		tail = append(tail, n)
	}
	return tail
}

// textAfter returns the bare text after an item that belongs to its record.
func (g *group) textAfter(item *html.Node) string {
	if next := item.NextSibling; g.trailed && next != nil && next.Type == html.TextNode {
		return strings.Join(strings.Fields(next.Data), " ")
	}
	return ""
}
