package walk

import (
	"fmt"

	"example.com/trawl/internal/content/likeness"
	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/stage/parse"
)

const (
	// maxLeftOut is how many pages may come in a row whose items are all left out.
	maxLeftOut = 20
	// maxIdleClicks bounds paging.max_empty for clicks, each of which waits a good while for a change.
	maxIdleClicks = 2
)

// withoutRows moves a keyword on after a page that gave no rows, unless the page has failed.
func (s *step) withoutRows(found parse.Found, lead paging.Lead) error {
	state := s.state
	if state.Pages == 0 {
		state.Total = s.pager.Total(s.reply.Page)
	}
	if s.isLeftOut(found) {
		s.passOver(found, lead)
		return nil
	}
	verdict, why, look := s.judge()
	switch {
	case state.HasTotal(): // nothing is missing, whatever the page is
	case verdict == likeness.Refusal:
		return refused("not a results page: %s; if it is one, set paging.expect to match it too", why)
	case verdict == likeness.Shell && !lead.Promised:
		s.endAt(harveststate.NeedsScripts)
		return nil
	case verdict == likeness.Unlike && !lead.Promised:
		if settled, err := s.unlike(look); settled {
			return err
		}
	}
	return s.empty(found, lead)
}

// empty ends a keyword at an empty page, unless the site says that more follows.
func (s *step) empty(found parse.Found, lead paging.Lead) error {
	state, bound := s.state, s.pager.MaxEmpty()
	leadsElsewhere := lead.Next == "" || lead.Next == harveststate.Replay || lead.Next != state.Next
	isPromised := lead.Promised && leadsElsewhere
	before := s.chain.seen.gapsUpTo(state.Pages)
	switch {
	case !lead.More || bound == 0 || state.HasTotal() || !isPromised && !state.IsShort():
		s.endAt(harveststate.NoRecords)
	case before < bound:
		s.passOver(found, lead)
	case s.pager.SaysMore(s.reply.Page):
		return fmt.Errorf("empty pages: %d in a row, yet paging.more is true; raise paging.max_empty, or set it to 0 to end at the first", before+1)
	case isPromised:
		s.endAt(harveststate.EmptyRun)
	default:
		s.endAt(harveststate.NoRecords)
	}
	return nil
}

// passOver counts a page as a gap, and goes on.
func (s *step) passOver(found parse.Found, lead paging.Lead) {
	s.countPage()
	s.mark(digestOfLeftOut(found), gapMark(s.state.Pages))
	s.goOn(lead)
}

// endAt counts a page as the keyword's last.
func (s *step) endAt(end string) {
	s.countPage()
	s.countRecords()
	s.finish(end)
}

// isLeftOut reports whether a page's items were all left out for want of a required field, and
// results may follow. A single item is taken for a "nothing found" message. Two may be such a
// message and a header, so they pass only if the page before had rows.
func (s *step) isLeftOut(found parse.Found) bool {
	before := s.chain.seen.gapsUpTo(s.state.Pages)
	return !s.chain.seen.marks[digestOfLeftOut(found)] && (found.Seen == 2 && before == 0 || found.Seen > 2 && before < maxLeftOut)
}

// judge says what a page without rows is. One that has what paging.expect names needs no judging.
func (s *step) judge() (verdict likeness.Verdict, why string, look likeness.Look) {
	look = s.look(parse.Found{})
	verdict, why, isKnown := s.watch.judge(look)
	if isKnown {
		s.state.EmptyLook = look.String()
	}
	_, isRendered := s.reply.Header["x-trawl-rendered"]
	if verdict == likeness.Shell && (isRendered || s.state.Pages > 0) || verdict != likeness.Shell && s.pager.Expects() {
		verdict = likeness.Empty
	}
	return verdict, why, look
}

// unlike deals with a page that may be the site's way to say "no more", or may be a refusal that
// does not say so. It reports whether that is settled, or the page counts as an empty one.
func (s *step) unlike(look likeness.Look) (settled bool, err error) {
	c, state := s.chain, s.state
	afterShortPage := s.watch.isShort(c.seen.lastItems)
	if afterShortPage || state.Pages == 0 && c.askedAgain {
		s.watch.noteUnexplained(look)
	}
	switch {
	case afterShortPage:
		return false, nil
	case c.isProbe || state.Next != "" || c.route.Token() != "" && !c.renewed:
		return true, refused("not a results page: it is unlike the job's others; if it is one, set paging.expect to match it too")
	case !c.askedAgain:
		c.askedAgain = true
		s.setOut(c, c.route.Token()) // as a new visitor, since the session may have lapsed
	default:
		s.sign = wasUnlike
		state.End = harveststate.Unlike
	}
	s.discard()
	return true, nil
}

// idleClick deals with a click that has brought no new row. The control may be
// one that stays when the rows run out, or the batch may have been empty or refused.
func (s *step) idleClick(found parse.Found, lead paging.Lead) error {
	if signs := s.watch.newSigns(s.look(found)); len(signs) > 0 && !s.state.HasTotal() && lead.More {
		return refused("not a results page: a click brought no rows, and the page says %q", signs[0])
	}
	idle := s.chain.seen.gapsUpTo(s.state.Pages)
	s.countPage()
	s.discard()
	switch {
	case !lead.More || s.state.HasTotal() || s.pager.MaxEmpty() == 0:
		s.finish(harveststate.Repeated)
	case idle >= min(s.pager.MaxEmpty(), maxIdleClicks):
		s.finish(harveststate.EmptyRun)
	default:
		s.mark(gapMark(s.state.Pages))
		s.goOn(lead)
	}
	return nil
}
