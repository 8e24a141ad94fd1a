// Package batch moves tables, as Arrow record batches, from a source to a sink.
//
// A schema is known only at run time. Its columns may be strings, booleans,
// 32- and 64-bit integers, doubles, dates, UTC timestamps in microseconds, lists
// of strings and maps of strings to strings. Only a whole cell may be NULL.
package batch

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"
)

// Source is a table.
type Source struct {
	Schema *arrow.Schema
	// Each calls do with every batch, which is valid until do returns.
	Each func(ctx context.Context, do func(arrow.Record) error) error
}

// Sink takes the batches of one table. Finish ends a table that is whole: it
// is not called after a failure, so that a part cannot pass for the whole.
type Sink interface {
	Write(arrow.Record) error
	Finish() error
}

// Copy writes a whole table, and returns the number of its rows.
func Copy(ctx context.Context, to Sink, from Source, progress func(rows int)) (rows int, err error) {
	err = from.Each(ctx, func(batch arrow.Record) error {
		rows += int(batch.NumRows())
		progress(rows)
		return to.Write(batch)
	})
	if err != nil {
		return rows, err
	}
	return rows, to.Finish()
}
