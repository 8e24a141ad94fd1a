// Package inject puts seed URLs into a CrawlDB.
package inject

import (
	"context"
	"fmt"
	"io"
	"time"

	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/duckviews"
	"example.com/trawl/internal/crawldir/scope"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/linkrules"
	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
	"example.com/trawl/internal/url/seeds"
)

// Options says what to inject.
type Options struct {
	stage.Env
	stage.RuleFlags
	CrawlDB string
	// Paths are seed files, folders or "-" for Stdin. URLs are seeds themselves.
	Paths []string
	URLs  []string
	Stdin io.Reader
	// Format says how to read the files.
	Format seeds.Format
	// Sorted, if set, holds seeds that were read earlier, in place of those.
	Sorted *Sorted
	// Overwrite replaces a known URL's record. Update takes over its seed's
	// metadata, score, interval and scope.
	Overwrite, Update bool
	// Retry makes a known seed that has never answered due at once, and
	// RetryAll any known seed.
	Retry, RetryAll bool
}

// Report says what became of the seeds.
type Report struct {
	Added   int `json:"added"`
	Updated int `json:"updated"`
	Known   int `json:"known"`
	// OtherScope counts the known seeds that keep a scope other than the settings'.
	OtherScope int            `json:"other_scope"`
	Dropped    display.Counts `json:"dropped,omitempty"`
	Total      int            `json:"total"`
}

func (r Report) String() string {
	return fmt.Sprintf("injected %s (%s updated, %s already known)%s; the CrawlDB holds %s",
		display.Plural(r.Added, "new URL"), display.Number(r.Updated), display.Number(r.Known),
		r.Dropped.Clause("dropped"), display.Plural(r.Total, "URL"))
}

// Run injects the seeds, creating the CrawlDB if need be.
func Run(ctx context.Context, opts Options) (Report, error) {
	opts.Pulse.Enter("inject", "")
	var report Report
	source, err := newSource(opts)
	if err != nil {
		return report, err
	}
	tx, err := versioned.BeginOrCreate(opts.Store, opts.CrawlDB, dbtables.CrawlDB())
	if err != nil {
		return report, err
	}
	defer tx.Close()

	now := opts.Now().UTC().Truncate(time.Microsecond)
	tasks, err := plan(ctx, source, tx, now)
	report.Dropped.Merge(source.dropped)
	if err != nil {
		return report, err
	}
	results, err := merging().Run(ctx, opts.Env, tasks)
	if err != nil {
		return report, err
	}

	var all result
	for _, r := range results {
		all.Parts = append(all.Parts, r.Parts...)
		all.Rules = append(all.Rules, r.Rules...)
		all.Hosts = append(all.Hosts, r.Hosts...)
		report.Added += r.Added
		report.Updated += r.Updated
		report.Known += r.Known
		report.OtherScope += r.OtherScope
		report.Dropped.Add("repeated", r.Repeated)
	}
	tx.Replace(versioned.Main, all.Parts)
	if err := updateScope(ctx, opts, tx, all.Rules); err != nil {
		return report, err
	}
	if err := versioned.Fold(ctx, dbtables.Hosts(), tx, all.Hosts, dbtables.CombineHosts); err != nil {
		return report, err
	}
	report.Total = versioned.Rows(all.Parts)
	if report.OtherScope > 0 {
		opts.Note(fmt.Sprintf("the scope stored with %s differs from the settings, and stays; to change it run: %s SEEDS -D scope.KEY=VALUE",
			display.Plural(report.OtherScope, "seed"), shell.Command("inject", "--update", opts.CrawlDB)))
	}
	if err := tx.Commit("inject", now, opts.Settings.Storage.KeepVersions); err != nil {
		return report, err
	}
	return report, duckviews.Write(opts.Store, opts.CrawlDB)
}

// updateScope adds the seeds' rules to the scope. If that widens it, the stored pages
// are marked stale, so that the links that were out of scope are found again.
func updateScope(ctx context.Context, opts Options, tx *versioned.Tx, updates []string) error {
	if err := versioned.Fold(ctx, dbtables.Scope(), tx, updates, scope.Combine); err != nil {
		return err
	}
	if len(tx.Base.Merged) == 0 {
		return nil // there are no pages yet
	}
	folder := dbtables.Scope().Folder
	wider, err := scope.Widens(opts.Store, tx.Base.Tables[folder], tx.Next.Tables[folder])
	if wider {
		linkrules.MarkAllStale(&tx.Next)
	}
	return err
}

// plan sorts the seeds, and cuts them into tasks by key range.
func plan(ctx context.Context, source *source, tx *versioned.Tx, now time.Time) ([]task, error) {
	opts := source.opts
	names, err := source.sort(ctx, tx.Scratch)
	if err != nil {
		return nil, err
	}
	if names, err = seedRuns().Reduce(ctx, opts.Env, tx.Scratch, names); err != nil {
		return nil, err
	}
	samples, err := extsort.Samples(opts.Store, seedSchema(), names)
	if err != nil {
		return nil, err
	}
	template := task{
		Seeds: names, Scratch: tx.Scratch, Now: now, Scope: opts.Settings.Scope.Mode,
		Overwrite: opts.Overwrite, Update: opts.Update, Retry: opts.Retry, RetryAll: opts.RetryAll,
	}
	if depth := opts.Settings.Scope.MaxDepth; depth >= 0 {
		template.MaxDepth = &depth
	}
	var tasks []task
	for _, share := range tx.Plan(versioned.Main, samples, opts.Width()) {
		template.Task = share
		tasks = append(tasks, template)
	}
	return tasks, nil
}
