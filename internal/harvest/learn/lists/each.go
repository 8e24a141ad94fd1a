package lists

import (
	"fmt"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/tree"
)

// eachOf returns the cheapest selector of just these items. Failing that, it returns
// the one that matches the fewest others, or "" if those are many.
func eachOf(items []*html.Node) string {
	root := tree.Root(items[0])
	isItem := setOf(items)
	tests := testsOf(items)
	var best tree.Option
	fewest := len(items)/2 + 1
	for _, o := range optionsOf(items) {
		if fewest == 0 && o.Cost >= best.Cost {
			break
		}
		matches := tree.Select(o.CSS, root)
		total := len(matches)
		others := slices.DeleteFunc(matches, func(n *html.Node) bool { return isItem[n] })
		if total-len(others) < len(items) {
			continue
		}
		if o, left := narrow(o, others, tests); left < fewest || left == fewest && o.Cost < best.Cost {
			best, fewest = o, left
		}
	}
	return best.CSS
}

var rowWords = tree.Pattern(`(?i)item|row|result|card|post|list|entry|product|thread|topic|record|article|` +
	`thing|hit|message|comment`)

// optionsOf returns the selectors that match all the items. The class of a row or a list's item may tell its state,
// as "open" does, and rows on later pages then have another. So their place is preferred, unless the class says what they are.
func optionsOf(items []*html.Node) []tree.Option {
	const stateCost = 60
	options := tree.Options(items)
	for _, m := range tree.SharedMarks(items) {
		mayBeState := strings.HasPrefix(m.CSS, ".") && !rowWords().MatchString(m.Word)
		for i, o := range options {
			if tree.Is(items[0], "tr", "li") && mayBeState && strings.HasSuffix(o.CSS, m.CSS) {
				options[i].Cost += stateCost
			}
		}
	}
	return tree.Cheapest(options, len(options))
}

// A test is a pseudo-class that all the items pass.
type test struct {
	tree.Option
	cascadia.Matcher
}

// narrow adds up to two tests to a selector, to be rid of its other matches, and says how many are left.
func narrow(o tree.Option, others []*html.Node, tests []test) (tree.Option, int) {
	const maxOthers = 300
	for i := 0; i < 2 && len(others) > 0 && len(others) <= maxOthers; i++ {
		var best test
		left := others
		for _, t := range tests {
			if passed := cascadia.Filter(others, t); len(passed) < len(left) {
				best, left = t, passed
			}
		}
		o, others = o.Then("", best.Option), left
	}
	return o, len(others)
}

const maxCounted = 2000

// testsOf returns the tests that may tell the items from their neighbours. The first ones are
// the least likely to turn away a record on another page.
func testsOf(items []*html.Node) (tests []test) {
	add := func(cost int, format string, args ...any) {
		css := fmt.Sprintf(format, args...)
		matcher, err := cascadia.Parse(css)
		known := slices.ContainsFunc(tests, func(t test) bool { return t.CSS == css })
		if err == nil && !known && !slices.ContainsFunc(sampleOf(items), func(n *html.Node) bool { return !matcher.Match(n) }) &&
			len(cascadia.Filter(items, matcher)) == len(items) {
			tests = append(tests, test{tree.Option{CSS: css, Cost: cost}, matcher})
		}
	}
	first := items[0]
	if tree.Is(first, "tr") {
		add(5, ":has(td)")
		add(10, ":not(:has(td[colspan]))")
		add(10, ":has(td:nth-child(%d))", usualWidth(items))
	}
	add(10, `:not([href="../"])`)
	add(10, `:not([href^="?C="])`)
	add(15, `:not(:contains("Parent Directory"))`)
	for _, neighbour := range []*html.Node{tree.Previous(first), tree.Next(first), tree.Next(items[len(items)-1])} {
		if neighbour == nil {
			continue
		}
		for _, m := range tree.Marks(neighbour) {
			add(20, ":not(%s)", m.CSS)
		}
	}
	for _, a := range first.Attr {
		if idAttribute().MatchString(a.Key) {
			add(25, "[%s]", a.Key)
		}
	}
	add(25, ":has(a)")
	const maxInner = 25
	for i, n := range slices.Collect(tree.Elements(first))[1:] {
		if i == maxInner {
			break
		}
		if marks := tree.Marks(n); len(marks) > 0 && !marks[0].Weak {
			add(30, ":has(%s)", marks[0].CSS)
		} else if !tree.Is(n, "img", "div", "span") {
			add(30, ":has(%s)", tree.Tag(n))
		}
	}
	add(30, ":not(:first-child)")
	// Cascadia counts the siblings anew for each element.
	if len(items) <= maxCounted {
		add(35, ":nth-child(n+3)")
		add(60, ":nth-child(odd)")
		add(60, ":nth-child(even)")
	}
	return tests
}
