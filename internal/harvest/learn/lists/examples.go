package lists

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
)

// A section is those items of a group that lie in one child of the element around them all.
type section struct {
	box   *html.Node
	items []*html.Node
}

func sectionsOf(items []*html.Node) (sections []section) {
	top := tree.Around(items)
	for _, n := range items {
		box := n
		for box.Parent != top {
			box = box.Parent
		}
		if len(sections) == 0 || sections[len(sections)-1].box != box {
			sections = append(sections, section{box: box})
		}
		last := &sections[len(sections)-1]
		last.items = append(last.items, n)
	}
	return sections
}

// narrowTo keeps the section that shows the examples, if that is a list of its own, and not just a row of a grid.
func (s *survey) narrowTo(g *group, examples []string) *group {
	if len(examples) == 0 {
		return g
	}
	sections := sectionsOf(g.items)
	for _, own := range sections {
		if len(own.items) < 2 {
			continue
		}
		part := s.withRuns(own.items)
		if !part.shows(examples) {
			continue
		}
		isLike := func(other section) bool { return other.box != own.box && s.areOneList(own, other) }
		if len(sections) == 2 && own.hasTitle() || !slices.ContainsFunc(sections, isLike) {
			part.score = g.score
			return part
		}
		break
	}
	return g
}

// areOneList reports whether two sections have the same kind of box, the same header, and records that are built alike.
func (s *survey) areOneList(a, b section) bool {
	return s.kindOf(a.box) == s.kindOf(b.box) && tree.ID(a.box) == tree.ID(b.box) &&
		slices.Equal(titlesOf(a.items[0]), titlesOf(b.items[0])) &&
		s.usualShape(a.items).likeness(s.usualShape(b.items)) > 0.6
}

// hasTitle reports whether a section has a heading, other than that of a day.
func (c section) hasTitle() bool {
	isTitle := func(n *html.Node) bool { return tree.IsHeading(n) && !columns.HasDate(tree.Text(n)) }
	return isTitle(tree.Previous(c.box)) || isTitle(tree.Children(c.box)[0])
}

// shows reports whether each example is in one of the group's records.
func (g *group) shows(examples []string) bool {
	var text strings.Builder
	for _, item := range g.items {
		text.WriteString(tree.Text(item) + " " + g.textAfter(item) + " ")
		for _, n := range g.tail(item) {
			text.WriteString(tree.Text(n) + " ")
		}
	}
	return showsAll(text.String(), examples)
}

func showsAll(text string, examples []string) bool {
	text = draft.Fold(text)
	return !slices.ContainsFunc(examples, func(example string) bool { return !strings.Contains(text, draft.Fold(example)) })
}
