package learn

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/lists"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/harvest/learn/ways"
)

// Each way costs the site two requests.
const maxWays = 5

// findPaging takes the first way that really leads to other rows.
func (l *learner) findPaging(ctx context.Context) {
	all := l.start.Onward()
	var stated *ways.Way
	for _, way := range all[:min(len(all), maxWays)] {
		replies, err := l.site.run(ctx, draft.Job{Request: way.Request, Paging: way.Paging, Table: l.job.Table}, 2)
		if err != nil || len(replies) < 2 {
			continue
		}
		first, second := replies[len(replies)-2], replies[len(replies)-1]
		if first.page != nil && l.goesOn(first.page, second.page) {
			l.job.Request, l.job.Paging = way.Request, way.Paging
			l.pages = []*extract.Page{first.page, second.page}
			l.ended = second.state.End == harveststate.NoNext
			l.widenEach()
			l.noteLaterPage()
			return
		}
		if way.Stated && stated == nil {
			stated = &way
		}
	}
	l.ended = !l.start.HasMore()
	switch {
	case !l.ended:
		l.doubt("the list seems to go on, but no way to its second page worked, so this job takes only the first; fill in [paging].")
	case stated != nil:
		l.job.Request, l.job.Paging = stated.Request, stated.Paging
	case l.Keyword != "":
		l.doubt("%q has one page of results. If other keywords have more, learn the job from one of those.", l.Keyword)
	}
	l.noteLaterPage()
}

// widenEach takes the second page's selector if that finds the same rows on the first page, and more on its own.
func (l *learner) widenEach() {
	other := lists.Find(l.pages[1], nil)
	if other == nil || other.Items == nil || l.start.List.Items == nil {
		return
	}
	own := l.start.List.Each.CSS
	first, second := l.pages[0].Tree(), l.pages[1].Tree()
	agrees := slices.Equal(tree.Select(other.Each.CSS, first), tree.Select(own, first))
	if agrees && len(other.Items) > len(tree.Select(own, second)) {
		l.start.List.Each = other.Each
	}
}

func (l *learner) noteLaterPage() {
	if later := ways.LaterPage(l.job.URL); later != "" {
		l.doubt("the URL has %s, so the job skips the pages before that.", later)
	}
}

// goesOn reports whether a first page is the list's, and most rows of a second one are new.
func (l *learner) goesOn(first, second *extract.Page) bool {
	if second == nil {
		return false
	}
	before, after := l.rowsOf(first), l.rowsOf(second)
	isSameList := len(before) > 0 && countNew(before, l.rowsOf(l.start.Page)) < len(before)
	return isSameList && len(after) > 0 && countNew(after, before)*2 >= len(after)
}

func countNew(rows, known []string) (n int) {
	isKnown := map[string]bool{}
	for _, row := range known {
		isKnown[row] = true
	}
	for _, row := range rows {
		if !isKnown[row] {
			n++
		}
	}
	return n
}

// nonsense is a keyword that should find nothing.
const nonsense = "zqxjkvwq"

// findEnd finds the total, and looks at the pages without rows that the job will meet: that
// of a keyword with no results, and the one past the last. Both must pass paging.expect.
func (l *learner) findEnd(ctx context.Context) {
	rows := len(l.rowsOf(l.pages[0]))
	if len(l.pages) > 1 {
		rows += countNew(l.rowsOf(l.pages[1]), l.rowsOf(l.pages[0]))
	}
	total, count := l.start.Total(l.pages, rows, l.ended)
	var probes []draft.Job
	if probe := l.job; probe.Keyword != "" {
		probe.Keyword = nonsense
		probes = append(probes, probe)
	}
	if probe := l.job; probe.Paging.Numbered && probe.Paging.More == nil {
		pastLast := 5000
		if total != nil {
			pastLast = (count + l.start.Rows - 1) / l.start.Rows
		}
		probe.Paging.First, probe.Paging.FirstURL = probe.Paging.First+pastLast*probe.Paging.Step, ""
		probes = append(probes, probe)
	}
	pages, allSeen := slices.Clone(l.pages), true
	for _, probe := range probes {
		page, seen := l.emptyPage(ctx, probe)
		if allSeen = allSeen && seen; page != nil {
			pages = append(pages, page)
		}
		if page != nil && total != nil && probe.Keyword == nonsense && len(l.rowsOf(page)) <= 1 && ways.Counts(total, page) {
			total, count = nil, 0 // it counts the whole database, and not this search
		}
	}
	l.job.Paging.Total, l.total = total, count
	if allSeen {
		l.job.Paging.Expect = l.start.Expect(pages)
	}
}

var endStatus = regexp.MustCompile(`^status: (400|404|410|416|422)\b`)

// emptyPage returns the page of a job that should have no rows, if one comes, and whether the site gave a clear answer.
func (l *learner) emptyPage(ctx context.Context, probe draft.Job) (page *extract.Page, seen bool) {
	replies, err := l.site.run(ctx, probe, 1)
	if err != nil {
		return nil, false
	}
	last := replies[len(replies)-1]
	if m := endStatus.FindStringSubmatch(last.state.Error); m != nil {
		l.job.Paging.EndOn, _ = strconv.Atoi(m[1])
		return nil, true
	}
	if last.page == nil {
		return nil, false
	}
	switch rows := l.rowsOf(last.page); {
	case len(rows) == 1 && len(l.job.Table.Key) == 0:
		l.requireMissing(last.page)
	case len(rows) > 1 && probe.Keyword == nonsense:
		l.doubt("a search for nonsense gives rows too, so the site may ignore the keyword, or suggest other rows where it finds none.")
	}
	return last.page, true
}

// requireMissing keeps a row that says "nothing found" from becoming a record, by requiring a field that it lacks.
func (l *learner) requireMissing(empty *extract.Page) {
	table := &l.job.Table
	for i, c := range table.Columns {
		lacks := func(pages ...*extract.Page) bool {
			return slices.Contains(columns.Sample{Pages: pages, Each: table.Each}.Texts(c.Field), "")
		}
		if lacks(empty) && !lacks(l.pages...) && c.Type == "" {
			table.Columns[i].Required = true
			return
		}
	}
}
