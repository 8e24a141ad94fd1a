package extract

import (
	"bytes"

	"golang.org/x/net/html"
)

// These let the code that writes rules see a page exactly as the rules will.

// Copy returns the same page with a body of its own.
func (p *Page) Copy() *Page {
	in := p.in
	in.Body = bytes.Clone(in.Body)
	return NewPage(in)
}

// Address returns the URL that the page came from.
func (p *Page) Address() string { return p.in.URL }

// Encoding returns the name of the page's encoding, in lower case.
func (p *Page) Encoding() string {
	p.decode()
	return p.decoded.Name
}

// Tree returns the page's document, or nil if the page is not markup.
func (p *Page) Tree() *html.Node {
	if !p.isMarkup() {
		return nil
	}
	return p.dom()
}

// Resolve returns the URL of a link on the page.
func (p *Page) Resolve(href string) (string, error) { return p.resolve(href) }

// TextOf returns the text of an element as a field takes it.
func TextOf(n *html.Node) string { return new(Page).visibleText(n) }

// Select returns what a CSS selector matches in each of some items. An invalid selector matches nothing.
func Select(css string, items ...*html.Node) [][]*html.Node {
	matches := make([][]*html.Node, len(items))
	s, err := compileFinder(Field{CSS: css})
	if err != nil {
		return matches
	}
	p := new(Page)
	for i, n := range items {
		for _, found := range p.find(s, item{node: n}) {
			matches[i] = append(matches[i], found.node)
		}
	}
	return matches
}
