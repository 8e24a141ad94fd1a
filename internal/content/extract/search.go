package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"example.com/trawl/internal/store/dynrow"
)

// An item is what a step finds: the page, an element, a JSON value, or else text.
type item struct {
	page bool
	node *html.Node
	json *jsonValue
	text string
	// flaw says why text, though it is where the rule points, cannot be read.
	flaw string
}

// String returns the text of an item that is no element.
func (it item) String() string {
	if it.json != nil {
		return it.json.String()
	}
	return it.text
}

// A search takes one item through a selector's steps. Each step passes its
// matches to the next one by one, and returns false once no more are wanted, so
// a field with one value costs only the way to its first match.
type search struct {
	*Selector
	page  *Page
	all   bool
	found []item
}

// find returns the matches of s in an item. They are valid until the next call.
func (p *Page) find(s *Selector, in item) []item {
	if s.holder != nil {
		return p.findEmbedded(s, in)
	}
	q := p.newSearch(s)
	switch {
	case s.ofURL:
		q.cut(p.in.URL)
	case in.page:
		q.wholePage()
	case in.node != nil:
		q.within(in.node)
	case in.json != nil && s.script == nil:
		q.document(in.json)
	case in.json != nil:
		q.text(in.json.String())
	default:
		q.text(in.text)
	}
	return q.found
}

func (p *Page) newSearch(s *Selector) *search {
	p.search = search{Selector: s, page: p, all: s.finder || s.field.Type == dynrow.List, found: p.search.found[:0]}
	return &p.search
}

func (q *search) wholePage() {
	p := q.page
	switch {
	case q.readsMarkup() || (q.script != nil || q.field.JSONLD != "") && p.isMarkup() || !q.readsJSON && q.regex == nil:
		if root := p.dom(); root != nil {
			q.within(root)
		}
	case q.readsJSON && q.script == nil:
		q.documents(p.json())
	default:
		q.text(p.source())
	}
}

func (q *search) within(n *html.Node) {
	switch {
	case q.css != nil:
		q.css.each(q, n)
	case q.xpath != nil:
		q.xpath.each(q, n)
	default:
		q.element(n)
	}
}

func (q *search) element(n *html.Node) bool {
	f := &q.field
	switch {
	case f.Attr != "":
		value, ok := attribute(n, f.Attr)
		return !ok || q.text(value)
	case f.HTML:
		inner, err := innerHTML(n)
		if err != nil {
			return q.emit(item{text: inner, flaw: "the element cannot be written as HTML"})
		}
		return q.text(inner)
	case (q.script != nil || f.JSONLD != "") && n.DataAtom != atom.Script && !q.page.isXML():
		return q.scripts(n)
	case q.readsJSON:
		return q.text(rawText(n))
	case q.finder && q.findsElements():
		return q.emit(item{node: n})
	case q.wantsLink:
		if link, ok := linkOf(n); ok {
			return q.text(link)
		}
		if n.DataAtom == atom.A { // its words are no link
			return q.text("")
		}
	}
	return q.text(q.page.visibleText(n))
}

func (q *search) scripts(n *html.Node) bool {
	for c := n.FirstChild; c != nil; c = following(c, n) {
		if c.DataAtom != atom.Script {
			continue
		}
		if kind, _ := attribute(c, "type"); q.script == nil && !strings.Contains(strings.ToLower(kind), "ld+json") {
			continue
		}
		if !q.text(rawText(c)) {
			return false
		}
	}
	return true
}

func (q *search) text(s string) bool {
	switch {
	case q.script != nil:
		return q.assigned(s)
	case !q.readsJSON:
		return q.cut(s)
	case strings.TrimSpace(s) == "":
		return true
	}
	values, err := q.page.parsed(literalKey{text: s}, func() ([]jsonValue, error) { return parseDocuments(s) })
	if err != nil {
		return q.emit(item{text: s, flaw: "not JSON: " + err.Error()})
	}
	return q.documents(values)
}

// assigned goes on with the values that the code gives to the script's name.
func (q *search) assigned(code string) bool {
	values, err := q.page.parsed(literalKey{q.field.Script, code}, func() ([]jsonValue, error) { return parseAssigned(code, q.script) })
	return q.documents(values) && (err == nil || q.emit(item{text: code, flaw: "the script's value cannot be read: " + err.Error()}))
}

func (q *search) documents(values []jsonValue) bool {
	for i := range values {
		if !q.document(&values[i]) {
			return false
		}
	}
	return true
}

func (q *search) document(v *jsonValue) bool {
	if q.field.JSONLD == "" {
		return q.follow(v)
	}
	return v.walk(func(v *jsonValue) bool { return !v.hasType(q.field.JSONLD) || q.follow(v) })
}

func (q *search) follow(v *jsonValue) bool {
	if q.path == nil {
		return q.reached(v)
	}
	return walkPath(q.path.steps, v, q.reached)
}

// reached takes a value that the path ends at. Where several are wanted, an
// array stands for its elements, unless the path has picked it as one of many.
func (q *search) reached(v *jsonValue) bool {
	if v.kind != jsonArray || !q.all || q.finder && q.path != nil && q.path.endsInMany() {
		return q.value(v)
	}
	for i := range v.items {
		if !q.value(&v.items[i]) {
			return false
		}
	}
	return true
}

func (q *search) value(v *jsonValue) bool {
	switch {
	case v.kind == jsonNull && q.all:
		return true
	case q.field.Param != "" || q.regex != nil || q.field.reworksText() && v.kind != jsonCode:
		return q.cut(v.String())
	case v.kind == jsonCode:
		return q.emit(item{text: v.text, flaw: "code, not a value"})
	}
	return q.emit(item{json: v})
}

// emit records a match, and reports whether more are wanted. For a field with one
// value, a flawed match is kept only until a sound one is found: most of a page's
// scripts, for example, are not the JSON that a rule wants.
func (q *search) emit(it item) bool {
	if len(q.found) == 1 && q.found[0].flaw != "" && !q.all {
		if it.flaw != "" {
			return true
		}
		q.found = q.found[:0]
	}
	q.found = append(q.found, it)
	return q.all || it.flaw != ""
}
