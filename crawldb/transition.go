package crawldb

import (
	"cmp"
	"time"

	"example.com/trawl/segments"
)

const (
	// maxRetries is the number of failed rounds that makes a URL Failed.
	maxRetries = 3
	// minDeferral holds back a URL that was put off until no stated time.
	minDeferral = time.Minute
)

// Visit is what a segment says about a URL.
type Visit struct {
	segments.Fetch
	Segment string
	// Signature and Kind come from parse_data, for a page that was fetched.
	Signature string
	Kind      string
}

// After returns what a record becomes after a visit. A visit that is no later
// than the record's last one changes nothing, except that a new parse of the
// latest content replaces its signature.
func (s *Schedule) After(r Record, v Visit) Record {
	if !v.FetchedAt.After(r.LastTry) {
		if v.Segment == r.Segment && r.Signature != "" && v.Signature != "" {
			r.Signature = v.Signature
		}
		return r
	}
	if v.Outcome == segments.NotModified && r.Signature == "" {
		v.Outcome, v.Error = segments.Failed, "http 304: not modified, but no copy is stored"
	}
	// A redirect that lands on a page ahead of its time says nothing about how
	// well the page's interval fits.
	early := v.RedirectedFrom != "" && !r.LastFetch.IsZero() && v.FetchedAt.Before(r.NextFetch)

	r.LastTry, r.Error = v.FetchedAt, v.Error
	switch v.Outcome {
	case segments.Deferred:
		r.NotBefore = v.NotBefore
		if !r.NotBefore.After(v.FetchedAt) {
			r.NotBefore = v.FetchedAt.Add(minDeferral)
		}
		r.NextFetch = later(r.NextFetch, r.NotBefore)
		return r
	case segments.Failed:
		s.failed(&r, v)
		return r
	}

	r.Retries, r.NotBefore, r.HTTPStatus, r.Location = 0, time.Time{}, v.HTTPStatus, v.Location
	var found finding
	if v.Outcome == segments.Success || v.Outcome == segments.NotModified {
		found = s.seen(&r, v)
	} else {
		found = s.absent(&r, v)
	}
	if early {
		found = unknown
	}
	s.reschedule(&r, v.FetchedAt, found)
	return r
}

// seen records a page that is there.
func (s *Schedule) seen(r *Record, v Visit) finding {
	known, same := r.Signature != "", v.Outcome == segments.NotModified || v.Signature == r.Signature
	etag, modified := v.Headers["etag"], v.Headers["last-modified"]
	if v.Outcome == segments.NotModified {
		r.ETag, r.LastModified = cmp.Or(etag, r.ETag), cmp.Or(modified, r.LastModified)
	} else {
		r.ETag, r.LastModified, r.Signature, r.Segment, r.Kind = etag, modified, v.Signature, v.Segment, ""
		if v.Kind == "sitemap" || v.Kind == "feed" {
			r.Kind = v.Kind
		}
	}
	if !known && (!r.LastFetch.IsZero() || r.Status == Denied) && !r.Fixed {
		r.Interval = 0 // it grew while the page was away or closed to us
	}
	r.LastFetch = v.FetchedAt
	r.Fetches++

	switch {
	case !known:
		r.Status, r.LastChange = Fetched, v.FetchedAt
		r.FirstFetch, r.Fetches, r.Changes = v.FetchedAt, 1, 0
		return unknown
	case !same:
		r.Status, r.LastChange, r.DuplicateOf = Fetched, v.FetchedAt, ""
		r.Changes++
		return changed
	case r.DuplicateOf != "":
		r.Status = Duplicate
	default:
		r.Status = NotModified
	}
	return unchanged
}

// absent records a redirect, a page that is gone or one that we may not have.
// The same answer again counts as no change.
func (s *Schedule) absent(r *Record, v Visit) finding {
	was := r.Status
	r.Status = Status(v.Outcome)
	if v.Outcome != segments.Denied {
		if r.Signature != "" {
			r.LastChange = v.FetchedAt
		}
		r.LastFetch, r.Signature, r.ETag, r.LastModified, r.DuplicateOf = v.FetchedAt, "", "", "", ""
	}
	if r.Status == was {
		return unchanged
	}
	return unknown
}

func (s *Schedule) failed(r *Record, v Visit) {
	r.Retries++
	r.HTTPStatus = v.HTTPStatus
	interval, _ := s.interval(r)
	usual := due(v.FetchedAt, interval)
	pause := min(float64(s.settings.Retry)*float64(int64(1)<<min(r.Retries-1, 30)), float64(usual.Sub(v.FetchedAt)))
	r.NotBefore = later(v.FetchedAt.Add(time.Duration(pause)), v.NotBefore)
	r.NextFetch = r.NotBefore
	if r.Retries >= maxRetries {
		r.Status, r.NextFetch = Failed, later(usual, r.NotBefore)
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
