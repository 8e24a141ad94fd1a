package paging

import (
	"errors"
	"net/url"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/text/tomlfile"
)

// Start is the [start] table: a request that comes before a keyword's first page, for its cookies or a token.
type Start struct {
	URL  string      `json:"url"`
	Form []FormField `json:"form,omitempty"`
	JSON string      `json:"json,omitempty"`
	// The token is what Token finds in the reply, or the value of the cookie TokenCookie.
	Token       *extract.Field `json:"token,omitempty"`
	TokenCookie string         `json:"token_cookie,omitempty"`
}

type compiledStart struct {
	call   callTemplate
	token  *extract.Selector
	cookie string
}

func (r *Request) readStart(entries []tomlfile.Entry, depth int) error {
	s := new(Start)
	r.Start = s
	return tomlfile.Bind(entries, depth, r.placed("start.", tomlfile.Keys{
		"url":          tomlfile.String(&s.URL),
		"post":         r.readPost("start.post", &s.Form, &s.JSON),
		"token":        field(&s.Token, false),
		"token_cookie": tomlfile.String(&s.TokenCookie),
	}))
}

func (p *Pager) compileStart(r Request) (err error) {
	s := r.Start
	if s == nil {
		return nil
	}
	p.start = &compiledStart{cookie: s.TokenCookie}
	if p.start.call, err = r.compileCall(p.grammar, "start.", s.URL, s.Form, s.JSON); err != nil {
		return err
	}
	if p.start.token, err = r.compileField("start.token", s.Token, dynrow.Text); err != nil {
		return err
	}
	return r.firstOf([]mistake{
		{s.Token != nil && s.TokenCookie != "", "start.token_cookie", "token and token_cookie each say where the token is; keep one"},
		{p.start.call.url.has(tokenName) || p.start.call.body.has(tokenName), "start", "this request fetches {token}, and cannot hold it; remove it here"},
	})
}

func (s *compiledStart) takesToken() bool { return s.token != nil || s.cookie != "" }

// tokenIn returns the token of a reply, or "" if the job takes none.
func (s *compiledStart) tokenIn(reply Reply) (string, error) {
	switch {
	case s.token != nil:
		if token := first(s.token, reply.Page); token.Valid {
			return token.Text, nil
		}
		return "", errors.New("the reply has no value for start.token")
	case s.cookie != "":
		for _, cookie := range reply.Cookies {
			// A page's script would decode it before sending it back.
			if token, err := url.PathUnescape(cookie.Value); cookie.Name == s.cookie && err == nil {
				return token, nil
			}
		}
		return "", errors.New("the reply sets no cookie " + s.cookie + " that a script could read")
	}
	return "", nil
}
