package learn

import (
	"context"
	"fmt"
	"strings"

	"example.com/trawl/internal/stage/parse/preview"
	"example.com/trawl/internal/text/display"
)

// Report is a job that was learnt.
type Report struct {
	// Job is the text of the job file.
	Job string `json:"job"`
	// Records are those of the first page, by the job as it is written.
	Records preview.Tables `json:"records"`
	// Total is the site's own count of rows, or 0 if it gives none.
	Total  int      `json:"total"`
	Doubts []string `json:"doubts"`

	summary string
}

// String returns the job file.
func (r Report) String() string { return r.Job }

// Preview returns the lines that show the user what the job gives.
func (r Report) Preview() []string {
	var out display.Sheet
	out.Line(r.summary)
	r.Records.Write(&out)
	for _, doubt := range r.Doubts {
		out.Line("warning: " + doubt)
	}
	return strings.Split(out.String(), "\n")
}

// check runs the finished job for one page.
func (l *learner) check(ctx context.Context) (Report, error) {
	// The job must not depend on a setting that was given to learn alone.
	l.job.Browser = l.Settings.Render.Mode == "always" && l.job.Form == nil && l.start.Page.Tree() != nil
	replies, err := l.site.run(ctx, l.job, 1)
	if err != nil {
		return Report{}, fmt.Errorf("the job that was learnt does not run: %w; name the fields that you want with --example", err)
	}
	report, last := Report{Total: l.total}, replies[len(replies)-1]
	if report.Records.Add(last.records) == 0 {
		l.doubt("%s.", display.Join(": ", "the first page gave no rows when it was asked for again", last.state.Error))
	}
	report.Job, report.Doubts = l.job.TOML(), append([]string{}, l.job.Doubts...)
	report.summary = display.Join("; ",
		display.Plural(l.start.Rows, "row")+" on the first page",
		display.If(len(l.pages) > 1, fmt.Sprintf("%d on the second", len(l.rowsOf(l.pages[len(l.pages)-1])))),
		display.If(l.total > 0, "the site counts "+display.Number(l.total)),
		display.If(len(l.job.Table.Details) > 0, display.Plural(len(l.job.Table.Details), "field")+" on each row's own page"))
	return report, nil
}
