package lists

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/tree"
)

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func widthOf(row *html.Node) int { return len(tree.Children(row)) }

// columnsOf returns how many columns a row covers.
func columnsOf(row *html.Node) (count int) {
	for _, cell := range tree.Children(row) {
		count += spanOf(cell, "colspan")
	}
	return count
}

// rowOf returns the one row of a tbody, as forums have for each thread, and any other item as it is.
func rowOf(item *html.Node) *html.Node {
	if rows := tree.Children(item); tree.Is(item, "tbody") && len(rows) == 1 {
		return rows[0]
	}
	return item
}

// spanOf returns a cell's colspan or rowspan.
func spanOf(cell *html.Node, attribute string) int {
	span, _ := strconv.Atoi(tree.Attr(cell, attribute))
	return min(max(span, 1), 100)
}

func spans(row *html.Node, attribute string) bool {
	isWide := func(cell *html.Node) bool { return spanOf(cell, attribute) > 1 }
	return tree.Is(row, "tr") && slices.ContainsFunc(tree.Children(row), isWide)
}

func spansRows(row *html.Node) bool    { return spans(row, "rowspan") }
func spansColumns(row *html.Node) bool { return spans(row, "colspan") }

// fullRows returns the rows that borrow no cell from above, in which a cell's position is its column.
func fullRows(items []*html.Node) []*html.Node {
	if !slices.ContainsFunc(items, spansRows) {
		return items
	}
	widest := widthOf(slices.MaxFunc(items, func(a, b *html.Node) int { return widthOf(a) - widthOf(b) }))
	return slices.DeleteFunc(slices.Clone(items), func(row *html.Node) bool { return widthOf(row) < widest })
}

// usualWidth returns the commonest width of some rows, the greater of two as common, or 0 if they are no rows.
func usualWidth(rows []*html.Node) (usual int) {
	counts := map[int]int{}
	for _, row := range sampleOf(rows) {
		if tree.Is(row, "tr") {
			w := widthOf(row)
			if counts[w]++; counts[w] > counts[usual] || counts[w] == counts[usual] && w > usual {
				usual = w
			}
		}
	}
	return usual
}
