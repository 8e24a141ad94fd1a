package extract

import (
	"fmt"

	"github.com/zeebo/xxh3"

	"example.com/trawl/internal/store/dynrow"
)

// Result is what one block of rules made of one page.
type Result struct {
	// Applied is false if the block's match does not admit the page's URL.
	Applied bool
	// Rows each have room for the columns that Trawl adds.
	Rows []dynrow.Row
	// Seen counts the items that each matched, or is 1 for a block with no each.
	Seen int
	// Filled counts, for each column, the items in which it had a value.
	Filled   []int
	Problems []Problem
	// LeftOut is a hash of the text of the items that gave no record.
	LeftOut uint64

	// These are for Misses.
	block *block
	page  *Page
}

// Problem is a value that did not convert, or a record that was left out.
type Problem struct {
	// Field is "" for a record in which no field had a value, and "each" for
	// an item that could not be read.
	Field string
	// Reason quotes nothing from the page, except where its JSON went wrong.
	Reason string
	Sample string
	// Dropped is set in exactly one problem of each record that was left out.
	Dropped bool
}

// Records returns the page's rows for Tables()[table].
func (e *Extractor) Records(p *Page, table int) Result { return e.blocks[table].apply(p) }

// Details returns the detail fields of Tables()[table] on a page: one row, or
// none if they are all NULL or a required one is.
func (e *Extractor) Details(p *Page, table int) Result {
	if detail := e.blocks[table].detail; detail != nil {
		return detail.apply(p)
	}
	return Result{}
}

// cell is a value with what went wrong in it.
type cell struct {
	value   dynrow.Value
	problem Problem
	// matched is set if the steps found something, even if that gave no value.
	matched bool
	// found is kept for a template that names other fields.
	found []item
}

func (b *block) apply(p *Page) Result {
	if b.match != nil && !b.match.MatchString(p.in.URL) {
		return Result{}
	}
	items, problems := b.items(p)
	width := len(b.fields)
	r := Result{Applied: true, Seen: len(items), Filled: make([]int, width), Problems: problems, block: b, page: p}
	if len(items) == 0 {
		return r
	}
	cells := make([]cell, width)
	for i, f := range b.fields {
		if f.ofPage && !f.template.namesFields() {
			cells[i] = f.cell(p, item{page: true}, nil)
		}
	}
	r.Rows = make([]dynrow.Row, 0, len(items))
	room := width + dynrow.MaxAdded
	values := make([]dynrow.Value, len(items)*room)
	for _, it := range items {
		row := dynrow.Row(values[:width:room])
		b.read(p, it, cells)
		for i := range cells {
			row[i] = cells[i].value
		}
		if b.judge(cells, &r) {
			r.Rows = append(r.Rows, row)
			values = values[room:]
		} else if it.node != nil {
			r.LeftOut += xxh3.HashString(p.visibleText(it.node))
		} else {
			r.LeftOut += xxh3.HashString(it.String())
		}
	}
	return r
}

// read fills in the cells that differ from item to item.
func (b *block) read(p *Page, it item, cells []cell) {
	for i, f := range b.fields {
		if !f.ofPage {
			cells[i] = f.cell(p, it, cells)
		}
	}
	if b.fillsSpans {
		b.fillSpans(p, it, cells)
	}
	// Only now are the fields that a template names sure to have their values.
	for i, f := range b.fields {
		switch {
		case !f.template.namesFields():
		case f.ofPage:
			cells[i] = f.cell(p, item{page: true}, cells)
		default:
			cells[i].value, cells[i].problem = f.convert(p, cells[i].found, cells)
		}
	}
}

// items returns what the block's each selects. If all of it is unreadable, items
// fails the page, which must not be taken for a page that has no records.
func (b *block) items(p *Page) (items []item, problems []Problem) {
	if b.each == nil {
		return []item{{page: true}}, nil
	}
	found := p.find(b.each, item{page: true})
	items = make([]item, 0, len(found))
	for _, it := range found {
		if it.flaw == "" {
			items = append(items, it)
		} else {
			problems = append(problems, Problem{Field: "each", Reason: it.flaw, Sample: sample(clean(it.text)), Dropped: true})
		}
	}
	if len(items) == 0 && problems != nil {
		p.fail(fmt.Errorf("the items of each cannot be read: %s", problems[0].Reason))
	}
	return items, problems
}

// judge counts a record's cells in r, and reports whether to keep it.
func (b *block) judge(cells []cell, r *Result) bool {
	keep, empty := true, true
	for i := range cells {
		problem := cells[i].problem
		switch f := b.fields[i]; {
		case cells[i].value.Valid:
			r.Filled[i]++
			empty = false
		case f.needed && keep:
			if problem.Reason == "" {
				problem = Problem{Field: f.field.Name, Reason: "no value, and the record needs one"}
			}
			keep, problem.Dropped = false, true
		}
		if problem.Reason != "" {
			r.Problems = append(r.Problems, problem)
		}
	}
	if keep && empty {
		r.Problems = append(r.Problems, Problem{Reason: "no field has a value", Dropped: true})
	}
	return keep && !empty
}
