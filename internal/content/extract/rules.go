// Package extract turns pages into typed records, and says which of their links
// to follow, by rules that users write in TOML. It touches neither storage nor
// the network. docs/extraction-rules.md is the reference for the rules.
package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/trawl/internal/store/dynrow"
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

// Field says where a value is and how to read it. The steps apply in the order
// of the struct's fields, each to what the one before it found.
type Field struct {
	Name         string        `json:"name,omitempty"`
	From         string        `json:"from,omitempty"`
	CSS          string        `json:"css,omitempty"`
	XPath        string        `json:"xpath,omitempty"`
	Attr         string        `json:"attr,omitempty"`
	HTML         bool          `json:"html,omitempty"`
	Script       string        `json:"script,omitempty"`
	JSONLD       string        `json:"jsonld,omitempty"`
	JSON         string        `json:"json,omitempty"`
	Then         *Field        `json:"then,omitempty"`
	Param        string        `json:"param,omitempty"`
	Charset      string        `json:"charset,omitempty"`
	StripTags    bool          `json:"strip_tags,omitempty"`
	Regex        string        `json:"regex,omitempty"`
	Replace      []Replacement `json:"replace,omitempty"`
	ReplaceRegex []Replacement `json:"replace_regex,omitempty"`
	Split        []string      `json:"split,omitempty"`
	Template     string        `json:"template,omitempty"`
	Type         dynrow.Type   `json:"type,omitempty"` // "" is text
	Of           dynrow.Type   `json:"of,omitempty"`
	Decimal      string        `json:"decimal,omitempty"`
	Format       string        `json:"format,omitempty"`
	Zone         string        `json:"zone,omitempty"`
	Required     bool          `json:"required,omitempty"`
	Download     string        `json:"download,omitempty"` // the folder for the files that its links lead to
	Source       `json:"-"`
}

// DateTime is the Type of a field whose column has the type dynrow.Time.
const DateTime dynrow.Type = "datetime"

// ColumnType returns the type of the column that the field fills.
func (f *Field) ColumnType() dynrow.Type {
	switch f.Type {
	case "":
		return dynrow.Text
	case DateTime:
		return dynrow.Time
	}
	return f.Type
}

// The values of Field.From.
const (
	fromItem = "item"
	fromPage = "page"
	fromURL  = "url"
)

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

var fieldTypes = []dynrow.Type{dynrow.Text, dynrow.Int, dynrow.Float, dynrow.Bool, dynrow.Date, DateTime, dynrow.URL, dynrow.List}

// ReadField reads the entries of one key, Path[:depth], which is a selector or
// a table of steps.
func ReadField(entries []tomlfile.Entry, depth int) (Field, error) {
	first := entries[0]
	f := Field{Name: first.Path[depth-1], Source: Source{Place: first.Place}}
	if len(first.Path) > depth || first.Value.Kind == tomlfile.Table {
		err := f.bind(entries, depth, tomlfile.Keys{
			"from": tomlfile.OneOf(&f.From, fromItem, fromPage, fromURL),
			"css":  filled(&f.CSS), "xpath": filled(&f.XPath), "attr": filled(&f.Attr), "html": tomlfile.Bool(&f.HTML),
			"script": filled(&f.Script), "jsonld": filled(&f.JSONLD), "json": filled(&f.JSON),
			"param": filled(&f.Param), "charset": filled(&f.Charset), "regex": filled(&f.Regex),
			"then": f.readThen, "strip_tags": tomlfile.Bool(&f.StripTags),
			"replace": replacements(&f.Replace), "replace_regex": replacements(&f.ReplaceRegex),
			"split": tomlfile.Strings(&f.Split), "template": filled(&f.Template),
			"type":     tomlfile.OneOf(&f.Type, fieldTypes...),
			"of":       tomlfile.OneOf(&f.Of, dynrow.Text, dynrow.URL),
			"decimal":  tomlfile.OneOf(&f.Decimal, ".", ","),
			"format":   tomlfile.OneOf(&f.Format, dateFormats...),
			"zone":     filled(&f.Zone),
			"required": tomlfile.Bool(&f.Required),
			"download": filled(&f.Download),
		})
		f.takeLinksForDownload()
		return f, err
	}
	if first.Value.Kind != tomlfile.Text {
		return f, first.Errorf(`expected a selector in quotes, or a table such as { css = "a", attr = "href" }`)
	}
	var selector string
	err := filled(&selector)(entries, depth)
	selector = strings.TrimSpace(selector)
	switch {
	case strings.HasPrefix(selector, "$"):
		f.JSON = selector
	case selector == "." || hasPrefix(selector, "/", "./", "..", "(", "@"): // no CSS starts so
		f.XPath = selector
	default:
		f.CSS = selector
	}
	return f, err
}

// readThen reads the steps that apply to the HTML inside a value.
func (f *Field) readThen(entries []tomlfile.Entry, depth int) error {
	if err := optionalField(&f.Then)(entries, depth); err != nil {
		return err
	}
	for _, e := range entries {
		if len(e.Path) > depth && !slices.Contains(placeKeys, e.Path[depth]) {
			return e.Errorf("then takes only %s; put this key beside it", strings.Join(placeKeys, ", "))
		}
	}
	return nil
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
