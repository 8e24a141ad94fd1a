package login

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/textproto"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"example.com/trawl/conf"
	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/net/httpclient"
)

// tokenRule says where a JSON login's reply has its token, and how to send that.
type tokenRule struct {
	path *extract.Selector
	// header is a header's name, and value its value with tokenMark in it.
	header, value string
}

const tokenMark = "{token}"

// newTokenRule returns nil for a site whose login gives no token.
func newTokenRule(h conf.Host) (*tokenRule, error) {
	if h.TokenPath == "" {
		return nil, nil
	}
	path, err := extract.CompileField(extract.Field{Name: "token_path", JSON: h.TokenPath})
	if err != nil {
		return nil, err
	}
	name, value, hasValue := strings.Cut(cmp.Or(h.TokenHeader, "Authorization: Bearer "+tokenMark), ":")
	if !hasValue {
		value = tokenMark
	}
	if !httpguts.ValidHeaderFieldName(name) || !strings.Contains(value, tokenMark) {
		return nil, errors.New(`token_header: expected a header's name, or a header such as "Authorization: Token {token}"`)
	}
	return &tokenRule{path: path, header: textproto.CanonicalMIMEHeaderKey(name), value: strings.TrimSpace(value)}, nil
}

// headerValue returns "" if a reply has no token.
func (r *tokenRule) headerValue(reply *extract.Page) string {
	token, _ := r.path.First(reply)
	if !token.Valid || strings.ContainsAny(token.Text[:1], "{[") || !httpguts.ValidHeaderFieldValue(token.Text) {
		return ""
	}
	// Some sites put "Bearer " before the token themselves.
	before, _, _ := strings.Cut(r.value, tokenMark)
	return strings.ReplaceAll(r.value, tokenMark, strings.TrimPrefix(token.Text, before))
}

// loginBody returns the JSON that a login posts.
func (s secrets) loginBody(h conf.Host) (string, error) {
	if h.LoginBody == "" {
		members := map[string]string{cmp.Or(h.PasswordField, "password"): s.password}
		if s.user != "" {
			members[cmp.Or(h.UserField, "username")] = s.user
		}
		maps.Copy(members, s.fields)
		body, err := json.Marshal(members)
		return string(body), err
	}
	escaped := func(text string) string {
		quoted, _ := json.Marshal(text) // a string cannot fail
		return string(quoted[1 : len(quoted)-1])
	}
	body := strings.NewReplacer("{user}", escaped(s.user), "{password}", escaped(s.password)).Replace(h.LoginBody)
	if !json.Valid([]byte(body)) || !strings.Contains(h.LoginBody, "{password}") {
		const example = `'{"name": "{user}", "pass": "{password}"}'`
		return "", errors.New("login_body: expected JSON with a place for the password, such as " + example)
	}
	return body, nil
}

// submitJSON logs in as a site's own script would. No error quotes the reply, which may hold the token.
func (t *turn) submitJSON() error {
	body, err := t.credentials().loginBody(t.Host)
	if err != nil {
		return err
	}
	t.change(func(st *state) { st.token = "" }) // a site may refuse a login that bears a lapsed token
	resp, err := t.send(httpclient.Request{
		URL: t.loginURL, Header: map[string]string{"Accept": "application/json"},
		Post: httpclient.Post{ContentType: "application/json", Body: body},
	}, true)
	if err != nil {
		return err
	}
	defer resp.Release()
	answers := fmt.Sprintf("%s answers with status %d", bare(t.loginURL), resp.Status)
	noLogin := []int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusUnsupportedMediaType}
	switch {
	case isRedirect(resp.Status) || slices.Contains(noLogin, resp.Status):
		return errors.New(answers + "; set login_url to the URL to which the site's script posts its JSON")
	case resp.Status >= 400:
		return &rejection{answers}
	case t.tokenRule == nil:
		if t.jsonSigns.out.holds(&resp) {
			return &rejection{answers + ", which matches logged_out"}
		}
		return nil
	}
	value := t.tokenRule.headerValue(jsonPage(resp.Body))
	if value == "" {
		return &rejection{fmt.Sprintf("%s, but has no token at token_path, %s", answers, t.TokenPath)}
	}
	t.change(func(st *state) { st.token = value })
	return nil
}
