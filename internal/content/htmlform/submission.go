package htmlform

import (
	"fmt"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// Submission is a form that is about to be sent.
type Submission struct {
	form   *Form
	button Control
	fields []field
}

// Set gives a field its values, in place of those that the form has for it.
func (s *Submission) Set(name string, values ...string) {
	named := func(f field) bool { return f.name == name }
	at := slices.IndexFunc(s.fields, named)
	if at < 0 {
		at = len(s.fields)
	}
	s.fields = slices.DeleteFunc(s.fields, named)
	for i, value := range values {
		s.fields = slices.Insert(s.fields, at+i, field{name, value})
	}
}

// attribute returns an attribute of the form, or the override on its button, such as formaction.
func (s *Submission) attribute(name string) string {
	return strings.TrimSpace(s.button.AttrOr("form"+name, s.form.Element.AttrOr(name, "")))
}

// IsPost reports whether it is sent by POST.
func (s *Submission) IsPost() bool { return strings.EqualFold(s.attribute("method"), "post") }

// Action returns the URL that it is sent to, or "" if that is not on the web.
func (s *Submission) Action() string {
	if action := s.attribute("action"); action != "" {
		return s.form.Page.Resolve(action)
	}
	return s.form.Page.URL
}

// Encode returns the body of a POST, or the query of a GET.
func (s *Submission) Encode() (contentType, body string, err error) {
	enc, label := s.encoding()
	if s.form.Has("_charset_") {
		s.Set("_charset_", label)
	}
	fields := slices.Clone(s.fields)
	if enc != nil {
		encoder := encoding.HTMLEscapeUnsupported(enc.NewEncoder())
		for i, f := range fields {
			fields[i].name, _ = encoder.String(f.name) // never fails
			if utf8.ValidString(f.value) {             // else its file was saved in such an encoding already
				fields[i].value, _ = encoder.String(f.value)
			}
		}
	}
	if s.IsPost() && strings.EqualFold(s.attribute("enctype"), "multipart/form-data") {
		return asParts(fields)
	}
	pairs := make([]string, len(fields))
	for i, f := range fields {
		pairs[i] = url.QueryEscape(f.name) + "=" + url.QueryEscape(f.value)
	}
	return "application/x-www-form-urlencoded", strings.Join(pairs, "&"), nil
}

// encoding returns the encoding that the form is sent in, nil for UTF-8, and its name.
func (s *Submission) encoding() (encoding.Encoding, string) {
	enc := s.form.Page.encoding
	for label := range strings.FieldsSeq(strings.ReplaceAll(s.form.Element.AttrOr("accept-charset", ""), ",", " ")) {
		if accepted, err := htmlindex.Get(label); err == nil {
			enc = accepted
			break
		}
	}
	if enc != nil {
		if name, _ := htmlindex.Name(enc); !strings.HasPrefix(name, "utf-") && name != "replacement" {
			return enc, name
		}
	}
	return nil, "UTF-8"
}

func asParts(fields []field) (contentType, body string, err error) {
	var parts strings.Builder
	w := multipart.NewWriter(&parts)
	for _, f := range fields {
		if err := w.WriteField(f.name, f.value); err != nil {
			return "", "", fmt.Errorf("cannot encode the form: %w", err)
		}
	}
	err = w.Close()
	return w.FormDataContentType(), parts.String(), err
}

// Headers returns those that sites check against forged requests.
func (s *Submission) Headers() map[string]string {
	page := s.form.Page
	scheme, rest, _ := strings.Cut(page.URL, "://")
	host, _, _ := strings.Cut(rest, "/")
	h := map[string]string{"Referer": page.URL, "Origin": scheme + "://" + host}
	token, ok := page.DOM.Find(`meta[name="csrf-token" i], meta[name="_csrf"]`).Attr("content")
	if ok && !strings.ContainsAny(token, "\r\n") {
		h["X-Csrf-Token"] = token
	}
	return h
}
