package lists

import (
	"slices"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/tree"
)

// survey is what is known of each element of a page.
type survey struct {
	root     *html.Node
	elements []*html.Node
	// weight is the tree.Weight of an element's text, and linked that of the part in links.
	weight, linked map[*html.Node]int
	marks          map[*html.Node][]tree.Mark
	prominence     map[*html.Node]float64
	shapes         map[*html.Node]shape
}

func newSurvey(root *html.Node) *survey {
	s := &survey{
		root: root, elements: slices.Collect(tree.Elements(root)),
		weight: map[*html.Node]int{}, linked: map[*html.Node]int{}, marks: map[*html.Node][]tree.Mark{},
		prominence: map[*html.Node]float64{root: 1}, shapes: map[*html.Node]shape{},
	}
	for _, n := range slices.Backward(s.elements) {
		s.marks[n] = tree.Marks(n)
		s.weight[n] += tree.Weight(tree.OwnText(n))
		if tree.Is(n, "a") {
			s.linked[n] = s.weight[n]
		}
		s.weight[n.Parent] += s.weight[n]
		s.linked[n.Parent] += s.linked[n]
	}
	for _, n := range s.elements {
		own := tree.Prominence(n)
		if s.isTitledAside(n) {
			own = min(own, tree.AsideProminence)
		}
		if own < 1 && s.wrapsContent(n, own) {
			own = max(own, 0.9)
		}
		s.prominence[n] = min(own, s.prominence[n.Parent])
	}
	return s
}

var asideTitle = tree.Pattern(`(?i)^(\p{Han}{0,4}(热门|热点|排行|推荐|猜你喜欢|相关)\p{Han}{0,4}|` +
	`most (read|popular|viewed)|(popular|trending|related)( \w+)?)( ?(更多|more)\W*)?$`)

// isTitledAside reports whether an element begins with a title such as "Most read". Older sites have no class that says so.
func (s *survey) isTitledAside(n *html.Node) bool {
	const maxWeight = 40
	for c := range n.ChildNodes() {
		if s.weight[c] > 0 {
			isTitle := s.weight[c] <= maxWeight && s.weight[c]*4 < s.weight[n] && tree.Find(c, "h1") == nil
			return isTitle && asideTitle().MatchString(tree.Text(c))
		}
	}
	return false
}

// wrapsContent reports whether an element that is called a sidebar or a menu holds too much of the page to be one.
func (s *survey) wrapsContent(n *html.Node, prominence float64) bool {
	share := float64(s.weight[n]) / float64(s.weight[s.root]+1)
	if share < 0.25 || tree.Is(n, "header", "footer") || tree.IsOverlay(n) {
		return false
	}
	// A box of bare links stays a sidebar, however little else the page has.
	if prominence == tree.AsideProminence && s.linked[n]*10 > s.weight[n]*8 && tree.Find(n, "h1", "main", "img") == nil {
		return false
	}
	hasFewLinks := s.linked[n]*3 < s.weight[n]
	return share > 0.6 && (prominence > 0.1 || hasFewLinks) || tree.Find(n, "h1", "main") != nil
}

// A shape is the set of the kinds of element in a record, each known by its tag and its parent's.
type shape map[[2]string]bool

func (s *survey) shapeOf(n *html.Node) shape {
	const maxElements = 150
	if known, ok := s.shapes[n]; ok {
		return known
	}
	kinds, count := shape{}, 0
	for e := range tree.Elements(n) {
		if count++; count > maxElements {
			break
		}
		if e != n && (s.weight[e] > 0 || tree.Is(e, "img", "a")) && !isFormatting(e) {
			kinds[[2]string{e.Parent.Data, s.kindOf(e)}] = true
		}
	}
	s.shapes[n] = kinds
	return kinds
}

// kindOf returns an element's tag with its first mark.
func (s *survey) kindOf(n *html.Node) string {
	if tree.IsHeading(n) && len(s.marks[n]) == 0 {
		return "h"
	}
	if marks := s.marks[n]; len(marks) > 0 && !marks[0].Weak {
		return n.Data + marks[0].CSS
	}
	return n.Data
}

func isFormatting(n *html.Node) bool {
	return tree.Is(n, "b", "i", "em", "strong", "u", "mark", "font", "br", "sup", "sub")
}

// likeness is 1 for equal shapes, and 0 for those with nothing in common.
func (a shape) likeness(b shape) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	return 2 * float64(a.shared(b)) / float64(len(a)+len(b))
}

func (a shape) shared(b shape) (n int) {
	for kind := range a {
		if b[kind] {
			n++
		}
	}
	return n
}

// usualShape returns the kinds of element that more than half of the items have.
func (s *survey) usualShape(items []*html.Node) shape {
	items = sampleOf(items)
	counts, usual := map[[2]string]int{}, shape{}
	for _, n := range items {
		for kind := range s.shapeOf(n) {
			if counts[kind]++; counts[kind]*2 > len(items) {
				usual[kind] = true
			}
		}
	}
	return usual
}

// sampleOf returns enough of the items to judge them by, spread over the list.
func sampleOf(items []*html.Node) []*html.Node {
	const size = 50
	if len(items) <= size {
		return items
	}
	sample := make([]*html.Node, size)
	for i := range sample {
		sample[i] = items[i*(len(items)-1)/(size-1)]
	}
	return sample
}
