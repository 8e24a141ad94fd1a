package plugin

import "context"

// Extractor takes records from pages. They are stored as records.NAME, like
// those of the [records] rules, with the same added columns.
type Extractor struct {
	Table Table
	// Extract returns a page's records, or none.
	Extract func(ctx context.Context, page *Page) ([]Row, error)
}

// Sink takes records, for a job's sink and for trawl export --to.
type Sink struct {
	// Schemes are what its addresses have before the first colon.
	Schemes []string
	// Open's errors, like those of a Database, must hold no secret.
	Open func(ctx context.Context, address string) (Database, error)
}

// Database is an open sink, which one goroutine uses at a time.
type Database interface {
	// Prepare makes a table fit, or else changes nothing. Once it has created a
	// table, that is given all records again.
	Prepare(ctx context.Context, table Table) (created bool, err error)
	// Upsert writes rows with distinct keys, and counts those that were new or
	// different. Rows may come again, so writing them twice must do no harm.
	Upsert(ctx context.Context, table Table, rows []Row) (written int, err error)
	// String tells this database from others, and holds no secret.
	String() string
	// Close is no commit: Upsert has made its rows durable.
	Close()
}

// Table describes a table of records.
type Table struct {
	Name    string   `json:"name"`
	Columns []Column `json:"columns"`
	// Key names the columns that tell one record from another. They are never
	// NULL, and none is a list. An Extractor may leave it empty for all columns.
	Key []string `json:"key"`
}

// Column is a column of a table.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// Type is the type of a column.
type Type string

// The types. TypeTime is that of fetched_at and of the rules' datetime fields: no Extractor's column has it.
const (
	TypeText  Type = "text"
	TypeInt   Type = "int"
	TypeFloat Type = "float"
	TypeBool  Type = "bool"
	TypeDate  Type = "date"
	TypeURL   Type = "url"
	TypeList  Type = "list"
	TypeTime  Type = "time"
)

// Row has a Value for each column of its table.
type Row []Value

// Value is a cell. The zero Value is NULL.
type Value struct {
	Valid bool
	// Text holds a text or a URL, in valid UTF-8 without NUL.
	Text string
	// Int holds an int, a bool as 0 or 1, a date as days since 1970, or a time as
	// microseconds since then.
	Int   int64
	Float float64
	List  []string
}
