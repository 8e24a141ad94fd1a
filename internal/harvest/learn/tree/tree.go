// Package tree looks at the elements of a page: how much they say, whether they are
// the site's furniture, and which short selector finds them.
package tree

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
)

// Attr returns the value of an attribute, or "".
func Attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}

// Has reports whether an element has an attribute, even an empty one.
func Has(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

// Is reports whether n is an element with one of the tags.
func Is(n *html.Node, tags ...string) bool {
	return n != nil && n.Type == html.ElementNode && slices.Contains(tags, n.Data)
}

// IsHeading reports whether n is one of h1 to h6.
func IsHeading(n *html.Node) bool { return Is(n, "h1", "h2", "h3", "h4", "h5", "h6") }

// IsShown reports whether n is an element whose content a reader may see as text.
func IsShown(n *html.Node) bool {
	return n.Type == html.ElementNode && !Is(n, "script", "style", "template", "svg", "iframe", "head", "select", "textarea")
}

// Children returns the child elements of n that are shown.
func Children(n *html.Node) (children []*html.Node) {
	for c := range n.ChildNodes() {
		if IsShown(c) {
			children = append(children, c)
		}
	}
	return children
}

// Elements yields n and the shown elements in it, in document order.
func Elements(n *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) { walk(n, yield) }
}

func walk(n *html.Node, yield func(*html.Node) bool) bool {
	if n.Type == html.ElementNode && !yield(n) {
		return false
	}
	for c := range n.ChildNodes() {
		if IsShown(c) && !walk(c, yield) {
			return false
		}
	}
	return true
}

// Find returns the first of Elements(n) that has one of the tags, or nil.
func Find(n *html.Node, tags ...string) *html.Node {
	for e := range Elements(n) {
		if Is(e, tags...) {
			return e
		}
	}
	return nil
}

// Closest returns the nearest of n and its ancestors that has one of the tags, or nil.
func Closest(n *html.Node, tags ...string) *html.Node {
	for n != nil && !Is(n, tags...) {
		n = n.Parent
	}
	return n
}

// Within reports whether n is top or lies in it.
func Within(n, top *html.Node) bool {
	for n != nil && n != top {
		n = n.Parent
	}
	return n != nil
}

// Around returns the smallest element that has all the nodes inside it.
func Around(nodes []*html.Node) *html.Node {
	top := nodes[0].Parent
	for _, n := range nodes {
		for !Within(n.Parent, top) {
			top = top.Parent
		}
	}
	return top
}

// Previous returns the element before n among its siblings, or nil.
func Previous(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}

// Next returns the element after n among its siblings, or nil.
func Next(n *html.Node) *html.Node {
	for n = n.NextSibling; n != nil && n.Type != html.ElementNode; {
		n = n.NextSibling
	}
	return n
}

// Text returns the text of an element as a field takes it, or "" for nil.
func Text(n *html.Node) string {
	if n == nil {
		return ""
	}
	return extract.TextOf(n)
}

// OwnText returns the text that lies directly in an element.
func OwnText(n *html.Node) string {
	var words []string
	for c := range n.ChildNodes() {
		if c.Type == html.TextNode {
			words = append(words, strings.Fields(c.Data)...)
		}
	}
	return strings.Join(words, " ")
}

// Weight measures a text in letters and digits. A Chinese, Japanese or Korean
// character says about as much as three of them.
func Weight(text string) (weight int) {
	for _, r := range text {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
		case r >= 0x2E80:
			weight += 3
		default:
			weight++
		}
	}
	return weight
}

// Href returns where a link leads, or "" if it is no link or only runs a script.
func Href(n *html.Node) string {
	if !Is(n, "a", "link") {
		return ""
	}
	if href := Attr(n, "href"); !noPage.MatchString(href) {
		return href
	}
	return ""
}

var noPage = regexp.MustCompile(`(?i)^(#|javascript:|mailto:|tel:)`)

// WeightBetween returns the Weight of the text from the end of one element to the start
// of another, or math.MaxInt if that does not come after it.
func WeightBetween(from, to *html.Node) int {
	weight, started := 0, false
	for n := range Root(from).Descendants() {
		switch {
		case n == to && started:
			return weight
		case n == from:
			started = true
		case started && n.Type == html.TextNode && IsShown(n.Parent) && !Within(n, from):
			weight += Weight(n.Data)
		}
	}
	return math.MaxInt
}
