package extract

import (
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/net/html/atom"

	"example.com/trawl/internal/text/display"
)

func (p *Page) isJSON() bool {
	_, err := parseDocuments(p.source())
	return err == nil
}

func (s *Selector) insteadOfJSON(p *Page, seen []item) string {
	var values []jsonValue
	for _, it := range seen {
		if it.json != nil {
			values = append(values, *it.json)
			continue
		}
		text := p.textOf(it)
		if it.node != nil {
			text = rawText(it.node)
		}
		documents, _ := parseDocuments(text) // what is no JSON has no values
		values = append(values, documents...)
	}
	if values == nil {
		return fmt.Sprintf("this is not JSON, but %q", sample(p.textOf(seen[0])))
	}
	reached, steps := "$", s.path.steps
	for ; len(steps) > 0; steps = steps[1:] {
		next := stepInto(values, steps[:1])
		if next == nil {
			break
		}
		values, reached = next, reached+steps[0].text
	}
	why := reached + " " + values[0].describe()
	if len(steps) > 0 && steps[0].kind == byName {
		why += values[0].suggest(steps[0].name, reached)
	}
	return why
}

func stepInto(values []jsonValue, step []pathStep) (next []jsonValue) {
	for i := range values {
		walkPath(step, &values[i], func(v *jsonValue) bool {
			next = append(next, *v)
			return len(next) < maxProbed
		})
	}
	return next
}

func (v *jsonValue) names() (names []string) {
	for i := 0; v.kind == jsonObject && i < len(v.items); i++ {
		names = append(names, v.items[i].key)
	}
	return names
}

func (v *jsonValue) describe() string {
	switch v.kind {
	case jsonObject:
		return "has " + display.If(len(v.items) > 0, "the members ") + listOf(v.names(), "no members")
	case jsonArray:
		return "is an array of " + display.Plural(len(v.items), "element")
	case jsonNull:
		return "is null"
	}
	return fmt.Sprintf("is %q", sample(v.text))
}

// suggest points to a member of v that is like name, or to one of that name deeper in v.
func (v *jsonValue) suggest(name, reached string) string {
	if deeper := v.pathTo(name); deeper != "" {
		return fmt.Sprintf("; did you mean %s%s?", reached, sample(deeper))
	}
	if near, ok := nearest(name, v.names()); ok {
		return fmt.Sprintf("; did you mean %s?", sample(near))
	}
	return ""
}

func (v *jsonValue) pathTo(name string) string {
	if v.member(name) != nil {
		return "." + name
	}
	for i := range v.items {
		rest := v.items[i].pathTo(name)
		switch {
		case rest == "":
		case v.kind == jsonArray:
			return "[*]" + rest
		default:
			return "." + v.items[i].key + rest
		}
	}
	return ""
}

var assignedName = regexp.MustCompile(`([\pL_$][\pL\pN_$.]*)\s*=\s*(?:[{\[]|JSON\.parse)`)

func (s *Selector) insteadOfScript(p *Page, seen []item) string {
	code := p.textOf(seen[0])
	if tops := p.nodesOf(seen[:1]); len(tops) > 0 && tops[0].DataAtom != atom.Script && p.isMarkup() {
		code = ""
		for _, script := range p.try(Field{CSS: "script", HTML: true}, seen[:1]) {
			code += script.text + "\n"
		}
	}
	var names []string
	for _, m := range assignedName.FindAllStringSubmatch(code, maxProbed) {
		if !slices.Contains(names, m[1]) {
			names = append(names, m[1])
		}
	}
	return "the scripts give an object or an array to " + listOf(names, "no name")
}

func (s *Selector) insteadOfJSONLD(p *Page, seen []item) string {
	var types []string
	for _, it := range p.try(Field{CSS: `script[type*="ld+json"]`, JSON: "$..@type"}, seen) {
		if isSound(it) && !slices.Contains(types, it.String()) {
			types = append(types, it.String())
		}
	}
	return "the JSON-LD has " + display.If(types != nil, "the types ") + listOf(types, "no types")
}
