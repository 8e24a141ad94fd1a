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
	signs := m.NewSigns(page)
	// A site may well say "nothing found, try again later", but it does not ask for a captcha then.
	isPlain := func(sign string) bool { return challengeWords.MatchString(sign) || limitWords.MatchString(sign) }
	saysNothingFound := page.NothingFound && !m.isUsual(func(l Look) bool { return l.NothingFound })
	switch {
	case saysNothingFound && (len(m.Results) == 0 || !slices.ContainsFunc(signs, isPlain)):
		return Empty, ""
	case page.refusedBy != "" && !slices.ContainsFunc(m.Results, func(l Look) bool { return l.Status == page.Status }):
		return Refusal, "it has the " + page.refusedBy
	case len(signs) > 0 && (len(m.Results) > 0 || page.isBrief && !page.hasHeader):
		return Refusal, fmt.Sprintf("it says %q", signs[0])
	case len(m.Results) == 0 && page.isShell:
		return Shell, ""
	case len(m.Results) == 0 || slices.ContainsFunc(m.Results, page.fitsFrameOf) || m.KnowsEmpty(page):
		return Empty, ""
	}
	return Unlike, ""
}

// isUsual reports whether every page of results has something, which is then in the site's template.
func (m *Memory) isUsual(has func(Look) bool) bool {
	return len(m.Results) > 0 && !slices.ContainsFunc(m.Results, func(l Look) bool { return !has(l) })
}

// NewSigns returns a page's words of refusal, other than those of the site's template.
func (m *Memory) NewSigns(page Look) []string {
	return slices.DeleteFunc(slices.Clone(page.Signs), func(sign string) bool {
		return m.isUsual(func(l Look) bool { return slices.Contains(l.Signs, sign) })
	})
}

// IsBrief reports whether the page has no more words than a notice.
func (l Look) IsBrief() bool { return l.isBrief }

// KnowsEmpty reports whether a page is one of those that the job has learnt to be empty.
func (m *Memory) KnowsEmpty(page Look) bool { return slices.ContainsFunc(m.Empty, page.isSameAs) }

// fitsFrameOf allows for what goes when the rows do, such as their count and the links to other pages.
// But a page that lacks their table too must have nothing in its place, since that may be any message.
func (l Look) fitsFrameOf(results Look) bool {
	hasHolder := results.Holder == 0 || slices.Contains(l.Marks, results.Holder)
	addsNothing := l.Parts != nil && !slices.ContainsFunc(l.Parts, func(part uint16) bool { return !slices.Contains(results.Parts, part) })
	return l.Status == results.Status && (hasHolder || addsNothing) && results.share(l) >= 0.4
}

func (l Look) isSameAs(stored Look) bool {
	const most = 0.8
	l.Marks = l.Marks[:min(len(l.Marks), keptMarks)]
	return l.Status == stored.Status && stored.share(l) >= most && l.share(stored) >= most
}
