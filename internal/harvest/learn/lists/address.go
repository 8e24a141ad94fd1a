package lists

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/tree"
)

// address returns the cheapest selector that leads from each item to its element of a slot, or
// else the one that errs least. With many, it must match the slot's twins too, and nothing else.
func (t *template) address(s *slot, many bool) (css string, ok bool) {
	if s.parent == nil {
		return s.beside, true
	}
	fewest := len(s.present())/4 + 1
	for _, o := range s.options(many) {
		if errors := s.errorsOf(extract.Select(o.CSS, t.items...), many); errors < fewest {
			css, fewest = o.CSS, errors
		}
		if fewest == 0 {
			break
		}
	}
	return css, css != ""
}

func (s *slot) errorsOf(matches [][]*html.Node, many bool) (errors int) {
	twins := s.twins()
	for i, found := range matches {
		wanted := 0
		for _, twin := range twins {
			if twin.nodes[i] != nil {
				wanted++
			}
		}
		switch {
		case len(found) == 0 && s.nodes[i] == nil:
		case len(found) == 0 || many && len(found) != wanted:
			errors++
		case s.nodes[i] == nil && s.isVariant(found[0]):
		case found[0] != s.nodes[i]:
			errors++
		}
	}
	return errors
}

// isVariant reports whether an element is this slot's own, though its record wraps it differently.
func (s *slot) isVariant(n *html.Node) bool {
	if !slices.Equal(tree.Marks(n), s.marks) || s.label.text != "" || len(s.twins()) > 1 {
		return false
	}
	isTitle := func(n *html.Node) bool { return tree.IsHeading(n) || tree.IsHeading(n.Parent) }
	isDate := func(n *html.Node) bool { return columns.IsDate(tree.Text(n)) }
	own := s.present()[0]
	return len(s.marks) > 0 && !s.marks[0].Weak || isTitle(n) && isTitle(own) || isDate(n) && isDate(own)
}

// options returns the selectors that may lead to a slot, the cheapest first.
func (s *slot) options(many bool) []tree.Option {
	own := s.steps(many)
	options := slices.Clone(own)
	for i, o := range options {
		if o.Cost == bareCost && len(tree.Select(o.CSS, s.top().present()[0])) > 1 {
			options[i].Cost += bareCost
		}
	}
	// path leads from a slot's parent down to s.
	path := s.position(many)
	top := s.parent
	for distance := 0; top.parent != nil; top, distance = top.parent, distance+1 {
		for _, anchor := range top.steps(false) {
			anchor.Cost += distance
			if s.tag == "a" && tree.IsHeading(top.present()[0]) {
				anchor.Cost = -4
			}
			options = append(options, anchor.Then(" > ", path))
			for _, end := range own {
				options = append(options, anchor.Then(" ", end))
			}
		}
		path = top.position(false).Then(" > ", path)
	}
	if top.beside != "" {
		for i := range options {
			options[i] = tree.Plain(top.beside).Then(" ", options[i])
		}
	}
	surest := tree.Plain(strings.TrimSpace(top.beside+" >")).Then(" ", path)
	return append(tree.Cheapest(append(options, surest), 40), surest)
}

// A bare tag may match something else in a record that is still to come, unless it says what it holds, as h2 does.
const bareCost = 22

var currency = tree.Pattern(`^\p{Sc}`)

// steps returns the compounds that match a slot's elements.
func (s *slot) steps(many bool) []tree.Option {
	nodes := s.present()
	tag := tree.Tag(nodes[0])
	steps := tree.Marked(nodes)
	if s.parent.tag == "td" && len(s.parent.children) == 1 && s.parent.parent != nil && s.parent.parent.parent == nil {
		steps = nil // its column is surer than a class, which may depend on the value, as "age-hours" does
	}
	bare := tree.Option{CSS: tag, Cost: bareCost}
	if tree.IsHeading(nodes[0]) || tree.Is(nodes[0], "time", "img") {
		bare.Cost = 4
	} else if tree.Is(nodes[0], "a") && len(tree.Select("a", s.top().present()[0])) == 1 {
		bare.Cost = 12
	}
	if !tree.Is(nodes[0], "td") || many {
		steps = append(steps, bare)
	}
	if words := tree.Quote(s.label.text); s.label.before {
		before := tree.Tag(tree.Previous(nodes[0]))
		steps = append(steps,
			tree.Option{CSS: fmt.Sprintf("%s:contains(%s) + %s", before, words, tag), Cost: 8},
			tree.Option{CSS: fmt.Sprintf(`%s:matches(^\s*%s[\s:：]*$) + %s`, before, patternOf(s.label.text), tag), Cost: 12})
	} else if s.label.text != "" {
		steps = append(steps, tree.Option{CSS: fmt.Sprintf("%s:contains(%s)", tag, words), Cost: 15})
	}
	signs := s.values(func(n *html.Node) string { return currency().FindString(tree.Text(n)) })
	if len(signs) == len(nodes) && len(s.children) == 0 {
		steps = append(steps, tree.Option{CSS: tag + `:matchesOwn(^\s*\p{Sc})`, Cost: tree.PositionCost})
	}
	if !many {
		steps = append(steps, tree.Option{CSS: tag + ":last-of-type", Cost: tree.PositionCost + 5})
		steps = append(steps, s.position(false))
	}
	return steps
}

// top returns the slot of the item, or of the element after it, that s lies in.
func (s *slot) top() *slot {
	for s.parent != nil {
		s = s.parent
	}
	return s
}

// isWithin reports whether s is outer or lies in it.
func (s *slot) isWithin(outer *slot) bool {
	return s != nil && (s == outer || s.parent.isWithin(outer))
}

// position returns a compound that picks a slot's elements among their siblings by counting.
func (s *slot) position(many bool) tree.Option {
	nodes := s.present()
	switch {
	case many:
		return tree.Plain(tree.Tag(nodes[0]))
	case tree.Is(nodes[0], "td", "th"):
		column := 1
		for n := tree.Previous(nodes[0]); n != nil; n = tree.Previous(n) {
			column += spanOf(n, "colspan")
		}
		return tree.Option{CSS: fmt.Sprintf("%s:nth-child(%d)", s.tag, column), Cost: 16}
	}
	css := commonest(s.values(tree.Nth))
	if !strings.Contains(css, ":") {
		return tree.Option{CSS: css, Cost: bareCost}
	}
	return tree.Option{CSS: css, Cost: tree.PositionCost}
}

func commonest(values []string) (best string) {
	counts := map[string]int{}
	for _, v := range values {
		if counts[v]++; counts[v] > counts[best] {
			best = v
		}
	}
	return best
}
