// Package sqldb says what Trawl asks of SQL databases. It stands apart from
// sqlsink and sqlconn, which link their drivers, so that a build can leave those out.
package sqldb

import (
	"context"
	"iter"
	"slices"
	"strings"

	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/plugin"
)

// Schemes are what the addresses of databases start with.
var Schemes = []string{"sqlite", "postgres", "postgresql", "mysql", "mariadb"}

// Is reports whether text is meant as the address of a database.
func Is(text string) bool {
	scheme, rest, found := strings.Cut(text, ":")
	return found && slices.Contains(Schemes, scheme) && (scheme == "sqlite" || strings.HasPrefix(rest, "//"))
}

// Drivers reads the address of a database, without connecting. No error quotes the address.
type Drivers func(address string) (Database, error)

// Database is a database that has been named, and that each call connects to if it must.
type Database interface {
	// String names it without its password.
	String() string
	// CheckNames finds, without connecting, what would keep it from ever taking a
	// table of these names.
	CheckNames(t dynrow.Table) error
	// MaxKeyBytes is the size of the longest key that it takes, or 0 for any.
	MaxKeyBytes() int
	// OpenSink connects to it for writing. It creates the file of sqlite:FILE if need be.
	OpenSink(ctx context.Context) (Sink, error)
	// Column streams the one column of a query as text, without its NULLs. An error comes last.
	Column(ctx context.Context, query string) iter.Seq2[string, error]
	// CheckQuery finds the mistakes in a query for Column that show without running it.
	CheckQuery(ctx context.Context, query string) error
}

// Sink is an open database. The methods that it adds are for a prepared table
// whose key is one column of text.
type Sink interface {
	plugin.Database
	// Delete removes the rows with these keys, all or none.
	Delete(ctx context.Context, t dynrow.Table, keys []string) error
	Count(ctx context.Context, t dynrow.Table) (int, error)
	// Present returns those of some keys that have a row.
	Present(ctx context.Context, t dynrow.Table, keys []string) ([]string, error)
}
