package extract

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/width"

	"example.com/trawl/internal/store/dynrow"
)

// cell reads the field in an item. record has the cells that a template may name.
func (s *Selector) cell(p *Page, in item, record []cell) (c cell) {
	var found []item
	if s.template == nil || s.template.hasOwnValue() {
		found = p.find(s, in)
	} else {
		found = make([]item, 1) // a template of other fields alone needs no match
	}
	if s.template.namesFields() {
		c.found = slices.Clone(found)
	}
	c.matched = len(found) > 0
	c.value, c.problem = s.convert(p, found, record)
	return c
}

// convert gives a field its value. The Problem has no Reason if all is well.
func (s *Selector) convert(p *Page, found []item, record []cell) (dynrow.Value, Problem) {
	kind := s.field.Type
	if kind == dynrow.List {
		kind = s.field.Of
	}
	var list []string
	var problem Problem
	for _, it := range found {
		text := clean(it.String())
		var value dynrow.Value
		var err error
		if it.flaw != "" {
			err = errors.New(it.flaw)
		} else if s.template != nil {
			value, err = s.readFilled(p, kind, text, record)
		} else if text != "" {
			value, err = s.read(p, kind, text, it.json != nil && it.json.kind == jsonNumber)
		}
		if err != nil {
			value = dynrow.Value{}
			problem = Problem{Field: s.field.Name, Reason: err.Error(), Sample: sample(text)}
		}
		if s.field.Type != dynrow.List {
			return value, problem
		}
		if value.Valid {
			list = append(list, value.Text)
		}
	}
	return dynrow.Value{Valid: list != nil, List: list}, problem
}

// readFilled converts what the template makes of text.
func (s *Selector) readFilled(p *Page, kind dynrow.Type, text string, record []cell) (dynrow.Value, error) {
	text, err := s.template.fill(text, record, kind == dynrow.URL)
	if err != nil || text == "" {
		return dynrow.Value{}, err
	}
	return s.read(p, kind, text, false)
}

func (s *Selector) calendar(p *Page) calendar {
	return calendar{format: s.field.Format, zone: s.zone, fetched: p.in.FetchedAt}
}

// read converts text, which is a number of JSON's if isNumber is set.
func (s *Selector) read(p *Page, kind dynrow.Type, text string, isNumber bool) (v dynrow.Value, err error) {
	v.Valid = true
	decimal := s.field.Decimal
	if isNumber {
		decimal = "."
	}
	switch kind {
	case dynrow.Int:
		v.Int, err = readInt(text, decimal)
	case dynrow.Float:
		v.Float, err = readFloat(text, decimal)
	case dynrow.Bool:
		v.Int, err = readBool(text)
	case dynrow.Date:
		v.Int, err = s.calendar(p).day(text, isNumber)
	case DateTime:
		var t time.Time
		t, err = s.calendar(p).moment(text, isNumber)
		v.Int = t.UnixMicro()
	case dynrow.URL:
		v.Text, err = p.resolve(text)
	default:
		v.Text = text
	}
	return v, err
}

// clean trims text, and makes it fit for any database.
func clean(s string) string {
	if !utf8.ValidString(s) || strings.IndexByte(s, 0) >= 0 {
		s = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "")
	}
	return strings.TrimSpace(s)
}

func sample(s string) string {
	const maxBytes = 80
	if len(s) > maxBytes {
		s = strings.ToValidUTF8(s[:maxBytes], "") + "…"
	}
	return strings.Clone(oneLine(s))
}

// plain gives full-width forms, and the many spaces and minus signs, their ASCII.
func plain(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return s
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch r = cmp.Or(width.LookupRune(r).Folded(), r); r {
		case '\u00a0', '\u2009', '\u202f', '\u2007':
			return ' '
		case '−':
			return '-'
		case '’':
			return '\''
		case '\u200b', '\u200e', '\u200f', '\ufeff':
			return -1
		}
		return r
	}, s))
}

var errNotBool = errors.New("not true or false")

func readBool(s string) (int64, error) {
	switch strings.ToLower(plain(s)) {
	case "true", "yes", "y", "on", "1", "是", "有", "✓", "✔", "√":
		return 1, nil
	case "false", "no", "n", "off", "0", "否", "无", "無", "✗", "✘":
		return 0, nil
	}
	return 0, errNotBool
}
