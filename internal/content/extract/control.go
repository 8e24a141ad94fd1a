package extract

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Control returns the first element that a field's css or xpath selects on the page, if
// the field would take that element's link as it is. An XPath that ends in @href stands
// for an element with that link alone.
func (s *Selector) Control(p *Page) *html.Node {
	f := s.field
	if !s.wantsLink || s.readsJSON || f.Param != "" || f.HTML || f.Attr != "" && f.Attr != "href" || f.reworksText() {
		return nil
	}
	finder := *s
	finder.finder, finder.field.Attr = true, ""
	found := p.find(&finder, item{page: true})
	switch {
	case len(found) == 0:
		return nil
	case found[0].node != nil:
		return found[0].node
	}
	return &html.Node{Type: html.ElementNode, Data: "a", DataAtom: atom.A, Attr: []html.Attribute{{Key: "href", Val: found[0].text}}}
}

// Input returns what the page was made from.
func (p *Page) Input() Input { return p.in }

// Member is a value near the top of a JSON reply.
type Member struct {
	// Path has the names that lead to it, such as "$.data.total".
	Path string
	// Text is a plain value, "[]" for an array and "{}" for an object.
	Text string
}

// Members returns those of a JSON reply, down to a depth and outside its arrays. It is nil for any other page.
func (p *Page) Members(depth int) (members []Member) {
	if p.isMarkup() {
		return nil
	}
	values := p.values
	if !p.hasJSON {
		values, _ = parseDocuments(p.source()) // no rule needs it to be JSON, so the page does not fail
	}
	var add func(path string, v *jsonValue, depth int)
	add = func(path string, v *jsonValue, depth int) {
		m := Member{path, v.text}
		switch v.kind {
		case jsonArray:
			m.Text = "[]"
		case jsonObject:
			m.Text = "{}"
			for i := 0; depth > 0 && i < len(v.items); i++ {
				add(path+"."+v.items[i].key, &v.items[i], depth-1)
			}
		}
		members = append(members, m)
	}
	if len(values) > 0 {
		add("$", &values[0], depth)
	}
	return members
}

// Source returns the page's text as it is written, in UTF-8.
func (p *Page) Source() string { return p.source() }

// FirstItem returns the element of the page's first item, or nil if the items are no elements.
func (r *Result) FirstItem() *html.Node {
	if r.block == nil {
		return nil
	}
	if items, _ := r.block.items(r.page); len(items) > 0 {
		return items[0].node
	}
	return nil
}
