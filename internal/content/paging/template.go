package paging

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/text/suggest"
)

// The placeholders.
const (
	keywordName = "keyword"
	pageName    = "page"
	cursorName  = "cursor"
	tokenName   = "token"
)

// IsPlaceholder reports whether a name is taken, so that no variable can have it.
func IsPlaceholder(name string) bool { return slices.Contains(grammar{}.names(), name) }

// grammar is what the templates of one job may hold.
type grammar struct {
	variables []string
	charset   charset
}

func (g grammar) names() []string {
	return append([]string{keywordName, pageName, cursorName, tokenName}, g.variables...)
}

// A template is text and placeholders. Each placeholder has text on either
// side, which may be empty.
type template []piece

type piece struct {
	text   string // of a cursor, what stands in for it before there is one
	name   string // of a placeholder; "" for text
	escape func(value string) (string, error)
}

// values are what the placeholders stand for in one request.
type values struct {
	harveststate.Query
	page, cursor, token string
	hasCursor           bool
}

// of returns the text for a placeholder. Only a cursor may have none.
func (v values) of(name string) (text string, ok bool) {
	switch name {
	case keywordName:
		return v.Keyword, true
	case pageName:
		return v.page, true
	case cursorName:
		return v.cursor, v.hasCursor
	case tokenName:
		return v.token, true
	}
	at := slices.IndexFunc(v.Variables, func(variable harveststate.Variable) bool { return variable.Name == name })
	return v.Variables[at].Value, true
}

// sample has values that suit any template.
func (g grammar) sample() values {
	v := values{Query: harveststate.Query{Keyword: "1"}, page: "1", cursor: "1", token: "1"}
	for _, name := range g.variables {
		v.Variables = append(v.Variables, harveststate.Variable{Name: name, Value: "1"})
	}
	return v
}

// Only a word in braces is a placeholder, so JSON needs no escapes.
var placeholder = regexp.MustCompile(`\{\{[\pL_][\pL\pN_]*\}\}|\{[\pL_][\pL\pN_]*\}`)

func (g grammar) split(text string) (template, error) {
	known := g.names()
	t, end := template{{}}, 0
	for _, at := range placeholder.FindAllStringIndex(text, -1) {
		t[len(t)-1].text += text[end:at[0]]
		end = at[1]
		switch name := text[at[0]+1 : end-1]; {
		case name[0] == '{':
			t[len(t)-1].text += name
		case slices.Contains(known, name):
			t = append(t, piece{name: name}, piece{})
		default:
			if near, ok := suggest.Nearest(name, known); ok {
				return nil, fmt.Errorf("unknown placeholder {%s}; did you mean {%s}?", name, near)
			}
			return nil, fmt.Errorf("unknown placeholder {%s}; give it values under [variables], or write {{%[1]s}} to send it as it is", name)
		}
	}
	t[len(t)-1].text += text[end:]
	return t, nil
}

// parse splits text into a template. own escapes the literal parts, and value what
// is filled in for the placeholders.
func (g grammar) parse(text string, own, value func(string) (string, error)) (template, error) {
	t, err := g.split(text)
	for i := 0; err == nil && i < len(t); i++ {
		if p := &t[i]; p.name != "" {
			p.escape = value
		} else if p.text, err = own(p.text); err != nil {
			err = fmt.Errorf("the text %w", err)
		}
	}
	return t, err
}

// plain parses text in which nothing is escaped.
func (g grammar) plain(text string) (template, error) {
	return g.parse(text, charset{}.encode, charset{}.encode)
}

func (t template) has(name string) bool {
	return slices.ContainsFunc(t, func(p piece) bool { return p.name == name })
}

func (t template) fill(v values) (string, error) {
	var out strings.Builder
	for _, p := range t {
		text := p.text
		if p.name != "" {
			value, ok := v.of(p.name)
			escaped, err := p.escape(value)
			switch {
			case !ok:
			case err != nil && p.name == tokenName: // the error would quote it
				return "", errors.New("the token cannot stand where {token} does; check start.token")
			case err != nil:
				return "", fmt.Errorf("the %s %w", p.name, err)
			default:
				text = escaped
			}
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

func (g grammar) parseForm(fields []FormField) (template, error) {
	var form template
	for i, f := range fields {
		for j, text := range []string{f.Name, f.Value} {
			t, err := g.parse(text, g.charset.inForm, g.charset.inForm)
			if err != nil {
				return nil, err
			}
			if j == 1 {
				t[0].text = "=" + t[0].text
			} else if i > 0 {
				t[0].text = "&" + t[0].text
			}
			form = append(form, t...)
		}
	}
	return form, nil
}

// parseJSON reads a placeholder inside a string as text, and one outside as a
// number. A cursor that is a whole value is null on the first page.
func (g grammar) parseJSON(text string) (template, error) {
	t, err := g.split(text)
	if err != nil {
		return nil, err
	}
	openedAt := -1 // where in the last text the open string starts, if it does there
	inString := false
	for i := range t {
		switch p := &t[i]; {
		case p.name == "":
			inString, openedAt = scanStrings(p.text, inString)
		case !inString:
			p.escape, p.text = asNumber, "null"
		case p.name == cursorName && openedAt >= 0 && openedAt == len(t[i-1].text)-1 && strings.HasPrefix(t[i+1].text, `"`):
			t[i-1].text, t[i+1].text = t[i-1].text[:openedAt], t[i+1].text[1:]
			p.escape = asString
			p.text = "null"
			inString = false
		default:
			p.escape = inJSONString
		}
	}
	v := g.sample()
	for _, v.hasCursor = range []bool{false, true} {
		sample, _ := t.fill(v)
		if err := json.Unmarshal([]byte(sample), new(json.RawMessage)); err != nil {
			return nil, fmt.Errorf(`not valid JSON: %w; write it as in '{"q": "{keyword}", "page": {page}}'`, err)
		}
	}
	return t, nil
}

// scanStrings reports whether JSON text ends inside a string, and where its last quote is.
func scanStrings(text string, inString bool) (endsInString bool, lastQuote int) {
	lastQuote = -1
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			inString, lastQuote = !inString, i
		}
	}
	return inString, lastQuote
}

func asString(value string) (string, error) {
	value, err := charset{}.encode(value)
	return jsonString(value), err
}

func inJSONString(value string) (string, error) {
	quoted, err := asString(value)
	return quoted[1 : len(quoted)-1], err
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

func asNumber(value string) (string, error) {
	if !jsonNumber.MatchString(value) {
		return "", fmt.Errorf("%.60q is not a number; put quotes around its placeholder in post.json", value)
	}
	return value, nil
}
