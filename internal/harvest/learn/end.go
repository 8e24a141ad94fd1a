package learn

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/ways"
)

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
	case len(rows) > 0 && probe.Keyword != nonsense && len(l.job.Table.Key) == 0:
		l.dropUnsteadyLinks()
	}
	return last.page, true
}

// dropUnsteadyLinks lets a harvest see that a site shows its last page again and again.
func (l *learner) dropUnsteadyLinks() {
	isUnsteady := func(c draft.Column) bool { return c.Unsteady }
	if table := &l.job.Table; slices.ContainsFunc(table.Columns, isUnsteady) {
		table.Columns = slices.DeleteFunc(table.Columns, isUnsteady)
		l.doubt("the rows' links are left out: they change with each request, so a page past the last would seem to have new rows.")
	}
}

// requireMissing keeps a row that says "nothing found" from becoming a record, by requiring a field that it lacks.
func (l *learner) requireMissing(empty *extract.Page) {
	table := &l.job.Table
	for i, c := range table.Columns {
		lacks := func(pages ...*extract.Page) bool {
			return slices.Contains(l.textsOf(c, pages...), "")
		}
		if lacks(empty) && !lacks(l.pages...) && c.Type == "" {
			table.Columns[i].Required = true
			return
		}
	}
}
