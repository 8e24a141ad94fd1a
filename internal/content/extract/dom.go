package extract

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// following returns the node after n in document order, or nil at the end of top.
func following(n, top *html.Node) *html.Node {
	if n.FirstChild != nil {
		return n.FirstChild
	}
	for ; n != top; n = n.Parent {
		if n.NextSibling != nil {
			return n.NextSibling
		}
	}
	return nil
}

func attribute(n *html.Node, name string) (string, bool) {
	for i := range n.Attr {
		if a := &n.Attr[i]; len(a.Key) == len(name) && strings.EqualFold(a.Key, name) {
			return a.Val, true
		}
	}
	return "", false
}

// AsksForPassword reports whether the page has a field for a password.
func (p *Page) AsksForPassword() bool {
	if !p.isMarkup() {
		return false
	}
	top := p.dom()
	for n := top; n != nil; n = following(n, top) {
		if kind, _ := attribute(n, "type"); n.DataAtom == atom.Input && strings.EqualFold(kind, "password") {
			return true
		}
	}
	return false
}

func linkOf(n *html.Node) (string, bool) {
	if href, ok := attribute(n, "href"); ok {
		return href, true
	}
	return attribute(n, "src")
}

func innerHTML(n *html.Node) (string, error) {
	if n.DataAtom == atom.Script || n.DataAtom == atom.Style {
		return rawText(n), nil
	}
	var b strings.Builder
	for c := range n.ChildNodes() {
		if err := html.Render(&b, c); err != nil {
			return b.String(), err
		}
	}
	return b.String(), nil
}

// onlyText returns the text of a node that has nothing else, as most cells do.
func onlyText(n *html.Node) (string, bool) {
	if c := n.FirstChild; c != nil && c == n.LastChild && c.Type == html.TextNode {
		return c.Data, true
	}
	return "", false
}

// rawText joins all the text in n, as it is.
func rawText(n *html.Node) string {
	if text, ok := onlyText(n); ok {
		return text
	}
	var b strings.Builder
	for c := n; c != nil; c = following(c, n) {
		if c.Type == html.TextNode {
			b.WriteString(c.Data)
		}
	}
	return b.String()
}

// visibleText returns the text in n on one line.
func (p *Page) visibleText(n *html.Node) string {
	if c := n.FirstChild; c != nil && c == n.LastChild && c.DataAtom == atom.A {
		n = c // a cell or a heading that is all one link
	}
	if text, ok := onlyText(n); ok && isCollapsed(text) {
		return text
	}
	p.buffer = appendVisible(p.buffer[:0], n, p.isXML())
	return strings.TrimSuffix(string(p.buffer), " ")
}

func appendVisible(b []byte, n *html.Node, xml bool) []byte {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		switch {
		case c.Type == html.TextNode:
			b = appendCollapsed(b, c.Data)
		case c.Type != html.ElementNode || isUnseen(c.DataAtom):
		case xml && c.Namespace != "" || isBlock(c.DataAtom):
			b = appendSpace(appendVisible(appendSpace(b), c, xml))
		default:
			b = appendVisible(b, c, xml)
		}
	}
	return b
}

const noBreakSpace = "\u00a0"

func appendCollapsed(b []byte, s string) []byte {
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c <= ' ':
			b = appendSpace(b)
		case c == noBreakSpace[0] && strings.HasPrefix(s[i:], noBreakSpace):
			b = appendSpace(b)
			i++
		default:
			b = append(b, c)
		}
	}
	return b
}

func appendSpace(b []byte) []byte {
	if len(b) == 0 || b[len(b)-1] == ' ' {
		return b
	}
	return append(b, ' ')
}

func isCollapsed(s string) bool {
	last := byte(' ')
	for i := range len(s) {
		c := s[i]
		if c < ' ' || c == ' ' && last == ' ' || c == noBreakSpace[1] && last == noBreakSpace[0] {
			return false
		}
		last = c
	}
	return last != ' '
}

func collapse(s string) string {
	if isCollapsed(s) {
		return s
	}
	return strings.TrimSuffix(string(appendCollapsed(nil, s)), " ")
}

// oneLine keeps a library's message on one line, and escapes off the terminal.
func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, unicode.IsControl), " ")
}

func isUnseen(a atom.Atom) bool {
	switch a {
	case atom.Script, atom.Style, atom.Template, atom.Title, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	}
	return false
}

func isBlock(a atom.Atom) bool {
	switch a {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Br, atom.Caption, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure,
		atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup, atom.Hr,
		atom.Legend, atom.Li, atom.Listing, atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.Optgroup, atom.Option, atom.P,
		atom.Pre, atom.Search, atom.Section, atom.Select, atom.Summary, atom.Table, atom.Tbody, atom.Td, atom.Textarea,
		atom.Tfoot, atom.Th, atom.Thead, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}
