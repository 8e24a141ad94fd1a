package extract

import (
	"slices"
	"strings"

	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/text/tomlfile"
)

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
