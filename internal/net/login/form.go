package login

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/trawl/conf"
	"example.com/trawl/internal/content/htmlform"
	"example.com/trawl/internal/net/httpclient"
)

// form is a form that may be for logging in.
type form struct{ *htmlform.Form }

func (p *page) forms() (all []*form) {
	for _, f := range p.Forms() {
		all = append(all, &form{f})
	}
	return all
}

// asksForPassword tells a login from a form that sets a password.
func (f *form) asksForPassword() bool {
	passwords := f.OfKind("password")
	return len(passwords) == 1 && passwords[0].AttrOr("autocomplete", "") != "new-password"
}

var (
	userName   = regexp.MustCompile(`(?i)user|e-?mail|login|account|identifier|uid|phone|mobile|^log$`)
	hiddenAway = regexp.MustCompile(`(?i)display:\s*none|visibility:\s*hidden`)
	signUp     = regexp.MustCompile(`(?i)regist|sign[-_]?up`)
)

// userField returns the name of the field for the user, and whether it is plainly that.
func (f *form) userField() (name string, sure bool) {
	afterPassword := false
	for _, c := range f.Controls {
		kind := c.Kind()
		afterPassword = afterPassword || kind == "password"
		switch {
		case c.Name() == "" || !slices.Contains([]string{"text", "email", "tel", "number"}, kind):
		case hiddenAway.MatchString(c.AttrOr("style", "")) || c.AttrOr("tabindex", "") == "-1": // a trap for robots
		case kind == "email" || strings.Contains(c.AttrOr("autocomplete", ""), "username") || userName.MatchString(c.Name()):
			return c.Name(), true
		case !afterPassword:
			name = c.Name()
		}
	}
	return name, false
}

// loginForm returns the form that asks for the password, or nil.
func (p *page) loginForm(h conf.Host) (best *form) {
	for _, f := range p.forms() {
		switch {
		case h.LoginForm != "" && !f.Element.Is(h.LoginForm):
		case h.PasswordField != "" && f.Has(h.PasswordField), h.PasswordField == "" && f.asksForPassword():
			if !signUp.MatchString(bare(f.Element.AttrOr("action", "")) + " " + f.Element.AttrOr("id", "")) {
				return f
			}
			best = cmp.Or(best, f)
		case h.LoginForm != "" && h.PasswordField == "" && len(f.OfKind("password")) > 0:
			return f
		}
	}
	return best
}

// userForm returns a form that asks for the user alone, before the password, or nil.
func (p *page) userForm(h conf.Host) *form {
	for _, f := range p.forms() {
		_, sure := f.userField()
		asksForUserAlone := len(f.OfKind("password")) == 0 && (sure || f.Has(h.UserField))
		fitsSettings := h.LoginForm == "" || f.Element.Is(h.LoginForm)
		if f.Enter().IsPost() && asksForUserAlone && fitsSettings {
			return f
		}
	}
	return nil
}

func (f *form) action() string { return f.Enter().Action() }

const tryBrowser = `if scripts make or send the form, set login = "browser"`

// fill returns the form's POST, with the password if the form has a field for it.
func (f *form) fill(h conf.Host, s secrets, withPassword bool) (httpclient.Post, error) {
	sent := f.Enter()
	if !sent.IsPost() || sent.Action() == "" {
		return httpclient.Post{}, errors.New("the form is not sent by POST; " + tryBrowser)
	}
	values := maps.Clone(s.fields)
	user, _ := f.userField()
	if user = cmp.Or(h.UserField, user); user != "" && s.user != "" {
		values[user] = s.user
	}
	if withPassword {
		name := h.PasswordField
		if name == "" {
			name = f.OfKind("password")[0].Name()
		}
		if name == "" {
			return httpclient.Post{}, errors.New("the password's field has no name; " + tryBrowser)
		}
		values[name] = s.password
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		sent.Set(name, values[name])
	}
	contentType, body, err := sent.Encode()
	return httpclient.Post{ContentType: contentType, Body: body}, err
}
