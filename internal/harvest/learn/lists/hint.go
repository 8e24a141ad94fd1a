package lists

import (
	"strings"

	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/tree"
)

var (
	profileLink  = tree.Pattern(`(?i)\b(users?|author|members?|profile|space|uid)\b|/u/`)
	categoryLink = tree.Pattern(`(?i)\b(category|typeid|catid)\b`)
)

// hint guesses a slot's name from its own markup, from that of the wrappers around it, or from where it leads.
func (s *slot) hint() string {
	if s.onOwnPage && isArticle(s.present()) {
		return "content"
	}
	for up, i := s, 0; up.parent != nil && i < 3; up, i = up.parent, i+1 {
		nodes := up.present()
		if tree.IsHeading(nodes[0]) {
			return "title"
		}
		if tree.Is(nodes[0], "del", "s", "strike") && price().MatchString(tree.Text(nodes[0])) {
			return "old price"
		}
		var words []string
		for _, m := range tree.SharedMarks(nodes) {
			if !m.Weak {
				words = append(words, m.Word)
			}
		}
		name := columns.NameIn(append(words, strings.TrimPrefix(tree.ID(nodes[0]), "#")))
		// On a record's own page, the box that is called the content holds all its fields.
		if isPageBox := s.onOwnPage && name == "content" && len(up.worded()) > 1 && up != s; name != "" && !isPageBox {
			return name
		}
		if nodes[0].DataAtom == 0 || tree.Is(nodes[0], "link", "summary") { // XML, or a custom element
			return up.tag[strings.Index(up.tag, ":")+1:]
		}
	}
	switch href := tree.Href(s.present()[0]); {
	case profileLink().MatchString(href):
		return "author"
	case categoryLink().MatchString(href):
		return "category"
	case s.parent == nil && s.tag == "dt":
		return "term"
	case s.beside == "+ dd":
		return "description"
	case s.tag == "cite":
		return "source"
	}
	return ""
}
