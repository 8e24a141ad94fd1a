package lists

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/store/dynrow"
)

// template turns the slots of some records into columns.
type template struct {
	items    []*html.Node
	item     *slot
	examples []string
	// wholePages says that the items are the bodies of detail pages.
	wholePages bool
	columns    []draft.Column
	// links are the slots of all links, and textOf the columns of the slots whose whole text is one.
	links  []*slot
	textOf map[*slot]int
}

// A record with more columns than this, or with deeper ones, is mostly noise.
const maxColumns, maxDepth = 60, 30

// columns returns the fields of a group's records.
func (g *group) columns(examples []string) []draft.Column {
	t := &template{items: sampleOf(fullRows(g.items)), examples: examples, textOf: map[*slot]int{}}
	t.item = &slot{nodes: t.items, tag: t.items[0].Data}
	t.visit(t.item, "", titlesOf(rowOf(t.items[0])))
	if g.trailed {
		var texts []string
		for _, n := range t.items {
			texts = append(texts, g.textAfter(n))
		}
		t.addParts(draft.Column{Field: extract.Field{XPath: "./following-sibling::text()[1]"}}, texts)
	}
	beside := ""
	for i := range g.run {
		part := &slot{nodes: make([]*html.Node, len(t.items))}
		for record, n := range t.items {
			if tail := g.tail(n); i < len(tail) {
				part.nodes[record] = tail[i]
			}
		}
		if part.tag = commonest(part.values(tree.Tag)); part.tag == "" {
			break
		}
		beside = strings.TrimSpace(beside + " + " + part.tag)
		part.beside = beside
		t.visit(part, "", nil)
	}
	t.addDay()
	t.addLinks()
	t.addID()
	return t.columns
}

// visit adds the columns of a slot. title is what a header or a label calls it, and titles are those of its children.
func (t *template) visit(s *slot, title string, titles []string) {
	nodes := s.present()
	first, texts := nodes[0], s.values(tree.Text)
	if s.label.text != "" && (s.label.before || title == "") {
		title = s.label.text
	}
	if t.skips(s, title, texts) {
		return
	}
	isLeaf := tree.IsHeading(first) && tree.Find(first, "time") == nil || s.parent != nil && s.isProse()
	s.grow()
	switch {
	case tree.Is(first, "img"):
		t.addImage(s, title)
	case tree.Is(first, "link") && len(texts) == 0: // an Atom entry's
		t.links = append(t.links, s)
	case tree.Is(first, "tbody") && len(titles) > 0:
		t.visit(s.children[0], "", titles)
	case len(texts) > 0 && t.addAttribute(s, title):
	case t.addSplitDate(s, title):
	case s.repeats() || strings.HasSuffix(tree.Attr(first, "rel"), "tag"):
		if s == s.twins()[0] {
			t.addText(s, title, true)
		}
	case isLeaf || s.isPlain():
		t.addText(s, title, false)
		t.collectLinks(s, !s.isProse())
	default:
		t.visitParts(s, title, titles)
	}
}

func (t *template) skips(s *slot, title string, texts []string) bool {
	nodes := s.present()
	switch {
	case len(t.columns) >= maxColumns || s.depth > maxDepth:
		return true
	case s.parent == nil || t.isExample(texts):
		return false
	case t.wholePages:
		return len(nodes)*2 <= len(t.items) && title == "" || tree.IsControl(nodes[0]) || isFurniture(nodes[0])
	}
	return len(nodes)*5 < len(t.items) && title == "" || tree.IsControl(nodes[0])
}

