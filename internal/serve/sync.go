package serve

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/trawl/internal/crawldir/syncstate"
)

// syncTarget is how far a target of trawl sync is behind the crawl. Its address holds no password.
type syncTarget struct {
	Target   string    `json:"target"`
	Cursor   string    `json:"cursor,omitempty"`
	Pages    int       `json:"pages"`
	SyncedAt time.Time `json:"synced_at,omitzero"`
	// Unfinished says that a later sync is under way, was cut short, or had pages refused.
	Unfinished     bool `json:"unfinished"`
	VersionsBehind int  `json:"versions_behind"`
	// LagSeconds is the time since SyncedAt, or 0 if the target is up to date or has never been.
	LagSeconds int64 `json:"lag_s"`
}

// Name tells apart two cursors of one target.
func (t syncTarget) Name() string {
	if t.Cursor == "" {
		return t.Target
	}
	return t.Target + " (cursor " + t.Cursor + ")"
}

// Since is SyncedAt as the list of changes takes it.
func (t syncTarget) Since() string { return t.SyncedAt.Format(time.RFC3339) }

type syncList struct {
	Targets []syncTarget `json:"targets"`
}

func (s *server) readSync(_ context.Context, r request) (syncList, error) {
	states, err := syncstate.List(s.Store, s.Dir)
	list := syncList{Targets: []syncTarget{}}
	for _, state := range states {
		t := syncTarget{
			Target: state.Target, Cursor: state.Cursor, Pages: state.Pages, SyncedAt: state.SyncedAt, Unfinished: state.Unfinished,
			VersionsBehind: max(0, r.crawlDB.Version-state.CrawlDBVersion),
		}
		if (t.VersionsBehind > 0 || t.Unfinished) && !t.SyncedAt.IsZero() {
			t.LagSeconds = int64(max(0, s.Now().Sub(t.SyncedAt)) / time.Second)
		}
		list.Targets = append(list.Targets, t)
	}
	slices.SortFunc(list.Targets, func(a, b syncTarget) int { return cmp.Compare(a.Name(), b.Name()) })
	return list, err
}

// shownTarget is a target with its time in words.
type shownTarget struct {
	syncTarget
	Synced when
}

// Targets prepares some targets for their template.
func (f frame) Targets(targets []syncTarget) (shown []shownTarget) {
	for _, t := range targets {
		shown = append(shown, shownTarget{t, f.When(t.SyncedAt)})
	}
	return shown
}
