package harvest

import (
	"cmp"
	"fmt"
	"sync/atomic"
	"time"

	"example.com/trawl/internal/crawldir/alarm"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/stage/fetch"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
)

// tally is what progress shows: keywords done so far, and this run's pages and records.
type tally struct {
	keywords, done, pages, records atomic.Int64
}

func (t *tally) add(g fetch.Gain) {
	t.pages.Add(int64(g.Pages))
	t.records.Add(int64(g.Records))
	t.done.Add(int64(g.Keywords))
}

func (t *tally) String() string {
	line := display.Plural(int(t.pages.Load()), "page") + ", " + display.Plural(int(t.records.Load()), "record")
	if total := int(t.keywords.Load()); total > 0 { // unknown while resuming
		line = fmt.Sprintf("%s of %s done, %s", display.Number(int(t.done.Load())), display.Plural(total, "keyword"), line)
	}
	return line
}

// The text of a report lists this many unfinished chains, and its JSON this many.
const maxShown, maxListed = 5, 1000

// Report says what this run did, and how the job stands.
type Report struct {
	Job    string `json:"job"`
	Dir    string `json:"dir"`
	Rounds int    `json:"rounds"`
	Pages  int    `json:"pages"`
	// Records counts this run's rows by table. Nulls counts the values that did
	// not convert, and LeftOut the records that lacked a required one.
	Records display.Counts `json:"records,omitempty"`
	Nulls   display.Counts `json:"nulls,omitempty"`
	LeftOut display.Counts `json:"left_out,omitempty"`
	// Written counts the rows that the sink took.
	Written int     `json:"written"`
	Seconds float64 `json:"seconds"`

	Keywords Standing `json:"keywords"`
	Details  Standing `json:"details"`
	Files    Standing `json:"files,omitzero"`
	// Unfinished lists the first of the keywords and detail pages that remain.
	Unfinished []Unfinished `json:"unfinished"`
	// Short lists the first of the keywords that have ended and lack rows, and Doubtful of those that may.
	Short    []harveststate.Report `json:"short,omitempty"`
	Doubtful []harveststate.Report `json:"doubtful,omitempty"`
	// Merged counts, by table, the rows whose key another keyword has found too. Repeats
	// counts those whose key their own keyword had found before.
	Merged  display.Counts `json:"merged,omitempty"`
	Repeats int            `json:"repeats,omitempty"`
	// Refused says why the run stopped early, if the site kept turning it away.
	Refused  string     `json:"refused,omitempty"`
	Warnings []string   `json:"warnings,omitempty"`
	Alarms   alarm.List `json:"alarms"`

	tables []string
	sunk   bool
	// ever counts the records of all runs.
	ever int
}

// Standing counts the chains of one kind, over all runs.
type Standing struct {
	Total      int `json:"total"`
	Unfinished int `json:"unfinished"`
	// Short and Doubtful count finished keywords.
	Short    int `json:"short,omitempty"`
	Doubtful int `json:"doubtful,omitempty"`
	// Ended counts the finished ones by what ended them.
	Ended display.Counts `json:"ended,omitempty"`
}

// Unfinished is a keyword, with the page at which it will go on, or a detail page.
type Unfinished struct {
	Keyword string `json:"keyword,omitempty"`
	Page    int    `json:"page,omitempty"`
	URL     string `json:"url"`
	Error   string `json:"error"`
}

func (r *Report) add(fetched fetch.Report) {
	if p := fetched.Parsed; p != nil {
		r.Pages += p.Pages
		r.Records.Merge(p.Records)
		r.Nulls.Merge(p.Nulls)
		r.LeftOut.Merge(p.LeftOut)
	}
}

func (r Report) String() string {
	var out display.Sheet
	if r.Pages == 0 && r.Rounds == 0 {
		out.Line("Nothing is left to harvest; --refresh harvests it all again.")
	} else {
		out.Line(fmt.Sprintf("Harvested %s from %s in %s.", display.Plural(r.Records.Total(), "record"), display.Plural(r.Pages, "page"),
			display.Roughly(time.Duration(r.Seconds*float64(time.Second)))))
	}
	out.Field("Records", display.If(len(r.Records) > 1, r.Records.String()))
	out.Field("Keywords", r.Keywords.text("ended by"))
	out.Field("Details", r.Details.text("outcomes"))
	out.Field("Files", r.Files.text("outcomes"))
	out.Field("Merged", r.mergedLines()...)
	out.Field("Left NULL", r.Nulls.String())
	out.Field("Left out", r.LeftOut.String())
	out.Field("Sink", display.If(r.sunk, display.Plural(r.Written, "row")+" written"))
	r.writeProblems(&out)
	out.Field("Warnings", r.Warnings...)
	out.Field("Alarms", r.Alarms.Lines()...)
	if r.ever == 0 && r.Keywords.Unfinished+r.Keywords.Short == 0 {
		out.Line("No page had a record; check the rules with --dry-run.")
	} else if r.ever > 0 {
		out.Line("Try: " + shell.Command("export", r.Dir, "records."+r.tables[0], "--format", "csv"))
	}
	return out.String()
}

func (r Report) mergedLines() (lines []string) {
	for _, name := range r.Merged.Reasons() {
		lines = append(lines, fmt.Sprintf(`%s of %s with those that another keyword found; to keep each, put "keyword" in key, or run: %s`,
			display.Plural(r.Merged[name], "row"), name, shell.Command("export", r.Dir, "records."+name+recordset.KeywordsSuffix)))
	}
	if r.Repeats > 0 {
		lines = append(lines, display.Plural(r.Repeats, "row")+" with earlier ones of the same keyword; if they differ, add a field to key")
	}
	return lines
}

func (r Report) writeProblems(out *display.Sheet) {
	var unfinished [][]string
	for _, u := range r.Unfinished[:min(len(r.Unfinished), maxShown)] {
		what := u.URL
		if u.Page > 0 {
			what = fmt.Sprintf("%q at page %d", u.Keyword, u.Page)
		}
		unfinished = append(unfinished, []string{what, cmp.Or(u.Error, "not tried")})
	}
	out.Table("Unfinished", unfinished)
	out.Table("Short", problemRows(r.Short))
	out.Table("In doubt", problemRows(r.Doubtful))
	if k := r.Keywords; max(k.Unfinished, k.Short, k.Doubtful) > maxShown {
		out.Field("Each keyword", shell.Command("export", r.Dir, "keywords", "--format", "csv"))
	}
}

func problemRows(keywords []harveststate.Report) (rows [][]string) {
	for _, k := range keywords[:min(len(keywords), maxShown)] {
		rows = append(rows, []string{fmt.Sprintf("%q", k.Keyword), k.Problem})
	}
	return rows
}

func (s Standing) text(label string) string {
	if s.Total == 0 {
		return ""
	}
	finished := s.Total - s.Unfinished
	return fmt.Sprintf("%s of %s finished%s", display.Number(finished), display.Number(s.Total), s.Ended.Clause(label))
}
