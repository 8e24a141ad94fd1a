// Package lists finds the repeated records of a page, and the places of their fields.
// Package columns then gives the fields their types and names.
package lists

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/jsontree"
	"example.com/trawl/internal/harvest/learn/tree"
)

// List is the records of a page.
type List struct {
	Each    extract.Field
	Columns []draft.Column
	// Items are the elements that Each matches, unless the records are JSON.
	Items []*html.Node
	// Document is the JSON that has the records, or nil.
	Document *jsontree.Document

	score float64
}

const (
	// A list that scores less than minScore is a menu or the like.
	minScore = 6
	// A script's data is taken only where no list in the markup reaches clearScore.
	clearScore = 40
)

// Find returns the main list of a page, or nil. With examples, it is the best list that shows them all.
func Find(page *extract.Page, examples []string) *List {
	var shown *List
	if root := page.Tree(); root != nil {
		shown = inMarkup(root, examples, nil)
	}
	if shown != nil && (shown.score >= clearScore || len(examples) > 0) {
		return shown
	}
	if data := inJSON(page, examples); data != nil && (shown == nil || data.score > shown.score) {
		return data
	}
	return shown
}

// RivalNotOn returns the best list of l's page whose records another page lacks. It returns nil if that is far behind l.
func (l *List) RivalNotOn(other *extract.Page) *List {
	if l.Items == nil || other.Tree() == nil {
		return nil
	}
	text := tree.Text(other.Tree())
	rival := inMarkup(tree.Root(l.Items[0]), nil, func(g *group) bool {
		sample := sampleOf(g.items)
		missing := slices.DeleteFunc(slices.Clone(sample), func(n *html.Node) bool { return strings.Contains(text, tree.Text(n)) })
		return len(missing)*2 < len(sample)
	})
	if rival == nil || rival.score < l.score/4 {
		return nil
	}
	return rival
}

// inMarkup returns the best list of a document, but none that is ruled out. isRuledOut may be nil.
func inMarkup(root *html.Node, examples []string, isRuledOut func(*group) bool) *List {
	s := newSurvey(root)
	groups := slices.DeleteFunc(s.groups(), func(g *group) bool { return len(examples) > 0 && !g.shows(examples) })
	for _, g := range groups {
		g.score = s.score(g)
	}
	byScore := func(a, b *group) int { return cmp.Compare(b.score, a.score) }
	slices.SortStableFunc(groups, byScore)
	const finalists = 20
	groups = groups[:min(len(groups), finalists)]
	s.settleNesting(groups)
	slices.SortStableFunc(groups, byScore)
	for _, g := range groups {
		if len(examples) == 0 && !s.mayBeMain(g) || isRuledOut != nil && isRuledOut(g) {
			continue
		}
		g = s.withKin(s.narrowTo(g, examples))
		each := eachOf(g.items)
		if columns := g.columns(examples); each != "" && len(columns) > 0 {
			return &List{Each: extract.Field{CSS: each}, Columns: columns, Items: g.items, score: g.score}
		}
	}
	return nil
}

// mayBeMain reports whether a group scores enough for where it lies, or else is all that a page without scripts has.
func (s *survey) mayBeMain(g *group) bool {
	if isAside := s.prominence[g.items[0]] <= 0.2; isAside {
		return g.score >= clearScore
	}
	linked := 0
	for _, n := range g.items {
		linked += s.linked[n]
	}
	return g.score >= minScore || len(g.items) > 2 && linked*2 > s.weight[s.root] && len(tree.Select("script", s.root)) == 0
}

// NeedsScripts reports whether a page seems to get its content from scripts.
func NeedsScripts(page *extract.Page) bool {
	root := page.Tree()
	if root == nil || len(tree.Select(`script:not([type*=json])`, root)) == 0 {
		return false
	}
	const littleText = 400
	emptyMount := tree.Select(`#app:empty, #root:empty, #__next:empty, app-root:empty, tbody:empty, [v-for], [ng-repeat]`, root)
	return len(emptyMount) > 0 || newSurvey(root).weight[root] < littleText
}
