// Package changes says which pages a period added, changed and removed.
package changes

import (
	"context"
	"iter"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/url/urlkey"
)

// Options says which changes to list.
type Options struct {
	stage.Env
	Dir crawldir.Folder
	// Since is nil for the default period.
	Since *Period
	Diff  bool
	// Each is called for every page, in the CrawlDB's order.
	Each func(Change) error
}

// Change is all that a period did to a page, taken together.
type Change struct {
	URL    string    `json:"url"`
	Change string    `json:"change"`
	At     time.Time `json:"changed_at"`
	// Segment is where the last change was seen, and Previous holds the
	// content from before the first.
	Segment  string         `json:"segment,omitempty"`
	Previous string         `json:"previous_segment,omitempty"`
	Status   crawldb.Status `json:"status,omitempty"`
	// Reason is the latest that the log gives, if the page was not simply added, edited or taken away.
	Reason string `json:"reason,omitempty"`
	// Location is where a page that Redirects leads now.
	Location string `json:"location,omitempty"`
	// Diff holds unified hunks. Where one was asked for and there is none, Note says why.
	Diff string `json:"diff,omitempty"`
	Note string `json:"note,omitempty"`
}

// Redirects is the Reason for the removal of a page that has moved. The log has only its status.
const Redirects = "redirects"

// Report counts the changes.
type Report struct {
	Period Period
	Counts
}

func (r Report) String() string {
	return display.Plural(r.Added, "page") + " added, " + display.Number(r.Changed) + " changed, " + display.Number(r.Removed) + " removed " + r.Period.String()
}

// Run lists the changes of a period. It takes no lock.
func Run(ctx context.Context, opts Options) (Report, error) {
	var report Report
	crawlDB, err := opts.Dir.Open(opts.Store)
	if err != nil {
		return report, err
	}
	if opts.Since != nil {
		report.Period = *opts.Since
	} else if report.Period, err = DefaultPeriod(opts.Store, opts.Dir, crawlDB, opts.Now(), 0); err != nil {
		return report, err
	}
	err = list(ctx, opts, crawlDB, &report)
	return report, pages.Overtaken(opts.Store, crawlDB, err)
}

func list(ctx context.Context, opts Options, crawlDB *versioned.Snapshot, report *Report) error {
	dir, err := scratch.New()
	if err != nil {
		return err
	}
	defer dir.Remove()
	log := dbtables.Changes()
	schema := log.Schema
	schema.Key = func(c *dbtables.Change) urlkey.Key { return urlkey.Key{URL: c.URL} }
	entries := scratch.NewSorter(dir, schema)
	err = pages.Drain(ctx, table.Scan(opts.Store, log.Schema, versioned.Paths(crawlDB.Tables[log.Folder])...), func(c *dbtables.Change) error {
		if c.Kind != "" || !report.Period.holds(c) { // sitemaps and feeds are not pages
			return nil
		}
		return entries.Add(*c)
	})
	if err != nil {
		return err
	}

	all := summed(ctx, entries)
	var texts *versions
	if opts.Diff {
		if texts, err = loadVersions(ctx, pages.Reader{Store: opts.Store, Segments: opts.Dir.Segments()}, dir, all); err != nil {
			return err
		}
		defer texts.close()
	}
	urls := versioned.NewIndex(opts.Store, dbtables.URLs().Schema.Only("url", "location"), crawlDB.Tables[versioned.Main])
	return pages.Drain(ctx, all, func(c *Change) (err error) {
		report.count(c.Change)
		if c.Reason == Redirects {
			err = c.locate(urls)
		} else if c.Change == dbtables.Changed && texts != nil {
			err = texts.compare(c)
		}
		if err != nil {
			return err
		}
		return opts.Each(*c)
	})
}

func (c *Change) locate(urls *versioned.Index[crawldb.Record]) error {
	record, err := urls.Get(urlkey.Key{URL: c.URL})
	if record != nil {
		c.Location = record.Location
	}
	return err
}

// summed yields one Change for each page's entries in the log, which the sort
// has left in their order. It can be ranged over more than once.
func summed(ctx context.Context, entries *scratch.Sorter[dbtables.Change]) iter.Seq2[*Change, error] {
	return func(yield func(*Change, error) bool) {
		rows, err := entries.Sorted(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		for rows.Row() != nil {
			first := *rows.Row()
			last := first
			for ; rows.At(first.URL) != nil; rows.Advance() {
				before := last
				last = *rows.Row()
				if last.Reason == "" && last.Change == dbtables.Changed && before.Change == dbtables.Changed {
					last.Reason = before.Reason
				}
			}
			if c := sum(first, last); rows.Err() == nil && c != nil && !yield(c, nil) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// sum returns nil for a page that came and went.
func sum(first, last dbtables.Change) *Change {
	c := &Change{URL: last.URL, Change: dbtables.Changed, At: last.At, Segment: last.Segment, Previous: first.Previous, Status: last.Status, Reason: last.Reason}
	switch was, is := first.Change != dbtables.Added, last.Change != dbtables.Removed; {
	case !was && !is:
		return nil
	case !was:
		c.Change = dbtables.Added
		c.Reason = ""
	case !is:
		c.Change = dbtables.Removed
		if c.Status == crawldb.RedirPerm || c.Status == crawldb.RedirTemp {
			c.Reason = Redirects
		}
	}
	return c
}
