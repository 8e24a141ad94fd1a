package status

import (
	"context"

	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

// CountReasons returns the Reasons of a Census alone, which takes few columns.
func CountReasons(ctx context.Context, store storage.Store, crawlDB *versioned.Snapshot) (reasons display.Counts, err error) {
	schema := rowSchema().Only("status", "error", "http_status")
	err = pages.Drain(ctx, table.Scan(store, schema, versioned.Paths(crawlDB.Tables[versioned.Main])...), func(r *row) error {
		if reason := Reason(r.status, r.problem, r.httpStatus); reason != "" {
			reasons.Add(reason, 1)
		}
		return nil
	})
	return reasons, err
}
