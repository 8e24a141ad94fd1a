package lists

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/store/dynrow"
)

var (
	dataWords  = tree.Pattern(` (author|date|price|comment|category|size|status|source|brand) `)
	hasClock   = tree.Pattern(`\d:\d\d`)
	loneNumber = tree.Pattern(`^[^\pL\d\p{Sc}+-]*` + firstNumber + `$`)
)

// addText adds the column of a slot's text.
func (t *template) addText(s *slot, title string, many bool) {
	texts := s.values(tree.Text)
	if !slices.ContainsFunc(texts, func(text string) bool { return tree.Weight(text) > 0 }) {
		return
	}
	if isConstant(texts) && !t.isExample(texts) && !t.isConstantData(s, title, texts[0]) {
		return
	}
	css, ok := t.address(s, many)
	if !ok {
		return
	}
	c := draft.Column{Field: extract.Field{CSS: css}, Label: title, Hint: s.hint()}
	c.StripTags = s.present()[0].DataAtom == 0 && slices.ContainsFunc(texts, htmlTag().MatchString) // a feed's description
	if many {
		c.Type = dynrow.List
		t.columns = append(t.columns, c)
		return
	}
	t.textOf[s] = len(t.columns)
	if s.tag == "a" || s.isProse() && len(labelsIn(texts)) < 2 || tree.IsHeading(s.present()[0]) {
		t.addWhole(s, c)
		return
	}
	t.addParts(c, texts)
	if title == "" && len(s.worded()) == 0 {
		t.addFacts(c, texts)
	}
}

// isConstantData reports whether a text that is the same in every record is data, and not a button or a label.
func (t *template) isConstantData(s *slot, title, text string) bool {
	hrefs := s.values(tree.Href)
	isButton := s.tag == "a" && (hrefs == nil || title == "" && !isConstant(hrefs) && !hasDigit(text))
	if isButton || actionWords().MatchString(text) || actionWords().MatchString(title) {
		return false
	}
	isTime := hasClock().MatchString(text) || columns.HasDate(text)
	return title != "" || !t.wholePages && (isTime || dataWords().MatchString(" "+s.hint()+" "))
}

// addWhole adds a text that is not to be cut up. Where the page shortens it, a title attribute may have it all.
func (t *template) addWhole(s *slot, c draft.Column) {
	if worded := s.worded(); len(worded) == 1 && len(s.ownTexts()) == 0 && !s.isShortened() {
		s = worded[0] // the link in a heading
	}
	if s.isShortened() {
		if css, ok := t.address(s, false); ok {
			c.CSS, c.Attr = css, "title"
		}
	}
	t.columns = append(t.columns, c)
}

// isShortened reports whether some of a slot's texts end in dots, and each is the start of its title attribute.
func (s *slot) isShortened() bool {
	isCut := func(text string) bool { return strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…") }
	lacksWhole := func(n *html.Node) bool {
		return !strings.HasPrefix(tree.Attr(n, "title"), strings.TrimRight(tree.Text(n), ".… "))
	}
	return slices.ContainsFunc(s.values(tree.Text), isCut) && !slices.ContainsFunc(s.present(), lacksWhole)
}

// addOwnText adds the bare text that lies between a slot's children.
func (t *template) addOwnText(s *slot, own []string) {
	if s.parent == nil && s.beside == "" && len(labelsIn(own)) == 0 {
		t.addParts(draft.Column{Field: extract.Field{XPath: "./text()[normalize-space()]"}}, s.values(firstText))
		return
	}
	css, ok := t.address(s, false)
	if !ok {
		return
	}
	c, texts := draft.Column{Field: extract.Field{CSS: css}, Hint: s.hint()}, s.values(tree.Text)
	// A number before another, as in "4.2 <span>(80 reviews)</span>", is a value of its own.
	if rest, ok := strings.CutPrefix(texts[0], own[0]+" "); ok && hasDigit(rest) && allMatch(loneNumber(), own) {
		c.Regex = firstNumber
	}
	t.addParts(c, texts)
}

func firstText(n *html.Node) string {
	for c := range n.ChildNodes() {
		if text := strings.TrimSpace(c.Data); c.Type == html.TextNode && text != "" {
			return text
		}
	}
	return ""
}
