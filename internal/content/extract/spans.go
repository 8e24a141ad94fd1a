package extract

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// cellChoice is how a field picks its cell of a table's row, which decides what spans do to it.
type cellChoice uint8

const (
	// anyCell is a field such as "a". It sees only the cells that are written in the row.
	anyCell cellChoice = iota
	// byColumn is a field such as "td:nth-child(3)". It sees a cell in each column.
	byColumn
	// byClass is a field such as "td.region". It looks in cells from above if the row's own have no match.
	byClass
)

var (
	cssColumn   = regexp.MustCompile(`(?i)(^|[\s>,])(t[dh]([.#\[:][^\s>+~,]*)?|\*)?:(nth|first|last)-`)
	xpathColumn = regexp.MustCompile(`(^|[/(|\s]|child::)(t[dh]|\*)\)?\[\s*(\d|position\(|last\()`)
	cssName     = regexp.MustCompile(`[.#]|t[dh]\[`)
	xpathName   = regexp.MustCompile(`\[.*@(class|id|headers|data-)`)
)

func (s *Selector) cellChoice() cellChoice {
	f := &s.first().field
	switch {
	case s.ofPage:
		return anyCell
	case cssColumn.MatchString(f.CSS) || xpathColumn.MatchString(f.XPath):
		return byColumn
	case cssName.MatchString(f.CSS) || xpathName.MatchString(f.XPath):
		return byClass
	}
	return anyCell
}

// fillSpans reads a record's fields again if its item is a row that rowspan or colspan touches.
func (b *block) fillSpans(p *Page, it item, cells []cell) {
	g := p.gridOf(it.node)
	if g == nil {
		return
	}
	slots := g.rows[it.node]
	if g.tooLarge {
		b.refuseColumns(cells)
		return
	}
	if slots == nil || isNotice(slots) || p.isFooter(it.node, slots) && !b.isRecord(cells) {
		return
	}
	filled := p.filledCells(g, slots)
	if filled == nil {
		b.refuseColumns(cells)
		return
	}
	p.withCells(it.node, filled, func() {
		for i, f := range b.fields {
			if f.choice == byColumn {
				cells[i] = f.cell(p, it, cells)
			}
		}
		if !slices.ContainsFunc(slots, isBorrowed) || !b.hasOwnIdentity(cells) {
			return
		}
		for i, f := range b.fields {
			if f.choice == byClass && !cells[i].matched {
				cells[i] = f.cell(p, it, cells)
			}
		}
	})
}

func isBorrowed(s slot) bool { return s.borrowed }

// refuseColumns empties the fields that would otherwise be read from the wrong column.
func (b *block) refuseColumns(cells []cell) {
	for i, f := range b.fields {
		if f.choice == byColumn {
			reason := "the table's rowspan and colspan are too large to fill in; set spans = false in the block"
			cells[i] = cell{problem: Problem{Field: f.field.Name, Reason: reason}}
		}
	}
}

// isRecord reports whether judge would keep the cells.
func (b *block) isRecord(cells []cell) bool {
	return b.judge(cells, &Result{Filled: make([]int, len(cells))})
}

// hasOwnIdentity is false for the second line of a record that takes two rows. With
// the key from the line above, it would take the place of that record.
func (b *block) hasOwnIdentity(cells []cell) bool {
	hasKey := slices.ContainsFunc(b.fields, func(f column) bool { return f.needed && !f.ofPage })
	for i, f := range b.fields {
		if cells[i].value.Valid && !f.ofPage && (f.needed || !hasKey) {
			return true
		}
	}
	return false
}

// isNotice is true of a row such as "nothing found", which says one thing across the
// table, and of one that has no cell of its own.
func isNotice(slots []slot) bool {
	own, withContent := 0, 0
	for _, s := range slots {
		if s.width == 0 || s.borrowed {
			continue
		}
		own++
		if hasContent(s.node) {
			withContent++
		}
	}
	if slices.ContainsFunc(slots, isBorrowed) {
		return own == 0
	}
	isWideText := func(s slot) bool { return s.width > 1 && hasContent(s.node) }
	return withContent == 0 || withContent == 1 && slices.ContainsFunc(slots, isWideText)
}

func hasContent(cell *html.Node) bool {
	for n := range cell.Descendants() {
		if n.DataAtom == atom.Img || n.Type == html.TextNode && strings.TrimSpace(n.Data) != "" {
			return true
		}
	}
	return false
}

// footerWords is what the wide cell of a pager or of a row of totals says.
var footerWords = regexp.MustCompile(`(?i)[上下]一?[页頁]|[首末尾][页頁]|[共第] ?\d+|^[合总總小共] ?[计計]` +
	`|^\W*(next|prev|previous|first|last|(sub|grand )?total|sum)\b|\bpage \d|\d of \d|^\W*\d+ \d+\b`)

// isFooter is true of a row that looks like a pager or a sum. Filling it in must not make a record of it.
func (p *Page) isFooter(row *html.Node, slots []slot) bool {
	if slices.ContainsFunc(slots, isBorrowed) {
		return false
	}
	allWide := !slices.ContainsFunc(slots, func(s slot) bool { return s.width == 1 })
	hasWords := slices.ContainsFunc(slots, func(s slot) bool { return s.width > 1 && footerWords.MatchString(p.visibleText(s.node)) })
	return row.Parent.DataAtom == atom.Tfoot || allWide || hasWords
}
