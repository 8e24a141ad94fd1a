// Package export writes a table of a crawl in a format that other programs read.
package export

import (
	"context"
	"fmt"
	"io"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/selection"
	"example.com/trawl/internal/export/batch"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/workbook"
)

// Options says what to write, and where.
type Options struct {
	stage.Env
	Dir   crawldir.Folder
	Table string
	// Format may be empty, for the one that To implies.
	Format string
	// To is a path or a database, or empty for Stdout.
	To     string
	Stdout io.Writer
	// Markdown adds a column to pages, with the main content as Markdown.
	Markdown bool
	// Select takes only the pages that trawl sync would. Without it, Selection can only narrow.
	Select    bool
	Selection selection.Rules
	// Since, a segment or a time, leaves out what has not changed from then on.
	Since string
	// JSON says that Stdout must get one JSON document.
	JSON     bool
	Progress func(line string)
}

// Report says what was written.
type Report struct {
	Table  string `json:"table"`
	Format string `json:"format"`
	To     string `json:"to"`
	Rows   int    `json:"rows"`
	// Missing counts the pages left out because their segment was deleted.
	Missing int `json:"missing"`
	// FullText counts the pages whose Markdown is plain text, as their markup is too large or too deep.
	FullText int `json:"full_text,omitempty"`
	// NoText counts the pages that got no Markdown document because they have no text.
	NoText int `json:"no_text,omitempty"`
	// LeftOut counts, by reason, the pages that were not selected.
	LeftOut display.Counts `json:"left_out,omitempty"`
	workbook.Adjustments
}

func (r Report) String() string {
	text := fmt.Sprintf("wrote %s of %s to %s as %s", display.Plural(r.Rows, "row"), r.Table, r.To, r.Format)
	for _, loss := range r.losses() {
		text += "; " + loss
	}
	return text
}

// losses says which pages were not selected, or did not become Markdown in the usual way, and what did not fit a sheet.
func (r Report) losses() []string {
	var losses []string
	if len(r.LeftOut) > 0 {
		losses = append(losses, "left out: "+r.LeftOut.String())
	}
	if r.NoText > 0 {
		losses = append(losses, fmt.Sprintf("left out %s without text", display.Plural(r.NoText, "page")))
	}
	if r.FullText > 0 {
		losses = append(losses, fmt.Sprintf("gave %s as plain text, as the markup is too large or too deep", display.Plural(r.FullText, "page")))
	}
	return append(losses, describeAdjustments(r.Adjustments)...)
}

// job is an export under way.
type job struct {
	Options
	crawlDB *versioned.Snapshot
	// read is the version that the rows come from.
	read *versioned.Snapshot
	// since is zero unless Since is set.
	since  time.Time
	report Report
}

// Run exports the current version of a table. It takes no lock.
func Run(ctx context.Context, opts Options) (Report, error) {
	if opts.Markdown && opts.Table != pagesTable {
		return Report{}, fmt.Errorf("--markdown adds a column to pages, and %s has no use for it; leave it out", opts.Table)
	}
	if err := opts.checkFilters(); err != nil {
		return Report{}, err
	}
	if opts.Sinks().Is(opts.To) {
		return toDatabase(ctx, opts)
	}
	if opts.To != "" {
		if err := checkPath(opts.To, opts.Dir); err != nil {
			return Report{}, err
		}
	}
	f, err := chooseFormat(opts.Format, opts.To)
	if err != nil {
		return Report{}, err
	}
	if opts.JSON && opts.To == "" && f.name != jsonLines && f.name != jsonArray {
		return Report{}, fmt.Errorf("stdout cannot take both JSON and %s; add --to PATH, or leave out --json", f.name)
	}
	j := &job{Options: opts, report: Report{Table: opts.Table, Format: f.name, To: opts.To}}
	if j.crawlDB, err = opts.Dir.Open(opts.Store); err != nil {
		return Report{}, err
	}
	if j.since, err = opts.sinceTime(); err != nil {
		return Report{}, err
	}
	j.read = j.crawlDB
	err = j.write(ctx, f)
	if err == nil && opts.To == "" { // the rows take the report's place on stdout
		for _, loss := range j.report.losses() {
			j.Note(loss)
		}
	}
	return j.report, pages.Overtaken(j.Store, j.read, err)
}

func (j *job) write(ctx context.Context, f format) error {
	source, err := j.source()
	switch {
	case err != nil:
		return err
	case f.sink == nil && j.Table != pagesTable:
		return fmt.Errorf("%s holds only pages; export %s as jsonl, csv, parquet or arrow", f.name, j.Table)
	case f.sink == nil && j.Markdown && f.name != markdownFormat:
		return fmt.Errorf("%s has no columns; leave out --markdown, or export as jsonl, csv, parquet or arrow", f.name)
	case j.wantsFolder(f):
		return j.markdownFolder(ctx)
	}
	out, err := j.open(f)
	if err != nil {
		return err
	}
	defer func() { out.abort() }() // a sink may add to it
	if err := j.stream(ctx, f, source, out); err != nil {
		return err
	}
	return out.commit()
}

func (j *job) stream(ctx context.Context, f format, source batch.Source, out *output) error {
	if f.sink == nil {
		return f.documents(j, ctx, out)
	}
	to, err := f.sink(j, out, source.Schema)
	if err == nil {
		j.report.Rows, err = batch.Copy(ctx, to, source, j.progress)
	}
	return err
}

func (j *job) countDocument() {
	j.report.Rows++
	if j.report.Rows%32 == 0 {
		j.progress(j.report.Rows)
	}
}

// progress is silent while rows go to stdout, which may share its terminal.
func (j *job) progress(rows int) {
	if j.Progress != nil && j.To != "" {
		j.Progress("exported " + display.Plural(rows, "row"))
	}
}
