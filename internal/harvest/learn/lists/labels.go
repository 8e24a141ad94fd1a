package lists

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/tree"
)

var (
	leadingLabel = tree.Pattern(`^([\pL][\pL /.()（）]{0,24}?)\s*(?:：|:(?:\s|$|[^/\d]|\d))`)
	colonAtEnd   = tree.Pattern(`^([\pL][\pL /.()（）]{0,24}?)\s*[:：]$`)
)

// A label is the words that say what a value is.
type label struct {
	text string
	// before says that they stand in the element before the value's, and not at the start of its own.
	before bool
}

// labelOf returns the label of one of a slot's children.
func (s *slot) labelOf(n *html.Node, index int) label {
	isName := func(cell *html.Node) bool {
		text := tree.Text(cell)
		return text != "" && tree.Weight(text) <= 24 && !hasDigit(text) && tree.Find(cell, "a") == nil
	}
	nameIn := func(cell *html.Node) string { return strings.TrimRight(tree.Text(cell), ":： ") }
	switch {
	case s.parent == nil && s.tag == "tr" && s.beside == "":
		return label{} // the cells of a list's row have a header
	case !s.onOwnPage && (s.tag != "tr" || s.parent == nil || len(s.parent.children) < 2) && s.tag != "tbody":
	case tree.Is(n, "td") && index%2 == 1 && len(tree.Children(n.Parent))%2 == 0 && isName(tree.Previous(n)):
		return label{nameIn(tree.Previous(n)), true}
	case tree.Is(n, "tr") && len(tree.Children(n)) > 1 && isName(tree.Children(n)[0]):
		return label{text: nameIn(tree.Children(n)[0])}
	}
	return labelOf(n)
}

func labelOf(n *html.Node) label {
	const maxWeight = 30
	if before := tree.Previous(n); before != nil && n.FirstChild != nil && len(tree.Children(before)) <= 2 {
		text := tree.Text(before)
		if m := colonAtEnd().FindStringSubmatch(text); m != nil && tree.Weight(between(before, n)) == 0 {
			return label{m[1], true}
		}
		isPair := tree.Is(before, "dt") && tree.Is(n, "dd") || tree.Is(before, "th") && tree.Is(n, "td")
		if isPair && tree.Weight(text) <= maxWeight {
			return label{text, true}
		}
	}
	if m := leadingLabel().FindStringSubmatch(openingOf(n)); m != nil && tree.Weight(m[1]) <= maxWeight && n.DataAtom != 0 {
		return label{text: m[1]}
	}
	// A row that is one of several, each with a label and its value.
	pair, hasSibling := tree.Children(n), tree.Is(tree.Previous(n), n.Data) || tree.Is(tree.Next(n), n.Data)
	if hasSibling && len(pair) == 2 && tree.Is(pair[0], "th", "dt") && tree.Weight(tree.Text(pair[0])) <= maxWeight {
		return label{text: tree.Text(pair[0])}
	}
	return label{}
}

// openingOf returns the first words of an element, unless they are a link, a heading or a part of something deeper.
func openingOf(n *html.Node) string {
	for c := range n.ChildNodes() {
		switch {
		case tree.IsHeading(n):
			return ""
		case c.Type == html.TextNode && strings.TrimSpace(c.Data) != "":
			return strings.TrimSpace(c.Data)
		case tree.Is(c, "span", "b", "strong", "label", "em", "i", "font") && tree.OwnText(c) != "":
			return strings.TrimSpace(tree.OwnText(c) + firstText(n))
		case c.Type == html.ElementNode && c.FirstChild != nil && tree.IsShown(c):
			return ""
		}
	}
	return ""
}

// between returns the bare text between two neighbouring elements.
func between(a, b *html.Node) string {
	var text strings.Builder
	for n := a.NextSibling; n != b; n = n.NextSibling {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}

// namesNext reports whether a slot is a label without a colon: the same few words before a value.
func (s *slot) namesNext() bool {
	texts, n := s.values(tree.Text), s.present()[0]
	isPair := len(s.parent.children) == 2 && !tree.Is(n, "a") && !isConstant(s.parent.children[1].values(tree.Text))
	return isPair && isConstant(texts) && tree.Weight(texts[0]) <= 24 && !hasDigit(texts[0]) && tree.Find(n, "a") == nil &&
		!dataWords().MatchString(tree.Hints(n))
}

// isLabel reports whether a slot only names the value after it.
func (s *slot) isLabel() bool {
	for _, other := range s.parent.children {
		for record, n := range other.nodes {
			if other.label.before && n != nil && tree.Previous(n) == s.nodes[record] {
				return true
			}
		}
	}
	return s == s.parent.children[0] && s.namesNext() || slices.ContainsFunc(s.values(tree.Text), colonAtEnd().MatchString)
}
