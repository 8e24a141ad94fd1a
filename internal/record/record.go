// Package record defines harvested rows, whose columns are known only at run time.
package record

// Type is the type of a column.
type Type string

// The types. Time is that of fetched_at alone: no field has it.
const (
	Text  Type = "text"
	Int   Type = "int"
	Float Type = "float"
	Bool  Type = "bool"
	Date  Type = "date"
	URL   Type = "url"
	List  Type = "list"
	Time  Type = "time"
)

// Value is a cell. The zero Value is NULL.
type Value struct {
	Valid bool
	// Text holds a Text or a URL, in valid UTF-8 without NUL.
	Text string
	// Int holds an Int, a Bool as 0 or 1, a Date as days since 1970, or a Time
	// as microseconds since then.
	Int   int64
	Float float64
	List  []string
}

// Row has a Value for each column of its table.
type Row []Value

// Column is a column of a table.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// Table describes a table of records.
type Table struct {
	Name    string   `json:"name"`
	Columns []Column `json:"columns"`
	// Key names the columns that tell one record from another. They are never
	// NULL, and none is a List.
	Key []string `json:"key"`
}

// The columns that Trawl adds to a record's fields, which no field may be named
// after. Only a table with no key of its own has ID.
const (
	ID        = "record_id"
	SourceURL = "source_url"
	Keyword   = "keyword"
	Page      = "page"
	FetchedAt = "fetched_at"
)
