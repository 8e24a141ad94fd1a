package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/crawldir/outage"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/units"
	"example.com/trawl/segments"
)

// whereItStands gives the verdict on a URL that is in the CrawlDB.
func (t *teller) whereItStands() (Verdict, error) {
	r, s := t.record, &t.story
	lean, err := t.isHeldByLean()
	switch {
	case err != nil:
		return Verdict{}, err
	case s.Listed != "":
		return t.unfinished("it is in segment " + s.Listed), nil
	case dbtables.IsHarvestOnly(r):
		v := t.latestOutcome()
		return verdict(v.Reason, v.Why+"; only trawl harvest fetches it"), nil
	case s.Checks.Rejected != "":
		v := t.rejection()
		v.Why = "it is stored, but generate skips it: " + v.Why
		return v, nil
	case lean:
		return t.heldByLean(), nil
	case r.LastTry.IsZero() && t.isForbidden():
		return verdict(Robots, "it waits for its turn, but "+t.robotsForbids(), t.ifOwnSite(t.crawlOn("-D", "robots.obey=false"))), nil
	case r.LastTry.IsZero():
		return t.whyWaiting()
	}
	v := t.latestOutcome()
	if v.Reason == Fetched && !r.NextFetch.After(s.At) {
		v = verdict(Fetched, v.Why+"; it is due again", t.crawlOn())
	}
	return v, nil
}

func (t *teller) crawlOn(flags ...string) string {
	return t.command(append([]string{"crawl", "--dir", string(t.Dir)}, flags...)...)
}

// fetchAgain returns the commands that try the URL now, with some flags for the crawl.
func (t *teller) fetchAgain(flags ...string) string {
	return t.command("refetch", string(t.Dir), t.story.URL) + " && " + t.crawlOn(flags...)
}

// refusal gives the verdict on a URL that was denied, from the error of its fetch.
func (t *teller) refusal(problem string) Verdict {
	if detail, guarded := strings.CutPrefix(problem, string(httpclient.Refused)+": "); guarded {
		return verdict(AddressGuard, "the address guard refused it: "+detail)
	}
	if detail, logout := strings.CutPrefix(problem, string(httpclient.Logout)+": "); logout {
		return verdict(Filter, "it is not fetched, as that would end the login: "+detail,
			"to fetch it anyway: "+t.fetchAgain("-D", "auth.not_logout=^"+regexp.QuoteMeta(t.story.URL)+"$"))
	}
	v := verdict(Robots, "it is forbidden by "+problem, t.ifOwnSite(t.fetchAgain("-D", "robots.obey=false")))
	switch stored := t.story.Checks.Robots; {
	case stored == nil:
	case stored.Allowed:
		v.Why = "it was forbidden by " + problem + ", but is allowed by " + hosts.RobotsCopy(stored.ReadAt)
		v.Remedies = []string{"fetch it now: " + t.fetchAgain()}
	default:
		v.Why += ", going by " + hosts.RobotsCopy(stored.ReadAt)
	}
	return v
}

func (t *teller) latestOutcome() Verdict {
	r := t.record
	switch {
	case outage.Holds(r.Error):
		return t.heldBack()
	case t.wasDeferred():
		return t.withPlainWords(verdict(Deferred, "it was put off: "+r.Error, "after "+display.Time(r.NextFetch)+": "+t.crawlOn()))
	case r.Retries > 0:
		v := verdict(Failed, fmt.Sprintf("it has failed in %s running: %s", display.Plural(r.Retries, "round"), r.Error),
			"see how it answers now: "+t.command("try", r.URL, "--dir", string(t.Dir)))
		if r.Signature != "" && !r.Truncated {
			v.Why += "; the earlier copy is kept"
		}
		return t.withPlainWords(v)
	}
	switch r.Status {
	case crawldb.Denied:
		return t.refusal(r.Error)
	case crawldb.Gone:
		return verdict(Gone, fmt.Sprintf("the server says that it is not there (http %d)", r.HTTPStatus))
	case crawldb.RedirPerm, crawldb.RedirTemp:
		why := fmt.Sprintf("it redirects (http %d) to %s", r.HTTPStatus, r.Location)
		if now := t.rules.Check(r.Location); now.Rejected != "" {
			why += ", which is rejected by " + now.Rejected + ": " + now.Why
		}
		return verdict(Redirect, why, t.command("explain", string(t.Dir), r.Location))
	case crawldb.Duplicate:
		return verdict(Duplicate, "dedup marked it as a copy of "+r.DuplicateOf, t.command("explain", string(t.Dir), r.DuplicateOf))
	}
	if !slices.Contains(t.segments, r.Segment) {
		return verdict(Fetched, "it was fetched, but segment "+r.Segment+", which held the page, has been deleted",
			"restore that segment, or fetch the page again: "+t.fetchAgain())
	}
	return verdict(Fetched, "the page is stored in segment "+r.Segment)
}

