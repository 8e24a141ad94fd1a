package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
)

// An Option is a selector, with a cost that grows with its length and with how easily it may break.
type Option struct {
	CSS  string
	Cost int
}

// What a selector costs beyond its length.
const (
	weakCost     = 25
	unmarkedCost = 30
	PositionCost = 40
)

// Then joins two options with a combinator.
func (o Option) Then(combinator string, next Option) Option {
	return Option{o.CSS + combinator + next.CSS, o.Cost + len(combinator) + next.Cost}
}

// Plain returns a selector that costs its length.
func Plain(css string) Option { return Option{css, len(css)} }

// Cheapest sorts options by cost, and keeps up to limit different ones.
func Cheapest(options []Option, limit int) []Option {
	slices.SortStableFunc(options, func(a, b Option) int { return cmp.Compare(a.Cost, b.Cost) })
	seen := map[string]bool{}
	options = slices.DeleteFunc(options, func(o Option) bool {
		again := seen[o.CSS]
		seen[o.CSS] = true
		return again
	})
	return options[:min(limit, len(options))]
}

// Marked returns the compounds, such as li.result, that match all the nodes by a mark or an id.
func Marked(nodes []*html.Node) (options []Option) {
	tag := SharedTag(nodes)
	if id := ID(nodes[0]); id != "" && !slices.ContainsFunc(nodes, func(n *html.Node) bool { return ID(n) != id }) {
		options = append(options, Option{id, len(id) / 2})
	}
	for i, m := range SharedMarks(nodes) {
		// Authors tend to write first the class that says most.
		o := Option{strings.TrimPrefix(tag, "*") + m.CSS, len(tag) + len(m.CSS)/2 + 4*i}
		if m.Weak {
			o.Cost += weakCost
		}
		options = append(options, o)
	}
	return Cheapest(options, 4)
}

// SharedTag returns the tag of all the nodes, or "*".
func SharedTag(nodes []*html.Node) string {
	if slices.ContainsFunc(nodes, func(n *html.Node) bool { return n.Data != nodes[0].Data }) {
		return "*"
	}
	return Tag(nodes[0])
}

// Nth returns a compound that picks n among its siblings by position.
func Nth(n *html.Node) string {
	before, others := 0, false
	for c := range n.Parent.ChildNodes() {
		if c == n {
			break
		}
		if Is(c, n.Data) {
			before++
		}
	}
	for c := n.NextSibling; c != nil && !others; c = c.NextSibling {
		others = Is(c, n.Data)
	}
	if before == 0 && !others {
		return Tag(n)
	}
	return fmt.Sprintf("%s:nth-of-type(%d)", Tag(n), before+1)
}

// Parents returns the different parents of nodes that are in document order, or nil if one has none.
func Parents(nodes []*html.Node) (parents []*html.Node) {
	for _, n := range nodes {
		if n.Parent == nil || n.Parent.Type != html.ElementNode {
			return nil
		}
		parents = append(parents, n.Parent)
	}
	return slices.Compact(parents)
}

// Options returns selectors that match all the nodes, and perhaps more, the cheapest first.
func Options(nodes []*html.Node) []Option {
	tag := SharedTag(nodes)
	marked := Marked(nodes)
	options := append(slices.Clone(marked), Option{tag, unmarkedCost})
	last := append(slices.Clone(marked[:min(2, len(marked))]), Option{tag, len(tag) + 8})
	// chain leads from an ancestor to the nodes by tags alone, and exact by positions too.
	chain, exact := "", ""
	for level, up := 0, Parents(nodes); up != nil; level, up = level+1, Parents(up) {
		anchors := Marked(up)
		if Is(up[0], "body", "html") {
			anchors = nil // their classes tell one page from another
		}
		if Is(up[0], "main", "body", "pre", "table", "article", "dl", "ol", "ul") {
			anchors = append(anchors, Option{SharedTag(up), unmarkedCost - 12})
		}
		for _, anchor := range anchors {
			anchor.Cost += 2 * level
			for _, end := range last {
				options = append(options, anchor.Then(" ", end), anchor.Then(" > "+chain, end))
				if exact != chain {
					options = append(options, anchor.Then(" > "+exact, Option{end.CSS, end.Cost + PositionCost}))
				}
			}
		}
		chain = SharedTag(up) + " > " + chain
		if len(up) == 1 {
			exact = Nth(up[0]) + " > " + exact
		} else {
			exact = SharedTag(up) + " > " + exact
		}
	}
	surest := Option{exact + last[0].CSS, 10 * PositionCost}
	return append(Cheapest(options, 60), surest)
}

// Root returns the document that n is in.
func Root(n *html.Node) *html.Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

// Select returns the matches of a selector in top.
func Select(css string, top *html.Node) []*html.Node { return extract.Select(css, top)[0] }

// Selector returns the cheapest selector whose first match on the page is n, or "".
func Selector(n *html.Node) string {
	root := Root(n)
	for _, o := range Options([]*html.Node{n}) {
		if found := Select(o.CSS, root); len(found) > 0 && found[0] == n {
			return o.CSS
		}
	}
	return ""
}
