package lists

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
)

// addDay adds the date of a list that has a heading for each day.
func (t *template) addDay() {
	for i, n := range []*html.Node{t.items[0], t.items[0].Parent} {
		path, before := strings.Repeat(".", i+1), tree.Previous(n)
		if tree.IsHeading(before) && columns.IsDate(tree.Text(before)) {
			day := extract.Field{XPath: path + "/preceding-sibling::" + before.Data + "[1]"}
			t.columns = append(t.columns, draft.Column{Field: day})
		}
	}
}

// splitDates are the ways to show a date as a leaf of a calendar, each with the order that puts it together.
var splitDates = []struct {
	pattern *regexp.Regexp
	whole   string
}{
	{regexp.MustCompile(`^(\d\d?)\s*(20\d\d)[-./](\d\d?)$`), "${2}-${3}-${1}"},
	{regexp.MustCompile(`^(\d\d)[-./](\d\d)\s*(20\d\d)$`), "${3}-${1}-${2}"},
	{regexp.MustCompile(`^(20\d\d)\s*(\d\d)[-./](\d\d)$`), "${1}-${2}-${3}"},
	{regexp.MustCompile(`^(20\d\d)[-./](\d\d)\s*(\d\d?)$`), "${1}-${2}-${3}"},
}

// addSplitDate adds a date whose day or year has an element of its own, and reports whether the slot is one.
func (t *template) addSplitDate(s *slot, title string) bool {
	texts := s.values(tree.Text)
	for _, split := range splitDates {
		isOther := func(text string) bool { return !split.pattern.MatchString(text) }
		if len(texts) == 0 || slices.ContainsFunc(texts, isOther) || len(s.worded()) == 0 {
			continue
		}
		if css, ok := t.address(s, false); ok {
			date := extract.Field{CSS: css, ReplaceRegex: []extract.Replacement{{Old: split.pattern.String(), New: split.whole}}}
			t.columns = append(t.columns, draft.Column{Field: date, Label: title})
			return true
		}
	}
	return false
}