// wasDeferred tells a deferral from a failure. Both set NotBefore, and a
// deferral keeps the count of earlier failures.
func (t *teller) wasDeferred() bool {
	r := t.record
	if fetches := t.story.Fetches; len(fetches) > 0 && fetches[0].FetchedAt.Equal(r.LastTry) {
		return fetches[0].Outcome == segments.Deferred
	}
	return !r.NotBefore.IsZero() && r.Retries == 0
}

// whyWaiting asks the latest segment why it passed over a URL that was never tried.
func (t *teller) whyWaiting() (Verdict, error) {
	v := verdict(Due, "it is waiting for the next round", t.crawlOn())
	if len(t.segments) == 0 {
		return v, nil
	}
	s, err := t.open(t.segments[0])
	if s == nil || s.Created.Before(t.record.NextFetch) {
		return v, err
	}
	withHost, err := t.openIfHostIn(s.Name)
	if err != nil {
		return v, err
	}
	listed := false
	if withHost != nil && t.merged(s.Name) {
		if t.budget.allows(s.Name, s.URLs) {
			if listed, err = t.isListed(s); err != nil {
				return v, err
			}
		}
	}
	perHost := fmt.Sprintf("generate.max_per_host (%d)", s.MaxPerHost)
	capped := s.MaxPerHost > 0 && withHost != nil && s.URLs >= s.MaxPerHost
	switch {
	case listed:
		v.Reason, v.Why = TimeLimit, "it was on the list of segment "+s.Name+", but --max-pages, --time-limit or fetch.time_limit ended the round first"
		v.Why += display.If(s.AnyDepth != nil, ", or the round ended early so that other hosts could go on")
	case s.TopN > 0 && s.URLs == s.TopN:
		v.Reason, v.Why = TopN, fmt.Sprintf("it is waiting, as URLs ahead of it in generate.order filled segment %s to --top-n or --max-pages (%d)%s",
			s.Name, s.TopN, display.If(capped, ", or its host to "+perHost))
	case capped:
		v.Reason, v.Why = MaxPerHost, fmt.Sprintf("it is waiting, as its host reached %s in segment %s", perHost, s.Name)
	}
	return v, nil
}

// whyInterval names a setting only where the interval agrees with it: the
// settings may have changed since updatedb ran.
func whyInterval(r *crawldb.Record, s conf.Schedule) string {
	if r.Interval == 0 {
		return ""
	}
	if r.Fixed {
		return "fixed by its seed line"
	}
	for _, p := range s.Patterns {
		if matched, _ := regexp.MatchString(p.Match, r.URL); matched { // conf has compiled it
			if p.Interval == r.Interval && (p.Fixed || r.Fetches <= 1) {
				return display.If(p.Fixed, "fixed ") + "by schedule.patterns " + p.Match
			}
			break
		}
	}
	adapted := ""
	if s.Kind != "fixed" && r.Status.Live() && r.Fetches > 1 {
		adapted = fmt.Sprintf("it had changed at %s of %s (x%.3g each time, x%.3g otherwise)",
			display.Number(r.Changes), display.Plural(r.Fetches-1, "later visit"), 1-s.DecRate, 1+s.IncRate)
	}
	switch {
	case r.Interval == s.Max:
		return display.Join("; ", adapted, "held at schedule.max")
	case r.Interval == s.SeedMax && r.Fetches > 1 && (r.Depth == 0 || r.Kind != ""):
		return display.Join("; ", adapted, "held at schedule.seed_max")
	case r.Interval == s.Min:
		return display.Join("; ", adapted, "held at schedule.min")
	case adapted != "":
		return adapted
	}
	return firstInterval(r, s) + display.If(s.Kind == "fixed", "; schedule.kind is fixed")
}

func firstInterval(r *crawldb.Record, s conf.Schedule) string {
	switch {
	case r.Interval == s.SeedInitial && (r.Depth == 0 || r.Kind != ""):
		return "schedule.seed_initial, as for all seeds, sitemaps and feeds"
	case r.Interval == s.Initial:
		return "schedule.initial"
	case !r.Status.Live() && !r.LastTry.IsZero():
		return fmt.Sprintf("it grows x%.3g each time that the answer is the same", 1+s.IncRate)
	case r.Scope != "":
		return "from its seed line, or the schedule that updatedb ran with"
	}
	return "from a sitemap's changefreq, or the schedule that updatedb ran with"
}

func formatSeconds(seconds int64) string {
	return units.FormatDuration(display.Roughly(time.Duration(seconds) * time.Second))
}
