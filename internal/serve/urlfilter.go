package serve

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/inspect/patterns"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlnorm"
)

// These values of the parameter "status" are not those of the CrawlDB's column.
const (
	allProblems crawldb.Status = "problems"
	allPages    crawldb.Status = "pages"
	// givenUp is the column's "failed". As a filter, that word also takes in what will be tried again.
	givenUp  crawldb.Status = "given_up"
	heldBack crawldb.Status = "held_back"
)

func statuses() []crawldb.Status {
	return []crawldb.Status{
		crawldb.Fetched, crawldb.NotModified, crawldb.Duplicate, crawldb.Unfetched,
		crawldb.RedirPerm, crawldb.RedirTemp, crawldb.Gone, crawldb.Denied, crawldb.Failed,
	}
}

func statusFilters() []crawldb.Status {
	return append(statuses(), allProblems, allPages, givenUp, heldBack)
}

// urlFilter says which URLs to list. Its zero value takes them all.
type urlFilter struct {
	site    site
	status  crawldb.Status
	reason  reasonFilter
	text    needle
	pattern patterns.Members
	// due and interval are in seconds, and fetched in Unix microseconds.
	depth, retries, due, interval, fetched bounds
}

// urlFilter reads the parameters of the list. reasons are those that the crawl has.
func (r request) urlFilter(reasons display.Counts) (f urlFilter, err error) {
	f.site = parseSite(r.Get("host"))
	f.reason = parseReason(r.Get("reason"), reasons)
	f.text = newNeedle(r.Get("text"))
	f.status = crawldb.Status(strings.ToLower(strings.TrimSpace(r.Get("status"))))
	if f.status != "" && !slices.Contains(statusFilters(), f.status) {
		return f, badQuery("status must be one of %s", strings.ReplaceAll(strings.Trim(fmt.Sprint(statusFilters()), "[]"), " ", ", "))
	}
	for _, p := range []struct {
		name  string
		into  *bounds
		parse func(string) (int64, error)
	}{
		{"depth", &f.depth, parseCount},
		{"retries", &f.retries, parseCount},
		{"due", &f.due, parseSeconds},
		{"interval", &f.interval, parseSeconds},
		{"fetched", &f.fetched, parseMoment},
	} {
		if *p.into, err = r.bounds(p.name, p.parse); err != nil {
			return f, err
		}
	}
	return f, nil
}

// takes applies all of the filter but for what a lean crawl holds back.
func (f *urlFilter) takes(r *crawldb.Record, now time.Time) bool {
	reason := status.Reason(r.Status, r.Error, r.HTTPStatus)
	return f.takesStatus(r, reason) && f.reason.takes(r, reason) && f.takesTimes(r, now) &&
		f.depth.hold(int64(r.Depth)) && f.retries.hold(int64(r.Retries)) &&
		f.site.takesPort(r.URL) && (f.text == "" || f.text.inURL(r.URL)) &&
		(f.pattern == patterns.Members{} || f.pattern.Has(r.URL))
}

func (f *urlFilter) takesStatus(r *crawldb.Record, reason string) bool {
	switch f.status {
	case "", heldBack:
		return true
	case allProblems:
		return reason != ""
	case allPages:
		return r.Status.Live()
	case givenUp:
		return r.Status == crawldb.Failed
	case crawldb.Failed:
		return hasFailed(r, reason)
	}
	return r.Status == f.status
}

// hasFailed reports whether the latest try of a URL ended in an error. A page that is
// gone has given its answer, and one that robots.txt forbids or delays was not tried.
func hasFailed(r *crawldb.Record, reason string) bool {
	if r.Status == crawldb.Failed || r.Retries > 0 {
		return true
	}
	return reason != "" && reason != "crawl-delay" && r.Status != crawldb.Gone && r.Status != crawldb.Denied
}

// takesTimes follows the charts of the overview, which leave out what only a harvest fetches.
func (f *urlFilter) takesTimes(r *crawldb.Record, now time.Time) bool {
	isScheduled := !dbtables.IsHarvestOnly(r)
	if f.due.isSet && (!isScheduled || !f.due.hold(secondsUp(status.DueAt(r.LastTry, r.NotBefore, r.NextFetch).Sub(now)))) {
		return false
	}
	if f.interval.isSet && (!isScheduled || !r.Status.Live() || !f.interval.hold(secondsUp(r.Interval))) {
		return false
	}
	return !f.fetched.isSet || !r.LastTry.IsZero() && f.fetched.hold(r.LastTry.UnixMicro())
}

// secondsUp rounds up, so that a wait lies within a bound in seconds only if all of it does.
func secondsUp(d time.Duration) int64 {
	if d%time.Second > 0 {
		return int64(d/time.Second) + 1
	}
	return int64(d / time.Second)
}

// site is a host, and a port unless any will do.
type site struct {
	host, port string
}

// parseSite takes a host as people paste it: perhaps with a port, or in a whole URL.
func parseSite(text string) site {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	if end := strings.IndexAny(text, "?#"); end >= 0 {
		text = text[:end]
	}
	return site{urlnorm.TypedHost(urlkey.Host(text)), portIn(text)}
}

// portIn returns the port that is written in a URL, if any.
func portIn(address string) string {
	_, authority, _ := strings.Cut(strings.TrimSuffix(urlkey.Origin(address), "/"), "://")
	return strings.TrimPrefix(strings.TrimPrefix(authority, urlkey.Host(address)), ":")
}

func (s site) takesPort(address string) bool {
	if s.port == "" {
		return true
	} else if port := portIn(address); port != "" {
		return port == s.port
	}
	return s.port == "80" && strings.HasPrefix(address, "http:") || s.port == "443" && strings.HasPrefix(address, "https:")
}

// reasonFilter has at most one field set.
type reasonFilter struct {
	// name is a reason as the overview counts it.
	name string
	// code is an HTTP status, or the first digits of some.
	code string
	// words are a part of the reason or of the error.
	words needle
}

// typedCode matches 404, HTTP 404, status: 404 Not Found, 4xx and the like.
var typedCode = regexp.MustCompile(`^(?:http|status|error|code|[ :_-])*([1-5])(\d\d|\dx|xx)(?: .*)?$`)

func parseReason(typed string, known display.Counts) reasonFilter {
	if known[typed] > 0 {
		return reasonFilter{name: typed}
	}
	typed = strings.Join(strings.Fields(strings.ToLower(typed)), " ")
	if m := typedCode.FindStringSubmatch(typed); m != nil {
		return reasonFilter{code: m[1] + strings.TrimRight(m[2], "x")}
	}
	return reasonFilter{words: newNeedle(strings.NewReplacer("timed out", "timeout", "time out", "timeout").Replace(typed))}
}

func (f reasonFilter) takes(r *crawldb.Record, reason string) bool {
	switch {
	case f.name != "":
		return reason == f.name
	case f.code != "":
		// A URL that was put off has its host's answer only in its error.
		return strings.HasPrefix(strconv.Itoa(r.HTTPStatus), f.code) || strings.Contains(r.Error, "status: "+f.code)
	case f.words != "":
		return reason != "" && (f.words.inText(reason) || f.words.inText(r.Error))
	}
	return true
}
