package markdown

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// surroundings matches the class, id or role of what lies around a page's content.
var surroundings = regexp.MustCompile(`(?i)comment|side|related|advert|cookie|menu|nav|footer|banner|complementary|contentinfo`)

// prose measures, in bytes, the text that could be main content: what is in no
// link and no part of the surroundings.
func prose(node *html.Node) (size int) {
	if node.Type == html.TextNode {
		return len(strings.TrimSpace(node.Data))
	}
	switch node.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Select,
		atom.A, atom.Nav, atom.Aside, atom.Footer:
		return 0
	case atom.Html, atom.Body: // their classes describe the whole layout
	default:
		for _, attr := range node.Attr {
			if attr.Key == "hidden" || (attr.Key == "class" || attr.Key == "id" || attr.Key == "role") && surroundings.MatchString(attr.Val) {
				return 0
			}
		}
	}
	for child := range node.ChildNodes() {
		size += prose(child)
	}
	return size
}
