package status

import (
	"context"

	"example.com/trawl/internal/crawldir/worth"
	"example.com/trawl/internal/store/versioned"
)

// setAsideHeldBack takes what a lean crawl holds back out of the URLs that are due or
// untried. A crawl is lean by its settings or its latest round.
func (o *Outlook) setAsideHeldBack(ctx context.Context, opts Options, crawlDB *versioned.Snapshot, due *Due) error {
	if len(worth.TablesOf(crawlDB.Tables).Patterns) == 0 {
		return nil
	}
	settings, err := opts.Settings()
	if err != nil {
		return err
	}
	wasLean, err := worth.WasLean(opts.Store, crawlDB, opts.Dir.Segments())
	o.lean = wasLean || settings.Generate.Lean
	if err != nil || !o.lean {
		return err
	}
	times := worth.Times{Horizon: opts.Now, Began: opts.Now}
	held, err := worth.CountHeldBack(ctx, opts.Store, crawlDB, settings.Generate.LeanExempt, times)
	o.HeldBack = held.ByHold
	o.Untried -= held.Untried
	due.Now -= held.ByHold.Total()
	return err
}
