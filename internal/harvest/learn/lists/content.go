package lists

import (
	"slices"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/tree"
)

var proseWords = tree.Pattern(` (content|body|message|text|excerpt|summary|description|desc|abstract|` +
	`cooked|comment|article|editor|md) `)

// isProse reports whether a slot holds running text, whose paragraphs and links are no fields.
func (s *slot) isProse() bool {
	const sentence = 60
	nodes := s.present()
	own, paragraphs, others := 0, map[int]bool{}, 0
	for _, n := range nodes {
		own += tree.Weight(tree.OwnText(n))
		count := 0
		for _, c := range tree.Children(n) {
			if tree.Is(c, "p") && labelOf(c) == (label{}) && (len(tree.Marks(c)) == 0 || len(tree.Children(n)) > 6) {
				count++
			} else if !tree.Is(c, "ul", "ol", "blockquote", "pre", "br", "figure") && tree.Text(c) != "" {
				others++
			}
		}
		paragraphs[count] = true
	}
	// Paragraphs are fields if every record has as many, unless the class says otherwise.
	hasParagraphs := len(paragraphs) > 1 || !paragraphs[0] && proseWords().MatchString(tree.Hints(nodes[0]))
	return own >= sentence*len(nodes) || isArticle(nodes) || hasParagraphs && others < len(nodes)
}

// isArticle reports whether elements are mostly long paragraphs, whatever lies between those.
func isArticle(nodes []*html.Node) bool {
	const long = 200
	inParagraphs, count, all := 0, 0, 0
	for _, n := range nodes {
		for _, c := range tree.Children(n) {
			if tree.Is(c, "p") && labelOf(c) == (label{}) {
				inParagraphs += tree.Weight(tree.Text(c))
				count++
			}
		}
	}
	if count <= len(nodes) || inParagraphs < long*len(nodes) {
		return false
	}
	for _, n := range nodes {
		if len(tree.Select("h1, h2 > a[href], h3 > a[href]", n)) > 0 {
			return false
		}
		all += tree.Weight(tree.Text(n))
	}
	return inParagraphs*2 > all
}

// repeats reports whether records have different numbers of this element, as they have of tags or authors.
func (s *slot) repeats() bool {
	twins := s.twins()
	if tree.Is(s.present()[0], "td", "th") || len(twins[len(twins)-1].present()) >= len(twins[0].present()) {
		return false
	}
	// Numbers and dates among them show that each has a meaning of its own.
	numbers, all := 0, 0
	for _, twin := range twins {
		for _, text := range twin.values(tree.Text) {
			if all++; hasDigit(text) {
				numbers++
			}
		}
	}
	return numbers*5 < all || len(twins) > 4 || s.tag == "p"
}

// isPlain reports whether a slot's text is one value: it has no parts but for highlights, or is all in one link.
func (s *slot) isPlain() bool {
	worded := s.worded()
	if s.hasImageOrTime() && len(s.ownTexts()) == 0 {
		return false
	}
	if s.isAmount() {
		return true
	}
	hasWords := len(s.ownTexts())*2 > len(s.present())
	return !slices.ContainsFunc(worded, func(c *slot) bool {
		n := c.present()[0]
		isHighlight := isFormatting(n) && len(c.marks) == 0 || highlight().MatchString(tree.Hints(n))
		return !isHighlight || !hasWords && len(worded) > 1 && s.tag != "a" || tree.Find(n, "a") != nil
	})
}

var amount = tree.Pattern(`^\p{Sc}? ?\d[\d,.]* ?[万亿]元?$`)

// isAmount reports whether a slot is a number in one element, and the 万 that multiplies it in another.
func (s *slot) isAmount() bool {
	worded, texts := s.worded(), s.values(tree.Text)
	return len(worded) == 2 && !hasDigit(worded[1].values(tree.Text)[0]) && allMatch(amount(), texts)
}

// worded returns the children of a slot that have text.
func (s *slot) worded() []*slot {
	return slices.DeleteFunc(slices.Clone(s.children), func(c *slot) bool { return len(c.values(tree.Text)) == 0 })
}

var highlight = tree.Pattern(`highlight|searchmatch| (hl|hit|match|keyword|kw|red) `)

// ownTexts returns the bare text of the slot's elements, where it has a letter or a digit.
func (s *slot) ownTexts() []string {
	return slices.DeleteFunc(s.values(tree.OwnText), func(text string) bool { return tree.Weight(text) == 0 })
}

// isOneValue reports whether a slot is a cell with a single value, which in some records may be a link and in others not.
func (s *slot) isOneValue() bool {
	worded := s.worded()
	if s.tag != "td" || len(worded) != 1 || worded[0].tag != "a" || worded[0].repeats() || worded[0].attributes("title") != nil {
		return s.tag == "td" && len(s.ownTexts()) > 0 && !isConstant(s.ownTexts())
	}
	return !s.hasImageOrTime()
}

// hasImageOrTime reports whether a slot holds a value that lies in an attribute.
func (s *slot) hasImageOrTime() bool {
	return slices.ContainsFunc(s.present(), func(n *html.Node) bool { return tree.Find(n, "img", "time") != nil })
}
