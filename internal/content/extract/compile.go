package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/text/suggest"
)

// Extractor applies a file's rules. It is safe for concurrent use.
type Extractor struct {
	tables []Table
	blocks []block // one for each table
	follow []followRule
}

// Table describes the rows of a [records] block: its fields, in file order.
type Table struct {
	// Its key may also name the keyword and a harvest's variables, which are no fields.
	dynrow.Table
	Detail *Detail
	// Downloads names the fields whose links lead to files.
	Downloads []string
}

// Detail describes the fields that a record takes from a page that it links to.
type Detail struct {
	Link      string // the url field followed
	Columns   []dynrow.Column
	Matched   bool // it has a match pattern
	Downloads []string
}

// block makes rows: a record's own, or those of its detail.
type block struct {
	match  *regexp.Regexp // nil for every page
	each   *Selector      // nil if the page is the item
	fields []column
	detail *block
	// fillsSpans is set if rowspan and colspan matter to some field.
	fillsSpans bool
}

type column struct {
	*Selector
	needed bool // required, or part of the key
	choice cellChoice
}

// Tables returns a table for each [records] block. Callers must not change it.
func (e *Extractor) Tables() []Table { return e.tables }

// Compile checks rules and readies them for use.
func Compile(rules Rules) (*Extractor, error) {
	e := new(Extractor)
	taken := dynrow.Names{}
	for _, r := range rules.Records {
		if err := taken.AddTable(r.Name); err != nil {
			return nil, r.errorf("", "%w", err)
		}
		if err := e.addRecord(r, rules.Variables); err != nil {
			return nil, err
		}
	}
	for i, f := range rules.Follow {
		rule, err := compileFollow(f, i)
		if err != nil {
			return nil, err
		}
		e.follow = append(e.follow, rule)
	}
	return e, nil
}

func (e *Extractor) addRecord(r Record, variables []string) error {
	var b block
	var err error
	if b.match, err = compileRegex(r.Source, "match", r.Match); err != nil {
		return err
	}
	if r.Each != nil {
		if b.each, err = compileFinder(*r.Each); err != nil {
			return err
		}
	}
	if len(r.Fields) == 0 {
		return r.errorf("fields", "records.%s has no fields; list them under [records.%[1]s.fields]", r.Name)
	}
	taken := dynrow.Names{}
	t := Table{Table: dynrow.Table{Name: r.Name, Key: r.Key}, Downloads: downloads(r.Fields)}
	if t.Columns, err = b.addFields(r.Fields, taken); err != nil {
		return err
	}
	b.fillsSpans = !r.NoSpans && slices.ContainsFunc(b.fields, func(f column) bool { return f.choice != anyCell })
	if err := b.requireKey(r, t.Columns, variables); err != nil {
		return err
	}
	if r.Detail != nil {
		if t.Detail, err = b.addDetail(*r.Detail, t.Table, taken); err != nil {
			return err
		}
	}
	for _, name := range variables {
		if taken.AddField(name) != nil {
			return r.errorf("fields", "%s is a variable, which gives records.%s a column; rename the field or the variable", name, r.Name)
		}
	}
	e.tables = append(e.tables, t)
	e.blocks = append(e.blocks, b)
	return nil
}

// requireKey checks a record's key, and makes its fields required.
func (b *block) requireKey(r Record, columns []dynrow.Column, variables []string) error {
	for i, name := range r.Key {
		at, err := findColumn(columns, name)
		switch {
		case slices.Contains(r.Key[:i], name):
			return r.errorf("key", "key: %s is there twice; keep one", name)
		case name == dynrow.Keyword || slices.Contains(variables, name):
			continue
		case err != nil:
			return r.errorf("key", "key: %w", err)
		case columns[at].Type == dynrow.List:
			return r.errorf("key", "key: %s is a list; use fields that have one value", name)
		}
		b.fields[at].needed = true
	}
	return nil
}

func (b *block) addFields(fields []Field, taken dynrow.Names) ([]dynrow.Column, error) {
	var columns []dynrow.Column
	for _, f := range fields {
		if err := taken.AddField(f.Name); err != nil {
			return nil, f.errorf("", "%w", err)
		}
		if err := f.checkDownload(taken); err != nil {
			return nil, err
		}
		s, err := compileSteps(f)
		if err != nil {
			return nil, err
		}
		if err := s.bind(columns); err != nil {
			return nil, err
		}
		if b.each != nil && !s.ofPage {
			if err := s.checkWithin(b.each); err != nil {
				return nil, err
			}
		}
		b.fields = append(b.fields, column{Selector: s, needed: f.Required, choice: s.cellChoice()})
		columns = append(columns, dynrow.Column{Name: f.Name, Type: f.ColumnType()})
	}
	return columns, nil
}

func (b *block) addDetail(d DetailRule, t dynrow.Table, taken dynrow.Names) (*Detail, error) {
	if d.Follow == "" {
		return nil, d.errorf("", `the detail has no link to follow; name a url field, as in follow = "link"`)
	}
	at, err := findColumn(t.Columns, d.Follow)
	switch {
	case err != nil:
		return nil, d.errorf("follow", "follow: %w", err)
	case t.Columns[at].Type != dynrow.URL:
		return nil, d.errorf("follow", `follow: %s is not a link; give that field type = "url"`, d.Follow)
	case len(d.Fields) == 0:
		return nil, d.errorf("fields", "the detail has no fields; list them under [records.%s.detail.fields]", t.Name)
	}
	b.detail = new(block)
	if b.detail.match, err = compileRegex(d.Source, "match", d.Match); err != nil {
		return nil, err
	}
	columns, err := b.detail.addFields(d.Fields, taken)
	return &Detail{Link: d.Follow, Columns: columns, Matched: d.Match != "", Downloads: downloads(d.Fields)}, err
}

func findColumn(columns []dynrow.Column, name string) (int, error) {
	var known []string
	for i, c := range columns {
		if c.Name == name {
			return i, nil
		}
		known = append(known, c.Name)
	}
	if near, ok := suggest.Nearest(name, known); ok {
		return 0, fmt.Errorf("the record has no field %q; did you mean %s?", name, near)
	}
	return 0, fmt.Errorf("the record has no field %q; use one of %s", name, strings.Join(known, ", "))
}

// compileRegex returns nil for no pattern.
func compileRegex(at Source, key, pattern string) (*regexp.Regexp, error) {
	re, err := regexOf(pattern)
	if err != nil {
		return nil, at.errorf(key, "%s: %w", key, err)
	}
	return re, nil
}

func regexOf(pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s; use Go's syntax, which has no look-around or back-references", oneLine(err.Error()))
	}
	return re, nil
}
