// Package preview shows a person what rules make of a few pages.
package preview

import (
	"encoding/json"
	"fmt"
	"slices"

	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/text/display"
)

// The text shows this many rows of a table, and characters of a value.
const maxRows, maxRunes = 20, 60

// Tables is the records of some pages.
type Tables []*Table

// Table is those of one name, without the columns that Trawl adds.
type Table struct {
	Name    string          `json:"name"`
	Columns []dynrow.Column `json:"columns"`
	Rows    [][]Cell        `json:"rows"`
	// Problems has a line for each kind of value that did not convert or was missing.
	Problems []Problem `json:"problems,omitempty"`
	// Misses explains each rule that has matched nothing on any page.
	Misses Misses `json:"misses,omitempty"`

	matched map[string]bool // the rules that have, by name
}

// Problem counts what went wrong with a field in one way.
type Problem struct {
	Field   string `json:"field"`
	Reason  string `json:"reason"`
	Example string `json:"example,omitempty"`
	LeftOut bool   `json:"left_out"`
	Count   int    `json:"count"`
}

// Cell is a value that knows its type.
type Cell struct {
	value dynrow.Value
	kind  dynrow.Type
}

// MarshalJSON writes the value as export does.
func (c Cell) MarshalJSON() ([]byte, error) {
	text := recordset.Format(c.value, c.kind)
	switch {
	case !c.value.Valid:
		return []byte("null"), nil
	case c.kind == dynrow.List:
		return json.Marshal(c.value.List)
	case c.kind == dynrow.Int || c.kind == dynrow.Float || c.kind == dynrow.Bool:
		return []byte(text), nil
	}
	return json.Marshal(text)
}

// Add takes in a page's records, and returns their number.
func (ts *Tables) Add(page []parse.Found) (n int) {
	for _, found := range page {
		i := slices.IndexFunc(*ts, func(t *Table) bool { return t.Name == found.Name })
		if i < 0 {
			end := found.Index(found.Fields[len(found.Fields)-1].Name) + 1
			i = len(*ts)
			*ts = append(*ts, &Table{Name: found.Name, Columns: found.Columns[:end], Rows: [][]Cell{}, matched: map[string]bool{}})
		}
		(*ts)[i].add(found)
		n += len(found.Rows)
	}
	return n
}

func (t *Table) add(found parse.Found) {
	t.noteMisses(found)
	for _, row := range found.Rows {
		cells := make([]Cell, len(t.Columns))
		for i, c := range t.Columns {
			cells[i] = Cell{row[i], c.Type}
		}
		t.Rows = append(t.Rows, cells)
	}
	for _, p := range found.Problems {
		i := slices.IndexFunc(t.Problems, func(q Problem) bool {
			return q.Field == p.Field && q.Reason == p.Reason && q.LeftOut == p.Dropped
		})
		if i < 0 {
			i = len(t.Problems)
			t.Problems = append(t.Problems, Problem{Field: p.Field, Reason: p.Reason, Example: p.Sample, LeftOut: p.Dropped})
		}
		t.Problems[i].Count++
	}
}

// Write adds the tables to a sheet.
func (ts Tables) Write(out *display.Sheet) {
	for _, t := range ts {
		out.Line("")
		shown := display.If(len(t.Rows) > maxRows, fmt.Sprintf(", the first %d shown", maxRows))
		out.Line(fmt.Sprintf("records.%s: %s%s", t.Name, display.Plural(len(t.Rows), "record"), shown))
		for _, line := range append(t.lines(), t.warnings()...) {
			out.Line("  " + line)
		}
	}
}

func (t *Table) lines() []string {
	if len(t.Rows) == 0 {
		return nil
	}
	rows := make([][]string, 1+min(len(t.Rows), maxRows))
	for i, c := range t.Columns {
		rows[0] = append(rows[0], c.Name)
		for r, row := range t.Rows[:len(rows)-1] {
			text := []rune(recordset.Format(row[i].value, c.Type))
			if len(text) > maxRunes {
				text = append(text[:maxRunes-1], '…')
			}
			rows[r+1] = append(rows[r+1], string(text))
		}
	}
	return display.Align(rows)
}

func (t *Table) warnings() (lines []string) {
	for _, p := range t.Problems {
		result := "left NULL"
		if p.LeftOut {
			result = "left out"
		}
		example := display.If(p.Example != "", fmt.Sprintf(" = %q", p.Example))
		lines = append(lines, fmt.Sprintf("%s%s: %s (%s %s)", p.Field, example, p.Reason, display.Plural(p.Count, "record"), result))
	}
	for i, c := range t.Columns {
		if len(t.Rows) > 0 && !slices.ContainsFunc(t.Rows, func(row []Cell) bool { return row[i].value.Valid }) {
			lines = append(lines, "warning: no record has a value for "+c.Name)
		}
	}
	for _, m := range t.Misses {
		lines = append(lines, m.Rule+": "+m.Why)
	}
	return lines
}
