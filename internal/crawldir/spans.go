package crawldir

import (
	"slices"
	"time"
)

// maxEarlier bounds the runs that a folder remembers. It is a year of nightly ones.
const maxEarlier = 366

// Span is when a trawl crawl ran. Ended is zero if it was cut short.
type Span struct {
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
}

// Spans returns the earlier runs and then this one, if there was any.
func (r Run) Spans() []Span {
	if r.Started.IsZero() {
		return nil
	}
	return append(slices.Clone(r.Earlier), Span{r.Started, r.Ended})
}

// SpansBefore returns the Earlier of the next run, which began at some time.
func (r Run) SpansBefore(start time.Time) []Span {
	spans := slices.DeleteFunc(r.Spans(), func(s Span) bool { return !s.Started.Before(start) })
	return spans[max(0, len(spans)-maxEarlier):]
}
