package learn

import (
	"slices"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/lists"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/store/dynrow"
)

// rowsOf returns the key of each row on a page, or without one all that is steady in it.
func (l *learner) rowsOf(page *extract.Page) []string {
	key := l.job.Table.Key
	return l.join(page, func(c draft.Column) bool { return key == nil && !c.Unsteady || slices.Contains(key, c.Name) })
}

// wordsOf returns what a reader sees of each row on a page.
func (l *learner) wordsOf(page *extract.Page) []string {
	return l.join(page, func(c draft.Column) bool { return c.Type != dynrow.URL && c.Role != draft.MarkupID })
}

// join returns the text of some columns for each row that has any.
func (l *learner) join(page *extract.Page, isWanted func(draft.Column) bool) (rows []string) {
	for _, c := range l.job.Table.Columns {
		if !isWanted(c) {
			continue
		}
		for i, text := range l.textsOf(c, page) {
			if i == len(rows) {
				rows = append(rows, "")
			}
			rows[i] += text
		}
	}
	return slices.DeleteFunc(rows, func(row string) bool { return row == "" })
}

func (l *learner) textsOf(c draft.Column, pages ...*extract.Page) []string {
	return columns.Sample{Pages: pages, Each: l.job.Table.Each}.Texts(c.Field)
}

func countNew(rows, known []string) (n int) {
	isKnown := map[string]bool{}
	for _, row := range known {
		isKnown[row] = true
	}
	for _, row := range rows {
		if !isKnown[row] {
			n++
		}
	}
	return n
}

func overlap(a, b []string) bool { return countNew(a, b) < len(a) }

// goesOn reports whether a first page is the list's, and most rows of a second one are new.
func (l *learner) goesOn(first, second *extract.Page) bool {
	if second == nil {
		return false
	}
	before, after := l.rowsOf(first), l.rowsOf(second)
	return overlap(before, l.rowsOf(l.start.Page)) && len(after) > 0 && countNew(after, before)*2 >= len(after)
}

// markUnsteadyLinks finds the links that are new each time the first page is asked for, as those with a session are.
func (l *learner) markUnsteadyLinks(again *extract.Page) {
	if !overlap(l.wordsOf(again), l.wordsOf(l.start.Page)) {
		return
	}
	for i, c := range l.start.List.Columns {
		if c.Type == dynrow.URL && !overlap(l.textsOf(c, again), l.textsOf(c, l.start.Page)) {
			l.start.List.Columns[i].Unsteady = true
		}
	}
	l.settleTable()
}

// leaveFixedList gives up a list that stays on the second page, as a sidebar's does, if another one goes on there.
func (l *learner) leaveFixedList(first, second *extract.Page) bool {
	if l.changedList || len(l.Examples) > 0 || second == nil || !overlap(l.rowsOf(second), l.rowsOf(l.start.Page)) {
		return false
	}
	rival := l.start.List.RivalNotOn(second)
	if rival == nil {
		return false
	}
	trial := *l
	trial.takeList(l.start.Page, rival)
	// A list of random picks differs on the second page too, but also on the first when that is asked for again.
	words := trial.wordsOf(first)
	if countNew(words, trial.wordsOf(l.start.Page))*4 > len(words) {
		return false
	}
	if trial.markUnsteadyLinks(first); !trial.goesOn(first, second) {
		return false
	}
	*l = trial
	l.changedList = true
	return true
}

// widenEach takes the second page's selector if that finds the same rows on the first page, and more on its own.
func (l *learner) widenEach() {
	other := lists.Find(l.pages[1], nil)
	if other == nil || other.Items == nil || l.start.List.Items == nil {
		return
	}
	own := l.start.List.Each.CSS
	first, second := l.pages[0].Tree(), l.pages[1].Tree()
	agrees := slices.Equal(tree.Select(other.Each.CSS, first), tree.Select(own, first))
	if agrees && len(other.Items) > len(tree.Select(own, second)) {
		l.start.List.Each = other.Each
	}
}
