package lists

import (
	"math"
	"strconv"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/tree"
)

var price = tree.Pattern(`\p{Sc} ?\d|\d ?(\p{Sc}|元|円|kr\b|zł|USD|EUR)`)

// size is what a record of some weight adds to its list. It grows ever more slowly, so
// that many records count for more than the few sections that hold them.
func size(weight int) float64 {
	const maxWeight = 1500
	return math.Sqrt(float64(min(weight, maxWeight)))
}

// profile sums up a sample of records.
type profile struct {
	size, prominence, likeness float64
	// held is the weight of the items that only hold a list.
	weight, linked, held int
	// These count records. A section has many headings, and an inline one stands in a sentence.
	dated, priced, headed, sections, inline int
	texts, links                            map[string]bool
	// values has the different values at each place in the records, and filled how many records have one.
	values map[string]map[string]bool
	filled map[string]int
}

// score says how much a group looks like the main list of its page.
func (s *survey) score(g *group) float64 {
	sample := sampleOf(g.items)
	p := s.profileOf(g, sample)
	n := float64(len(sample))
	share := func(count int) float64 { return float64(count) / n }
	for place, values := range p.values {
		if share(p.filled[place]) > 0.5 && (len(values) > 1 || n == 1) {
			g.fields++
		}
	}
	// Past a screenful or two, more records hardly make a list the main one.
	const plenty = 30
	count := float64(len(g.items))
	count = min(count, plenty*math.Pow(count/plenty, 0.3))
	score := count * (p.size / n) * (p.prominence / n) * math.Pow(p.likeness/n, 1.5) * share(len(p.texts))
	// The items of one list that are built alike may differ in class, as pinned, new or numbered ones do.
	areAlike := n > 3 && len(tree.Parents(sample)) == 1 && p.likeness/n > 0.85 && g.fields >= 2 && len(p.links) == len(sample)
	if len(tree.SharedMarks(sample)) == 0 && !tree.Is(sample[0], "article", "tr") && !areAlike {
		score *= s.purity(sample) * s.purity(tree.Parents(sample))
	}
	score *= richness(g.fields, p, len(sample))
	score *= 1 + 0.6*max(share(p.dated), share(p.priced)) + 0.3*share(p.headed) + 0.4*share(min(len(p.links), len(sample)))
	return score * g.likelihood(p, len(sample))
}

// likelihood raises a table with a header, and lowers the kinds of group that repeat without being records.
func (g *group) likelihood(p profile, records int) float64 {
	first, factor := g.items[0], 1.0
	isChapter := tree.IsHeading(first) && tree.Find(first, "a") == nil && (p.dated+p.priced)*2 <= records && len(p.links)*2 <= records
	for _, sign := range []struct {
		found  bool
		factor float64
	}{
		{headerOf(first) != nil, 1.5},
		{tree.Is(first, "td", "p", "span"), 0.4},
		{len(g.items) == 2, 0.7},
		{isChapter, 0.1},
		{p.sections*2 >= records && records < 10 && !tree.Is(first, "article"), 0.5},
		{p.held*10 > p.weight*6 || p.inline*2 > records || areLabelled(g.items), 0.02},
	} {
		if sign.found {
			factor *= sign.factor
		}
	}
	return factor
}

// purity returns the share of some elements that have the commonest mark, or that have none.
func (s *survey) purity(items []*html.Node) float64 {
	counts, most := map[string]int{}, 0
	for _, item := range items {
		marks := s.marks[item]
		if len(marks) == 0 {
			marks = []tree.Mark{{}}
		}
		for _, m := range marks {
			counts[m.CSS]++
			most = max(most, counts[m.CSS])
		}
	}
	return float64(most) / float64(max(len(items), 1))
}

// richness prefers records with several fields to paragraphs and to the links of a menu.
func richness(fields int, p profile, records int) float64 {
	const titleWeight = 25
	switch {
	case fields >= 2:
		return min(0.3+0.15*float64(fields), 1.2)
	case p.linked*2 < p.weight:
		return 0.03
	case p.weight >= titleWeight*records:
		return 0.35
	}
	return 0.1
}

func (s *survey) profileOf(g *group, sample []*html.Node) profile {
	p := profile{texts: map[string]bool{}, links: map[string]bool{}, values: map[string]map[string]bool{}, filled: map[string]int{}}
	usual := s.usualShape(sample)
	for _, item := range sample {
		r := record{values: map[string]string{}}
		r.add("after", g.textAfter(item))
		weight := tree.Weight(g.textAfter(item))
		for _, part := range append([]*html.Node{item}, g.tail(item)...) {
			s.read(&r, part, "", part.Data)
			weight += s.weight[part]
			p.linked += s.linked[part]
		}
		p.weight += weight
		p.size += size(weight)
		p.prominence += s.prominence[item]
		p.likeness += s.shapeOf(item).likeness(usual)
		p.add(r)
		if s.holdsList(item) {
			p.held += s.weight[item]
		}
		if !g.trailed && tree.Is(item, "a", "span", "cite", "code") && tree.Weight(tree.OwnText(item.Parent)) > 20 {
			p.inline++
		}
	}
	return p
}

func (p *profile) add(r record) {
	p.texts[r.text] = true
	if r.link != "" {
		p.links[r.link] = true
	}
	for place, value := range r.values {
		if p.values[place] == nil {
			p.values[place] = map[string]bool{}
		}
		p.values[place][value] = true
		p.filled[place]++
	}
	if r.dated || columns.HasDate(r.text) {
		p.dated++
	}
	if price().MatchString(r.text) {
		p.priced++
	}
	if r.headings > 0 {
		p.headed++
	}
	if r.headings > 3 {
		p.sections++
	}
}

// record is the start of what one record shows.
type record struct {
	values map[string]string
	// text joins the short values, and the start of the long ones.
	text, link         string
	dated              bool
	elements, headings int
}

func (r *record) add(place, value string) {
	const maxValue, maxText = 48, 400
	if value == "" || r.values[place] != "" {
		return
	}
	r.values[place] = value
	if len(r.text) < maxText {
		r.text += value[:min(len(value), maxValue)] + " "
	}
}

func (s *survey) read(r *record, n *html.Node, parent, kind string) {
	const maxElements = 200
	if r.elements++; r.elements > maxElements {
		return
	}
	if text := tree.OwnText(n); tree.Weight(text) > 0 {
		r.add(parent+">"+kind, text)
	}
	if tree.Is(n, "img") {
		r.values["img"] = tree.Attr(n, "src") + tree.Attr(n, "data-src") + tree.Attr(n, "alt")
	}
	if r.link == "" {
		r.link = tree.Href(n)
	}
	r.dated = r.dated || tree.Is(n, "time")
	if tree.IsHeading(n) {
		r.headings++
	}
	for i, c := range tree.Children(n) {
		own := s.kindOf(c)
		if tree.Is(c, "td") || tree.Is(c, "span", "div", "p", "dd", "li", "tr") && own == c.Data && i < 12 {
			own += strconv.Itoa(i)
		}
		s.read(r, c, kind, own)
	}
}
