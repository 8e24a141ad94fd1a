package walk

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"example.com/trawl/internal/content/likeness"
	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/store/dynrow"
)

// This file decides what a keyword's page is, and whether the keyword ends there. empty.go does so for a page without new rows.

// results moves a keyword on after a page.
func (s *step) results() error {
	var found parse.Found // that of the first table, which decides on paging
	if len(s.page.Records) > 0 {
		found = s.page.Records[0]
	}
	if err := s.checkResults(found); err != nil {
		return err
	}
	lead, err := s.pager.Lead(s.reply)
	if err == nil && lead.More {
		_, err = s.pager.Call(s.state.Name, s.chain.route.Page()+1, lead.Next)
	}
	switch {
	case err != nil:
		return err
	case s.chain.route.Purpose() == paging.ForSession:
		return s.passBy(found, lead)
	case len(found.Rows) > 0:
		return s.withRows(found, lead)
	}
	return s.withoutRows(found, lead)
}

// checkResults returns an error for what is plainly no page of results.
func (s *step) checkResults(found parse.Found) error {
	source := s.reply.Page
	if found.Seen == 0 && len(s.visit.Rows) > 1 && source.AsksForPassword() {
		return refused("not a results page: it redirects to a login at %s", s.content.URL)
	}
	if found.Seen == 0 && s.state.Next != "" && len(s.content.Body) == 0 {
		return refused("not a results page: it has no bytes, though the page before led to it")
	}
	err := cmp.Or(source.Err(), s.pager.Check(source))
	switch {
	case err == nil:
		return nil
	case s.pager.Expects() && source.Err() == nil && s.look(found).NothingFound:
		return refused(`not a results page: %w; if it is the site's empty page, let expect match it too, as in "#results, .none"`, err)
	}
	return refused("not a results page: %w", err)
}

// passBy goes on from a page that an earlier round has read.
func (s *step) passBy(found parse.Found, lead paging.Lead) error {
	if len(found.Rows) == 0 {
		if verdict, why, _ := s.judge(); verdict == likeness.Refusal {
			return refused("not a results page: %s", why)
		}
	}
	switch {
	case lead.More || s.state.Next != harveststate.Replay:
		s.chain.route.Advance(s.reply, lead)
	case len(found.Rows) == 0:
		return errors.New("not a results page: it has no rows and no way on, though it had")
	default: // the results have become fewer
		s.finish(lead.End)
	}
	return nil
}

func (s *step) withRows(found parse.Found, lead paging.Lead) error {
	state, seen := s.state, &s.chain.seen
	hashes := hashesOf(found)
	digest := digestOf(hashes)
	s.sign = wasServed
	if seen.marks[digest] && s.pager.SaysMore(s.reply.Page) && s.pager.MaxEmpty() > 0 && !state.HasTotal() {
		return errors.New("repeated page: it has the rows of an earlier one, yet paging.more is true; " +
			"check how the request names its page, or set paging.max_empty = 0 to end here")
	}
	if s.pager.Clicks() { // "load more" leaves the earlier rows on the page
		if hashes = s.dropSeenRows(hashes); len(hashes) == 0 {
			return s.idleClick(found, lead)
		}
	}
	s.countPage()
	if seen.marks[digest] {
		s.discard()
		s.finish(harveststate.Repeated)
		return nil
	}
	fresh := seen.addRows(state.Pages, hashes)
	state.Rows += fresh
	state.Repeats += len(hashes) - fresh
	state.Total = cmp.Or(s.pager.Total(s.reply.Page), state.Total)
	s.mark(digest)
	if state.Pages <= headPages || s.pager.HasTotal() || s.pager.Clicks() {
		state.Seen = append(state.Seen, rowsMark(state.Pages, hashes))
	}
	seen.lastItems = found.Seen
	if s.watch.noteRows(found.Seen, state.Pages) {
		state.ResultLook = s.watch.addResultLook(s.look(found))
	}
	s.goOn(lead)
	if state.OnlyNew && lead.More && areAllIn(state.Head, hashes) {
		s.finish(harveststate.CaughtUp)
	}
	return nil
}

// dropSeenRows takes the rows of earlier pages out of the first table, and returns the hashes of the rest.
func (s *step) dropSeenRows(hashes []uint64) []uint64 {
	found := &s.page.Records[0]
	var rows []dynrow.Row
	for i, hash := range hashes {
		if !s.chain.seen.rows[hash] {
			rows = append(rows, found.Rows[i])
		}
	}
	found.Rows = rows
	return slices.DeleteFunc(hashes, func(hash uint64) bool { return s.chain.seen.rows[hash] })
}

func (s *step) mark(marks ...string) {
	for _, mark := range marks {
		s.chain.seen.marks[mark] = true
	}
	s.state.Seen = append(s.state.Seen, marks...)
}

func (s *step) countRecords() {
	for _, found := range s.page.Records {
		s.state.Records += len(found.Rows)
	}
}

// goOn takes a page's records, and follows its lead.
func (s *step) goOn(lead paging.Lead) {
	s.countRecords()
	s.state.Next = strings.Clone(lead.Next)
	s.state.Cookies = s.state.Cookies || s.chain.session.HasCookies()
	switch {
	case lead.More:
		s.chain.route.Advance(s.reply, lead)
	case s.state.HasTotal():
		s.finish(harveststate.NoNext) // whatever its link does
	default:
		s.finish(lead.End)
	}
}

// finish ends a keyword. If no rows were missed, the next pass may stop at its first ones.
func (s *step) finish(end string) {
	state := s.state
	state.End, state.Failure = end, harveststate.Failure{}
	if end == harveststate.CaughtUp {
		state.Head = s.chain.seen.newHead(state.Head)
	} else if state.IsWhole() {
		state.Head = s.chain.seen.newHead("")
	}
}
