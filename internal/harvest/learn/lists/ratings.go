package lists

import (
	"slices"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
)

const firstNumber = `\d(?:[\d,.]*\d)?`

var (
	ratingWords = tree.Pattern(` (stars?|rating|score) `)
	outOfFive   = tree.Pattern(`^\D{0,10}\d+(\.\d+)? ?(/|out of) ?(5|10)\b\D{0,8}$`)
	starsClass  = tree.Pattern(`(?i)\b(zero|one|two|three|four|five)$|(stars?|rating)[-_]?\d`)
	lastClass   = tree.Pattern(`\S+$`)
)

// areRatings reports whether texts are like "4.5 out of 5".
func areRatings(texts []string) bool { return len(texts) > 2 && allMatch(outOfFive(), texts) }

// addStars adds a rating that is drawn and not written, and reports whether the slot is one.
func (t *template) addStars(s *slot, title string) bool {
	first := s.present()[0]
	if s.parent == nil || !ratingWords().MatchString(tree.Hints(first)) || len(s.twins()) > 1 ||
		slices.ContainsFunc(s.values(tree.Text), func(text string) bool { return tree.Weight(text) > 0 }) {
		return false
	}
	field, ok := s.ratingAttribute()
	if !ok {
		return false
	}
	if field.CSS, ok = t.address(s, false); ok {
		t.columns = append(t.columns, draft.Column{Field: field, Label: title, Hint: "rating"})
	}
	return ok
}

// ratingAttribute finds the number of stars in an attribute, or else in the last class, as in "star-rating Three".
func (s *slot) ratingAttribute() (extract.Field, bool) {
	for _, name := range []string{"data-rating", "data-score", "data-value", "aria-label", "title"} {
		if values := s.attributes(name); len(values) == len(s.present()) && hasDigit(values[0]) {
			return extract.Field{Attr: name, Regex: firstNumber}, true
		}
	}
	classes := s.attributes("class")
	for i, class := range classes {
		classes[i] = lastClass().FindString(class)
	}
	countStars := len(classes) > 1 && !isConstant(classes) && allMatch(starsClass(), classes)
	return extract.Field{Attr: "class", Regex: lastClass().String()}, countStars
}
