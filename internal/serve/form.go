package serve

import (
	"net/http"
	"strings"
	"time"

	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/units"
)

// form is embedded in a page that shows a mistake in its form itself, so that what was typed is not lost.
type form struct {
	Mistake string `json:"-"`
}

func (f form) hasMistake() bool { return f.Mistake != "" }

// showsOwnMistake reports whether a page is to be shown in place of the error that came with it.
func showsOwnMistake[T any](r *http.Request, data T) bool {
	f, ok := any(data).(interface{ hasMistake() bool })
	return ok && f.hasMistake() && !strings.HasPrefix(r.URL.Path, "/api/")
}

// activeFilter is a parameter that narrows the list of URLs.
type activeFilter struct {
	Name, Value string
	// Words say what it does, and Without is the address of the list without it.
	Words, Without string
	// HasField says that the form has a field for it. The others go along hidden.
	HasField bool
}

// URLFilters returns the filters in force.
func (f frame) URLFilters() (all []activeFilter) {
	asTyped := func(value string) string { return value }
	for _, p := range []struct {
		name, lead string
		show       func(string) string
		hasField   bool
	}{
		{"status", "Status", statusWords, true},
		{"reason", "Reason", asTyped, true},
		{"host", "Host", asTyped, true},
		{"text", "URL contains", asTyped, true},
		{"pattern", "Pattern", readable, false},
		{"depth", "Depth", asTyped, false},
		{"depth_from", "Depth over", asTyped, false},
		{"depth_to", "Depth up to", asTyped, false},
		{"retries", "Retries", asTyped, false},
		{"retries_from", "Retries over", asTyped, false},
		{"retries_to", "Retries up to", asTyped, false},
		{"due_from", "Due", secondsWords("later", "in over "), false},
		{"due_to", "Due", secondsWords("now", "within "), false},
		{"interval_from", "Interval over", secondsWords("0", ""), false},
		{"interval_to", "Interval up to", secondsWords("0", ""), false},
		{"fetched_from", "Last tried after", timeWords, false},
		{"fetched_to", "Last tried by", timeWords, false},
	} {
		if value := f.Query.Get(p.name); strings.TrimSpace(value) != "" {
			without := f.With(p.name, "", "from", "", "page", "")
			all = append(all, activeFilter{p.name, value, p.lead + " " + p.show(value), without, p.hasField})
		}
	}
	return all
}

func statusWords(value string) string { return strings.ReplaceAll(value, "_", " ") }

// secondsWords returns a function that writes a number of seconds after some words, and 0 as another.
func secondsWords(zero, lead string) func(string) string {
	return func(value string) string {
		n, err := parseSeconds(value)
		if err != nil || n < 0 {
			return lead + value + " s"
		} else if n == 0 {
			return zero
		}
		return lead + units.FormatDuration(time.Duration(n)*time.Second)
	}
}

func timeWords(value string) string {
	if t, err := units.ParseTime(value); err == nil {
		return display.Time(t)
	}
	return value
}
