package extract

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"example.com/trawl/internal/store/dynrow"
)

// Selector is a compiled Field. It is safe for concurrent use.
type Selector struct {
	field    Field
	css      *cssSelector
	xpath    *xpathSelector
	script   *regexp.Regexp // what stands before the value of Field.Script
	path     *jsonPath
	charset  encoding.Encoding
	regex    *regexp.Regexp
	edits    edits
	template template
	zone     *time.Location // nil if the field names none
	// holder finds the HTML in which the other steps select. It is nil without then.
	holder *Selector

	ofPage    bool // the value is the same for every item of a page
	ofURL     bool // the steps start from the page's URL
	readsJSON bool
	wantsLink bool // an element stands for its href or src
	finder    bool // it finds items or regions, and leaves elements as they are
}

// CompileField checks a field and readies it for use.
func CompileField(f Field) (*Selector, error) {
	s, err := compileSteps(f)
	if err == nil {
		err = s.bind(nil)
	}
	return s, err
}

// bind lets the template name the fields that come before this one in a record.
func (s *Selector) bind(earlier []dynrow.Column) error {
	if err := s.template.bind(earlier); err != nil {
		return s.fail("template", err)
	}
	return nil
}

func compileSteps(f Field) (*Selector, error) {
	if f.Then != nil {
		return compileEmbedded(f)
	}
	s := &Selector{field: f, readsJSON: f.Script != "" || f.JSONLD != "" || f.JSON != ""}
	s.ofURL = f.From == fromURL || f.Param != "" && !s.readsMarkup() && !s.readsJSON
	s.ofPage = s.ofURL || f.From == fromPage
	s.wantsLink = f.Param != "" || f.Regex == "" && f.Template == "" && !f.StripTags && (f.Type == dynrow.URL || f.Of == dynrow.URL)
	if key, problem := s.conflict(); problem != "" {
		return nil, s.fail(key, errors.New(problem))
	}
	for _, step := range []struct {
		key, text string
		compile   func() error
	}{
		{"css", f.CSS, func() (err error) { s.css, err = compileCSS(f.CSS); return }},
		{"xpath", f.XPath, func() (err error) { s.xpath, err = compileXPath(f.XPath); return }},
		{"script", f.Script, func() (err error) { s.script, err = compileScriptName(f.Script); return }},
		{"json", f.JSON, func() (err error) { s.path, err = compilePath(f.JSON); return }},
		{"charset", f.Charset, func() (err error) { s.charset, err = encodingOf(f.Charset); return }},
		{"regex", f.Regex, func() (err error) { s.regex, err = regexOf(f.Regex); return }},
		{"template", f.Template, func() (err error) { s.template, err = compileTemplate(f.Template); return }},
		{"zone", f.Zone, func() (err error) { s.zone, err = zoneOf(f.Zone); return }},
	} {
		if step.text == "" {
			continue
		}
		if err := step.compile(); err != nil {
			return nil, s.fail(step.key, err)
		}
	}
	if s.template != nil && !s.template.hasOwnValue() && (s.readsMarkup() || s.readsJSON || f.Param+f.Regex != "") {
		return nil, s.fail("template", errors.New("the template does not use what the other steps find; write {value} in it, or remove them"))
	}
	edits, key, err := compileEdits(f)
	if err != nil {
		return nil, s.fail(key, err)
	}
	s.edits = edits
	return s, nil
}

// first returns the selector whose steps start from the item.
func (s *Selector) first() *Selector { return cmp.Or(s.holder, s) }

// compileFinder compiles an each or a region.
func compileFinder(f Field) (*Selector, error) {
	s, err := CompileField(f)
	switch {
	case err != nil:
		return nil, err
	case f.Type != "" || f.Required || f.Template != "":
		return nil, s.fail("", errors.New("template, type and required belong to fields; remove them here"))
	case !s.readsMarkup() && !s.readsJSON && s.regex == nil:
		return nil, s.fail("", errors.New("this selects nothing; give it css, xpath, json, script, jsonld or regex"))
	}
	s.finder = true
	return s, nil
}

func (s *Selector) fail(key string, err error) error {
	return s.field.errorf(key, "%s: %w", cmp.Or(s.field.Name, key, "field"), err)
}

func (s *Selector) readsMarkup() bool {
	f := &s.field
	return f.CSS != "" || f.XPath != "" || f.Attr != "" || f.HTML
}

// findsElements reports whether a finder's items are elements.
func (s *Selector) findsElements() bool {
	f := &s.field
	return !s.readsJSON && f.Attr == "" && !f.HTML && f.Param == "" && f.Regex == "" && !f.reworksText()
}

// conflict finds keys that make no sense together.
func (s *Selector) conflict() (key, problem string) {
	f := s.field
	isDate := f.Type == dynrow.Date || f.Type == DateTime
	for _, c := range []struct {
		found        bool
		key, problem string
	}{
		{f.Type != "" && !slices.Contains(fieldTypes, f.Type), "type", fmt.Sprintf("unknown type %q; use text, int, float, bool, date, datetime, url or list", f.Type)},
		{f.CSS != "" && f.XPath != "", "xpath", "css and xpath do the same job; keep one"},
		{f.Attr != "" && f.HTML, "html", "attr and html each say what to take of an element; keep one"},
		{f.Script != "" && f.JSONLD != "", "jsonld", "script and jsonld each say where the JSON is; keep one"},
		{f.From == fromURL && (s.readsMarkup() || s.readsJSON), "from", `from = "url" goes with param and regex only; use from = "page"`},
		{f.Charset != "" && f.Param == "", "charset", "charset says how a parameter is encoded; add param, or remove it"},
		{f.Of != "" && f.Type != dynrow.List, "of", `of is for lists; add type = "list"`},
		{f.Decimal != "" && f.Type != dynrow.Int && f.Type != dynrow.Float, "decimal", `decimal is for numbers; add type = "float" or "int"`},
		{f.Format != "" && !isDate, "format", `format is for dates; add type = "date" or "datetime"`},
		{f.Zone != "" && !isDate, "zone", `zone is for dates; add type = "date" or "datetime"`},
	} {
		if c.found {
			return c.key, c.problem
		}
	}
	return "", ""
}

// checkWithin refuses a field that cannot mean what it seems to in the items of each.
func (s *Selector) checkWithin(each *Selector) error {
	switch s = s.first(); {
	case s.readsMarkup() && !each.findsElements():
		return s.fail("", errors.New(`the items of each are not elements; use a JSON path such as "$.title" or a regex, or add from = "page". `+
			`For HTML inside JSON, write { json = "$.html", then = "li" }`))
	case hasPrefix(strings.TrimLeft(s.field.XPath, "( "), "/"):
		return s.fail("xpath", errors.New(`an XPath that starts with / gives every record the same value; start it with . to stay in the item, or add from = "page"`))
	}
	return nil
}

func encodingOf(label string) (encoding.Encoding, error) {
	enc, err := htmlindex.Get(label)
	if err != nil || enc == encoding.Replacement {
		return nil, fmt.Errorf("unknown encoding %q; use a WHATWG label such as utf-8, shift_jis or gbk", label)
	}
	return enc, nil
}

// First returns the field's value on the whole page, and whether anything
// matched. A match that is empty or does not convert gives NULL and true.
func (s *Selector) First(p *Page) (dynrow.Value, bool) {
	c := s.cell(p, item{page: true}, nil)
	return c.value, c.matched
}
