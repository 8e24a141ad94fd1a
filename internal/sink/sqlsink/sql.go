// Package sqlsink is the built-in sink, for SQLite, PostgreSQL and MySQL.
package sqlsink

import (
	"context"
	"fmt"

	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/sink/sqldb"
	"example.com/trawl/internal/store/dynrow"
)

// engine is what differs between the databases.
type engine interface {
	keyed
	// prepare makes a table fit t, or else changes nothing.
	prepare(ctx context.Context, t dynrow.Table) (created bool, err error)
	// upsert writes rows with distinct keys, all or none, and counts those that
	// were new or different.
	upsert(ctx context.Context, t dynrow.Table, rows []dynrow.Row) (int, error)
	close()
}

// sqlDatabase is the built-in sink.
type sqlDatabase struct {
	named
	engine engine
}

// Find implements sqldb.Drivers.
func Find(text string) (sqldb.Database, error) {
	address, err := sqlconn.Parse(text)
	if err != nil {
		return nil, err
	}
	switch server := address.Server.(type) {
	case sqlconn.SQLite:
		return named{address, sqliteDialect, opener(server, openSQLite)}, nil
	case sqlconn.Postgres:
		return named{address, postgresDialect, opener(server, openPostgres)}, nil
	case sqlconn.MySQL:
		return named{address, mysqlDialect, opener(server, openMySQL)}, nil
	}
	return nil, fmt.Errorf("%s can give keywords, but cannot take records", address)
}

func opener[S sqlconn.Server](server S, open func(context.Context, S) (engine, error)) func(context.Context) (engine, error) {
	return func(ctx context.Context) (engine, error) { return open(ctx, server) }
}

// named is a database that has not been connected to.
type named struct {
	sqlconn.Address
	dialect dialect
	open    func(context.Context) (engine, error)
}

func (n named) CheckNames(t dynrow.Table) error { return n.dialect.checkNames(t) }

func (n named) MaxKeyBytes() int { return n.dialect.keyBytes }

func (n named) OpenSink(ctx context.Context) (sqldb.Sink, error) {
	engine, err := n.open(ctx)
	if err != nil {
		return nil, n.Explain(err, "check the address")
	}
	return sqlDatabase{n, engine}, nil
}

func (d sqlDatabase) Close() { d.engine.close() }

func (d sqlDatabase) Prepare(ctx context.Context, t dynrow.Table) (created bool, err error) {
	if err := d.CheckNames(t); err != nil {
		return false, fmt.Errorf("%s: %w", d, err)
	}
	created, err = d.engine.prepare(ctx, t)
	return created, d.explain(err, t)
}

func (d sqlDatabase) Upsert(ctx context.Context, t dynrow.Table, rows []dynrow.Row) (int, error) {
	written, err := d.engine.upsert(ctx, t, rows)
	return written, d.explain(err, t)
}

func (d sqlDatabase) explain(err error, t dynrow.Table) error {
	return d.Explain(err, fmt.Sprintf("change the table %q so that it takes these records, or give the records another name", t.Name))
}
