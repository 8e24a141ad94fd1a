package columns

import (
	"regexp"
	"slices"
	"strings"
)

const (
	month = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?`
	clock = `(?:[ T]\d\d?:\d\d(?::\d\d)?)?`
)

// datePatterns are the ways to write a date. Each has the short form that goes into a job
// file, and a strict one to tell that the text really has such a date.
var datePatterns = []struct {
	short  string
	strict *regexp.Regexp
}{
	{`\d{4}[-/.]\d+[-/.]\d+` + clock, regexp.MustCompile(`\b(?:19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d`)},
	{`\d{4}年\d+月\d+日` + clock, regexp.MustCompile(`\d{4}年\d\d?月\d\d?日`)},
	{`\d+[- ][A-Z][a-z]+[- ]\d{4}` + clock, regexp.MustCompile(`\b\d\d?[- ]` + month + `[- ]\d{4}`)},
	{`[A-Z][a-z]+\.? \d+\w*, \d{4}`, regexp.MustCompile(month + ` \d\d?(?:st|nd|rd|th)?, \d{4}`)},
	{`\d+[/.]\d+[/.]\d{4}`, regexp.MustCompile(`\b[0-3]?\d[/.][0-3]?\d[/.](?:19|20)\d\d`)},
}

var looseDate = regexp.MustCompile(`\d ?(?:[a-z]+ ago|(?:分钟|小时|天|周|个月|年)前)|昨天|\b[01]\d-[0-3]\d\b|\d月\d\d?日|` + month + ` \d`)

// HasDate reports whether a text mentions a day, even roughly.
func HasDate(text string) bool {
	return strings.ContainsAny(text, "0123456789") && (dateIn(text) >= 0 || looseDate.MatchString(text))
}

// IsDate reports whether a text is a whole date and no more.
func IsDate(text string) bool {
	const maxBytes = 40
	return len(text) <= maxBytes && dateIn(text) >= 0 && readsAsDate(text)
}

func dateIn(text string) int {
	for i, p := range datePatterns {
		if p.strict.MatchString(text) {
			return i
		}
	}
	return -1
}

// DateIn returns a regular expression that cuts the date out of each of some texts. It
// returns "" if they have none, or if they are dates as they stand.
func DateIn(texts []string) string {
	if len(texts) == 0 || dateIn(texts[0]) < 0 {
		return ""
	}
	p := datePatterns[dateIn(texts[0])]
	if slices.ContainsFunc(texts, func(text string) bool { return !p.strict.MatchString(text) }) || readsAsDate(texts[0]) ||
		regexp.MustCompile(p.short).FindString(texts[0]) == texts[0] {
		return ""
	}
	if !slices.ContainsFunc(texts, hasClock.MatchString) {
		return strings.TrimSuffix(p.short, clock)
	}
	return p.short
}
