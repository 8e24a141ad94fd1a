package crawldb

import (
	"fmt"
	"regexp"
	"time"

	"example.com/trawl/conf"
)

// dueAt is the share of its interval after which a page falls due, so that a
// nightly job does not miss a page of one day by minutes.
const dueAt = 0.95

// Schedule decides when each URL is fetched again.
type Schedule struct {
	settings conf.Schedule
	patterns []*regexp.Regexp
}

// NewSchedule returns the schedule that the schedule.* settings describe.
func NewSchedule(settings conf.Schedule) (*Schedule, error) {
	s := &Schedule{settings: settings}
	for _, p := range settings.Patterns {
		re, err := regexp.Compile(p.Match)
		if err != nil {
			return nil, fmt.Errorf("schedule.patterns: %w", err)
		}
		s.patterns = append(s.patterns, re)
	}
	return s, nil
}

func (s *Schedule) pattern(url string) (conf.Pattern, bool) {
	for i, re := range s.patterns {
		if re.MatchString(url) {
			return s.settings.Patterns[i], true
		}
	}
	return conf.Pattern{}, false
}

// interval returns a record's next interval. factor is how it should adapt: 1
// for not at all.
func (s *Schedule) interval(r *Record, factor float64) time.Duration {
	if r.Fixed && r.Interval > 0 {
		return r.Interval
	}
	p, matched := s.pattern(r.URL)
	switch {
	case matched && (p.Fixed || r.Interval == 0):
		return p.Interval
	case r.Interval == 0 && (r.Depth == 0 || r.Kind != ""):
		// Front pages, sitemaps and feeds are where new pages show first.
		return s.bounded(min(s.settings.SeedInitial, s.settings.Initial))
	case r.Interval == 0:
		return s.bounded(s.settings.Initial)
	case s.settings.Kind == "fixed" || factor == 1:
		return r.Interval
	}
	next := time.Duration(min(float64(r.Interval)*factor, float64(s.settings.Max))).Round(time.Second)
	if factor > 1 {
		next = max(next, r.Interval+time.Second) // intervals are whole seconds
	}
	return s.bounded(next)
}

func (s *Schedule) bounded(d time.Duration) time.Duration {
	return max(min(d, s.settings.Max), s.settings.Min, time.Second)
}

func (s *Schedule) grow() float64   { return 1 + s.settings.IncRate }
func (s *Schedule) shrink() float64 { return 1 - s.settings.DecRate }

// reschedule adapts the interval and counts it from at.
func (s *Schedule) reschedule(r *Record, at time.Time, factor float64) {
	r.Interval = s.interval(r, factor)
	r.NextFetch = due(at, r.Interval)
}

func due(from time.Time, interval time.Duration) time.Time {
	return from.Add(time.Duration(float64(interval) * dueAt).Round(time.Millisecond))
}
