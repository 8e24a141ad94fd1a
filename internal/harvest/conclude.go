package harvest

import (
	"context"
	"fmt"
	"strings"

	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/harvest/walk"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

// conclude reads how the job stands from the CrawlDB.
func (d *driver) conclude(ctx context.Context) error {
	db, err := d.Dir.Open(d.Store)
	if err != nil {
		return err
	}
	known, err := d.known(db)
	if err != nil {
		return err
	}
	r := &d.report
	r.Unfinished, r.Refused = []Unfinished{}, d.sweeps.Refused
	r.sunk, r.tables = d.Job.Sink != "", d.tables()
	var doubts ruleDoubts
	for s, err := range d.stored(db) {
		if err != nil {
			return err
		}
		if d.concerns(s) {
			d.count(s, known)
		}
		if s.Kind == harveststate.Keyword {
			doubts.add(s)
		}
	}
	r.Warnings = doubts.warnings(d.pager)
	if err := d.countMerged(ctx); err != nil && ctx.Err() == nil { // as when segments were parsed by different rules
		r.Warnings = append(r.Warnings, "merged rows are not counted: "+err.Error())
	}
	r.Alarms, err = d.alarms(ctx, db)
	return err
}

// ruleDoubts gathers signs that a job's rules for paging are wrong.
type ruleDoubts struct {
	// These count keywords with rows: those that have no total, and those that ended after one page of them.
	withoutTotal, repeated, withoutNext int
	// overTotal counts those that have far more rows than their total.
	overTotal int
	// turned says that some keyword had rows on a second page.
	turned bool
}

func (r *ruleDoubts) add(s *harveststate.State) {
	if s.Total != nil && s.Rows > *s.Total+*s.Total/10 {
		r.overTotal++
	}
	if s.Rows == 0 || s.HasTotal() {
		r.turned = r.turned || s.Pages > 1 && s.Rows > 0
		return
	}
	if s.Total == nil {
		r.withoutTotal++
	}
	switch {
	case s.Pages == 2 && s.End == harveststate.Repeated:
		r.repeated++
	case s.Pages == 1 && s.End == harveststate.NoNext:
		r.withoutNext++
	case s.Pages > 1:
		r.turned = true
	}
}

func (r *ruleDoubts) warnings(pager *paging.Pager) (warnings []string) {
	if r.withoutTotal > 0 && pager.HasTotal() {
		warnings = append(warnings, fmt.Sprintf("paging.total gave no exact count for %s, whose rows are not checked; try it with --dry-run",
			display.Plural(r.withoutTotal, "keyword")))
	}
	if r.overTotal > 0 {
		warnings = append(warnings, fmt.Sprintf("paging.total is less than the rows of %s; check that it counts rows, with --dry-run",
			display.Plural(r.overTotal, "keyword")))
	}
	switch {
	case r.turned:
	case r.repeated > 0:
		warnings = append(warnings, "each second page repeated the first; if there are more, check how the request names its page")
	case r.withoutNext > 0 && pager.NeedsControl():
		warnings = append(warnings, "no page led to a second one; if there are more, check paging with --dry-run")
	}
	return warnings
}

// known returns what the job's chains have found out.
func (d *driver) known(in *versioned.Snapshot) (*harveststate.Known, error) {
	known := new(harveststate.Known)
	for s, err := range d.stored(in) {
		if err != nil {
			return nil, err
		}
		known.Add(s)
	}
	return known, nil
}

// count adds a chain to the report.
func (d *driver) count(s *harveststate.State, known *harveststate.Known) {
	r := &d.report
	standing, left := &r.Details, Unfinished{Error: s.Error}
	switch s.Kind {
	case harveststate.File:
		standing = &r.Files
	case harveststate.Keyword:
		standing = &r.Keywords
		left.Keyword, left.Page = s.Name, s.Pages+1
	}
	standing.Total++
	r.ever += s.Records
	r.Repeats += s.Repeats
	switch {
	case s.End != "":
		standing.Ended.Add(s.Ended(known), 1)
		r.noteLoss(s.Report(known))
	case s.Done(d.pager.MaxPages()):
		standing.Ended.Add(harveststate.PageLimit, 1)
	default:
		if standing.Unfinished++; standing.Unfinished <= maxListed {
			call, _, _ := walk.CallOf(d.pager, s) // generate has reported any error
			left.URL = call.URL
			r.Unfinished = append(r.Unfinished, left)
		}
	}
}

func (r *Report) noteLoss(keyword harveststate.Report) {
	count, list := &r.Keywords.Short, &r.Short
	switch keyword.Status {
	case harveststate.Finished:
		return
	case harveststate.Doubtful:
		count, list = &r.Keywords.Doubtful, &r.Doubtful
	}
	if *count++; *count <= maxListed {
		*list = append(*list, keyword)
	}
}

// countMerged reads the keys of all the job's rows, so a run that has added none leaves it out.
func (d *driver) countMerged(ctx context.Context) error {
	if !d.hasQueries() || d.report.Records.Total() == 0 {
		return nil
	}
	return d.eachSet(d.tables(), func(name string, set *recordset.Set) error {
		shared, err := set.Shared(ctx)
		d.report.Merged.Add(name, shared)
		return err
	})
}

// UnfinishedError says that a harvest ran to its end with something left to do.
type UnfinishedError struct {
	causes []string
	remedy string
	// sinkBehind says that one of the causes is an error, and not just an alarm.
	sinkBehind bool
}

func (e *UnfinishedError) Error() string {
	return strings.Join(e.causes, "; ") + "; " + e.remedy
}

func (r *Report) shortfall(sinkErr error) error {
	e := &UnfinishedError{sinkBehind: sinkErr != nil, remedy: "run the same command again to go on"}
	add := func(n int, noun, state string) {
		if n > 0 {
			e.causes = append(e.causes, display.Plural(n, noun)+" "+state)
		}
	}
	add(r.Keywords.Unfinished, "keyword", "unfinished")
	add(r.Details.Unfinished, "detail page", "not fetched")
	add(r.Files.Unfinished, "file", "not fetched")
	if sinkErr != nil {
		e.causes = append(e.causes, "the records are stored, but not all are in the sink: "+sinkErr.Error())
	}
	if len(r.Short) > 0 {
		if e.causes == nil {
			e.remedy = "--refresh --keyword K harvests one again"
		}
		add(r.Keywords.Short, "keyword", fmt.Sprintf("short of rows (%q: %s)", r.Short[0].Keyword, r.Short[0].Problem))
	}
	if e.causes == nil {
		return nil
	}
	if r.Refused != "" {
		e.causes = append(e.causes, "stopped, as the site keeps turning the harvest away, or has changed ("+r.Refused+")")
		e.remedy = `wait until the site lets you in again, slow down with a longer delay in the job file, and ` + e.remedy
	}
	return e
}
