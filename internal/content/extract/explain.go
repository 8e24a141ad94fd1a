package extract

import (
	"fmt"
	"slices"
	"strings"
)

// Miss says of a rule that gave nothing which step failed, and what is there instead.
type Miss struct {
	// Rule is "each", or the name of a field.
	Rule string `json:"rule"`
	Why  string `json:"why"`
}

// Misses explains the rules that gave nothing on the page, whose body must still be there.
// It runs them again step by step, so it is for a person's trial and not for a crawl.
func (r *Result) Misses() (misses []Miss) {
	b, p := r.block, r.page
	if b == nil {
		return nil
	}
	items, _ := b.items(p)
	if len(items) == 0 {
		return []Miss{{Rule: "each", Why: p.explain(b.each, wholePage)}}
	}
	for i, f := range b.fields {
		isExplained := slices.ContainsFunc(r.Problems, func(q Problem) bool { return q.Field == f.field.Name && q.Sample != "" })
		if r.Filled[i] > 0 || isExplained {
			continue
		}
		scope := items[:min(len(items), maxProbed)]
		if f.ofPage {
			scope = wholePage
		}
		misses = append(misses, Miss{Rule: f.field.Name, Why: p.explain(f.Selector, scope)})
	}
	return misses
}

// Explain says why a field matches nothing on the whole page. It returns "" if it has a match.
func (s *Selector) Explain(p *Page) string {
	if slices.ContainsFunc(p.find(s, item{page: true}), isSound) {
		return ""
	}
	return p.explain(s, wholePage)
}

// maxProbed is how many items are looked at for an explanation.
const maxProbed = 200

var wholePage = []item{{page: true}}

func isSound(it item) bool { return it.flaw == "" }

// A probe is one step of a field, to be tried with those before it.
type probe struct {
	key, text string
	add       func(*Field)
	// instead describes what the steps before found, in which this one finds nothing.
	instead func(s *Selector, p *Page, seen []item) string
}

// String quotes the step as a job file would, where single quotes keep backslashes.
func (step probe) String() string {
	if strings.ContainsAny(step.text, `\"`) {
		return step.key + " '" + step.text + "'"
	}
	return step.key + ` "` + step.text + `"`
}

func probesOf(f Field) []probe {
	return []probe{
		{"css", f.CSS, func(to *Field) { to.CSS = f.CSS }, (*Selector).insteadOfCSS},
		{"xpath", f.XPath, func(to *Field) { to.XPath = f.XPath }, (*Selector).insteadOfXPath},
		{"attr", f.Attr, func(to *Field) { to.Attr = f.Attr }, (*Selector).insteadOfAttr},
		{"script", f.Script, func(to *Field) { to.Script = f.Script }, (*Selector).insteadOfScript},
		{"jsonld", f.JSONLD, func(to *Field) { to.JSONLD = f.JSONLD }, (*Selector).insteadOfJSONLD},
		{"json", f.JSON, func(to *Field) { to.JSON = f.JSON }, (*Selector).insteadOfJSON},
		{"param", f.Param, func(to *Field) { to.Param, to.Charset = f.Param, f.Charset }, (*Selector).insteadOfParam},
		{"regex", f.Regex, func(to *Field) { to.Regex, to.HTML, to.StripTags = f.Regex, f.HTML, f.StripTags }, (*Selector).insteadOfRegex},
	}
}

// explain finds the first step of s that matches nothing in any of the items.
func (p *Page) explain(s *Selector, items []item) string {
	defer func(err error) { p.err = err }(p.err) // a probe must not fail the page
	if s.holder != nil {
		var roots []item
		for _, it := range p.findAll(s.holder, items) {
			if root, err := p.fragment(it.String()); err == nil && isSound(it) {
				roots = append(roots, item{node: root})
			}
		}
		if roots == nil {
			return p.explain(s.holder, items)
		}
		inner := *s
		inner.holder = nil
		return "then: " + p.explain(&inner, roots)
	}
	so, seen := Field{From: s.field.From}, items
	for _, step := range probesOf(s.field) {
		if step.text == "" {
			continue
		}
		step.add(&so)
		found := p.try(so, items)
		if slices.ContainsFunc(found, isSound) {
			seen = slices.DeleteFunc(found, func(it item) bool { return !isSound(it) })
			continue
		}
		if len(found) > 0 {
			return fmt.Sprintf("%s fails on %q: %s", step, sample(found[0].text), found[0].flaw)
		}
		return fmt.Sprintf("%s matches nothing: %s", step, step.instead(s, p, seen))
	}
	return s.whyEmpty(p, seen)
}

// try returns what some of a field's steps find. They leave elements as they are.
func (p *Page) try(steps Field, items []item) []item {
	s, err := CompileField(steps)
	if err != nil {
		return nil
	}
	s.finder = true
	return p.findAll(s, items)
}

func (p *Page) findAll(s *Selector, items []item) (found []item) {
	for _, it := range items {
		if found = append(found, p.find(s, it)...); len(found) >= maxProbed {
			break
		}
	}
	return found
}

// whyEmpty explains a field whose every step has a match.
func (s *Selector) whyEmpty(p *Page, seen []item) string {
	first := seen[0]
	switch {
	case s.template.namesFields():
		return "a value that the template needs is missing"
	case first.node != nil && s.wantsLink:
		return fmt.Sprintf("the first match, %s, has no link; %s", label(first.node), attributesOf(seen))
	case first.node != nil && p.visibleText(first.node) == "":
		return fmt.Sprintf("the first match, %s, has no text; %s", label(first.node), attributesOf(seen))
	case s.field.reworksText():
		return fmt.Sprintf("nothing is left of %q after strip_tags, replace and split", sample(p.textOf(first)))
	}
	return "the first match is empty"
}

// textOf returns the text that a regex would see in an item.
func (p *Page) textOf(it item) string {
	switch {
	case it.page:
		return p.source()
	case it.node != nil:
		return p.visibleText(it.node)
	}
	return it.String()
}

func (s *Selector) insteadOfRegex(p *Page, seen []item) string {
	text := p.textOf(seen[0])
	switch n := seen[0].node; {
	case s.ofURL && s.field.Param == "":
		text = p.in.URL
	case n != nil && s.field.HTML:
		text, _ = innerHTML(n) // a part of it will do
	}
	if s.field.StripTags {
		text, _ = p.withoutTags(text)
	}
	return fmt.Sprintf("the text is %q", sample(text))
}

func (s *Selector) insteadOfParam(p *Page, seen []item) string {
	link := seen[0].String()
	if s.ofURL {
		link = p.in.URL
	} else if n := seen[0].node; n != nil {
		link, _ = linkOf(n)
	}
	if link == "" {
		return "there is no link; " + attributesOf(seen)
	}
	return fmt.Sprintf("the link is %q", sample(link))
}

// Match is something that a selector finds, for a person to look at.
type Match struct {
	// Element is a tag with its id and classes, such as "td.price". It is "" for an attribute or a text.
	Element string `json:"element,omitempty"`
	Text    string `json:"text"`
	Link    string `json:"link,omitempty"`
}

// Matches returns all that a field's steps find on the whole page.
func (s *Selector) Matches(p *Page) []Match {
	finder := *s
	finder.finder = true
	matches := []Match{}
	for _, it := range p.find(&finder, item{page: true}) {
		m := Match{Text: clean(strings.Clone(p.textOf(it)))}
		if it.node != nil {
			m.Element = label(it.node)
			if href, ok := linkOf(it.node); ok {
				m.Link = href
			}
		}
		if isSound(it) {
			matches = append(matches, m)
		}
	}
	return matches
}
