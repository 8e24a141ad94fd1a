package likeness

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Verdict is what a page without records is taken for.
type Verdict int

// The verdicts.
const (
	// Empty is a page of results that has none, as far as anything tells.
	Empty Verdict = iota
	// Refusal is a captcha, an error or a demand to log in.
	Refusal
	// Unlike is like no page that the job has had, but does not say what it is.
	Unlike
	// Shell is a page whose scripts may bring the rows.
	Shell
)

// Memory has the looks of some of a job's pages.
type Memory struct {
	Results, Empty []Look
}

// Recall reads stored looks. One that cannot be read is left out.
func Recall(stored ...string) (looks []Look) {
	for _, text := range stored {
		var look Look
		if json.Unmarshal([]byte(text), &look) == nil {
			looks = append(looks, look)
		}
	}
	return looks
}

// Judge says what a page without records is. For a Refusal, it gives the reason.
func (m *Memory) Judge(page Look) (verdict Verdict, why string) {
	isUsual := func(has func(Look) bool) bool {
		return len(m.Results) > 0 && !slices.ContainsFunc(m.Results, func(l Look) bool { return !has(l) })
	}
	// Words that every page of results has are in the site's template, and say nothing.
	if page.NothingFound && !isUsual(func(l Look) bool { return l.NothingFound }) {
		return Empty, ""
	}
	if page.refusedBy != "" && !isUsual(func(l Look) bool { return l.Status == page.Status }) {
		return Refusal, "it has the " + page.refusedBy
	}
	for _, sign := range page.Signs {
		if (page.isBrief || len(m.Results) > 0) && !isUsual(func(l Look) bool { return slices.Contains(l.Signs, sign) }) {
			return Refusal, fmt.Sprintf("it says %q", sign)
		}
	}
	switch {
	case len(m.Results) == 0 && page.isShell:
		return Shell, ""
	case len(m.Results) == 0 || slices.ContainsFunc(m.Results, page.fitsFrameOf) || m.KnowsEmpty(page):
		return Empty, ""
	}
	return Unlike, ""
}

// KnowsEmpty reports whether a page is one of those that the job has learnt to be empty.
func (m *Memory) KnowsEmpty(page Look) bool { return slices.ContainsFunc(m.Empty, page.isSameAs) }

// fitsFrameOf allows for all that goes when the rows do: their table, their count and the links to other pages.
func (l Look) fitsFrameOf(results Look) bool {
	return l.Status == results.Status && results.share(l) >= 0.4
}

func (l Look) isSameAs(stored Look) bool {
	const most = 0.8
	l.Marks = l.Marks[:min(len(l.Marks), keptMarks)]
	return l.Status == stored.Status && stored.share(l) >= most && l.share(stored) >= most
}
