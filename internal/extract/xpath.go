package extract

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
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
	// sides are those of a | b. The library would put their nodes in order by
	// counting siblings, which is quadratic in the rows of a page.
	sides []*xpathSelector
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
	if sides := splitUnion(text); isNodes && len(sides) > 1 {
		for _, side := range sides {
			compiled, err := compileXPath(side)
			if err != nil {
				return nil, err
			}
			s.sides = append(s.sides, compiled)
		}
	}
	return s, nil
}

var xpathToken = regexp.MustCompile(`"[^"]*"|'[^']*'|[][()|]`)

func splitUnion(text string) (sides []string) {
	start, depth := 0, 0
	for _, at := range xpathToken.FindAllStringIndex(text, -1) {
		switch text[at[0]] {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		case '|':
			if depth == 0 {
				sides, start = append(sides, text[start:at[0]]), at[1]
			}
		}
	}
	return append(sides, text[start:])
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
	start := navigator{page: q.page, node: from}
	switch {
	case s.scalar:
		expr := s.exprs.Get().(*xpath.Expr)
		q.scalar(expr.Evaluate(start.Copy()))
		s.exprs.Put(expr)
	case s.sides != nil:
		s.union(start, q.node)
	default:
		s.nodes(start, q.node)
	}
}

func (s *xpathSelector) nodes(start navigator, visit func(*navigator) bool) {
	expr := s.exprs.Get().(*xpath.Expr)
	for nodes := expr.Select(&start); nodes.MoveNext(); {
		if !visit(nodes.Current().(*navigator)) {
			break
		}
	}
	s.exprs.Put(expr)
}

func (s *xpathSelector) union(start navigator, visit func(*navigator) bool) {
	found := map[uint64]navigator{}
	for _, side := range s.sides {
		side.nodes(start, func(n *navigator) bool {
			found[n.Identity()] = *n
			return true
		})
	}
	for _, id := range slices.Sorted(maps.Keys(found)) {
		if n := found[id]; !visit(&n) {
			return
		}
	}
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
