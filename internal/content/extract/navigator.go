package extract

import (
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// navigator shows the tree to the XPath library. Unlike htmlquery's, it can
// start below the root, knows XML's names, and identifies a node without
// counting its siblings.
type navigator struct {
	page *Page
	node *html.Node
	attr int // from 1; 0 on the node itself
}

func (n *navigator) NodeType() xpath.NodeType {
	switch {
	case n.attr > 0:
		return xpath.AttributeNode
	case n.node.Type == html.ElementNode:
		return xpath.ElementNode
	case n.node.Type == html.TextNode:
		return xpath.TextNode
	case n.node.Type == html.DocumentNode:
		return xpath.RootNode
	}
	return xpath.CommentNode
}

func (n *navigator) name() (prefix, local string) {
	local, written := n.node.Data, n.node.Namespace
	if n.attr > 0 {
		local, written = n.node.Attr[n.attr-1].Key, n.node.Attr[n.attr-1].Namespace
	} else if n.node.Type != html.ElementNode {
		return "", ""
	}
	if n.page.isXML() && written != "" { // HTML inside XML has one spelling
		local = written
	}
	colon := strings.IndexByte(local, ':')
	return local[:max(colon, 0)], local[colon+1:]
}

func (n *navigator) LocalName() string {
	_, local := n.name()
	return local
}

func (n *navigator) Prefix() string {
	prefix, _ := n.name()
	return prefix
}

func (n *navigator) Value() string {
	switch n.NodeType() {
	case xpath.AttributeNode:
		return n.node.Attr[n.attr-1].Val
	case xpath.TextNode, xpath.CommentNode:
		return n.node.Data
	}
	return rawText(n.node)
}

// Identity numbers the nodes in document order.
func (n *navigator) Identity() uint64 { return n.page.orderOf(n.node) + uint64(n.attr) }

// orderOf numbers n's whole tree when it is first asked. It leaves room after
// each node for its attributes, and for the cells that fill in a row.
func (p *Page) orderOf(n *html.Node) uint64 {
	if _, ok := p.order[n]; !ok {
		top := rootOf(n)
		for c, i := top, uint64(0); c != nil; c, i = following(c, top), i+1 {
			remember(&p.order, c, i<<32)
		}
	}
	return p.order[n]
}

// rootOf returns the page's root, or that of the HTML inside a value.
func rootOf(n *html.Node) *html.Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

func (n *navigator) Copy() xpath.NodeNavigator {
	c := *n
	return &c
}

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	*n = *other.(*navigator)
	return true
}

func (n *navigator) MoveToRoot() { n.node, n.attr = rootOf(n.node), 0 }

func (n *navigator) MoveToParent() bool {
	if n.attr > 0 {
		n.attr = 0
		return true
	}
	return n.move(n.node.Parent)
}

func (n *navigator) MoveToNextAttribute() bool {
	if n.attr == len(n.node.Attr) {
		return false
	}
	n.attr++
	return true
}

func (n *navigator) MoveToChild() bool    { return n.move(n.node.FirstChild) }
func (n *navigator) MoveToNext() bool     { return n.move(n.node.NextSibling) }
func (n *navigator) MoveToPrevious() bool { return n.move(n.node.PrevSibling) }

func (n *navigator) MoveToFirst() bool {
	return n.node.PrevSibling != nil && n.move(n.node.Parent.FirstChild)
}

func (n *navigator) move(to *html.Node) bool {
	if to == nil || n.attr > 0 {
		return false
	}
	n.node = to
	return true
}
