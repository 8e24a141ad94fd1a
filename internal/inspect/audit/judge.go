package audit

import (
	"fmt"
	"net/http"
	"strings"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/text/display"
)

// noSuchHost is how the HTTP client says that a name server knows a name not to exist.
const noSuchHost = "dns: no such host"

// works reports whether an answer is the page or file that was asked for.
func works(a *auditstore.Answer) bool { return a.HTTPStatus/100 == 2 && !isChallenge(a) }

// isChallenge reports whether a firewall answered in place of the site, with whatever status.
func isChallenge(a *auditstore.Answer) bool {
	return display.Reason(a.Error) == string(httpclient.Challenge)
}

// whyBroken returns "" unless an answer shows that a reader would get nothing either. A refusal,
// a busy server and a lost connection show no more than that we got nothing this time.
func whyBroken(a *auditstore.Answer) string {
	switch {
	case isChallenge(a):
		return ""
	case a.HTTPStatus == http.StatusNotFound, a.HTTPStatus == http.StatusGone, a.HTTPStatus == http.StatusInternalServerError:
		return statusText(a.HTTPStatus)
	case strings.Contains(a.Error, noSuchHost):
		return "no such host"
	case strings.HasPrefix(a.Error, "redirect: "):
		return a.Error
	}
	return ""
}

func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprintf("http %d %s", status, http.StatusText(status)))
}

// statusIn returns the status that an error of fetch names, or 0.
func statusIn(problem string) (status int) {
	_, _ = fmt.Sscanf(problem, "status: %d", &status) // any other error leaves it 0
	return status
}

// isRedirectFailure reports whether an error of fetch says that redirects did not end.
func isRedirectFailure(problem string) bool {
	return strings.HasPrefix(problem, "redirect loop") || strings.HasPrefix(problem, "too many redirects")
}

func brokenProblem(l *link) auditstore.Problem {
	if l.Kind == kindSitemap {
		return auditstore.BrokenSitemapEntry
	}
	return auditstore.BrokenLink
}

// judge gives the verdict on a link that has come to its end.
func (a *auditor) judge(l *link, t *target) error {
	if why := whyBroken(&t.Answer); why != "" {
		return a.report(l, t, brokenProblem(l), why)
	}
	if isRedirectFailure(t.Error) {
		return a.report(l, t, auditstore.RedirectLoop, t.Error)
	}
	if err := a.judgeRoute(l, t); err != nil {
		return err
	}
	if err := a.orphans.add(l, works(&t.Answer)); err != nil {
		return err
	}
	if !works(&t.Answer) {
		why := t.Error
		if why == "" || statusIn(why) != 0 {
			why = statusText(t.HTTPStatus)
		}
		return a.report(l, t, auditstore.Unchecked, why)
	}
	if l.hops() == 1 {
		a.summary.Redirected++
	}
	return a.judgeFragment(l, t)
}

// judgeRoute reports a link that takes more than one redirect.
func (a *auditor) judgeRoute(l *link, t *target) error {
	if l.hops() < 2 {
		return nil
	}
	return a.report(l, t, auditstore.RedirectChain, display.Plural(l.hops(), "redirect"))
}

func (a *auditor) judgeFragment(l *link, t *target) error {
	name := placeNamed(l.Fragment)
	if name == "" || !t.IsHTML || t.hasPlace(name) {
		return nil
	}
	fault := faultOf(l, t, auditstore.MissingFragment, "the page has no such id or name")
	fault.URL += "#" + l.Fragment
	if t.Doubt != "" {
		fault.Problem = auditstore.Unchecked
		fault.Detail = "the fragment was not found, but " + t.Doubt
	}
	return a.findings.add(fault, l.Place)
}

func (a *auditor) report(l *link, t *target, problem auditstore.Problem, detail string) error {
	return a.findings.add(faultOf(l, t, problem, detail), l.Place)
}

func faultOf(l *link, t *target, problem auditstore.Problem, detail string) auditstore.Fault {
	fault := auditstore.Fault{Problem: problem, Detail: detail, HTTPStatus: t.HTTPStatus, CheckedAt: t.At}
	fault.URL, fault.Redirects = l.route()
	return fault
}
