// Package sink upserts records into SQLite, PostgreSQL, MySQL and the sinks of plugins.
//
// Each batch is one transaction, and writing it again changes nothing. So after
// any failure the remedy is to send the same rows once more.
package sink

import (
	"context"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/sink/sqldb"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/version"
	"example.com/trawl/plugin"
)

// patience is a timeout: how long a database may take over one batch or one change of a table.
const patience = time.Minute

// DB is an open sink. It and its Writers are for one goroutine at a time.
type DB struct {
	database plugin.Database
	patience time.Duration
	// keyBytes is the size of the longest key that it takes, or 0 for any.
	keyBytes int
}

// Set is the sinks that a build has.
type Set struct {
	// Plugins are asked first.
	Plugins []plugin.Sink
	// SQL is nil in the slim build.
	SQL sqldb.Drivers
}

// pluginFor returns the plugin's sink for a destination, if there is one.
func (s Set) pluginFor(destination string) (plugin.Sink, bool) {
	scheme, _, found := strings.Cut(destination, ":")
	for _, sink := range s.Plugins {
		if found && slices.Contains(sink.Schemes, scheme) {
			return sink, true
		}
	}
	return plugin.Sink{}, false
}

// Database reads the address of an SQL database, without connecting.
func (s Set) Database(address string) (sqldb.Database, error) {
	if s.SQL == nil {
		return nil, version.SlimError{Component: "drivers for SQLite, PostgreSQL and MySQL"}
	}
	return s.SQL(address)
}

// IsPlugin reports whether a destination belongs to a plugin's sink.
func (s Set) IsPlugin(destination string) bool {
	_, added := s.pluginFor(destination)
	return added
}

// Is reports whether a destination is meant as a sink rather than as a file.
func (s Set) Is(destination string) bool {
	return s.IsPlugin(destination) || sqldb.Is(destination)
}

// Check finds, without connecting, what would keep a built-in sink from ever
// taking a table of these names.
func (s Set) Check(destination string, t dynrow.Table) error {
	if s.IsPlugin(destination) {
		return nil
	}
	named, err := s.Database(destination)
	if err != nil {
		return err
	}
	return named.CheckNames(t)
}

// Open connects to a sink. It creates the file of sqlite:FILE if need be.
func (s Set) Open(ctx context.Context, destination string) (*DB, error) {
	if sink, added := s.pluginFor(destination); added {
		database, err := sink.Open(ctx, destination)
		if err != nil {
			return nil, err
		}
		return &DB{database: database, patience: patience}, nil
	}
	named, err := s.Database(destination)
	if err != nil {
		return nil, err
	}
	database, err := named.OpenSink(ctx)
	if err != nil {
		return nil, err
	}
	return &DB{database: database, patience: patience, keyBytes: named.MaxKeyBytes()}, nil
}

// String names the sink without its password.
func (db *DB) String() string { return db.database.String() }

// Close drops the rows that were not flushed.
func (db *DB) Close() { db.database.Close() }

// Prepare creates the table, or adds the columns that it lacks. A table with
// another key, or with another type for a column, is an error and stays as it is.
func (db *DB) Prepare(ctx context.Context, t dynrow.Table) (w *Writer, created bool, err error) {
	if w, err = newWriter(db, t); err != nil {
		return nil, false, err
	}
	ctx, cancel := context.WithTimeout(ctx, db.patience)
	defer cancel()
	if created, err = db.database.Prepare(ctx, t); err != nil {
		return nil, false, err
	}
	return w, created, nil
}
