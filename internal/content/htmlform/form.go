package htmlform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

// Form is a form and the controls that belong to it. Element is an empty selection
// for the controls that belong to no form.
type Form struct {
	Page     *Page
	Element  *goquery.Selection
	Controls []Control
}

// Control is an input, a button, a select or a textarea that is not disabled.
type Control struct{ *goquery.Selection }

// Kind is the type of an input or a button, and the tag of the others.
func (c Control) Kind() string {
	switch tag, kind := goquery.NodeName(c.Selection), strings.ToLower(c.AttrOr("type", "")); tag {
	case "input":
		return cmp.Or(kind, "text")
	case "button":
		return cmp.Or(kind, "submit")
	default:
		return tag
	}
}

// Name is the name under which the control is sent, or "".
func (c Control) Name() string { return c.AttrOr("name", "") }

// OfKind returns the controls of some kinds.
func (f *Form) OfKind(kinds ...string) []Control {
	return slices.DeleteFunc(slices.Clone(f.Controls), func(c Control) bool { return !slices.Contains(kinds, c.Kind()) })
}

// Has reports whether a control has that name.
func (f *Form) Has(name string) bool {
	return name != "" && slices.ContainsFunc(f.Controls, func(c Control) bool { return c.Name() == name })
}

// Buttons returns the controls that send the form.
func (f *Form) Buttons() []Control { return f.OfKind("submit", "image") }

// Enter returns the form as it is sent when Enter is pressed: by its first button, if it has one.
func (f *Form) Enter() *Submission {
	if buttons := f.Buttons(); len(buttons) > 0 {
		return f.Press(buttons[0])
	}
	return f.Submit()
}

// Submit returns the form as a script sends it, by no button.
func (f *Form) Submit() *Submission { return f.Press(Control{&goquery.Selection{}}) }

// Press returns the form as one of its buttons sends it.
func (f *Form) Press(button Control) *Submission {
	s := &Submission{form: f, button: button}
	for _, c := range f.Controls {
		for _, field := range c.fields(c.IsSelection(button.Selection)) {
			if field.name != "" {
				s.fields = append(s.fields, field)
			}
		}
	}
	return s
}

type field struct{ name, value string }

// fields returns what a control adds to a submission.
func (c Control) fields(pressed bool) []field {
	name := c.Name()
	_, checked := c.Attr("checked")
	switch kind := c.Kind(); {
	case kind == "image" && pressed:
		return []field{{strings.TrimPrefix(name+".x", "."), "0"}, {strings.TrimPrefix(name+".y", "."), "0"}}
	case kind == "button", kind == "reset", kind == "file", kind == "image", kind == "submit" && !pressed:
		return nil
	case kind == "checkbox", kind == "radio":
		if !checked {
			return nil
		}
		return []field{{name, c.AttrOr("value", "on")}}
	case kind == "textarea":
		return []field{{name, c.Text()}}
	case kind == "select":
		var chosen []field
		for _, option := range c.selected().EachIter() {
			chosen = append(chosen, field{name, valueOf(option)})
		}
		return chosen
	}
	return []field{{name, c.AttrOr("value", "")}}
}

func (c Control) selected() *goquery.Selection {
	options := c.Find("option[selected]")
	switch _, multiple := c.Attr("multiple"); {
	case multiple:
		return options
	case options.Length() > 0:
		return options.Last()
	}
	return c.Find("option:not([disabled])").First()
}

func labelOf(option *goquery.Selection) string {
	return strings.Join(strings.Fields(option.Text()), " ")
}

func valueOf(option *goquery.Selection) string { return option.AttrOr("value", labelOf(option)) }

// Choice returns the value of the option that a select shows as text. Any other text is its own value.
func (f *Form) Choice(name, text string) string {
	value := text
	for _, c := range f.OfKind("select") {
		for _, option := range c.Find("option").EachIter() {
			switch {
			case c.Name() != name:
			case valueOf(option) == text:
				return text
			case labelOf(option) == text:
				value = valueOf(option)
			}
		}
	}
	return value
}
