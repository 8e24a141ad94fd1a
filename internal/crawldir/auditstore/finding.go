package auditstore

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/store/table"
)

// Problem is a kind of finding.
type Problem string

// The kinds of finding. Unchecked is no fault of the site's.
const (
	BrokenLink         Problem = "broken_link"
	MissingFragment    Problem = "missing_fragment"
	RedirectLoop       Problem = "redirect_loop"
	RedirectChain      Problem = "redirect_chain"
	BrokenSitemapEntry Problem = "broken_sitemap_entry"
	Orphan             Problem = "orphan"
	MissingTitle       Problem = "missing_title"
	RepeatedTitle      Problem = "repeated_title"
	Unchecked          Problem = "could_not_check"
)

// Problems returns them all, in the order in which a report has them.
func Problems() []Problem {
	return []Problem{
		BrokenLink, MissingFragment, RedirectLoop, RedirectChain, BrokenSitemapEntry, Orphan, MissingTitle, RepeatedTitle, Unchecked,
	}
}

// ParseProblem returns the problem of a name.
func ParseProblem(name string) (Problem, error) {
	if slices.Contains(Problems(), Problem(name)) {
		return Problem(name), nil
	}
	var names []string
	for _, p := range Problems() {
		names = append(names, string(p))
	}
	return "", fmt.Errorf("no problem is called %q; choose among %s", name, strings.Join(names, ", "))
}

// Heading returns the words above a list of such findings.
func (p Problem) Heading() string {
	return map[Problem]string{
		BrokenLink:         "Broken links",
		MissingFragment:    "Fragments that name nothing",
		RedirectLoop:       "Redirect loops",
		RedirectChain:      "Redirect chains",
		BrokenSitemapEntry: "Broken sitemap entries",
		Orphan:             "Sitemap entries that nothing links to",
		MissingTitle:       "Missing titles",
		RepeatedTitle:      "Repeated titles",
		Unchecked:          "Could not check",
	}[p]
}

// Finding is a fault, and one page on which it is to be mended.
type Finding struct {
	Fault
	Place
}

// Fault is something that is wrong with a URL. Its Problem and URL identify it.
type Fault struct {
	Problem Problem `json:"problem"`
	// URL is what the pages link to. For a title, it is the first page that has the fault.
	URL    string `json:"url"`
	Detail string `json:"detail"`
	// HTTPStatus and CheckedAt are those of the last answer.
	HTTPStatus int       `json:"http_status,omitempty"`
	CheckedAt  time.Time `json:"checked_at,omitzero"`
	// Redirects are the URLs that it leads to, in turn.
	Redirects []string `json:"redirects,omitempty"`
}

// Same reports whether two findings have the same fault.
func (f *Fault) Same(other *Fault) bool { return f.Problem == other.Problem && f.URL == other.URL }

// Place is where a fault shows.
type Place struct {
	// Page is empty for a seed.
	Page   string `json:"page"`
	Anchor string `json:"anchor,omitempty"`
	// Kind is what the page does with the URL: a document.Use, or sitemap, feed or seed.
	Kind string `json:"kind,omitempty"`
}

// FindingSchema returns the schema of a report's findings. They are in the order of
// Problems, then of their URLs, then of their pages.
func FindingSchema() table.Schema[Finding] {
	return table.Schema[Finding]{Columns: []table.Column[Finding]{
		table.RequiredText("problem", table.Few, func(f *Finding) *Problem { return &f.Problem }),
		table.RequiredText("url", table.Sorted, func(f *Finding) *string { return &f.URL }),
		table.Text("detail", table.Free, func(f *Finding) *string { return &f.Detail }),
		table.OptionalInt("http_status", func(f *Finding) *int { return &f.HTTPStatus }),
		table.Time("checked_at", func(f *Finding) *time.Time { return &f.CheckedAt }),
		table.List("redirects", table.Sorted, func(f *Finding) *[]string { return &f.Redirects }),
		table.Text("page", table.Sorted, func(f *Finding) *string { return &f.Page }),
		table.Text("anchor", table.Free, func(f *Finding) *string { return &f.Anchor }),
		table.Text("kind", table.Few, func(f *Finding) *string { return &f.Kind }),
	}}
}
