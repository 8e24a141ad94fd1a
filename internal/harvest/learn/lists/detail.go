package lists

import (
	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/jsontree"
	"example.com/trawl/internal/harvest/learn/tree"
)

// Details returns the fields of some records' own pages: what has a label, and what differs between them.
func Details(pages []*extract.Page) []draft.Column {
	t := &template{wholePages: true, textOf: map[*slot]int{}}
	for _, page := range pages {
		if root := page.Tree(); root != nil && tree.Find(root, "body") != nil {
			t.items = append(t.items, tree.Find(root, "body"))
		}
	}
	if len(t.items) > 0 {
		body := &slot{nodes: t.items, tag: "body", onOwnPage: true}
		body.grow()
		for _, c := range body.children {
			t.visit(c, "", nil)
		}
		t.addLinks()
	}
	if len(t.columns) > 1 {
		return t.columns
	}
	// The markup has little, so the data may be in JSON.
	for _, doc := range jsontree.Documents(pages[0]) {
		for _, c := range membersOf([]*jsontree.Value{doc.Root}, "$", nil) {
			c.CSS, c.Script, c.JSONLD = doc.Source.CSS, doc.Source.Script, doc.Source.JSONLD
			t.columns = append(t.columns, c)
		}
	}
	return t.columns[:min(len(t.columns), maxColumns)]
}

// neighbourLabel stands before the link to another record's page.
var neighbourLabel = tree.Pattern(`(?i)^([上下前后]一[篇条页]|(prev(ious)?|next)( post| article)?)$`)

// isFurniture reports whether a part of a detail page is about something other than its record.
func isFurniture(n *html.Node) bool {
	if tree.Find(n, "h1", "main") != nil || tree.Is(n, "header", "footer") && tree.Closest(n, "article") != nil {
		return false
	}
	return tree.Prominence(n) < 1 || tree.Is(n, "form") && tree.Find(n, "table") == nil
}
