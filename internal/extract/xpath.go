package extract

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

type xpathSelector struct {
	// exprs holds compiled copies, since evaluating one changes it.
	exprs  sync.Pool
	scalar bool
	// children is set for a plain way down, such as ./td[2]/a, which most
	// fields are and which needs none of the library's allocations.
	children []childStep
}

type childStep struct {
	name  string
	index int // from 1; 0 for every child of that name
}

var plainStep = regexp.MustCompile(`^([a-z][a-z0-9]*)(?:\[([1-9]\d{0,8})\])?$`)

func compileXPath(text string) (s *xpathSelector, err error) {
	refuse := func(cause string) error {
		return fmt.Errorf(`%q is not an XPath: %s; write XPath 1.0, such as "./td[2]/a/@href"`, text, oneLine(cause))
	}
	defer func() {
		if cause := recover(); cause != nil {
			s, err = nil, refuse(fmt.Sprint(cause))
		}
	}()
	expr, err := xpath.Compile(text)
	if err != nil {
		return nil, refuse(err.Error())
	}
	// The library stops at what it does not expect, unless a bracket is open.
	for _, enclosed := range []string{"(" + text + ")", "*[" + text + "]"} {
		if _, err := xpath.Compile(enclosed); err != nil {
			return nil, refuse("there is text left over at its end")
		}
	}
	root := &html.Node{Type: html.DocumentNode}
	_, isNodes := expr.Evaluate(&navigator{page: &Page{root: root}, node: root}).(*xpath.NodeIterator)
	s = &xpathSelector{scalar: !isNodes, children: childSteps(text)}
	s.exprs.New = func() any { return xpath.MustCompile(text) }
	return s, nil
}

func childSteps(text string) []childStep {
	var steps []childStep
	for part := range strings.SplitSeq(strings.TrimPrefix(text, "./"), "/") {
		m := plainStep.FindStringSubmatch(part)
		if m == nil {
			return nil
		}
		index, _ := strconv.Atoi(m[2])
		steps = append(steps, childStep{m[1], index})
	}
	return steps
}

// each passes q the matches from an item.
func (s *xpathSelector) each(q *search, from *html.Node) {
	if s.children != nil && !q.page.isXML() {
		descend(q, s.children, from)
		return
	}
	defer func() {
		// The library panics at arguments of the wrong type, which depend on the page.
		if cause := recover(); cause != nil {
			q.emit(item{text: fmt.Sprint(cause), flaw: "the XPath fails on this page"})
		}
	}()
	expr := s.exprs.Get().(*xpath.Expr)
	start := &navigator{page: q.page, node: from}
	if s.scalar {
		q.scalar(expr.Evaluate(start))
	} else {
		for nodes := expr.Select(start); nodes.MoveNext() && q.node(nodes.Current().(*navigator)); {
		}
	}
	s.exprs.Put(expr)
}

func descend(q *search, steps []childStep, n *html.Node) bool {
	if len(steps) == 0 {
		return q.element(n)
	}
	step, count := steps[0], 0
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type != html.ElementNode || c.Data != step.name {
			continue
		}
		if count++; count == step.index {
			return descend(q, steps[1:], c)
		}
		if step.index == 0 && !descend(q, steps[1:], c) {
			return false
		}
	}
	return true
}

func (q *search) node(at *navigator) bool {
	switch kind := at.NodeType(); {
	case kind == xpath.ElementNode || kind == xpath.RootNode:
		return q.element(at.node)
	case kind == xpath.AttributeNode || q.readsJSON:
		return q.text(at.Value())
	}
	// The space between two tags is not what text() is written for.
	text := collapse(at.Value())
	return text == "" || q.text(text)
}

func (q *search) scalar(result any) {
	switch v := result.(type) {
	case string:
		q.text(v)
	case bool:
		q.text(strconv.FormatBool(v))
	case float64:
		if !math.IsNaN(v) {
			q.value(&jsonValue{kind: jsonNumber, text: strconv.FormatFloat(v, 'f', -1, 64)})
		}
	}
}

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
	if n.page.isXML() {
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
func (n *navigator) Identity() uint64 {
	p := n.page
	if p.order == nil {
		var next uint64
		for c := p.root; c != nil; c = following(c, p.root) {
			remember(&p.order, c, next)
			next += 1 + uint64(len(c.Attr))
		}
	}
	return p.order[n.node] + uint64(n.attr)
}

func (n *navigator) Copy() xpath.NodeNavigator {
	c := *n
	return &c
}

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	*n = *other.(*navigator)
	return true
}

func (n *navigator) MoveToRoot() { n.node, n.attr = n.page.root, 0 }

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
