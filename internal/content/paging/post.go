package paging

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode"

	"example.com/trawl/internal/text/tomlfile"
)

// readPost returns the setter of a body, whose key is post or start.post.
func (r *Request) readPost(key string, form *[]FormField, body *string) tomlfile.Setter {
	return func(entries []tomlfile.Entry, depth int) error {
		remedy := "put the body's fields under [" + key + ".form] or [" + key + ".json]"
		if e := entries[0]; len(e.Path) == depth && e.Value.Kind != tomlfile.Table {
			return e.Errorf("expected a table; %s", remedy)
		}
		g := grammar{variables: r.Variables}
		err := tomlfile.Bind(entries, depth, r.placed(key+".", tomlfile.Keys{"form": g.readFields(form), "json": g.readJSON(body)}))
		if err == nil && len(*form) == 0 && *body == "" {
			return r.errorf(key, "there is nothing to send; %s", remedy)
		}
		return err
	}
}

func (g grammar) readFields(into *[]FormField) tomlfile.Setter {
	return func(entries []tomlfile.Entry, depth int) error {
		return tomlfile.Each(entries, depth, func(name string, own []tomlfile.Entry) error {
			return tomlfile.Plain(func(v tomlfile.Value) error {
				fields, err := g.fieldsOf(name, v)
				*into = append(*into, fields...)
				return err
			})(own, depth+1)
		})
	}
}

func (g grammar) fieldsOf(name string, v tomlfile.Value) (fields []FormField, err error) {
	if v.Kind != tomlfile.List {
		v.Items = []tomlfile.Value{v}
	}
	if len(v.Items) == 0 {
		return nil, errors.New("a form cannot hold an empty list or a list of tables; give the field a value")
	}
	for _, item := range v.Items {
		if item.Kind == tomlfile.List || item.Kind == tomlfile.Table {
			return nil, errors.New(`a form has no nesting; put a name that has dots in quotes, as in "a.b" = 1, or use [post.json]`)
		}
		if err := g.checkText(name + "=" + item.Text); err != nil {
			return nil, err
		}
		fields = append(fields, FormField{name, item.Text})
	}
	return fields, nil
}

// checkText finds a mistake while its own line is still known.
func (g grammar) checkText(text string) error {
	if strings.ContainsRune(text, unicode.ReplacementChar) {
		return errors.New("the value is not UTF-8; save the file as UTF-8")
	}
	_, err := g.split(text)
	return err
}

func (g grammar) readJSON(into *string) tomlfile.Setter {
	return func(entries []tomlfile.Entry, depth int) (err error) {
		if e := entries[0]; len(e.Path) == depth && e.Value.Kind == tomlfile.Text {
			err = tomlfile.String(into)(entries, depth)
			*into = strings.TrimSpace(*into)
			return err
		}
		*into, err = g.jsonOfKey(entries, depth)
		return err
	}
}

// jsonOfKey writes the value at Path[:depth] as JSON, with keys in file order.
func (g grammar) jsonOfKey(entries []tomlfile.Entry, depth int) (string, error) {
	var parts []string
	switch e := entries[0]; {
	case len(e.Path) > depth || e.Value.Kind == tomlfile.Table:
		err := tomlfile.Each(entries, depth, func(name string, own []tomlfile.Entry) error {
			if err := g.checkText(name); err != nil {
				return own[0].Errorf("%w", err)
			}
			value, err := g.jsonOfKey(own, depth+1)
			parts = append(parts, jsonString(name)+":"+value)
			return err
		})
		return "{" + strings.Join(parts, ",") + "}", err
	case e.Value.Kind == tomlfile.Element || len(entries) > 1:
		err := tomlfile.Elements(func(table []tomlfile.Entry, depth int) error {
			value, err := g.jsonOfKey(table, depth)
			parts = append(parts, value)
			return err
		})(entries, depth)
		return "[" + strings.Join(parts, ",") + "]", err
	default:
		value, err := g.jsonOfValue(e.Value)
		if err != nil {
			return "", e.Errorf("%w", err)
		}
		return value, nil
	}
}

func (g grammar) jsonOfValue(v tomlfile.Value) (string, error) {
	switch v.Kind {
	case tomlfile.Text, tomlfile.Date:
		if v.Text == "{page}" {
			return v.Text, nil // a number
		}
		return jsonString(v.Text), g.checkText(v.Text)
	case tomlfile.Integer:
		n, err := strconv.ParseInt(v.Text, 0, 64)
		return strconv.FormatInt(n, 10), err
	case tomlfile.List:
		items := make([]string, len(v.Items))
		for i, item := range v.Items {
			var err error
			if items[i], err = g.jsonOfValue(item); err != nil {
				return "", err
			}
		}
		return "[" + strings.Join(items, ",") + "]", nil
	}
	if text := strings.TrimPrefix(v.Text, "+"); v.Kind != tomlfile.Table && json.Valid([]byte(text)) {
		return text, nil
	}
	return "", errors.New(`this value cannot be turned into JSON; write the whole body as JSON text, as in post.json = '{"q": "{keyword}"}'`)
}

func jsonString(s string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string into memory cannot fail
	return strings.TrimSuffix(text.String(), "\n")
}
