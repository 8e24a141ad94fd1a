package serve

import (
	"context"
	"slices"
	"strings"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/inspect/audit"
	"example.com/trawl/internal/inspect/status"
)

const (
	// placesShown is how many pages of a fault the list has. The fault's own page has the rest.
	placesShown = 5
	// faultsOfURL bounds the faults on a URL's page.
	faultsOfURL = 20
)

type auditPage struct {
	// Summary is nil until trawl audit has run.
	Summary *auditstore.Summary `json:"summary"`
	// Outdated says that the crawl has changed since.
	Outdated bool `json:"outdated"`
	// Damage says why the report cannot be read.
	Damage status.Damage `json:"damage,omitempty"`
	// The paging is that of the Faults or, if the query names one, of its pages.
	paging
	Faults []fault `json:"faults"`
}

// Problems returns the kinds of fault that were found.
func (p auditPage) Problems() []auditstore.Problem {
	return slices.DeleteFunc(auditstore.Problems(), func(kind auditstore.Problem) bool { return p.Summary.Faults[kind] == 0 })
}

// Verdict and Gaps are the lines that trawl audit ends with.
func (p auditPage) Verdict() string { return audit.Verdict(*p.Summary) }
func (p auditPage) Gaps() []string  { return audit.Gaps(*p.Summary) }

// fault is something that is wrong, with some of the pages to mend.
type fault struct {
	auditstore.Fault
	TotalPages int                `json:"total_pages"`
	Pages      []auditstore.Place `json:"pages,omitempty"`
}

// Target returns the fault's URL without any fragment.
func (f fault) Target() string {
	target, _, _ := strings.Cut(f.URL, "#")
	return target
}

// auditKey names some findings of one report.
type auditKey struct {
	file    string
	problem auditstore.Problem
	url     string
	start   int
}

type auditCaches struct {
	lists, places, ofURL cache[auditKey, block[fault]]
}

func (s *server) auditFolder() auditstore.Folder { return auditstore.Of(s.Store, s.Dir) }

func (s *server) readAudit(ctx context.Context, r request) (p auditPage, err error) {
	p.Faults = []fault{}
	if p.paging, err = r.paging("page", maxPage); err != nil {
		return p, err
	}
	key := auditKey{url: r.Get("url"), start: p.blockStart()}
	if name := r.Get("problem"); name != "" || key.url != "" {
		if key.problem, err = auditstore.ParseProblem(name); err != nil {
			return p, badQuery("problem: %v", err)
		}
	}
	report, err := s.auditFolder().Latest()
	if report == nil || err != nil {
		err = p.Damage.Note(err)
		return p, err
	}
	p.Summary = &report.Summary
	p.Outdated = report.Version != r.crawlDB.Version
	key.file = report.Findings.Name
	if key.url == "" {
		found, err := s.audits.lists.get(ctx, s, key, untilReplaced, func() (block[fault], error) {
			return s.scanFaults(ctx, report, key)
		})
		p.Faults = found.page(&p.paging)
		return p, err
	}
	found, err := s.audits.places.get(ctx, s, key, untilReplaced, func() (block[fault], error) {
		return s.scanPlaces(ctx, report, key)
	})
	if rows := found.page(&p.paging); len(rows) > 0 {
		whole := fault{Fault: rows[0].Fault, TotalPages: p.Total}
		for _, row := range rows {
			whole.Pages = append(whole.Pages, row.Pages...)
		}
		p.Faults = []fault{whole}
	}
	return p, err
}

// scanFaults returns a block of the faults of one kind, or of all.
func (s *server) scanFaults(ctx context.Context, report *auditstore.Report, key auditKey) (block[fault], error) {
	found := block[fault]{start: key.start}
	var last auditstore.Fault
	isKept := false
	err := pages.Drain(ctx, s.auditFolder().Findings(report), func(f *auditstore.Finding) error {
		if key.problem != "" && f.Problem != key.problem {
			return nil
		}
		if !last.Same(&f.Fault) {
			last = f.Fault
			if isKept = found.next(); isKept {
				found.rows = append(found.rows, fault{Fault: f.Fault})
			}
		}
		if isKept {
			kept := &found.rows[len(found.rows)-1]
			if kept.TotalPages++; kept.TotalPages <= placesShown {
				kept.Pages = append(kept.Pages, f.Place)
			}
		}
		return nil
	})
	return found, err
}

// scanPlaces returns a block of one fault's findings.
func (s *server) scanPlaces(ctx context.Context, report *auditstore.Report, key auditKey) (block[fault], error) {
	found := block[fault]{start: key.start}
	err := pages.Drain(ctx, s.auditFolder().Findings(report), func(f *auditstore.Finding) error {
		if f.Problem == key.problem && f.URL == key.url && found.next() {
			found.rows = append(found.rows, fault{Fault: f.Fault, Pages: []auditstore.Place{f.Place}})
		}
		return nil
	})
	return found, err
}

// faultsOf returns the first faults of the latest audit that are about a URL, lead to it by redirects, or are to be mended on it.
func (s *server) faultsOf(ctx context.Context, url string) ([]fault, error) {
	report, err := s.auditFolder().Latest()
	if report == nil || err != nil {
		return nil, err
	}
	key := auditKey{file: report.Findings.Name, url: url}
	found, err := s.audits.ofURL.get(ctx, s, key, untilReplaced, func() (found block[fault], _ error) {
		var current fault
		isOurs := false
		keep := func() {
			if isOurs && len(found.rows) < faultsOfURL {
				found.rows = append(found.rows, current)
			}
		}
		findings := s.auditFolder().Findings(report, "problem", "url", "detail", "redirects", "page")
		err := pages.Drain(ctx, findings, func(f *auditstore.Finding) error {
			if !current.Same(&f.Fault) {
				keep()
				current = fault{Fault: f.Fault}
				isOurs = current.Target() == url || slices.Contains(current.Redirects, url)
			}
			current.TotalPages++
			isOurs = isOurs || f.Page == url
			return nil
		})
		keep()
		return found, err
	})
	return found.rows, err
}
