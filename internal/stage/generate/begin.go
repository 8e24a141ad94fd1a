package generate

import (
	"context"

	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/duckviews"
	"example.com/trawl/internal/stage/learn"
	"example.com/trawl/internal/stage/repair"
	"example.com/trawl/internal/store/versioned"
)

// begin locks the CrawlDB, which keeps two generates from picking the same URLs,
// and looks at the other segments. The caller closes the transaction.
//
// A CrawlDB that needs repair is mended first: with its times in the future
// nothing would be due, so no updatedb would ever run. Before a lean list,
// it also learns from the rounds that were not lean.
func begin(ctx context.Context, opts Options) (*versioned.Tx, siblings, error) {
	opts.Pulse.Enter("generate", "")
	tx, others, err := lock(opts)
	if err != nil {
		return nil, others, err
	}
	repairs := repair.Options{Env: opts.Env, Segments: opts.Segments, Unmerged: others.pending, AsOf: opts.AsOf, PartialSettings: opts.Alone}
	err = repair.CrawlDB(ctx, repairs, tx)
	command := "repair"
	if err == nil && opts.Settings.Generate.Lean {
		if !tx.Changed() {
			command = "learn"
		}
		err = learn.Update(ctx, opts.Env, tx, opts.Segments)
	}
	if err == nil && !tx.Changed() {
		return tx, others, nil
	}
	if err == nil {
		err = tx.Commit(command, opts.Now(), opts.Settings.Storage.KeepVersions)
	}
	if err == nil {
		err = duckviews.Write(opts.Store, opts.CrawlDB)
	}
	tx.Close()
	if err != nil {
		return nil, others, err
	}
	return lock(opts)
}

func lock(opts Options) (*versioned.Tx, siblings, error) {
	tx, err := versioned.Begin(opts.Store, opts.CrawlDB, dbtables.CrawlDB())
	if err != nil {
		return nil, siblings{}, err
	}
	others, err := survey(opts.Store, opts.Segments, tx.Base.Merged)
	if err != nil {
		tx.Close()
		return nil, siblings{}, err
	}
	return tx, others, nil
}
