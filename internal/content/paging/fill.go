package paging

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/content/htmlform"
	"example.com/trawl/internal/text/tomlfile"
	"example.com/trawl/internal/url/urlnorm"
)

// Fill is the [form] table: how to fill in a form of the page at the first URL.
type Fill struct {
	// Select is a CSS selector for the form, and Submit the name of its button.
	Select string      `json:"select,omitempty"`
	Submit string      `json:"submit,omitempty"`
	Fields []FormField `json:"fields,omitempty"`
}

type compiledFill struct {
	Fill
	fields []namedTemplate
}

func (r *Request) readFill(entries []tomlfile.Entry, depth int) error {
	f := new(Fill)
	r.Fill = f
	return tomlfile.Bind(entries, depth, r.placed("form.", tomlfile.Keys{
		"select": tomlfile.String(&f.Select),
		"submit": tomlfile.String(&f.Submit),
		"fields": grammar{variables: r.Variables}.readFields(&f.Fields),
	}))
}

func (p *Pager) compileFill(r Request) error {
	if r.Fill == nil {
		return nil
	}
	if _, err := cascadia.Compile(cmp.Or(r.Fill.Select, "form")); err != nil {
		return r.errorf("form.select", `%w; write a CSS selector such as "form#search"`, err)
	}
	p.form = &compiledFill{Fill: *r.Fill}
	for _, f := range r.Fill.Fields {
		value, err := p.grammar.plain(f.Value)
		if err != nil {
			return r.errorf("form.fields", "%w", err)
		}
		p.form.fields = append(p.form.fields, namedTemplate{f.Name, value})
	}
	return nil
}

// turnsPages reports whether the form is sent for every page.
func (f *compiledFill) turnsPages() bool {
	return f != nil && slices.ContainsFunc(f.fields, func(t namedTemplate) bool { return t.value.has(pageName) || t.value.has(cursorName) })
}

// formsOf returns the forms of a page.
func formsOf(page *extract.Page) []*htmlform.Form {
	in := page.Input()
	read := htmlform.Read(document.Input{URL: in.URL, ContentType: in.ContentType, Charset: in.Charset, Body: in.Body})
	if read == nil {
		return nil
	}
	return slices.DeleteFunc(read.Forms(), func(f *htmlform.Form) bool { return f.Element.Length() == 0 })
}

// find returns the form that the job means: the one selected, or else the first with all its fields.
func (f *compiledFill) find(page *extract.Page) (*htmlform.Form, error) {
	forms := formsOf(page)
	var names []string
	for _, form := range forms {
		lacks := func(field FormField) bool { return !form.Has(field.Name) }
		if f.Select != "" && form.Element.Is(f.Select) || f.Select == "" && !slices.ContainsFunc(f.Fields, lacks) {
			return form, nil
		}
		for _, c := range form.Controls {
			if c.Name() != "" && !slices.Contains(names, c.Name()) {
				names = append(names, c.Name())
			}
		}
	}
	switch {
	case len(forms) == 0:
		return nil, errors.New("the page has no form; if scripts make it, use [browser]")
	case f.Select != "":
		return nil, fmt.Errorf("no form matches form.select, %s", f.Select)
	}
	return nil, fmt.Errorf("no form has all of form.fields; the page has %.300s; to add a field, name the form with form.select", strings.Join(names, ", "))
}

// send returns the request for the form, filled in.
func (f *compiledFill) send(form *htmlform.Form, v values) (Call, error) {
	sent := form.Enter()
	if f.Submit != "" {
		var ok bool
		if sent, ok = pressOrPostBack(form, f.Submit, ""); !ok {
			return Call{}, fmt.Errorf("the form has no button named %s; correct form.submit, or remove it to press the first", f.Submit)
		}
	}
	given := map[string][]string{}
	for _, field := range f.fields {
		text, err := field.value.fill(v)
		if err != nil {
			return Call{}, err
		}
		given[field.name] = append(given[field.name], form.Choice(field.name, text))
		sent.Set(field.name, given[field.name]...)
	}
	return callOf(sent)
}

// The hidden fields in which ASP.NET's __doPostBack says what was pressed.
const eventTarget, eventArgument = "__EVENTTARGET", "__EVENTARGUMENT"

// pressOrPostBack presses a form's button. On a page of ASP.NET, any other name is that of a link which posts back.
func pressOrPostBack(form *htmlform.Form, name, argument string) (*htmlform.Submission, bool) {
	for _, button := range form.Buttons() {
		if button.Name() == name && (argument == "" || argument == button.AttrOr("value", "")) {
			return form.Press(button), true
		}
	}
	if !form.Has(eventTarget) && !form.Has("__VIEWSTATE") {
		return nil, false
	}
	sent := form.Submit()
	sent.Set(eventTarget, name)
	sent.Set(eventArgument, argument)
	return sent, true
}

func callOf(sent *htmlform.Submission) (Call, error) {
	call := Call{URL: sent.Action(), Header: sent.Headers()}
	if call.URL == "" {
		return Call{}, errors.New("the form is sent by a script; use [browser]")
	}
	contentType, body, err := sent.Encode()
	if err != nil {
		return Call{}, err
	}
	address, _, _ := strings.Cut(call.URL, "#")
	if sent.IsPost() {
		call.URL, call.ContentType, call.Body = address, contentType, body
		return call, nil
	}
	address, _, _ = strings.Cut(address, "?")
	delete(call.Header, "Origin")
	if call.URL, err = urlnorm.Parse(address + "?" + body); err != nil {
		return Call{}, fmt.Errorf("the form's URL is %w", err)
	}
	return call, nil
}
