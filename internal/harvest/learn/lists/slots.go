package lists

import (
	"regexp"
	"slices"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/tree"
)

// A slot is one place in the template that the records were made from.
type slot struct {
	parent   *slot
	children []*slot
	depth    int
	// nodes has the element of each record, or nil.
	nodes []*html.Node
	// These are those of the first element that was put here.
	tag, class string
	marks      []tree.Mark
	label      label
	// beside leads from the item to a slot that lies after it, as "+ dd" does.
	beside string
	// onOwnPage is set in a detail page, where the cells of a table may be labels and values by turns.
	onOwnPage bool
}

// present returns the elements of the records that have one here.
func (s *slot) present() []*html.Node {
	return slices.DeleteFunc(slices.Clone(s.nodes), func(n *html.Node) bool { return n == nil })
}

// values applies a function to each element that is present, and drops the empty results.
func (s *slot) values(of func(*html.Node) string) (values []string) {
	for _, n := range s.present() {
		if value := of(n); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// child is an element on its way into a slot.
type child struct {
	node  *html.Node
	index int
	marks []tree.Mark
	label label
}

// grow gives a slot the children of its elements, lined up across the records.
func (s *slot) grow() {
	const maxChildren = 80
	records, labelled := make([][]child, len(s.nodes)), map[label]int{}
	for i, n := range s.nodes {
		if n == nil {
			continue
		}
		children := tree.Children(n)
		for index, c := range children[:min(len(children), maxChildren)] {
			records[i] = append(records[i], child{c, index, tree.Marks(c), s.labelOf(c, index)})
			labelled[records[i][index].label]++
		}
	}
	for i, children := range records {
		for j := range children {
			// Words before a colon are a label only if they come again.
			c, enough := &children[j], min(max(2, len(s.nodes)/4), len(s.nodes))
			if labelled[c.label] < enough || !c.label.before && tree.Is(c.node, "a", "td") {
				c.label = label{}
			}
		}
		s.place(i, children)
	}
}

// place puts a record's children into the slots that fit them best, or into new ones.
func (s *slot) place(record int, children []child) {
	sameMarks := func(to *slot, _ int, c child) bool { return slices.Equal(to.marks, c.marks) }
	sharedMark := func(to *slot, _ int, c child) bool {
		return slices.ContainsFunc(c.marks, func(m tree.Mark) bool { return !m.Weak && slices.Contains(to.marks, m) })
	}
	samePlace := func(_ *slot, index int, c child) bool { return index == c.index }
	sameClass := func(to *slot, _ int, c child) bool { return to.class != "" && to.class == tree.Attr(c.node, "class") }
	passes := []func(*slot, int, child) bool{sameClass, sameMarks, sharedMark}
	if len(children) == len(s.children) {
		passes = append(passes, samePlace)
	}
	if len(children) > 0 && tree.Is(children[0].node, "td", "th") {
		passes = []func(*slot, int, child) bool{samePlace}
	}
	for _, fits := range passes {
		children = slices.DeleteFunc(children, func(c child) bool {
			for index, to := range s.children {
				if to.nodes[record] == nil && to.tag == c.node.Data && to.label == c.label && fits(to, index, c) {
					to.nodes[record] = c.node
					return true
				}
			}
			return false
		})
	}
	const maxSlots = 200
	for _, c := range children[:min(len(children), max(0, maxSlots-len(s.children)))] {
		added := &slot{
			parent: s, depth: s.depth + 1, onOwnPage: s.onOwnPage, nodes: make([]*html.Node, len(s.nodes)),
			tag: c.node.Data, class: tree.Attr(c.node, "class"), marks: c.marks, label: c.label,
		}
		added.nodes[record] = c.node
		s.children = append(s.children, added)
	}
}

// twins returns the slots beside s, itself included, whose elements look the same.
func (s *slot) twins() (twins []*slot) {
	if s.parent == nil {
		return []*slot{s}
	}
	for _, other := range s.parent.children {
		sameMarks := slices.Equal(other.marks, s.marks) && (len(s.marks) > 0 || other.class == s.class)
		if sameMarks && other.tag == s.tag && other.label == s.label {
			twins = append(twins, other)
		}
	}
	return twins
}

// variety returns the share of values that are different.
func variety(values []string) float64 {
	if len(values) == 0 {
		return 0
	}
	return float64(len(slices.Compact(slices.Sorted(slices.Values(values))))) / float64(len(values))
}

func allMatch(pattern *regexp.Regexp, texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !pattern.MatchString(text) })
}

func isConstant(values []string) bool {
	return len(values) > 1 && !slices.ContainsFunc(values, func(v string) bool { return v != values[0] })
}
