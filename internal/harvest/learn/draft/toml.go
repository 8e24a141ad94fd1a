package draft

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/text/display"
)

// file is a job file being written.
type file struct{ strings.Builder }

// TOML returns the job file.
func (j Job) TOML() string {
	var f file
	f.comment("Written by trawl learn. Save it as job.toml, and run: trawl harvest job.toml")
	for _, doubt := range j.Doubts {
		f.comment("Check: " + doubt)
	}
	f.request(j.Request)
	f.paging(j.Paging)
	f.table(j.Table)
	return strings.TrimSuffix(f.String(), "\n")
}

func (f *file) comment(text string) { f.WriteString("# " + inert(text) + "\n") }

func (f *file) heading(path ...string) {
	for i := range path {
		path[i] = key(path[i])
	}
	f.WriteString("\n[" + strings.Join(path, ".") + "]\n")
}

// set writes a key, unless its value is empty.
func (f *file) set(name, value, comment string) {
	if value != "" && value != `""` {
		f.WriteString(key(name) + " = " + value + display.If(comment != "", "   # "+inert(comment)) + "\n")
	}
}

func (f *file) request(r Request) {
	f.set("url", quote(r.URL), "")
	if r.Keyword != "" {
		f.set("keywords", list([]string{r.Keyword}), `add more, or name a file with one on each line: "keywords.txt"`)
	}
	f.set("charset", quote(r.Charset), "the encoding in which the site takes text")
	if r.Browser {
		f.heading("browser")
		f.comment("The pages are loaded in Chromium, which runs their scripts.")
	}
	if r.Form == nil {
		return
	}
	f.heading("form")
	f.set("select", quote(r.Form.Select), "the form to send, with its hidden fields and cookies")
	f.set("submit", quote(r.Form.Submit), "the button to press")
	f.heading("form", "fields")
	for _, field := range r.Form.Fields {
		f.set(field.Name, quote(field.Value), "")
	}
}

func (f *file) paging(p Paging) {
	f.heading("paging")
	if p.Numbered {
		f.set("first", strconv.Itoa(p.First), "{page} on the first page")
		f.set("step", display.If(p.Step != 1, strconv.Itoa(p.Step)), "what each page adds to it")
		f.set("first_url", quote(p.FirstURL), "the first page has a URL of its own")
	}
	f.set("next", rule(p.Next), "the link to the next page")
	f.set("link_header", display.If(p.LinkHeader, "true"), "the Link header names the next page")
	f.set("cursor", rule(p.Cursor), "the next page's {cursor}")
	f.set("first_cursor", quote(p.FirstCursor), "{cursor} on the first page")
	f.set("more", rule(p.More), "false on the last page")
	f.set("max_pages", display.If(p.IsSingle(), "1"), "no second page was found")
	f.set("end_on", display.If(p.EndOn != 0, fmt.Sprintf("[%d]", p.EndOn)), "the status of a page past the last")
	f.set("expect", rule(p.Expect), "a page without this, such as a captcha, has failed")
	f.set("total", rule(p.Total), "the site's own count; a harvest that ends short of it says so")
}

func (f *file) table(t Table) {
	f.heading("records", t.Name)
	f.set("each", rule(t.Each), "one match for each row")
	if len(t.Key) > 0 {
		f.set("key", list(t.Key), "what tells one row from another")
	} else {
		f.comment("No field is sure to tell the rows apart, so there is no key.")
	}
	f.heading("records", t.Name, "fields")
	f.columns(t.Columns)
	if len(t.Details) > 0 {
		f.heading("records", t.Name, "detail")
		f.set("follow", quote(t.Follow), "the page that has the fields below")
		f.heading("records", t.Name, "detail", "fields")
		f.columns(t.Details)
	}
}

func (f *file) columns(columns []Column) {
	const sampleRunes = 40
	for _, c := range columns {
		sample := []rune(c.Sample)
		if len(sample) > sampleRunes {
			sample = append(sample[:sampleRunes-1], '…')
		}
		f.set(c.Name, rule(&c.Field), string(sample))
	}
}

// rule writes a field as a bare selector if it can, and otherwise as a table of steps.
func rule(f *extract.Field) string {
	if f == nil {
		return ""
	}
	var steps []string
	for _, step := range [][2]string{
		{"from", f.From}, {"css", f.CSS}, {"xpath", f.XPath}, {"attr", f.Attr}, {"script", f.Script}, {"jsonld", f.JSONLD},
		{"json", f.JSON}, {"then", cmp.Or(f.Then, &extract.Field{}).CSS}, {"param", f.Param}, {"regex", f.Regex},
		{"type", string(f.Type)}, {"decimal", f.Decimal}, {"format", f.Format},
	} {
		if step[1] != "" {
			steps = append(steps, step[0]+" = "+quote(step[1]))
		}
	}
	for _, r := range f.ReplaceRegex { // a draft has one at most
		steps = append(steps, "replace_regex = "+list([]string{r.Old, r.New}))
	}
	if f.StripTags {
		steps = append(steps, "strip_tags = true")
	}
	if f.Required {
		steps = append(steps, "required = true")
	}
	switch {
	case len(steps) == 0:
		return `"."`
	case len(steps) == 1 && (f.CSS != "" || strings.HasPrefix(f.JSON, "$") || strings.HasPrefix(f.XPath, ".")):
		return quote(f.CSS + f.JSON + f.XPath)
	}
	return "{ " + strings.Join(steps, ", ") + " }"
}

func list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func key(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return quote(name)
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) }

// quote writes a string of TOML, with escapes for all that a terminal might obey.
func quote(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if strings.ContainsAny(text, `\"`) && !strings.Contains(text, "'") && !strings.ContainsFunc(text, isUnprintable) {
		return "'" + text + "'"
	}
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case isUnprintable(r):
			fmt.Fprintf(&quoted, `\U%08X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

// inert makes a page's text safe in a comment.
func inert(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), isUnprintable), " ")
}
