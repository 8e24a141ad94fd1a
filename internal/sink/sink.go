// Package sink upserts records into SQLite and PostgreSQL.
//
// Each batch is one transaction, and writing it again changes nothing. So after
// any failure the remedy is to send the same rows once more.
package sink

import (
	"context"
	"fmt"
	"time"

	"example.com/trawl/internal/record"
	"example.com/trawl/internal/sqldb"
)

// patience is how long a database may take over one batch or one change of a table.
const patience = time.Minute

// engine is what differs between the databases.
type engine interface {
	// prepare makes a table fit t, or else changes nothing.
	prepare(ctx context.Context, t record.Table) (created bool, err error)
	// upsert writes rows with distinct keys, all or none, and counts those that
	// were new or different.
	upsert(ctx context.Context, t record.Table, rows []record.Row) (int, error)
	close()
}

// DB is an open sink. It and its Writers are for one goroutine at a time.
type DB struct {
	address  sqldb.Address
	engine   engine
	patience time.Duration
}

// Is reports whether a destination is meant as a sink rather than as a file.
func Is(destination string) bool { return sqldb.Is(destination) }

// Check finds, without connecting, what would keep a sink from ever taking a
// table of these names.
func Check(destination string, t record.Table) error {
	address, err := sqldb.Parse(destination)
	if err != nil {
		return err
	}
	return dialectOf(address).checkNames(t)
}

// Open connects to sqlite:FILE, which it creates if need be, or to postgres://….
func Open(ctx context.Context, destination string) (*DB, error) {
	address, err := sqldb.Parse(destination)
	if err != nil {
		return nil, err
	}
	db := &DB{address: address, patience: patience}
	open := openSQLite
	if address.IsPostgres() {
		open = openPostgres
	}
	if db.engine, err = open(ctx, address); err != nil {
		return nil, address.Explain(err, "check the address")
	}
	return db, nil
}

// String names the sink without its password.
func (db *DB) String() string { return db.address.String() }

// Close drops the rows that were not flushed.
func (db *DB) Close() { db.engine.close() }

// Prepare creates the table, or adds the columns that it lacks. A table with
// another key, or with another type for a column, is an error and stays as it is.
func (db *DB) Prepare(ctx context.Context, t record.Table) (w *Writer, created bool, err error) {
	if w, err = newWriter(db, t); err != nil {
		return nil, false, err
	}
	if err := dialectOf(db.address).checkNames(t); err != nil {
		return nil, false, fmt.Errorf("%s: %w", db, err)
	}
	ctx, cancel := context.WithTimeout(ctx, db.patience)
	defer cancel()
	if created, err = db.engine.prepare(ctx, t); err != nil {
		return nil, false, db.explain(err, t)
	}
	return w, created, nil
}

func (db *DB) explain(err error, t record.Table) error {
	return db.address.Explain(err, fmt.Sprintf("change the table %q so that it takes these records, or give the records another name", t.Name))
}

func dialectOf(address sqldb.Address) dialect {
	if address.IsPostgres() {
		return postgresDialect
	}
	return sqliteDialect
}
