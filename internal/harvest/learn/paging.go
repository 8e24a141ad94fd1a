package learn

import (
	"context"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/ways"
)

// Each way costs the site two requests.
const maxWays = 5

// findPaging takes the first way that really leads to other rows.
func (l *learner) findPaging(ctx context.Context) {
	all := l.start.Onward()
	var stated *ways.Way
	for _, way := range all[:min(len(all), maxWays)] {
		first, second := l.try(ctx, way)
		if l.countsFromZero(way, first.page) {
			way.Paging.First = 0
			first, second = l.try(ctx, way)
		}
		switch {
		case first.page == nil:
		case l.goesOn(first.page, second.page):
			l.job.Request, l.job.Paging = way.Request, way.Paging
			l.pages = []*extract.Page{first.page, second.page}
			l.ended = second.state.End == harveststate.NoNext
			l.widenEach()
			l.settleTable()
			return
		case l.leaveFixedList(first.page, second.page):
			l.findPaging(ctx)
			return
		case way.Stated && stated == nil:
			stated = &way
		}
	}
	l.settleForOnePage(stated)
}

// try returns the first two replies that a way brings, or empty ones.
func (l *learner) try(ctx context.Context, way ways.Way) (first, second reply) {
	replies, err := l.site.run(ctx, draft.Job{Request: way.Request, Paging: way.Paging, Table: l.job.Table}, 2)
	if err != nil || len(replies) < 2 {
		return reply{}, reply{}
	}
	first, second = replies[len(replies)-2], replies[len(replies)-1]
	if first.page != nil {
		l.markUnsteadyLinks(first.page)
	}
	return first, second
}

// countsFromZero reports whether the page that a way calls 1 is the list's second.
func (l *learner) countsFromZero(way ways.Way, one *extract.Page) bool {
	return way.Paging.Numbered && way.Paging.First == 1 && ways.LaterPage(l.job.URL) == "" && l.goesOn(l.start.Page, one)
}

// settleForOnePage ends the search for a second page. stated is a way that the site spells out, or nil.
func (l *learner) settleForOnePage(stated *ways.Way) {
	l.ended = !l.start.HasMore()
	switch {
	case !l.ended:
		l.doubt("the list seems to go on, but no way to its second page worked, so this job takes only the first; fill in [paging].")
	case stated != nil:
		l.job.Request, l.job.Paging = stated.Request, stated.Paging
	case l.Keyword != "":
		l.doubt("%q has one page of results. If other keywords have more, learn the job from one of those.", l.Keyword)
	}
}
