package harveststate

import (
	"fmt"
	"slices"

	"example.com/trawl/internal/text/display"
)

// The reasons for which a chain ends.
const (
	NoRecords = "a page with no records"
	Repeated  = "a page that repeats an earlier one"
	NoNext    = "no next page"
	EndStatus = "a status of paging.end_on"
	Fetched   = "fetched"
	CaughtUp  = "rows that an earlier pass has seen"
	// EmptyRun is paging.max_empty pages without rows, each of which led to another.
	EmptyRun = "empty pages that lead on and on"
	// Unlike is a page without rows that may be a captcha or an error. It is not counted in Pages.
	Unlike       = "a page unlike the others"
	NeedsScripts = "a page that needs its scripts"
	// ScriptLink is a next link that runs a script. InertLink is one that leads nowhere
	// as it is written, such as "#": a script may be bound to it, or it may be disabled.
	ScriptLink = "a next link that runs a script"
	InertLink  = "a next link that leads nowhere"
)

// PageLimit is given as the end of a chain that paging.max_pages stopped. It is never stored.
const PageLimit = "paging.max_pages"

// RowCount is Rows, or else Records, which is all that format version 1 has.
func (s *State) RowCount() int {
	if s.Rows == 0 {
		return s.Records
	}
	return s.Rows
}

// IsShort reports whether a keyword has fewer rows, so far, than the site counts.
func (s *State) IsShort() bool { return s.Total != nil && s.RowCount() < *s.Total }

// HasTotal reports whether a keyword has as many rows as the site counts.
func (s *State) HasTotal() bool { return s.Total != nil && !s.IsShort() }

// IsWhole reports whether a keyword's pass has seen all of its rows.
func (s *State) IsWhole() bool {
	return slices.Contains([]string{NoRecords, Repeated, NoNext, EndStatus, EmptyRun}, s.End) && !s.IsShort()
}

// Ended is End as the rest of the job explains it. Where other pages have had
// working next links, an inert one is how the site shows its last page.
func (s *State) Ended(job *Known) string {
	switch {
	case s.End == InertLink && job.Links, (s.End == InertLink || s.End == ScriptLink) && s.HasTotal():
		return NoNext
	case s.End == NeedsScripts && job.Keyword != nil:
		return NoRecords
	}
	return s.End
}

// Loss says how a keyword that has ended is known to lack rows, and what to do. It is "" if it is not.
func (s *State) Loss(job *Known) string {
	switch end := s.Ended(job); {
	case end == ScriptLink || end == InertLink:
		return fmt.Sprintf("page %d has %s; press it with paging.click, or put {page} in the request", s.Pages, end)
	case end == NeedsScripts:
		return "the page has no rows without its scripts; add [browser] to the job, or ask for the URL that they load"
	case end != "" && end != CaughtUp && s.IsShort():
		return fmt.Sprintf("%s of the %s that the site counts%s; it ended by %s",
			display.Number(s.RowCount()), display.Plural(*s.Total, "row"),
			display.If(s.Repeats > 0, fmt.Sprintf(", and %s more with a key that came before", display.Number(s.Repeats))), end)
	}
	return ""
}

// Doubt says why a keyword that has ended may lack rows, and what to do. It is "" if there is no reason.
func (s *State) Doubt() string {
	switch s.End {
	case Unlike:
		return fmt.Sprintf("page %d is unlike the job's result pages and its empty ones, and was taken for the end; "+
			"if it is the site's last page, set paging.expect to match both it and the others", s.Pages+1)
	case EmptyRun:
		return fmt.Sprintf("the pages up to %d were empty, but still led on; raise paging.max_empty if rows may follow", s.Pages)
	}
	return ""
}
