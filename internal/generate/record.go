package generate

import (
	"time"

	"example.com/trawl/internal/table"
)

// record is what generate reads of a crawldb.Record: under half of its size,
// and a scan is bound by memory.
type record struct {
	URL                                      string
	Depth                                    int
	Score                                    float64
	NextFetch, LastFetch, LastTry, NotBefore time.Time
	ETag, LastModified, Segment              string
}

func recordSchema() table.Schema[record] {
	return table.Schema[record]{Columns: []table.Column[record]{
		table.RequiredText("url", table.Sorted, func(r *record) *string { return &r.URL }),
		table.Int("depth", func(r *record) *int { return &r.Depth }),
		table.Float("score", func(r *record) *float64 { return &r.Score }),
		table.Time("next_fetch", func(r *record) *time.Time { return &r.NextFetch }),
		table.Time("last_fetch", func(r *record) *time.Time { return &r.LastFetch }),
		table.Time("last_try", func(r *record) *time.Time { return &r.LastTry }),
		table.Time("not_before", func(r *record) *time.Time { return &r.NotBefore }),
		table.Text("etag", table.Free, func(r *record) *string { return &r.ETag }),
		table.Text("last_modified", table.Free, func(r *record) *string { return &r.LastModified }),
		table.Text("segment", table.Few, func(r *record) *string { return &r.Segment }),
	}}
}
