package learn

import (
	"context"
	"slices"
	"strings"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/ways"
	"example.com/trawl/internal/store/dynrow"
)

// maxStepsBack bounds the walk on a site that only links to the page before.
const maxStepsBack = 6

// findFirstPage starts the job at the list's first page, as the user may have copied the URL of a later one.
func (l *learner) findFirstPage(ctx context.Context) {
	trial := *l
	for steps := 0; ; steps++ {
		request, page := trial.earlierPage(ctx)
		if page == nil {
			break
		}
		trial.job.Request, trial.Examples = request, trial.examplesOn(page)
		if steps == maxStepsBack || trial.findList(page) != nil {
			l.doubt("the list has pages before this one, which the job skips; learn it from the URL of the first.")
			return
		}
	}
	*l = trial
	if later := ways.LaterPage(l.job.URL); later != "" {
		l.doubt("the URL has %s, so the job skips the pages before that.", later)
	}
}

// earlierPage returns a page of the list that comes before the job's first, or nil.
func (l *learner) earlierPage(ctx context.Context) (draft.Request, *extract.Page) {
	for _, request := range l.start.Backward() {
		page, err := l.site.get(ctx, request)
		if err != nil {
			continue
		}
		// Only the last page is short, and some sites give that one for page 0.
		isFull := len(l.rowsOf(page))*5 >= l.start.Rows*4
		trial := *l
		if trial.markUnsteadyLinks(page); isFull && trial.goesOn(l.start.Page, page) || trial.leaveFixedList(l.start.Page, page) {
			return request, page
		}
	}
	return draft.Request{}, nil
}

// examplesOn returns what another page shows in the fields that the user's examples have picked.
func (l *learner) examplesOn(page *extract.Page) (examples []string) {
	for _, c := range l.job.Table.Columns {
		if len(l.Examples) == 0 || c.Type == dynrow.URL || c.Role == draft.MarkupID {
			continue
		}
		example := slices.Max(append(l.textsOf(c, page), ""))
		if c.Type == dynrow.List {
			example, _, _ = strings.Cut(example, ", ")
		}
		if example != "" {
			examples = append(examples, example)
		}
	}
	return examples
}
