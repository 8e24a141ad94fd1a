package extract

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A grid says where a browser puts the cells of a table that has rowspan or colspan.
type grid struct {
	// rows has the rows that a span touches.
	rows map[*html.Node][]slot
	// starts has the columns in which some cell starts, in order. Any other has no
	// width on the screen, and is not counted.
	starts []int
	// tooLarge says that the page's allowance ran out before the table's end.
	tooLarge bool
}

// A slot is a cell's place in one row. An element of the row that is no cell has no width.
type slot struct {
	node          *html.Node
	column, width int
	// rowsLeft counts the rows below that the cell reaches into.
	rowsLeft int
	// borrowed is set if the cell is written in a row above.
	borrowed bool
}

// nodeCost is what a node takes of the allowance, besides its text.
const nodeCost = 64

// spend reports whether the page can afford so many more bytes of cells that are
// placed or copied. The allowance keeps the work in proportion to the page.
func (p *Page) spend(bytes int) bool {
	p.spent += bytes
	return p.spent <= 16<<20+128*len(p.in.Body)
}

// gridOf returns the grid of a row's table, or nil if that has no spans.
func (p *Page) gridOf(row *html.Node) *grid {
	if row == nil || row.DataAtom != atom.Tr || row.Parent == nil || row.Parent.Parent == nil {
		return nil
	}
	table := row.Parent.Parent // the parser has put a tbody between them
	g, known := p.grids[table]
	if !known {
		if hasSpans(table) {
			g = p.layOut(table)
		}
		remember(&p.grids, table, g)
	}
	return g
}

func isCell(n *html.Node) bool { return n.DataAtom == atom.Td || n.DataAtom == atom.Th }

func hasSpans(table *html.Node) bool {
	for group := range table.ChildNodes() {
		for row := range group.ChildNodes() {
			for c := range row.ChildNodes() {
				if isCell(c) && (spanOf(c, "colspan") > 1 || spanOf(c, "rowspan") != 1) {
					return true
				}
			}
		}
	}
	return false
}

// spanOf reads the digits that an attribute starts with, as browsers do.
func spanOf(cell *html.Node, name string) int {
	text, ok := attribute(cell, name)
	if !ok {
		return 1
	}
	text = strings.TrimLeft(text, cssSpace+"+")
	digits := text[:len(text)-len(strings.TrimLeftFunc(text, isDigit))]
	if digits == "" {
		return 1
	}
	n, _ := strconv.ParseInt(digits, 10, 32) // one that is too large gives the largest
	return int(n)
}

func (p *Page) layOut(table *html.Node) *grid {
	g := &grid{rows: map[*html.Node][]slot{}}
	starts := map[int]bool{}
	for group := range table.ChildNodes() {
		var above []slot // a rowspan ends with its group
		for row := range group.ChildNodes() {
			if row.DataAtom != atom.Tr {
				continue
			}
			above = placeCells(row, above)
			if !p.spend(len(above) * nodeCost) {
				return &grid{tooLarge: true}
			}
			for _, s := range above {
				if s.width > 0 {
					starts[s.column] = true
				}
				if s.borrowed || s.width > 1 {
					g.rows[row] = above
				}
			}
		}
	}
	for column := range starts {
		g.starts = append(g.starts, column)
	}
	slices.Sort(g.starts)
	return g
}

// placeCells puts a row's cells, from the left, between those that reach down from the row above.
func placeCells(row *html.Node, above []slot) (slots []slot) {
	const maxColspan = 1000 // as in the HTML standard
	next := 0
	borrow := func(all bool) {
		for ; len(above) > 0 && (all || above[0].column <= next); above = above[1:] {
			if s := above[0]; s.rowsLeft > 0 {
				slots = append(slots, slot{node: s.node, column: s.column, width: s.width, rowsLeft: s.rowsLeft - 1, borrowed: true})
				next = max(next, s.column+s.width)
			}
		}
	}
	for c := range row.ChildNodes() {
		switch {
		case isCell(c):
			borrow(false)
			width := min(max(spanOf(c, "colspan"), 1), maxColspan)
			rows := cmp.Or(spanOf(c, "rowspan"), math.MaxInt32) // 0 is all that follow
			slots = append(slots, slot{node: c, column: next, width: width, rowsLeft: rows - 1})
			next += width
		case c.Type == html.ElementNode:
			slots = append(slots, slot{node: c})
		}
	}
	borrow(true)
	return slots
}

// filledCells returns a copy of a row's cell for each column, or nil if the page cannot afford them.
func (p *Page) filledCells(g *grid, slots []slot) *html.Node {
	row := new(html.Node)
	filled := 0 // of g.starts
	for _, s := range slots {
		if s.width == 0 {
			row.AppendChild(p.copyOf(s.node))
		}
		for ; s.width > 0 && filled < len(g.starts) && g.starts[filled] < s.column+s.width; filled++ {
			cell := s.node
			if g.starts[filled] < s.column { // the row's own cells end before a borrowed one
				cell = &html.Node{Type: html.ElementNode, DataAtom: atom.Td, Data: "td"}
			}
			row.AppendChild(p.copyOf(cell))
			if !p.spend(0) {
				return nil
			}
		}
	}
	return row
}

func (p *Page) copyOf(n *html.Node) *html.Node {
	c := &html.Node{Type: n.Type, DataAtom: n.DataAtom, Data: n.Data, Namespace: n.Namespace, Attr: n.Attr}
	p.spend(nodeCost + len(n.Data))
	for _, a := range n.Attr {
		p.spend(len(a.Key) + len(a.Val))
	}
	for child := range n.ChildNodes() {
		c.AppendChild(p.copyOf(child))
	}
	return c
}

// withCells calls read while a row has the children of another in place of its own.
// The row stays where it is, so a selector can still step to its neighbours.
func (p *Page) withCells(row, other *html.Node, read func()) {
	next := p.orderOf(row) + uint64(len(row.Attr))
	first, last := row.FirstChild, row.LastChild
	row.FirstChild, row.LastChild = other.FirstChild, other.LastChild
	for c := range row.ChildNodes() {
		c.Parent = row
	}
	for n := range row.Descendants() {
		p.order[n] = next + 1
		next += 1 + uint64(len(n.Attr))
	}
	read()
	for n := range row.Descendants() {
		delete(p.order, n)
		delete(p.positions, n)
	}
	row.FirstChild, row.LastChild = first, last
}
