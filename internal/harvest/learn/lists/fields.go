package lists

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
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
	case t.addSplitDate(s, title) || t.addStars(s, title):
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
		isRare := len(nodes)*2 <= len(t.items) && title == ""
		return isRare || tree.IsControl(nodes[0]) || isFurniture(nodes[0]) || neighbourLabel().MatchString(title)
	}
	return len(nodes)*5 < len(t.items) && title == "" || tree.IsControl(nodes[0])
}

// visitParts adds the columns of a slot's children, and that of the text between them.
func (t *template) visitParts(s *slot, title string, titles []string) {
	if s.tag == "a" {
		t.links = append(t.links, s)
	}
	own := s.ownTexts()
	hasOwn := len(own)*2 > len(s.present()) && (!isConstant(own) || hasClock().MatchString(own[0]) || hasDigit(own[0]) && title != "")
	if s.isOneValue() || hasOwn && s.parent != nil && (title != "" || s.tag == "a" || t.wholePages) {
		t.addText(s, title, false)
		t.collectLinks(s, true)
		if t.wholePages && title == "" {
			t.visitNamed(s)
		}
		return
	}
	if hasOwn {
		t.addOwnText(s, own)
	}
	switch worded := s.worded(); {
	case len(worded) > 3:
		title = "" // it cannot be the name of them all
	case len(worded) == 1 && title == "" && isConstant(own) && allMatch(loneNumber(), worded[0].values(tree.Text)):
		title = countName(own[0])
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

// visitNamed adds the parts of a line that say what they are, as the author in a byline does.
func (t *template) visitNamed(line *slot) {
	for _, c := range line.children {
		if len(c.children) == 0 && (c.tag == "time" || dataWords().MatchString(" "+c.hint()+" ") && c.hint() != line.hint()) {
			t.visit(c, "", nil)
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
