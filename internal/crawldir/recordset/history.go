package recordset

import (
	"context"
	"math"
	"slices"
	"time"

	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/scratch"
)

// Chain names a keyword of a job.
type Chain struct{ Job, Name string }

// Passes has, for each chain, the starts of the passes that saw all its rows, in order.
type Passes map[Chain][]time.Time

// Change is what a period did to the record of one key. Its rows have the columns of Table.
type Change struct {
	// Before is nil if the record was added, and After if it has gone.
	Before, After dynrow.Row
	At            time.Time
}

// Changes yields the records that differ between two times, in the order of their keys. A zero end is now.
// A record has gone once each keyword that listed it has had a whole pass without it.
func (s *Set) Changes(ctx context.Context, start, end time.Time, passes Passes, do func(Change) error) error {
	dir, err := scratch.New()
	if err != nil {
		return err
	}
	defer dir.Remove()
	last := int64(math.MaxInt64)
	if !end.IsZero() {
		last = end.UnixMicro()
	}
	// In this stream, wanted marks the later row of a key, which follows its earlier one.
	both := func(add func(entry) error) error {
		for _, before := range []int64{start.UnixMicro(), last} {
			r := newReading(dir)
			r.before = before
			r.take = func(rows *extsort.Merge[entry]) entry { return s.takeWithFate(rows, passes, before) }
			err := s.whole(ctx, r)(func(e entry) error {
				e.wanted = before == last
				return add(e)
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	joined := Layout{Table: s.Table}
	var earlier dynrow.Row
	return inOrder(ctx, dir, joined.Columns, both, joined.AppendKey, takeOne)(func(e entry) error {
		row, at := e.row, e.row[joined.Index(dynrow.FetchedAt)].Int
		if e.gone.Valid {
			row, at = nil, e.gone.Int
		}
		if !e.wanted {
			earlier = row
			return nil
		}
		change := Change{Before: earlier, After: row, At: time.UnixMicro(at).UTC()}
		earlier = nil
		if (change.Before == nil) == (row == nil) && len(s.Differences(change)) == 0 {
			return nil
		}
		return do(change)
	})
}

// takeWithFate is takeLatest, and also sets when the record was found missing, if that was before a time.
func (s *Set) takeWithFate(rows *extsort.Merge[entry], passes Passes, before int64) entry {
	lastSeen := map[Chain]int64{}
	latest := takeLatestSeeing(rows, func(e *entry) {
		chain := Chain{e.job, s.main.layout.chainOf(e.row)}
		lastSeen[chain] = max(lastSeen[chain], fetchedAt(e.row))
	})
	gone := int64(0)
	for chain, seen := range lastSeen {
		next := slices.IndexFunc(passes[chain], func(began time.Time) bool { return began.UnixMicro() > seen })
		if next < 0 {
			return latest
		}
		gone = max(gone, passes[chain][next].UnixMicro())
	}
	latest.gone = dynrow.Value{Valid: gone < before, Int: gone}
	return latest
}

// Differences returns the places of the fields in which a changed record differs.
func (s *Set) Differences(c Change) (places []int) {
	if c.Before == nil || c.After == nil {
		return nil
	}
	for i, column := range s.Fields() {
		before, after := appendSortable(nil, &c.Before[i], column.Type), appendSortable(nil, &c.After[i], column.Type)
		// A variable says where a row was found, as the keyword does.
		if !slices.Equal(before, after) && !slices.Contains(s.main.layout.Variables, column.Name) {
			places = append(places, i)
		}
	}
	return places
}

// Fields returns the columns of Table before those that say where and when a row was found.
func (s *Set) Fields() []dynrow.Column {
	return s.Table.Columns[:slices.IndexFunc(s.Table.Columns, func(c dynrow.Column) bool { return c.Name == dynrow.SourceURL })]
}