// visitParts adds the columns of a slot's children, and that of the text between them.
func (t *template) visitParts(s *slot, title string, titles []string) {
	if s.tag == "a" {
		t.links = append(t.links, s)
	}
	own := s.ownTexts()
	hasOwn := len(own)*2 > len(s.present()) && (!isConstant(own) || hasClock.MatchString(own[0]) || hasDigit(own[0]) && title != "")
	if s.isOneValue() || hasOwn && s.parent != nil && (title != "" || s.tag == "a" || t.wholePages) {
		t.addText(s, title, false)
		t.collectLinks(s, true)
		return
	}
	if hasOwn {
		t.addOwnText(s, own)
	}
	if len(s.worded()) > 3 {
		title = "" // it cannot be the name of them all
	}
	if parts := strings.Split(title, "/"); len(parts) > 1 && len(parts) == len(s.children) {
		titles = parts // as in "Replies/Views"
	}
	for i, c := range s.children {
		inherited := title
		switch {
		case i < len(titles):
			inherited = titles[i]
		case i > 0 && len(c.present())*2 < len(s.children[0].present()) && s.children[0].values(tree.Text) != nil:
			inherited = "" // a badge beside the value
		case title == "" && i > 0 && s.children[i-1].namesNext():
			inherited = s.children[i-1].values(tree.Text)[0]
		}
		if len(titles) > 0 || !c.isLabel() {
			t.visit(c, inherited, nil)
		}
	}
}

// collectLinks notes the link that a slot is, and with deep those in it.
func (t *template) collectLinks(s *slot, deep bool) {
	if s.tag == "a" {
		t.links = append(t.links, s)
		return
	}
	for _, c := range s.children {
		if deep {
			c.grow()
			t.collectLinks(c, true)
		}
	}
}

func (t *template) isExample(texts []string) bool {
	isShown := func(example string) bool { return showsAll(strings.Join(texts, " "), []string{example}) }
	return slices.ContainsFunc(t.examples, isShown)
}

var (
	dataWords = regexp.MustCompile(` (author|date|price|comment|category|size|status|source|brand) `)
	hasClock  = regexp.MustCompile(`\d:\d\d`)
)

// addText adds the column of a slot's text. The same text in every record is a button
// or a label, unless something says that it is data.
func (t *template) addText(s *slot, title string, many bool) {
	texts := s.values(tree.Text)
	if !slices.ContainsFunc(texts, func(text string) bool { return tree.Weight(text) > 0 }) {
		return
	}
	if isConstant(texts) && !t.isExample(texts) {
		isTime := hasClock.MatchString(texts[0]) || columns.HasDate(texts[0])
		isData := title != "" || !t.wholePages && (isTime || dataWords.MatchString(" "+s.hint()+" "))
		if !isData || actionWords.MatchString(texts[0]) || actionWords.MatchString(title) ||
			s.tag == "a" && s.values(tree.Href) == nil {
			return
		}
	}
	css, ok := t.address(s, many)
	if !ok {
		return
	}
	c := draft.Column{Field: extract.Field{CSS: css}, Label: title, Hint: s.hint()}
	c.StripTags = s.present()[0].DataAtom == 0 && slices.ContainsFunc(texts, htmlTag.MatchString) // a feed's description
	if many {
		c.Type = dynrow.List
		t.columns = append(t.columns, c)
		return
	}
	t.textOf[s] = len(t.columns)
	if s.tag == "a" || s.isProse() && len(labelsIn(texts)) < 2 || tree.IsHeading(s.present()[0]) {
		t.addWhole(s, c, texts)
		return
	}
	t.addParts(c, texts)
}

// addWhole adds a text that is not to be cut up. Where the page shortens it, a title attribute may have it all.
func (t *template) addWhole(s *slot, c draft.Column, texts []string) {
	isCut := func(text string) bool { return strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…") }
	lacksWhole := func(n *html.Node) bool {
		return !strings.HasPrefix(tree.Attr(n, "title"), strings.TrimRight(tree.Text(n), ".… "))
	}
	if slices.ContainsFunc(texts, isCut) && !slices.ContainsFunc(s.present(), lacksWhole) {
		c.Attr = "title"
	}
	t.columns = append(t.columns, c)
}

// addOwnText adds the bare text that lies between a slot's children.
func (t *template) addOwnText(s *slot, own []string) {
	if s.parent == nil && s.beside == "" && len(labelsIn(own)) == 0 {
		t.addParts(draft.Column{Field: extract.Field{XPath: "./text()[normalize-space()]"}}, s.values(firstText))
		return
	}
	if css, ok := t.address(s, false); ok {
		t.addParts(draft.Column{Field: extract.Field{CSS: css}, Hint: s.hint()}, s.values(tree.Text))
	}
}

func firstText(n *html.Node) string {
	for c := range n.ChildNodes() {
		if text := strings.TrimSpace(c.Data); c.Type == html.TextNode && text != "" {
			return text
		}
	}
	return ""
}
