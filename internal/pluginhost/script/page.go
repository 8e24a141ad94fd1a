package script

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"example.com/trawl/internal/content/document/charset"
	"example.com/trawl/plugin"
)

// opaque is what the values below have in common: they cannot be changed or hashed.
type opaque struct{}

func (opaque) Freeze()               {}
func (opaque) Truth() starlark.Bool  { return true }
func (opaque) Hash() (uint32, error) { return 0, errors.New("a page or an element cannot be a key") }

// page is a page as a script sees it. What is costly is made when first asked for.
type page struct {
	opaque
	*plugin.Page
	relevance starlark.Value
	links     starlark.Tuple
	body      []byte
	root      *goquery.Document
}

func (p *page) String() string { return "<page " + p.URL + ">" }
func (p *page) Type() string   { return "page" }

func (p *page) AttrNames() []string {
	return []string{
		"body", "content_type", "depth", "headline", "keyword", "lang", "links", "main_text", "number",
		"relevance", "select", "select_one", "text", "title", "url",
	}
}

func (p *page) Attr(name string) (starlark.Value, error) {
	switch name {
	case "url":
		return starlark.String(p.URL), nil
	case "content_type":
		return starlark.String(p.ContentType), nil
	case "title":
		return starlark.String(p.Title), nil
	case "headline":
		return starlark.String(p.Headline), nil
	case "main_text":
		return starlark.String(p.MainText), nil
	case "text":
		return starlark.String(p.Text), nil
	case "lang":
		return starlark.String(p.Lang), nil
	case "keyword":
		return starlark.String(p.Keyword), nil
	case "number":
		return starlark.MakeInt(p.Number), nil
	case "depth":
		return starlark.MakeInt(p.Depth), nil
	case "body":
		return starlark.String(p.decoded()), nil
	case "relevance":
		if p.relevance == nil {
			return nil, errors.New("only priority can read page.relevance")
		}
		return p.relevance, nil
	case "links":
		for _, l := range p.Links[len(p.links):] {
			p.links = append(p.links, linkValue(l))
		}
		return p.links, nil
	case "select", "select_one":
		if p.root == nil {
			var err error
			if p.root, err = goquery.NewDocumentFromReader(bytes.NewReader(p.decoded())); err != nil {
				return nil, err
			}
		}
		return element{Selection: p.root.Selection}.Attr(name)
	}
	return nil, nil
}

func (p *page) decoded() []byte {
	if p.body == nil {
		p.body = charset.Decode(p.Body, charset.HTML, p.Charset, p.ContentType).Text
	}
	return p.body
}

func linkValue(l plugin.Link) starlark.Value {
	return starlarkstruct.FromStringDict(starlark.String("link"), starlark.StringDict{
		"url": starlark.String(l.URL), "anchor": starlark.String(l.Anchor), "context": starlark.String(l.Context),
	})
}

// element is an element of a page's DOM.
type element struct {
	opaque
	*goquery.Selection
}

func (e element) String() string      { return "<element " + goquery.NodeName(e.Selection) + ">" }
func (e element) Type() string        { return "element" }
func (e element) AttrNames() []string { return []string{"attrs", "select", "select_one", "text"} }

func (e element) Attr(name string) (starlark.Value, error) {
	switch name {
	case "text":
		return starlark.String(strings.Join(strings.Fields(e.Text()), " ")), nil
	case "attrs":
		attrs := starlark.NewDict(len(e.Nodes[0].Attr))
		for _, a := range e.Nodes[0].Attr {
			_ = attrs.SetKey(starlark.String(a.Key), starlark.String(a.Val)) // a new dict takes any string
		}
		return attrs, nil
	case "select", "select_one":
		return starlark.NewBuiltin(name, e.find), nil
	}
	return nil, nil
}

func (e element) find(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	var css string
	if err := starlark.UnpackPositionalArgs(b.Name(), args, named, 1, &css); err != nil {
		return nil, err
	}
	selector, err := cascadia.Compile(css)
	if err != nil {
		return nil, fmt.Errorf("%q is not a CSS selector: %w", css, err)
	}
	if b.Name() == "select_one" {
		if first := e.FindMatcher(goquery.SingleMatcher(selector)); first.Length() > 0 {
			return element{Selection: first}, nil
		}
		return starlark.None, nil
	}
	var found []starlark.Value
	for _, match := range e.FindMatcher(selector).EachIter() {
		found = append(found, element{Selection: match})
	}
	return starlark.NewList(found), nil
}
