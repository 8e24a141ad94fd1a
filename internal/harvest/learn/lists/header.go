package lists

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/tree"
)

// isHeaderRow reports whether a row holds the titles of columns.
func isHeaderRow(row *html.Node) bool {
	if !tree.Is(row, "tr") {
		return false
	}
	// A title that spans two rows has a second row of titles beside it.
	above := tree.Previous(row)
	return hasTitles(row) || spansRows(above) && spansColumns(above) && hasTitles(above)
}

func hasTitles(row *html.Node) bool {
	cells := tree.Children(row)
	hasData := slices.ContainsFunc(cells, func(cell *html.Node) bool { return tree.Is(cell, "td") && tree.Text(cell) != "" })
	hasTitle := slices.ContainsFunc(cells, func(cell *html.Node) bool { return tree.Is(cell, "th") })
	return tree.Is(row.Parent, "thead") || hasTitle && !hasData && !hasRecordLink(row) || isTopRow(row) && looksLikeTitles(row)
}

// hasRecordLink reports whether a row of th is more likely a record: its one cell with text has a long link.
func hasRecordLink(row *html.Node) bool {
	const long = 40
	return tree.Weight(tree.Text(tree.Find(row, "a"))) > long
}

// isTopRow reports whether a row has others below it, and nothing above but a caption.
func isTopRow(row *html.Node) bool {
	above, section := tree.Previous(row), tree.Previous(row.Parent)
	return widthOf(row) > 1 && tree.Next(row) != nil && (section == nil || tree.Is(section, "caption", "colgroup")) &&
		(above == nil || tree.Previous(above) == nil && widthOf(above) == 1)
}

var titleWord = tree.Pattern(`(?i)^(name|title|date|type|id|no\.?|status|description|country|` +
	`\p{Han}{0,4}(名称|序号|编号|日期|时间|类型|类别|标题)|\p{Han}名)$`)

// looksLikeTitles tells a header that is written in td, as older sites have it, from the record below it.
func looksLikeTitles(row *html.Node) bool {
	const longTitle = 40
	cells, below, text := tree.Children(row), tree.Next(row), tree.Text(row)
	if spansRows(row) && spansColumns(row) && tree.Next(below) != nil {
		below = tree.Next(below) // the row between would be the header's second
	}
	isLong := func(cell *html.Node) bool { return tree.Weight(tree.Text(cell)) > longTitle }
	isTitle := func(cell *html.Node) bool { return titleWord().MatchString(tree.Text(cell)) }
	if slices.ContainsFunc(cells, isLong) || columns.HasDate(text) {
		return false
	}
	isBold := func(n *html.Node) bool { return len(tree.Select("b, strong", n)) >= len(cells) }
	hasLink := func(n *html.Node) bool { return tree.Find(n, "a") != nil }
	hints := tree.Hints(row)
	return isBold(row) && !isBold(below) ||
		(strings.Contains(hints, "head") || strings.Contains(hints, "tit")) && hints != tree.Hints(below) && !hasLink(row) ||
		!hasDigit(text) && !hasLink(row) && (hasDigit(tree.Text(below)) || hasLink(below)) ||
		!hasDigit(text) && len(cells) > 2 && slices.ContainsFunc(cells, isTitle)
}

// headerOf returns the header rows above a table's first record.
func headerOf(first *html.Node) (rows []*html.Node) {
	table := tree.Closest(first, "table")
	if !tree.Is(first, "tr") || table == nil {
		return nil
	}
	for n := range tree.Elements(table) {
		if !tree.Is(n, "tr") || tree.Closest(n, "table") != table || n != first && widthOf(n) < 2 {
			continue
		}
		if n == first || !isHeaderRow(n) {
			break
		}
		titled := slices.DeleteFunc(tree.Children(n), func(cell *html.Node) bool { return tree.Text(cell) == "" })
		if len(titled) > 1 || widthOf(n) == 2 {
			rows = append(rows, n)
		}
	}
	return rows
}

// titlesOf returns the title of each of an item's children, if a header gives them. Titles that lie one above another are joined.
func titlesOf(first *html.Node) (titles []string) {
	rows := headerOf(first)
	if rows == nil {
		rows = lookalikeHeader(first)
	}
	// busyUntil is the row up to which a cell from above covers each column.
	busyUntil := map[int]int{}
	for r, row := range rows {
		column := 0
		for _, cell := range tree.Children(row) {
			for busyUntil[column] > r {
				column++
			}
			for range spanOf(cell, "colspan") {
				titles = append(titles, make([]string, max(0, column+1-len(titles)))...)
				titles[column] = strings.TrimSpace(titles[column] + " " + titleIn(cell))
				busyUntil[column] = r + spanOf(cell, "rowspan")
				column++
			}
		}
	}
	var own []string
	for _, cell := range tree.Children(first) {
		if len(titles) > 0 {
			own, titles = append(own, titles[0]), titles[min(len(titles), spanOf(cell, "colspan")):]
		}
	}
	return own
}

// titleIn returns the text of a header's cell, without a link beside it such as "(Expand)".
func titleIn(cell *html.Node) string {
	if own := tree.OwnText(cell); tree.Weight(own) > 0 && tree.Find(cell, "a") != nil {
		return own
	}
	return tree.Text(cell)
}

// lookalikeHeader finds the header of a list that only looks like a table, or that has it in a table of its own.
func lookalikeHeader(first *html.Node) []*html.Node {
	width := len(tree.Children(first))
	for n, i := first, 0; n != nil && i < 5 && width > 2; n, i = n.Parent, i+1 {
		before := tree.Previous(n)
		if before == nil || tree.Is(before, "tbody") && tree.Text(before) == "" {
			continue
		}
		if text := tree.Text(before); hasDigit(text) || tree.Weight(text) > 25*width || tree.Href(tree.Find(before, "a")) != "" {
			return nil
		}
		for e := range tree.Elements(before) {
			if columnsOf(e) == width {
				return []*html.Node{e}
			}
		}
		return nil
	}
	return nil
}
