package likeness

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// nameOf returns an element's tag, id and classes, without the numbers that differ from page to page.
func nameOf(n *html.Node) string {
	name := n.Data
	for _, a := range n.Attr {
		if a.Key == "id" || a.Key == "class" {
			name += " " + strings.Map(dropDigit, a.Val)
		}
	}
	return name
}

// markOf tells an element by its name, and a bare one by its parent's too.
func markOf(n *html.Node) string {
	if name := nameOf(n); name != n.Data || n.Parent == nil {
		return name
	}
	return nameOf(n.Parent) + ">" + n.Data
}

func hashOf(mark string) uint16 { return uint16(xxh3.HashString(mark)) }

// holderOf returns the mark of the table or list around a row.
func holderOf(row *html.Node) uint16 {
	if row == nil {
		return 0
	}
	for n := range row.Ancestors() {
		switch n.DataAtom {
		case atom.Tbody:
		case atom.Body, atom.Html, 0:
			return 0
		default:
			return hashOf(markOf(n))
		}
	}
	return 0
}

func dropDigit(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}

// partsOf returns Look.Parts.
func partsOf(root *html.Node, keyword string) (parts []uint16) {
	for n := range root.Descendants() {
		switch {
		case n.Type == html.ElementNode:
			parts = append(parts, hashOf(markOf(n)))
		case n.Type == html.TextNode && n.Parent.DataAtom != atom.Script:
			if text := strings.TrimSpace(strings.Map(dropDigit, strings.ReplaceAll(n.Data, keyword, ""))); text != "" {
				parts = append(parts, hashOf(text))
			}
		}
	}
	slices.Sort(parts)
	if parts = slices.Compact(parts); len(parts) > maxParts {
		return nil
	}
	return parts
}
