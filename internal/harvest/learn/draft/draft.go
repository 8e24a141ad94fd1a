// Package draft describes a job that is being learnt, and writes it as a commented job file.
package draft

import (
	"strings"

	"example.com/trawl/internal/content/extract"
)

// Job is what a job file says.
type Job struct {
	Request
	Paging Paging
	Table  Table
	// Doubts are what the user should check, each in a sentence.
	Doubts []string
}

// Request asks for the first page.
type Request struct {
	// URL is a template, in which {keyword} stands for Keyword.
	URL, Keyword, Charset string
	// Browser says that the pages need their scripts.
	Browser bool
	// Form is nil unless the page at URL has a form to fill in.
	Form *Form
}

// Form is the [form] table.
type Form struct {
	Select, Submit string
	Fields         []FormField
}

// FormField is a field to fill in.
type FormField struct{ Name, Value string }

// Paging is the [paging] table. With none of Numbered, Next, Cursor and LinkHeader there is one page.
type Paging struct {
	// Numbered says that the request has {page}.
	Numbered    bool
	First, Step int
	FirstURL    string
	LinkHeader  bool
	FirstCursor string
	EndOn       int

	Next, Cursor, More, Expect, Total *extract.Field
}

// IsSingle reports whether nothing leads to a second page.
func (p Paging) IsSingle() bool {
	return !p.Numbered && !p.LinkHeader && p.Next == nil && p.Cursor == nil
}

// Table is a [records] block.
type Table struct {
	Name    string
	Each    *extract.Field
	Key     []string
	Columns []Column
	// Follow names the column that leads to the page with the Details.
	Follow  string
	Details []Column
}

// Column is a field, with what is known of its meaning.
type Column struct {
	extract.Field
	// Label is what the page calls it, in a header, a label or a JSON key. Hint is a guess from its markup.
	Label, Hint string
	Role        Role
	// Unsteady says that its values change with each request.
	Unsteady bool
	// Sample is one of its values.
	Sample string
}

// Role is the part that a column plays in its record.
type Role int

// The roles.
const (
	Other Role = iota
	// Title names the record, and Link leads to its own page.
	Title
	Link
	// MarkupID is an id that the markup gives the record, and that a reader does not see.
	MarkupID
)

// Fold drops the case and the spaces of a text, so that what a user types matches what a page shows.
func Fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }
