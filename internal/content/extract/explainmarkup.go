package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/suggest"
)

// A deadEnd is the place where a CSS selector or an XPath stops matching.
type deadEnd struct {
	// reached is the start of the selector that has matches, or "" if none has.
	reached string
	// scope has those matches, or else the items.
	scope []item
	// step is the part that has none, and direct says that it asks for a child.
	step   string
	direct bool
}

const (
	hintTbody = "a browser puts rows inside a tbody even where the source has none, and so does Trawl; write "
	hintJSON  = `this is JSON, not HTML; use a path such as "$.items", or for HTML inside it { json = "$.html", then = "li" }`
)

func (s *Selector) insteadOfCSS(p *Page, items []item) string {
	parts := s.css.alternatives[0]
	if n := items[0].node; n != nil && len(parts) == 1 && parts[0].test(p, n) {
		return `the item itself is that element, and a field looks inside it; write "." for its text`
	}
	end := deadEnd{scope: items}
	at := len(parts) - 1
	for ; at > 0; at-- {
		if found := p.try(Field{CSS: parts[:at].String()}, items); len(found) > 0 {
			end.reached, end.scope = parts[:at].String(), found
			break
		}
	}
	end.step, end.direct = parts[at].text, parts[at].combinator == '>'
	if end.lacksTbody() {
		return hintTbody + fmt.Sprintf("%q", strings.TrimSpace(end.reached+" > tbody "+parts[at:].String()))
	}
	return end.describe(p)
}

// String writes the selector out again.
func (c complexSelector) String() string {
	var words []string
	for _, part := range c {
		if part.combinator > ' ' {
			words = append(words, string(part.combinator))
		}
		words = append(words, part.text)
	}
	return strings.Join(words, " ")
}

func (s *Selector) insteadOfXPath(p *Page, items []item) string {
	parts := splitXPath(splitXPath(s.field.XPath, '|')[0], '/')
	end := deadEnd{scope: items}
	at := len(parts) - 1
	for ; at > 0; at-- {
		start := strings.Join(parts[:at], "/")
		if parts[at-1] == "" || start == "." {
			continue
		}
		if found := p.try(Field{XPath: start}, items); len(found) > 0 {
			end.reached, end.scope = start, found
			break
		}
	}
	for at < len(parts)-1 && (parts[at] == "" || parts[at] == ".") {
		at++
	}
	end.step, end.direct = parts[at], at == 0 || parts[at-1] != ""
	if end.lacksTbody() {
		return hintTbody + fmt.Sprintf("%q", strings.Join(slices.Insert(parts, at, "tbody"), "/"))
	}
	if strings.HasPrefix(end.step, "@") {
		return attributesOf(end.scope)
	}
	return end.describe(p)
}

var (
	stepTag = regexp.MustCompile(`^[a-zA-Z][\w-]*`)
	// stepName finds .price, #results, @class='price' and contains(@class, 'price').
	stepName = regexp.MustCompile(`[.#]([\pL\pN_-]+)|@(?:class|id)\s*[=,]\s*["']([^"']+)["']`)
)

func (e deadEnd) tag() string { return strings.ToLower(stepTag.FindString(e.step)) }

func (e deadEnd) lacksTbody() bool {
	isTable := func(it item) bool { return it.node != nil && it.node.DataAtom == atom.Table }
	return e.direct && e.tag() == "tr" && slices.ContainsFunc(e.scope, isTable)
}

func (e deadEnd) describe(p *Page) string {
	place := "the item"
	switch first := e.scope[0]; {
	case first.page && p.isJSON(), first.json != nil:
		return hintJSON
	case e.reached != "":
		place = fmt.Sprintf("%q", e.reached)
	case first.page:
		place = "the page"
	case first.node != nil && first.node.Type == html.DocumentNode:
		place = "the HTML"
	}
	what := fmt.Sprintf("%s has no %s%q", place, display.If(e.direct, "child "), e.step)
	if near := e.nearName(p); near != "" {
		return fmt.Sprintf("%s; did you mean %s?", what, near)
	}
	there := e.elements(p, e.scope[:1])
	sameTag := slices.DeleteFunc(slices.Clone(there), func(n *html.Node) bool { return n.Data != e.tag() })
	if len(sameTag) > 0 {
		there = sameTag
	}
	var labels display.Counts
	for _, n := range there {
		labels.Add(label(n), 1)
	}
	var counted []string
	for _, name := range labels.Reasons() {
		counted = append(counted, fmt.Sprintf("%s (%d)", name, labels[name]))
	}
	return fmt.Sprintf("%s; it has %s", what, listOf(counted, "no elements"))
}

// elements returns those that the step could choose from in some items.
func (e deadEnd) elements(p *Page, items []item) (all []*html.Node) {
	const enough = 100_000
	for _, top := range p.nodesOf(items) {
		nodes := top.Descendants()
		if e.direct {
			nodes = top.ChildNodes()
		}
		for n := range nodes {
			if n.Type == html.ElementNode && n.DataAtom != atom.Html && n.DataAtom != atom.Head && n.DataAtom != atom.Body {
				all = append(all, n)
			}
		}
		if len(all) > enough {
			break
		}
	}
	return all
}

// nearName returns an element whose class or id is, or is like, one that the step asks for.
func (e deadEnd) nearName(p *Page) string {
	var names []string
	owners := map[string]*html.Node{}
	for _, n := range e.elements(p, e.scope) {
		id, _ := attribute(n, "id")
		class, _ := attribute(n, "class")
		for _, name := range strings.Fields(id + " " + class) {
			if owners[name] == nil {
				names, owners[name] = append(names, name), n
			}
		}
	}
	for _, m := range stepName.FindAllStringSubmatch(e.step, -1) {
		if near, ok := nearest(m[1]+m[2], names); ok && !strings.HasPrefix(e.step, label(owners[near])+":") {
			return label(owners[near])
		}
	}
	return ""
}

// nearest also takes a name that only adds to the one wanted, as generated names do.
func nearest(wanted string, names []string) (string, bool) {
	if near, ok := suggest.Nearest(wanted, names); ok {
		return near, true
	}
	at := slices.IndexFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(wanted)) })
	if at < 0 || len(wanted) < 3 {
		return "", false
	}
	return names[at], true
}

func (p *Page) nodesOf(items []item) (nodes []*html.Node) {
	for _, it := range items {
		if it.page && p.dom() != nil {
			nodes = append(nodes, p.dom())
		} else if it.node != nil {
			nodes = append(nodes, it.node)
		}
	}
	return nodes
}

func (s *Selector) insteadOfAttr(_ *Page, seen []item) string { return attributesOf(seen) }

func attributesOf(items []item) string {
	var names []string
	if n := items[0].node; n != nil {
		for _, a := range n.Attr {
			names = append(names, a.Key)
		}
	}
	return "the element has " + display.If(len(names) > 0, "the attributes ") + listOf(names, "no attributes")
}

// label writes an element as a selector would, such as "td#first.price".
func label(n *html.Node) string {
	const maxClasses = 3
	id, _ := attribute(n, "id")
	class, _ := attribute(n, "class")
	classes := strings.Fields(class)
	head := n.Data + display.If(id != "", "#"+id)
	return sample(strings.Join(append([]string{head}, classes[:min(len(classes), maxClasses)]...), "."))
}

// listOf joins the first few names.
func listOf(names []string, none string) string {
	const most = 12
	if len(names) == 0 {
		return none
	}
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, sample(name))
	}
	return strings.Join(shown, ", ") + display.If(len(names) > most, fmt.Sprintf(" and %d more", len(names)-most))
}
