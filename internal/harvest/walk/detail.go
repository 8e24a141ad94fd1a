package walk

import (
	"slices"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/stage/parse"
)

// maxNoticeBytes is the size of the largest detail page that is suspected of being a notice, although it gave a value.
const maxNoticeBytes = 32 << 10

// detail takes a detail page, unless something else has come in its place: a captcha, say.
func (s *step) detail() error {
	var err error
	switch at := slices.IndexFunc(s.page.Records, func(found parse.Found) bool { return len(found.Rows) > 0 }); {
	case at >= 0:
		err = s.checkValues(s.page.Records[at])
	case len(s.page.Records) > 0:
		err = withoutValues(s.page.Records[0])
	case len(s.visit.Rows) > 1: // a redirect has led away from the detail's match
		if why := s.refusal(); why != "" {
			err = refused("not a detail page: %s", why)
		}
	}
	if err != nil {
		return err
	}
	if len(s.page.Records) > 0 {
		s.sign = wasServed
	}
	s.countPage()
	s.state.End = harveststate.Fetched
	return nil
}

func withoutValues(found parse.Found) error {
	for _, p := range found.Problems {
		if p.Dropped && p.Field != "" {
			return refused("not a detail page: it lacks the required %s", p.Field)
		}
	}
	return refused("not a detail page: no field has a value; if that is usual, add a field that every page has, such as its title")
}

// checkValues finds a notice whose heading, say, has passed for a value. A page that has a required field is trusted.
func (s *step) checkValues(found parse.Found) error {
	if s.requiresDetail || len(s.content.Body) > maxNoticeBytes {
		return nil
	}
	look := s.look(parse.Found{})
	signs := s.watch.newSigns(look)
	lacksValues := slices.Contains(found.Filled, 0)
	if look.IsBrief() && (len(signs) > 1 || len(signs) == 1 && lacksValues) {
		return refused("not a detail page: it is brief, and says %q; if it is one, mark a field that it has as required", signs[0])
	}
	return nil
}

// requiresDetail reports whether some rules have a required field of a detail page.
func requiresDetail(rules extract.Rules) bool {
	return slices.ContainsFunc(rules.Records, func(r extract.Record) bool {
		return r.Detail != nil && slices.ContainsFunc(r.Detail.Fields, func(f extract.Field) bool { return f.Required })
	})
}
