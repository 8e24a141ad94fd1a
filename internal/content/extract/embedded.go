package extract

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/store/dynrow"
)

// placeKeys are the keys of the steps that place returns.
var placeKeys = []string{"css", "xpath", "attr", "html", "script", "jsonld", "json"}

// place returns the steps that say where a value is, without those that cut it out or convert it.
func (f *Field) place() Field {
	return Field{CSS: f.CSS, XPath: f.XPath, Attr: f.Attr, HTML: f.HTML, Script: f.Script, JSONLD: f.JSONLD, JSON: f.JSON}
}

// compileEmbedded compiles a field with then as two selectors: one finds the
// texts that hold HTML, and the other does the rest in each of them.
func compileEmbedded(f Field) (*Selector, error) {
	outer := f.place()
	outer.Name, outer.From, outer.Source, outer.Type = f.Name, f.From, f.Source, dynrow.List
	holder, err := CompileField(outer)
	if err != nil {
		return nil, err
	}
	then := f.Then
	if f.From == fromURL || then.CSS+then.XPath == "" {
		return nil, holder.fail("then", errors.New(`then selects in the HTML that a value holds, as in { json = "$.html", then = "li" }`))
	}
	inner := f
	inner.Then = nil
	inner.CSS, inner.XPath, inner.Attr, inner.HTML = then.CSS, then.XPath, then.Attr, then.HTML
	inner.Script, inner.JSONLD, inner.JSON = then.Script, then.JSONLD, then.JSON
	s, err := compileSteps(inner)
	if err != nil {
		return nil, err
	}
	s.holder = holder
	return s, nil
}

// findEmbedded is find for a selector that has a holder.
func (p *Page) findEmbedded(s *Selector, in item) []item {
	holders := slices.Clone(p.find(s.holder, in))
	q := p.newSearch(s)
	for _, it := range holders {
		root, err := p.fragment(it.String())
		switch {
		case it.flaw != "":
			q.emit(it)
		case err != nil:
			q.emit(item{text: it.String(), flaw: flawNotHTML})
		default:
			q.within(root)
		}
		if !q.all && len(q.found) > 0 && q.found[0].flaw == "" {
			break
		}
	}
	return q.found
}

const flawNotHTML = "the HTML in it cannot be read"

// fragment parses the HTML that a value holds. Several fields are likely to read the same.
func (p *Page) fragment(text string) (*html.Node, error) {
	if root, ok := p.fragments[text]; ok {
		return root, nil
	}
	root, err := parseHTML([]byte(text))
	if err == nil && len(text) >= worthKeeping {
		remember(&p.fragments, text, root)
	}
	return root, err
}

// withoutTags returns what a reader would see of a piece of HTML.
func (p *Page) withoutTags(text string) (string, error) {
	if !strings.ContainsAny(text, "<&") {
		return collapse(text), nil
	}
	root, err := parseHTML([]byte(text))
	if err != nil {
		return "", err
	}
	return p.visibleText(root), nil
}

var bareRows = regexp.MustCompile(`(?is)^\s*(?:<!--.*?-->\s*)*<(tr|tbody|thead)[\s>]`)

func parseHTML(text []byte) (*html.Node, error) {
	var r io.Reader = bytes.NewReader(text)
	// A reply that a script would put into a table. Outside one, HTML drops the tags of rows.
	if bareRows.Match(text[:min(len(text), 4096)]) {
		r = io.MultiReader(strings.NewReader("<table>"), r)
	}
	return html.ParseWithOptions(r, html.ParseOptionEnableScripting(false))
}
