// Package extract turns pages into typed records, and says which of their links
// to follow, by rules that users write in TOML. It touches neither storage nor
// the network. docs/extraction-rules.md is the reference for the rules.
package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/trawl/internal/text/tomlfile"
)

// Rules are the [records] and [[follow]] blocks of a file.
type Rules struct {
	Records []Record `json:"records,omitempty"`
	Follow  []Follow `json:"follow,omitempty"`
	// Variables names those of a harvest, each of which gives the records a column.
	Variables []string `json:"variables,omitempty"`
}

// Record is a [records.NAME] block.
type Record struct {
	Name  string `json:"name"`
	Match string `json:"match,omitempty"`
	// Each is nil if the page is one record.
	Each   *Field      `json:"each,omitempty"`
	Key    []string    `json:"key,omitempty"`
	Fields []Field     `json:"fields"`
	Detail *DetailRule `json:"detail,omitempty"`
	// NoSpans is spans = false: rowspan and colspan are not filled in.
	NoSpans bool `json:"no_spans,omitempty"`
	Source  `json:"-"`
}

// DetailRule is a [records.NAME.detail] block.
type DetailRule struct {
	// Follow names the record's url field that leads to the detail page.
	Follow string  `json:"follow"`
	Match  string  `json:"match,omitempty"`
	Fields []Field `json:"fields"`
	Source `json:"-"`
}

// Follow is a [[follow]] block.
type Follow struct {
	Page   string `json:"page,omitempty"`
	Link   string `json:"link,omitempty"`
	Region *Field `json:"region,omitempty"`
	Source `json:"-"`
}

// Source says where a rule was written. It is zero for a rule read from JSON.
type Source struct {
	Place string            // "file:line"
	Keys  map[string]string // the place of each key of the rule's table
}

// errorf starts an error with the place of key, or else that of the rule.
func (s Source) errorf(key, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if place := cmp.Or(s.Keys[key], s.Place); place != "" {
		return fmt.Errorf("%s: %w", place, err)
	}
	return err
}

// bind reads a rule's table and notes its places.
func (s *Source) bind(entries []tomlfile.Entry, depth int, keys tomlfile.Keys) error {
	s.Place, s.Keys = entries[0].Place, map[string]string{}
	for _, e := range entries {
		if len(e.Path) > depth && s.Keys[e.Path[depth]] == "" {
			s.Keys[e.Path[depth]] = e.Place
		}
	}
	return tomlfile.Bind(entries, depth, keys)
}

// ReadRules takes the [records] and [[follow]] entries and returns the others.
// It checks keys and the types of their values; Compile checks the rest.
func ReadRules(entries []tomlfile.Entry) (rules Rules, rest []tomlfile.Entry, err error) {
	keys := tomlfile.Keys{"records": rules.readRecords, "follow": tomlfile.Elements(rules.readFollow)}
	var own []tomlfile.Entry
	for _, e := range entries {
		if keys[e.Path[0]] != nil {
			own = append(own, e)
		} else {
			rest = append(rest, e)
		}
	}
	if err := tomlfile.Bind(own, 0, keys); err != nil {
		return Rules{}, nil, err
	}
	return rules, rest, nil
}

func (r *Rules) readRecords(entries []tomlfile.Entry, depth int) error {
	return tomlfile.Each(entries, depth, func(name string, own []tomlfile.Entry) error {
		if e := own[0]; len(e.Path) == depth+1 && e.Value.Kind != tomlfile.Table && e.Value.Kind != tomlfile.Element {
			return e.Errorf("records need a name; put this key under a heading such as [records.books]")
		}
		rec, spans := Record{Name: name}, true
		err := rec.bind(own, depth+1, tomlfile.Keys{
			"match":  filled(&rec.Match),
			"each":   optionalField(&rec.Each),
			"key":    tomlfile.Strings(&rec.Key),
			"fields": fields(&rec.Fields),
			"detail": rec.readDetail,
			"spans":  tomlfile.Bool(&spans),
		})
		rec.NoSpans = !spans
		r.Records = append(r.Records, rec)
		return err
	})
}

func (r *Record) readDetail(entries []tomlfile.Entry, depth int) error {
	d := new(DetailRule)
	r.Detail = d
	return d.bind(entries, depth, tomlfile.Keys{"follow": filled(&d.Follow), "match": filled(&d.Match), "fields": fields(&d.Fields)})
}

func (r *Rules) readFollow(entries []tomlfile.Entry, depth int) error {
	var f Follow
	err := f.bind(entries, depth, tomlfile.Keys{"page": filled(&f.Page), "link": filled(&f.Link), "region": optionalField(&f.Region)})
	r.Follow = append(r.Follow, f)
	return err
}

func fields(into *[]Field) tomlfile.Setter {
	return func(entries []tomlfile.Entry, depth int) error {
		return tomlfile.Each(entries, depth, func(_ string, own []tomlfile.Entry) error {
			f, err := ReadField(own, depth+1)
			*into = append(*into, f)
			return err
		})
	}
}

func optionalField(into **Field) tomlfile.Setter {
	return func(entries []tomlfile.Entry, depth int) error {
		f, err := ReadField(entries, depth)
		*into = &f
		return err
	}
}

// filled reads text that is not blank, which would pass for a key left out.
func filled(into *string) tomlfile.Setter {
	return func(entries []tomlfile.Entry, depth int) error {
		if err := tomlfile.String(into)(entries, depth); err != nil {
			return err
		}
		if strings.TrimSpace(*into) == "" {
			return entries[0].Errorf("the value is empty; fill it in, or remove the key")
		}
		return nil
	}
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
