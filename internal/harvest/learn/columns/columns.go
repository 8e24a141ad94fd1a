// Package columns settles the fields that were found on a page: it runs them through the
// extractor, drops those that add nothing, and gives the rest types, names and a key.
package columns

import (
	"slices"
	"strings"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/store/dynrow"
)

// Sample is the records of some pages. Without Each, every page is one record.
type Sample struct {
	Pages []*extract.Page
	Each  *extract.Field
}

// column is a column with its text in each record of the sample.
type column struct {
	draft.Column
	texts []string
}

// Cells returns a field's value in each record, or nil if the field is not valid.
func (s Sample) Cells(f extract.Field) (cells []dynrow.Value) {
	f.Name = "value"
	// The second field always has a value, so that no record is left out.
	always := extract.Field{Name: "always", From: "url"}
	record := extract.Record{Name: "sample", Each: s.Each, Fields: []extract.Field{f, always}}
	extractor, err := extract.Compile(extract.Rules{Records: []extract.Record{record}})
	if err != nil {
		return nil
	}
	for _, page := range s.Pages {
		for _, row := range extractor.Records(page, 0).Rows {
			cells = append(cells, row[0])
		}
	}
	return cells
}

// Texts returns the text of a field in each record.
func (s Sample) Texts(f extract.Field) (texts []string) {
	if f.Type != dynrow.URL && f.Type != dynrow.List {
		f.Type, f.Format, f.Decimal = "", "", ""
	}
	for _, cell := range s.Cells(f) {
		texts = append(texts, cell.Text+strings.Join(cell.List, ", "))
	}
	return texts
}

// Settle returns the table of a list. With examples, it keeps just the columns that show them, the key and the link.
func (s Sample) Settle(found []draft.Column, examples []string) draft.Table {
	all := s.typed(found)
	name(all, nil)
	key := keyOf(all)
	table := draft.Table{Name: "items", Each: s.Each}
	if key != nil {
		table.Key = []string{key.Name}
	}
	picked := pick(all, examples)
	for _, c := range all {
		isSpareID := c.Role == draft.MarkupID && !c.isPartialID()
		isWanted := len(examples) == 0 || c.Role == draft.Link || slices.Contains(picked, c)
		if c == key || isWanted && !isSpareID {
			table.Columns = append(table.Columns, c.Column)
		}
	}
	return table
}

// SettleDetails returns the columns of detail pages, under names that the table does not have yet.
func (s Sample) SettleDetails(found []draft.Column, table draft.Table) (details []draft.Column) {
	all := s.typed(found)
	name(all, table.Columns)
	for _, c := range all {
		details = append(details, c.Column)
	}
	return details
}

// typed returns the columns that have something of their own to say, with their types.
func (s Sample) typed(found []draft.Column) (all []*column) {
	for _, f := range found {
		c := &column{f, s.Texts(f.Field)}
		values := c.filled()
		if len(values) == 0 {
			continue
		}
		if i := slices.IndexFunc(all, c.repeats); i >= 0 && (c.Label == "" || c.Label == all[i].Label) {
			all[i].Role = max(all[i].Role, c.Role)
			continue
		}
		c.Sample = values[0]
		s.chooseType(c)
		if i := slices.IndexFunc(s.Cells(c.Field), func(cell dynrow.Value) bool { return cell.Valid }); i >= 0 {
			c.Sample = c.texts[i]
		}
		all = append(all, c)
	}
	return all
}

func (c *column) filled() []string {
	return slices.DeleteFunc(slices.Clone(c.texts), func(text string) bool { return text == "" })
}

// repeats reports whether c has nothing that another column lacks.
func (c *column) repeats(other *column) bool {
	for i, text := range c.texts {
		if text != "" && (i >= len(other.texts) || text != other.texts[i]) {
			return false
		}
	}
	return c.Role != draft.MarkupID
}

// pick returns for each example the column that shows it with the least text around it.
func pick(all []*column, examples []string) (picked []*column) {
	for _, example := range examples {
		example = draft.Fold(example)
		var best *column
		least := 0
		for _, c := range all {
			for _, text := range c.texts {
				text = draft.Fold(text)
				// The user may have typed the label or the unit that a regex cuts off.
				isPart := c.Regex != "" && text != "" && strings.Contains(example, text)
				extra := max(len(text)-len(example), len(example)-len(text))
				if (isPart || strings.Contains(text, example) && (c.Type != dynrow.URL || extra == 0)) && (best == nil || extra < least) {
					best, least = c, extra
				}
			}
		}
		picked = append(picked, best)
	}
	return picked
}
