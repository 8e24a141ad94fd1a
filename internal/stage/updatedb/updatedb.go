// Package updatedb merges the outcomes and links of segments into a CrawlDB.
//
// The planner (plan.go, read.go) sorts what the segments say by URL. Each task then
// runs a reducer (reducer.go) over one range of URLs, which makes a new record from
// the stored one, its visits and the links to it. One commit publishes the result.
package updatedb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/duckviews"
	"example.com/trawl/internal/crawldir/outage"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/learn"
	"example.com/trawl/internal/stage/linkrules"
	"example.com/trawl/internal/stage/repair"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

// Options says what to merge.
type Options struct {
	stage.Env
	CrawlDB  string
	Segments segdir.Choice
	// NoAdditions keeps new URLs out.
	NoAdditions bool
	// Filter and Normalize apply the present rules to every stored URL.
	Filter, Normalize bool
}

// Tally counts what a merge did to the URLs.
type Tally struct {
	Outcomes   int `json:"outcomes"`
	Discovered int `json:"discovered"`
	// Changes counts the pages added, changed and removed.
	Changes display.Counts `json:"changes,omitempty"`
	// Dropped counts the distinct new URLs that were kept out.
	Dropped display.Counts `json:"dropped,omitempty"`
	// Truncated counts the pages of which only a part is stored.
	Truncated int `json:"truncated,omitempty"`
	// Refused counts the answers that fetch stored as successes, but that updatedb
	// does not accept as the page.
	Refused display.Counts `json:"refused,omitempty"`
	// Outages has one for each site whose answers were held back or accepted.
	Outages []outage.Report `json:"outages,omitempty"`
}

// Add takes in another tally.
func (t *Tally) Add(other Tally) {
	t.Outcomes += other.Outcomes
	t.Discovered += other.Discovered
	t.Changes.Merge(other.Changes)
	t.Dropped.Merge(other.Dropped)
	t.Truncated += other.Truncated
	t.Refused.Merge(other.Refused)
	t.Outages = append(t.Outages, other.Outages...)
}

// maxOutageLines bounds the outages that a report's text names.
const maxOutageLines = 10

// onDoubtfulAnswers returns a line for each kind of answer that was not taken as a whole page.
func (t Tally) onDoubtfulAnswers() string {
	var text strings.Builder
	if t.Truncated > 0 {
		fmt.Fprintf(&text, "\n%s stored only in part", display.Plural(t.Truncated, "page"))
	}
	if len(t.Refused) > 0 {
		fmt.Fprintf(&text, "\nanswers that were not the page: %s", t.Refused)
	}
	for _, o := range t.Outages[:min(len(t.Outages), maxOutageLines)] {
		fmt.Fprintf(&text, "\n%s", o)
	}
	if more := len(t.Outages) - maxOutageLines; more > 0 {
		fmt.Fprintf(&text, "\nand outages on %s", display.Plural(more, "other site"))
	}
	return text.String()
}

// Report says what was merged.
type Report struct {
	Segments []string `json:"segments"`
	Tally
	// Purged counts the stored URLs that --filter removed, and Renamed those
	// that --normalize changed.
	Purged  display.Counts `json:"purged,omitempty"`
	Renamed int            `json:"renamed,omitempty"`
	Total   int            `json:"total"`

	// relink is the command that does to the LinkDB what was done to the stored URLs.
	relink string
}

func (r Report) String() string {
	text := "no segment to merge"
	if len(r.Segments) > 0 {
		text = fmt.Sprintf("merged %s: %s, %s%s%s", display.Plural(len(r.Segments), "segment"), display.Plural(r.Outcomes, "outcome"),
			display.Plural(r.Discovered, "new URL"), r.Changes.Clause("pages"), r.Dropped.Clause("URLs dropped"))
	}
	if r.Renamed > 0 {
		text += "; renamed " + display.Plural(r.Renamed, "URL")
	}
	text += fmt.Sprintf("%s; the CrawlDB holds %s", r.Purged.Clause("stored URLs removed"), display.Plural(r.Total, "URL"))
	text += r.onDoubtfulAnswers()
	if r.Renamed+r.Purged.Total() > 0 {
		text += "\nif there is a LinkDB, do the same to its links with: " + r.relink
	}
	return text
}

// Run merges the segments that are not merged yet, in one commit.
func Run(ctx context.Context, opts Options) (Report, error) {
	opts.Pulse.Enter("updatedb", opts.Segments.Only())
	tx, err := versioned.Begin(opts.Store, opts.CrawlDB, dbtables.CrawlDB())
	if err != nil {
		return Report{}, err
	}
	defer tx.Close()
	picked, err := opts.Segments.Pick(opts.Store, tx.Base.Merged)
	if err != nil {
		return Report{}, err
	}
	defer picked.Close()
	if err := refuseForeign(opts); err != nil {
		return Report{}, err
	}
	if len(picked.Unfinished) > 0 {
		opts.Note("left out, as not fetched and parsed yet: " + strings.Join(picked.Unfinished, ", "))
	}

	report := Report{Segments: picked.Names()}
	repairs := repair.Options{Env: opts.Env, Segments: opts.Segments.Folder(), Unmerged: picked.Segments, PartialSettings: len(picked.Segments) == 0}
	err = repair.AroundMerge(ctx, repairs, tx, func() (err error) {
		if len(picked.Segments) > 0 {
			report.Tally, err = merge(ctx, opts, tx, picked.Segments)
		}
		return err
	})
	if err != nil {
		return report, err
	}
	linkrules.Track(tx, picked.Segments)
	if opts.Filter || opts.Normalize {
		if err := revise(ctx, opts, tx, &report); err != nil {
			return report, err
		}
	}
	if slices.ContainsFunc(picked.Segments, func(s *segdir.Segment) bool { return s.Lean }) {
		if err := learn.Update(ctx, opts.Env, tx, picked.Segments[0].Parent()); err != nil {
			return report, err
		}
	}
	report.Total = versioned.Rows(tx.Next.Tables[versioned.Main])
	if err := tx.Commit("updatedb", opts.Now(), opts.Settings.Storage.KeepVersions); err != nil {
		return report, err
	}
	return report, duckviews.Write(opts.Store, opts.CrawlDB)
}

// merge plans the tasks, runs them, and puts their results into the transaction.
func merge(ctx context.Context, opts Options, tx *versioned.Tx, segs []*segdir.Segment) (Tally, error) {
	tasks, outages, err := plan(ctx, opts, tx, segs)
	tally := Tally{Outages: outages}
	if err != nil {
		return tally, err
	}
	results, err := merging().Run(ctx, opts.Env, tasks)
	if err != nil {
		return tally, err
	}
	var parts []versioned.Part
	var linksToGone []string
	var lists []newList
	for _, r := range results {
		linksToGone = append(linksToGone, r.LinksToGone...)
		lists = append(lists, r.NewLists...)
		parts = append(parts, r.Parts...)
		tx.Append(dbtables.Changes().Folder, r.Log...)
		tally.Add(r.Tally)
	}
	tx.Replace(versioned.Main, parts)
	for _, s := range segs {
		tx.Next.Merged[s.Name] = s.Revision
	}
	if err := joinSmallLogParts(ctx, opts.Store, tx); err != nil {
		return tally, err
	}
	if err := compareLists(ctx, opts, tx, segs, lists); err != nil {
		return tally, err
	}
	return tally, revive(ctx, opts, tx, segs[0].Parent(), linksToGone)
}
