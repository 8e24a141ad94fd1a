package fetch

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/segments"
)

// Report counts what this run fetched.
type Report struct {
	Segment string `json:"segment"`
	// Finished says that every partition is fetched.
	Finished    bool `json:"finished"`
	AlreadyDone bool `json:"already_done"`

	// Listed counts the URLs of the list that got an outcome, and Followed the new
	// ones that their links led to. Outcomes counts redirect hops too.
	Listed   int            `json:"listed"`
	Followed int            `json:"followed,omitempty"`
	Outcomes display.Counts `json:"outcomes,omitempty"`
	// Reasons counts why URLs failed, were denied or were put off.
	Reasons display.Counts `json:"reasons,omitempty"`
	// Truncated counts the pages of which only a part came, for a lost
	// connection or for fetch.max_bytes.
	Truncated int `json:"truncated"`
	// Left counts the URLs that a limit of time or pages, or an early end, left due.
	Left int `json:"left"`
	// EndedEarly says that the round ended so that idle hosts could have their next URLs.
	EndedEarly bool `json:"ended_early,omitempty"`
	// Refused says why a harvest stopped, if its site kept turning it away.
	Refused string `json:"refused,omitempty"`
	// Logins says, for each site with URLs put off for want of a login, why.
	Logins []string `json:"logins,omitempty"`

	Requests     int64   `json:"requests"`
	Bytes        int64   `json:"bytes"`
	Seconds      float64 `json:"seconds"`
	MeanActive   float64 `json:"mean_active"`
	PeakActive   int     `json:"peak_active"`
	LongestQueue int     `json:"longest_queue"`

	Parsed *parse.Report `json:"parsed,omitempty"`
}

// hasReason reports whether an outcome is counted under Reasons.
func hasReason(outcome segments.Outcome) bool {
	return outcome == segments.Failed || outcome == segments.Denied || outcome == segments.Deferred
}

func (r *Report) count(row *segments.Fetch) {
	r.Outcomes.Add(string(row.Outcome), 1)
	if row.LinkedFrom != "" {
		r.Followed++
	} else if row.RedirectedFrom == "" {
		r.Listed++
	}
	if row.Truncated {
		r.Truncated++
	}
	if hasReason(row.Outcome) {
		r.Reasons.Add(display.Reason(row.Error), 1)
	}
}

func (r *Report) recount(s *segdir.Segment) error {
	r.Listed = 0
	r.Followed = 0
	r.Outcomes = nil
	r.Reasons = nil
	r.Truncated = 0
	schema := table.Of[segments.Fetch]().Only("url", "outcome", "error", "redirected_from", "linked_from", "truncated")
	for row, err := range segdir.Scan(s, segdir.Fetch, schema) {
		if err != nil {
			return err
		}
		r.count(row)
	}
	return nil
}

// add takes in the report of a task that ran beside the others.
func (r *Report) add(other Report) {
	r.Outcomes.Merge(other.Outcomes)
	r.Reasons.Merge(other.Reasons)
	r.Listed += other.Listed
	r.Truncated += other.Truncated
	r.Followed += other.Followed
	r.Left += other.Left
	r.EndedEarly = r.EndedEarly || other.EndedEarly
	r.Refused = cmp.Or(r.Refused, other.Refused)
	r.Requests += other.Requests
	r.Bytes += other.Bytes
	r.MeanActive += other.MeanActive
	r.PeakActive += other.PeakActive
	r.LongestQueue = max(r.LongestQueue, other.LongestQueue)
	if other.Parsed != nil {
		r.addParsed(*other.Parsed)
	}
}

func (r *Report) addParsed(parsed parse.Report) {
	if r.Parsed == nil {
		r.Parsed = &parse.Report{}
	}
	r.Parsed.Add(parsed)
}

// Brief says what came of the URLs.
func (r Report) Brief() string {
	text := "fetched " + display.Plural(r.Outcomes.Total(), "URL")
	if len(r.Outcomes) > 0 {
		text += fmt.Sprintf(" (%s)", r.Outcomes)
	}
	text += fmt.Sprintf(", %s in %s%s", humanize.IBytes(uint64(r.Bytes)),
		display.Roughly(time.Duration(r.Seconds*float64(time.Second))), r.Reasons.Clause("reasons"))
	if r.Truncated > 0 {
		text += fmt.Sprintf("; %s truncated", display.Plural(r.Truncated, "page"))
	}
	if r.EndedEarly {
		text += fmt.Sprintf("; %s left for the next round", display.Plural(r.Left, "URL"))
	} else if r.Left > 0 {
		text += fmt.Sprintf("; a limit left %s due", display.Plural(r.Left, "URL"))
	}
	return text
}

// OnRecords returns the clauses about records, or "" if there were none.
func (r Report) OnRecords() string {
	if r.Parsed == nil {
		return ""
	}
	return r.Parsed.OnRecords()
}

func (r Report) String() string {
	text := r.Segment + " is fetched already"
	if !r.AlreadyDone {
		text = fmt.Sprintf("%s; active workers: %.1f on average, %d at most; longest queue: %s",
			r.Brief(), r.MeanActive, r.PeakActive, display.Number(r.LongestQueue))
	}
	if !r.Finished {
		text += "; other partitions remain"
	}
	for _, trouble := range r.Logins {
		text += "\nnot logged in to " + trouble
	}
	if r.Parsed != nil && r.Parsed.Pages > 0 {
		text += "\n" + r.Parsed.String()
	}
	return text
}
