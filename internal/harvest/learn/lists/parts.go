package lists

import (
	"regexp"
	"slices"
	"strings"

	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
)

// addParts adds a text as one column, or as several if it has labels or a date in it.
func (t *template) addParts(c draft.Column, texts []string) {
	if labels := labelsIn(texts); len(labels) > 0 {
		t.addLabelled(c, labels, texts)
		return
	}
	if allMatch(timeOfDay(), texts) {
		c.Regex, c.Hint = `\d+:[\d:]+`, "time"
	} else if areRatings(texts) {
		c.Regex, c.Hint = firstNumber, "rating"
	}
	const maxWeight = 80
	pattern := columns.DateIn(texts)
	if pattern == "" || tree.Weight(strings.Join(texts, "")) > maxWeight*len(texts) {
		t.columns = append(t.columns, c)
		return
	}
	date, finder := c, regexp.MustCompile(pattern)
	date.Regex = pattern
	var before, after []string
	for _, text := range texts {
		if at := finder.FindStringIndex(text); at != nil {
			before, after = append(before, text[:at[0]]), append(after, text[at[1]:])
		}
	}
	isFixed := func(rest []string) bool {
		return tree.Weight(strings.Join(rest, "")) == 0 || isConstant(rest) && !hasDigit(rest[0])
	}
	switch {
	case isFixed(before) && isFixed(after):
		t.columns = append(t.columns, date)
	case isFixed(before) && allMatch(fileSize(), after):
		c.Regex, c.Hint = `\s(\d[\d.]*[A-Za-z]*)\s*$`, "size"
		t.columns = append(t.columns, date, c)
	default:
		date.Label, date.Hint = "", "date"
		t.columns = append(t.columns, c, date)
	}
}

// addLabelled adds the value after each label, and what stands before the first.
func (t *template) addLabelled(c draft.Column, labels, texts []string) {
	if start, _, _ := strings.Cut(texts[0], labels[0]); tree.Weight(start) > 0 {
		first := c
		first.Regex = `^(.*?)[\s|,;，；]*` + patternOf(labels[0])
		t.columns = append(t.columns, first)
	}
	for _, name := range labels {
		c.Label, c.Regex = name, valueAfter(name, labels)
		if times := patternOf(name) + `\s*[:：]\s*([\d,]+)\s*次`; allMatch(regexp.MustCompile(times), texts) {
			c.Regex = times
		}
		t.columns = append(t.columns, c)
	}
}

var (
	timeOfDay = tree.Pattern(`^(\pL{0,2}\s+)?\d\d?:\d\d(:\d\d)?$`)
	fileSize  = tree.Pattern(`^\s+(-|[\d.]+[A-Za-z]{0,3})\s*$`)
	innerName = tree.Pattern(`(\p{Han}{2,6}|\p{Lu}[\p{Latin}]+(?: \p{Ll}+)?)\s*(?:：|:[\s\d]|:\p{Han})`)
)

// labelsIn returns the labels that most of the texts have, as in "Author: Lu Xun  Year: 1921".
func labelsIn(texts []string) (labels []string) {
	counts := map[string]int{}
	for _, text := range texts {
		for _, m := range innerName().FindAllStringSubmatch(text, 12) {
			if counts[m[1]]++; counts[m[1]] == 1 {
				labels = append(labels, m[1])
			}
		}
	}
	labels = slices.DeleteFunc(labels, func(name string) bool { return counts[name]*2 <= len(texts) })
	// A lone text may have a colon by chance.
	if len(labels) == 1 && len(texts) < 3 && !strings.HasPrefix(texts[0], labels[0]) {
		return nil
	}
	return labels
}

// valueAfter returns a regular expression for the text between one label and the next.
func valueAfter(name string, labels []string) string {
	start := patternOf(name) + `\s*[:：]\s*`
	var others []string
	for _, other := range labels[slices.Index(labels, name)+1:] {
		others = append(others, patternOf(other))
	}
	if len(others) == 0 {
		return start + `([^|]*)`
	}
	return start + `(.*?)[\s|,;，；]*(?:` + strings.Join(others, `\s*[:：]|`) + `\s*[:：]|$)`
}

func patternOf(words string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(words), " ", `[\s\xa0]*`)
}
