package worth

import (
	"cmp"
	"context"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

// HeldBack counts the due URLs that a lean crawl does not mean to fetch. Those that
// only wait for their pattern's trial are not among them: they are work still to do.
type HeldBack struct {
	// ByHold counts them all, by reason.
	ByHold display.Counts
	// Untried counts those that were never tried.
	Untried int
}

// CountHeldBack asks a Gate about each due URL of a CrawlDB.
func CountHeldBack(ctx context.Context, store storage.Store, crawlDB *versioned.Snapshot, exempt string, times Times) (HeldBack, error) {
	var held HeldBack
	tables := TablesOf(crawlDB.Tables)
	if len(tables.Patterns) == 0 {
		return held, nil
	}
	gate, err := NewGate(store, tables, exempt, times)
	if err != nil {
		return held, err
	}
	var files []string
	for _, part := range crawlDB.Tables[versioned.Main] {
		if part.Stats.Untried > 0 || !part.Stats.NextFetch.After(times.Horizon) {
			files = append(files, part.Path)
		}
	}
	schema := dbtables.URLs().Schema.Only("url", "depth", "next_fetch", "last_try", "not_before")
	for r, err := range table.Scan(store, schema, files...) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return held, err
		}
		hold, err := gate.HoldOn(r)
		if err != nil {
			return held, err
		} else if hold == NotHeld {
			continue
		}
		held.ByHold.Add(string(hold), 1)
		if r.LastTry.IsZero() {
			held.Untried++
		}
	}
	return held, nil
}

// HoldOn returns the reason under which a URL counts as HeldBack, or NotHeld.
func (g *Gate) HoldOn(r *crawldb.Record) (Hold, error) {
	if !g.times.isDue(r) {
		return NotHeld, nil
	}
	ruling, err := g.Check(Candidate{URL: r.URL, Depth: r.Depth, LastTry: r.LastTry, Retrying: !r.NotBefore.IsZero()})
	if err != nil || ruling.Hold == HeldTrial {
		return NotHeld, err
	}
	return ruling.Hold, nil
}

func (t Times) isDue(r *crawldb.Record) bool {
	if dbtables.IsHarvestOnly(r) {
		return false
	}
	return r.LastTry.IsZero() || r.LastTry.Before(t.Began) && !r.NextFetch.After(t.Horizon)
}

// WasLean reports whether the latest round that a CrawlDB has merged was lean. If
// that round's segment is gone, it goes by whether any round was.
func WasLean(store storage.Store, crawlDB *versioned.Snapshot, segments string) (bool, error) {
	if len(TablesOf(crawlDB.Tables).Patterns) == 0 {
		return false, nil
	}
	latest := ""
	for name := range crawlDB.Merged {
		latest = max(latest, name)
	}
	segment, err := segdir.NewCatalog(store, segments).Open(latest)
	if segdir.IsMissing(err) || storage.IsDamaged(err) {
		return true, nil
	}
	return err == nil && segment.Lean, err
}
