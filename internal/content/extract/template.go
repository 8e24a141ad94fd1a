package extract

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/trawl/internal/store/dynrow"
)

// ownValue is the name in a template of what the field's own steps find.
const ownValue = "value"

// A template is text with places for values. Its last part is text alone.
type template []templatePart

// templatePart is some text, and then the value of a name.
type templatePart struct {
	text, name string
	// column is the place in the record of the field that is named, once bind has found it.
	column int
	isInt  bool
}

var templateName = regexp.MustCompile(`\{\{|\}\}|\{([\pL\pM\pN_]*)\}`)

func compileTemplate(text string) (template, error) {
	t := template{{}}
	end := 0
	for _, at := range templateName.FindAllStringSubmatchIndex(text, -1) {
		last := &t[len(t)-1]
		last.text += text[end:at[0]]
		end = at[1]
		if at[2] < 0 { // a doubled brace stands for one
			last.text += text[at[0] : at[0]+1]
			continue
		}
		if last.name = text[at[2]:at[3]]; last.name == "" {
			last.name = ownValue
		}
		t = append(t, templatePart{})
	}
	t[len(t)-1].text += text[end:]
	if len(t) == 1 {
		return nil, errors.New(`the template has no place for a value; write one as in "/book/{value}"`)
	}
	return t, nil
}

func (part templatePart) namesField() bool { return part.name != "" && part.name != ownValue }

func (t template) namesFields() bool { return slices.ContainsFunc(t, templatePart.namesField) }

func (t template) hasOwnValue() bool {
	return slices.ContainsFunc(t, func(part templatePart) bool { return part.name == ownValue })
}

// bind finds the fields that the template names among those that come before its own.
func (t template) bind(earlier []dynrow.Column) error {
	for i, part := range t {
		if !part.namesField() {
			continue
		}
		at := slices.IndexFunc(earlier, func(c dynrow.Column) bool { return c.Name == part.name })
		if at < 0 {
			return fmt.Errorf("the template has {%s}; use {value} for what this field finds, or name a field above it", part.name)
		}
		kind := earlier[at].Type
		if kind != dynrow.Text && kind != dynrow.Int && kind != dynrow.URL {
			return fmt.Errorf("the template has {%s}, whose type is %s; name a text, int or url field", part.name, kind)
		}
		t[i].column, t[i].isInt = at, kind == dynrow.Int
	}
	return nil
}

// fill returns "" if a value is missing, since the text would then be wrong.
func (t template) fill(own string, record []cell, isURL bool) (string, error) {
	text := ""
	for _, part := range t {
		text += part.text
		value := own
		switch {
		case part.name == "":
			continue
		case part.namesField() && part.isInt && record[part.column].value.Valid:
			value = strconv.FormatInt(record[part.column].value.Int, 10)
		case part.namesField():
			value = record[part.column].value.Text
		}
		if value == "" {
			return "", nil
		}
		if isURL {
			var err error
			if value, err = escapeAfter(text, value); err != nil {
				return "", err
			}
		}
		text += value
	}
	return text, nil
}

var (
	endsInHost = regexp.MustCompile(`^(?i:https?:)?//[^/?#]*$`)
	hostLabel  = regexp.MustCompile(`^[\pL\pN-]+$`)
	dotSegment = regexp.MustCompile(`(?i)(^|/)(\.|%2e){1,2}(/|$)`)

	pathEscapes  = strings.NewReplacer("?", "%3F", "#", "%23", " ", "%20", `\`, "%5C")
	queryEscapes = strings.NewReplacer("%", "%25", "&", "%26", "+", "%2B", "#", "%23", " ", "%20", "=", "%3D", ";", "%3B")

	errLeavesURL = errors.New("the value would lead the template to another site or folder")
)

// escapeAfter keeps a value within the part of a URL that it stands in. Letters
// outside ASCII are left to be encoded as those of the page's own links are.
func escapeAfter(start, value string) (string, error) {
	switch {
	case start == "":
		return value, nil // it is a link itself
	case strings.Contains(start, "?"):
		return queryEscapes.Replace(value), nil
	case endsInHost.MatchString(start):
		beginsLabel := strings.ContainsAny(start[len(start)-1:], "/.-")
		if beginsLabel && hostLabel.MatchString(value) || !beginsLabel && value[0] == '/' {
			return value, nil
		}
		return "", errLeavesURL
	case dotSegment.MatchString(value):
		return "", errLeavesURL
	case strings.HasSuffix(start, "/"):
		value = strings.TrimLeft(value, "/")
	}
	return pathEscapes.Replace(value), nil
}
