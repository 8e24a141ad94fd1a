// Package jsontree finds the JSON of a page, in the reply itself or in its scripts.
package jsontree

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/tree"
)

// Document is a JSON value, with the steps of a rule that lead to it.
type Document struct {
	Source extract.Field
	Root   *Value
}

// At returns the rule for a path in the document.
func (d *Document) At(path string) *extract.Field {
	f := d.Source
	f.JSON = path
	return &f
}

// Kind is the type of a value.
type Kind int

// The kinds.
const (
	Null Kind = iota
	String
	Number
	Bool
	Array
	Object
)

// Value is a JSON value whose members keep their order.
type Value struct {
	Kind Kind
	// Key is its name in an object, and Text is empty for an array or an object.
	Key, Text string
	Items     []*Value
}

// Member returns an object's member, or nil.
func (v *Value) Member(key string) *Value {
	if i := slices.IndexFunc(v.Items, func(item *Value) bool { return item.Key == key }); i >= 0 && v.Kind == Object {
		return v.Items[i]
	}
	return nil
}

var plainKey = regexp.MustCompile(`^[\pL_@][\pL\pN_]*$`)

// Path returns the path of a member.
func Path(object, key string) string {
	if plainKey.MatchString(key) {
		return object + "." + key
	}
	return object + "['" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(key) + "']"
}

var (
	assignment = regexp.MustCompile(`([A-Za-z_$][\w$]*)["']?\]?\s*(?:=\s*(?:[\[{]|JSON\.parse\()|\(\s*\[\s*\{)|` +
		`\b(data|list|rows|items)\s*:\s*\[\s*\{`)
	linkedType = regexp.MustCompile(`"@type"\s*:\s*"(ItemList|Product|Book|\w*Article|Dataset|JobPosting|Event)"`)
)

// Documents returns the JSON that rules can read on a page.
func Documents(page *extract.Page) (documents []*Document) {
	const maxSources = 40
	sources := sourcesOf(page)
	for _, source := range sources[:min(len(sources), maxSources)] {
		doc := &Document{Source: source}
		rule, err := extract.CompileField(*doc.At("$"))
		if err != nil {
			continue
		}
		// The rule turns JSONP and the literals of JavaScript into JSON. A page remembers a failure, so it gets a copy.
		reader := page
		if page.Tree() == nil {
			reader = page.Copy()
		}
		text, _ := rule.First(reader)
		decoder := json.NewDecoder(strings.NewReader(text.Text))
		decoder.UseNumber()
		if doc.Root, err = decode(decoder); err == nil && len(doc.Root.Items) > 0 {
			documents = append(documents, doc)
		}
	}
	return documents
}

func sourcesOf(page *extract.Page) (sources []extract.Field) {
	root := page.Tree()
	if root == nil {
		return []extract.Field{{}}
	}
	add := func(f extract.Field) {
		isSame := func(g extract.Field) bool { return f.CSS == g.CSS && f.Script == g.Script && f.JSONLD == g.JSONLD }
		if !slices.ContainsFunc(sources, isSame) {
			sources = append(sources, f)
		}
	}
	const maxNames = 20
	for _, script := range tree.Select("script:not(:empty)", root) {
		switch kind, code := tree.Attr(script, "type"), script.FirstChild.Data; {
		case strings.Contains(kind, "ld+json"):
			for _, m := range linkedType.FindAllStringSubmatch(code, maxNames) {
				add(extract.Field{JSONLD: m[1]})
			}
		case strings.Contains(kind, "json") && tree.Attr(script, "id") != "":
			add(extract.Field{CSS: "script[id=" + tree.Quote(tree.Attr(script, "id")) + "]"})
		case strings.Contains(kind, "json"):
			add(extract.Field{CSS: "script[type=" + tree.Quote(kind) + "]"})
		default:
			for _, m := range assignment.FindAllStringSubmatch(code, maxNames) {
				add(extract.Field{Script: m[1] + m[2]})
			}
		}
	}
	return sources
}

func decode(d *json.Decoder) (*Value, error) {
	token, err := d.Token()
	switch token := token.(type) {
	case string:
		return &Value{Kind: String, Text: token}, nil
	case json.Number:
		return &Value{Kind: Number, Text: token.String()}, nil
	case bool:
		return &Value{Kind: Bool, Text: fmt.Sprint(token)}, nil
	case json.Delim:
		return decodeItems(d, token == '{')
	}
	return &Value{}, err
}

func decodeItems(d *json.Decoder, isObject bool) (*Value, error) {
	v := &Value{Kind: Array}
	if isObject {
		v.Kind = Object
	}
	for d.More() {
		key := new(Value)
		var err error
		if isObject {
			if key, err = decode(d); err != nil {
				return nil, err
			}
		}
		item, err := decode(d)
		if err != nil {
			return nil, err
		}
		item.Key = key.Text
		v.Items = append(v.Items, item)
	}
	_, err := d.Token()
	return v, err
}
