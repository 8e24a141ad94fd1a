package extract

import (
	"errors"
	"regexp"
	"strings"

	"example.com/trawl/internal/text/tomlfile"
)

// Replacement is one pair of replace or replace_regex.
type Replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// replacements reads ["old", "new"], or a list of such pairs.
func replacements(into *[]Replacement) tomlfile.Setter {
	errShape := errors.New(`expected a pair such as ["old", "new"], or a list of pairs`)
	return tomlfile.Plain(func(v tomlfile.Value) error {
		pairs := v.Items
		if len(pairs) == 0 || pairs[0].Kind != tomlfile.List {
			pairs = []tomlfile.Value{v}
		}
		for _, pair := range pairs {
			if len(pair.Items) != 2 || pair.Items[0].Kind != tomlfile.Text || pair.Items[1].Kind != tomlfile.Text {
				return errShape
			}
			if pair.Items[0].Text == "" {
				return errors.New("the text to replace is empty; fill it in")
			}
			*into = append(*into, Replacement{Old: pair.Items[0].Text, New: pair.Items[1].Text})
		}
		return nil
	})
}

// edits are the steps that rework a text after regex has cut it out.
type edits struct {
	replace   []Replacement
	patterns  []patternEdit
	separator *regexp.Regexp // nil without split
}

type patternEdit struct {
	pattern *regexp.Regexp
	with    string
}

// reworksText reports whether the field has a step that changes the text which it finds.
func (f *Field) reworksText() bool {
	return f.StripTags || len(f.Replace)+len(f.ReplaceRegex)+len(f.Split) > 0
}

// compileEdits names the key that an error is about.
func compileEdits(f Field) (e edits, key string, err error) {
	e.replace = f.Replace
	for _, r := range f.ReplaceRegex {
		pattern, err := regexOf(r.Old)
		if err != nil {
			return e, "replace_regex", err
		}
		e.patterns = append(e.patterns, patternEdit{pattern, r.New})
	}
	var separators []string
	for _, s := range f.Split {
		if s == "" {
			return e, "split", errors.New(`a separator is empty; write what stands between the parts, as in split = ","`)
		}
		separators = append(separators, regexp.QuoteMeta(s))
	}
	if e.separator, err = regexOf(strings.Join(separators, "|")); e.separator != nil {
		e.separator.Longest()
	}
	return e, "split", err
}

// cut applies param and the steps after it.
func (q *search) cut(s string) bool {
	if q.field.Param == "" {
		return q.match(s)
	}
	for _, written := range parameters(s, q.field.Param, q.decodeParam) {
		value, ok := q.decodeParam(written)
		if ok && !q.match(value) || !ok && !q.emit(item{text: written, flaw: "the parameter is in another encoding; set charset"}) {
			return false
		}
	}
	return true
}

// match applies strip_tags and regex.
func (q *search) match(s string) bool {
	if q.field.StripTags {
		text, err := q.page.withoutTags(s)
		if err != nil {
			return q.emit(item{text: s, flaw: flawNotHTML})
		}
		s = text
	}
	switch {
	case q.regex == nil:
		return q.edit(s)
	case !q.all:
		at := q.regex.FindStringSubmatchIndex(s)
		return at == nil || q.edit(group(s, at))
	}
	for _, at := range q.regex.FindAllStringSubmatchIndex(s, -1) {
		q.edit(group(s, at))
	}
	return true
}

// group returns the first group that took part in a match, or the whole match
// of a pattern that has no groups.
func group(s string, at []int) string {
	if len(at) == 2 {
		return s[at[0]:at[1]]
	}
	for i := 2; i < len(at); i += 2 {
		if at[i] >= 0 {
			return s[at[i]:at[i+1]]
		}
	}
	return ""
}

// edit applies replace, replace_regex and split.
func (q *search) edit(s string) bool {
	for _, r := range q.edits.replace {
		s = strings.ReplaceAll(s, r.Old, r.New)
	}
	for _, r := range q.edits.patterns {
		s = r.pattern.ReplaceAllString(s, r.with)
	}
	if q.edits.separator == nil {
		return q.emit(item{text: s})
	}
	for _, part := range q.edits.separator.Split(s, -1) {
		if strings.TrimSpace(part) != "" && !q.emit(item{text: part}) {
			return false
		}
	}
	return true
}
