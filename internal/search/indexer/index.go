// Package indexer keeps a crawl's search index in step with it.
//
// One pass over the CrawlDB, the LinkDB and the index's ledger, all in the same
// order, finds what differs. Only those pages are read. It compares states and
// follows no log, so it is right whatever happened in between.
package indexer

import (
	"context"
	"errors"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/searchindex"
	"example.com/trawl/internal/search/indexstore"
	"example.com/trawl/internal/stage"
)

// Options says which crawl to index, and where.
type Options struct {
	stage.Env
	Dir crawldir.Folder
	// IndexDir is a folder on the local disk, or empty for the usual one in Dir.
	IndexDir string
	Rebuild  bool
	// Progress may be nil.
	Progress func(line string)
}

// Report says what a run did, and what the index now holds.
type Report = searchindex.Report

// Run updates the index, in one commit.
func Run(ctx context.Context, opts Options) (Report, error) {
	if _, err := opts.Dir.Open(opts.Store); err != nil {
		return Report{}, err
	}
	dir := indexstore.Of(string(opts.Dir), opts.IndexDir)
	unlock, err := dir.Lock()
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	opts.Pulse.Enter("index", "")
	opts.Pulse.Begin() // the lock of an index is none of the crawl's
	report, err := attempt(ctx, opts, dir)
	if _, unusable := errors.AsType[*indexstore.UnusableError](err); unusable && !opts.Rebuild {
		opts.Note(err.Error() + "; making it afresh")
		opts.Rebuild = true
		return attempt(ctx, opts, dir)
	}
	return report, err
}

func attempt(ctx context.Context, opts Options, dir indexstore.Folder) (Report, error) {
	current, err := dir.Manifest()
	if _, unusable := errors.AsType[*indexstore.UnusableError](err); errors.Is(err, indexstore.ErrMissing) || unusable && opts.Rebuild {
		opts.Rebuild = true
	} else if err != nil {
		return Report{}, err
	}
	if err := dir.Sweep(current.Name); err != nil {
		return Report{}, err
	}
	u := &update{Options: opts, dir: dir, report: Report{Index: string(dir)}}
	if !opts.Rebuild {
		if u.base, err = dir.Open(); err != nil {
			return Report{}, err
		}
		defer u.base.Close()
	}
	m, err := u.run(ctx)
	u.report.Pages, u.report.Bytes = m.Pages, m.Bytes()
	return u.report, err
}
