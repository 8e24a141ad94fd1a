// Package dynrow defines harvested rows, whose columns are known only at run time.
package dynrow

import "example.com/trawl/plugin"

// These are the types of the plugin package, since plugins make and take the same rows.
type (
	// Type is the type of a column.
	Type = plugin.Type
	// Value is a cell.
	Value = plugin.Value
	// Row has a Value for each column of its table.
	Row = plugin.Row
	// Column is a column of a table.
	Column = plugin.Column
	// Table describes a table of records.
	Table = plugin.Table
)

// MaxAdded is the most columns that Trawl adds to a row's fields: an id, and four
// that say where it is from.
const MaxAdded = 5

// The types of columns. Time is that of fetched_at, and of a datetime field.
const (
	Text  = plugin.TypeText
	Int   = plugin.TypeInt
	Float = plugin.TypeFloat
	Bool  = plugin.TypeBool
	Date  = plugin.TypeDate
	URL   = plugin.TypeURL
	List  = plugin.TypeList
	Time  = plugin.TypeTime
)

// The columns that Trawl adds to a record's fields, which no field may be named
// after. Only a table with no key of its own has ID.
const (
	ID        = "record_id"
	SourceURL = "source_url"
	Keyword   = "keyword"
	Page      = "page"
	FetchedAt = "fetched_at"
)

// The columns that are added as records are read, each unless a field has its name.
const (
	FirstSeen = "first_seen"
	LastSeen  = "last_seen"
)

// PathSuffix, after the name of a field that downloads, names the column for the file's path.
const PathSuffix = "_path"
