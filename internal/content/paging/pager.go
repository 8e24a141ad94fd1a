package paging

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlnorm"
)

// Pager is a compiled Request. It is safe for concurrent use.
type Pager struct {
	grammar grammar
	paging  Paging
	// usual is the request of a page. first is the same, unless the first has a URL of its own.
	usual, first callTemplate
	host         string
	headers      []namedTemplate
	// Each of these is nil if the job lacks its table.
	start   *compiledStart
	form    *compiledFill
	browser *compiledBrowser

	next, cursor, more, expect, total *extract.Selector
}

// namedTemplate is a header, or a field of a form.
type namedTemplate struct {
	name  string
	value template
}

// Compile checks a request and readies it for use.
func (r Request) Compile() (*Pager, error) {
	c, err := charsetOf(r.Charset)
	if err != nil {
		return nil, r.errorf("charset", "%w", err)
	}
	p := &Pager{grammar: grammar{r.Variables, c}, paging: *cmp.Or(r.Paging, &Paging{First: 1, Step: 1})}
	steps := []func(Request) error{
		p.compileCalls, p.compileHeaders, p.compileStart, p.compileFill, p.compileBrowser, p.checkPaging, p.checkParts, p.compileFields,
	}
	for _, step := range steps {
		if err := step(r); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Pager) compileCalls(r Request) (err error) {
	if p.usual, err = r.compileCall(p.grammar, "", r.URL, r.Form, r.JSON); err != nil {
		return err
	}
	p.first = p.usual
	if p.paging.FirstURL != "" {
		if p.first, err = r.compileCall(p.grammar, "paging.first_", p.paging.FirstURL, nil, ""); err != nil {
			return err
		}
	}
	call, err := p.usual.fill(p.grammar.sample())
	p.host = urlkey.Host(call.URL)
	return err
}

// Holder returns the first key that has a placeholder, or "".
func (p *Pager) Holder(name string) string {
	has := func(t namedTemplate) bool { return t.value.has(name) }
	switch {
	case p.usual.url.has(name):
		return "url"
	case p.usual.body.has(name):
		return "post"
	case p.form != nil && slices.ContainsFunc(p.form.fields, has):
		return "form"
	case p.browser != nil && p.browser.has(name):
		return "browser"
	case slices.ContainsFunc(p.headers, has):
		return "headers"
	case name == pageName || name == cursorName: // the others are asked for once, and lead to no further page
	case p.first.url.has(name):
		return "paging"
	case p.start != nil && (p.start.call.url.has(name) || p.start.call.body.has(name)):
		return "start"
	}
	return ""
}

// KeywordKey returns the first key that has {keyword}, or "".
func (p *Pager) KeywordKey() string { return p.Holder(keywordName) }

func (p *Pager) compileFields(r Request) (err error) {
	for _, c := range []struct {
		key   string
		field *extract.Field
		kind  dynrow.Type
		into  **extract.Selector
	}{
		{"next", p.paging.Next, dynrow.URL, &p.next},
		{"cursor", p.paging.Cursor, dynrow.Text, &p.cursor},
		{"more", p.paging.More, dynrow.Bool, &p.more},
		{"expect", p.paging.Expect, dynrow.Text, &p.expect},
		{"total", p.paging.Total, dynrow.Text, &p.total},
	} {
		if *c.into, err = r.compileField("paging."+c.key, c.field, c.kind); err != nil {
			return err
		}
	}
	return nil
}

// compileField returns nil for no field.
func (r Request) compileField(key string, field *extract.Field, kind dynrow.Type) (*extract.Selector, error) {
	if field == nil {
		return nil, nil
	}
	f := *field
	isCount := key == "paging.total" && f.Type == dynrow.Int
	if f.Type != "" && f.Type != kind && !isCount || f.Required {
		return nil, r.errorf(key, "type and required belong to a record's fields; remove them here")
	}
	if f.CSS+f.XPath+f.Script+f.JSONLD+f.JSON+f.Param+f.Regex == "" {
		return nil, r.errorf(key, "this selects nothing; give it css, xpath, json, script or regex")
	}
	f.Type = kind
	return extract.CompileField(f)
}

// Query returns what the chain of a name asks for.
func (p *Pager) Query(name string) harveststate.Query {
	return harveststate.ParseQuery(name, p.grammar.variables)
}

// NameOf undoes Query.
func (p *Pager) NameOf(keyword string, values map[string]string) string {
	query := harveststate.Query{Keyword: keyword}
	for _, name := range p.grammar.variables {
		query.Variables = append(query.Variables, harveststate.Variable{Name: name, Value: values[name]})
	}
	return query.String()
}

// valuesFor returns what the placeholders stand for on a page. next is what the page before gave.
func (p *Pager) valuesFor(name string, page int, next, token string) values {
	v := values{Query: p.Query(name), page: strconv.FormatInt(p.paging.First+int64(page-1)*p.paging.Step, 10), token: token}
	if page > 1 {
		v.cursor, v.hasCursor = next, true
	} else if first := p.paging.FirstCursor; first != nil {
		v.cursor, v.hasCursor = *first, true
	}
	return v
}

// Call returns the request for a page of a chain, counting from 1, as far as the job alone
// tells it: without headers, a token or a form. next is the Lead.Next of the page before.
func (p *Pager) Call(name string, page int, next string) (Call, error) {
	if next == harveststate.Replay {
		page = 1
	}
	return p.call(p.valuesFor(name, page, next, "0"), page, next)
}

func (p *Pager) call(v values, page int, next string) (Call, error) {
	switch {
	case page < 1 || page > 1 && next == "" && (p.followsLinks() || p.cursor != nil):
		return Call{}, fmt.Errorf("nothing leads to page %d of the keyword %.60q; harvest it again with --refresh", page, v.Query)
	case page == 1:
		return p.first.fill(v)
	case p.followsLinks():
		// A link is followed as a browser would, by GET, even from the reply to a POST.
		url, err := urlnorm.Parse(next)
		if err != nil {
			return Call{}, fmt.Errorf("the next link of the keyword %.60q is %w; check paging.next", v.Query, err)
		}
		return Call{URL: url}, nil
	}
	return p.usual.fill(v)
}

func (p *Pager) followsLinks() bool { return p.next != nil || p.paging.LinkHeader }

// Origins returns those that the job file names.
func (p *Pager) Origins() (origins []string) {
	templates := []callTemplate{p.usual, p.first}
	if p.start != nil {
		templates = append(templates, p.start.call)
	}
	for _, t := range templates {
		call, _ := t.fill(p.grammar.sample()) // Compile has tried that
		origins = append(origins, urlkey.Origin(call.URL))
	}
	return slices.Compact(origins)
}

// EndsOn reports whether an HTTP status means that the pages have run out.
func (p *Pager) EndsOn(status int) bool { return slices.Contains(p.paging.EndOn, status) }

// MaxPages returns the most pages to ask for of a keyword, or 0 for no limit.
func (p *Pager) MaxPages() int { return p.paging.MaxPages }

// MaxEmpty returns how many pages without rows may come in a row while the site says that more follow.
func (p *Pager) MaxEmpty() int {
	const usual = 10
	return *cmp.Or(p.paging.MaxEmpty, new(usual))
}

// Expects reports whether the job says what a page of results has.
func (p *Pager) Expects() bool { return p.expect != nil }

// NeedsControl reports whether the next page is reached by something that a rule must find on the page.
func (p *Pager) NeedsControl() bool { return p.next != nil || p.Clicks() }

// Clicks reports whether the next page is reached by a click in the browser.
func (p *Pager) Clicks() bool { return p.paging.Click != "" }

// UsesBrowser reports whether pages are loaded in a browser.
func (p *Pager) UsesBrowser() bool { return p.browser != nil }
