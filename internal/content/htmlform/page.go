// Package htmlform finds the forms of a page, and says what a browser would send for one.
package htmlform

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/text/encoding"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/content/document/charset"
	"example.com/trawl/internal/url/urlnorm"
)

// Page is an HTML page.
type Page struct {
	URL  string
	DOM  *goquery.Document
	base *urlnorm.Base
	// encoding is nil for UTF-8.
	encoding encoding.Encoding
}

// Read returns nil for what is not HTML. The page keeps nothing of the body.
func Read(in document.Input) *Page {
	if len(in.Body) == 0 {
		return nil
	}
	text, format, ok := document.Decode(in)
	if !ok || format != charset.HTML && !strings.Contains(in.ContentType, "xhtml") {
		return nil
	}
	p := &Page{URL: in.URL, encoding: text.QueryEncoding()}
	var err error
	if p.DOM, err = goquery.NewDocumentFromReader(bytes.NewReader(text.Text)); err != nil {
		return nil
	}
	if p.base, err = urlnorm.NewBase(in.URL, p.encoding); err != nil {
		return nil
	}
	if href, ok := p.DOM.Find("base[href]").Attr("href"); ok {
		if base, err := urlnorm.NewBase(cmp.Or(p.Resolve(href), in.URL), p.encoding); err == nil {
			p.base = base
		}
	}
	return p
}

// Resolve returns "" for a link that cannot be followed.
func (p *Page) Resolve(href string) string {
	address, err := p.base.Resolve(href)
	if err != nil {
		return ""
	}
	return address
}

// Forms returns the page's forms, and last one for the controls that belong to none.
func (p *Page) Forms() []*Form {
	loose := &Form{Page: p, Element: &goquery.Selection{}}
	var all []*Form
	byNode, byID := map[*html.Node]*Form{}, map[string]*Form{}
	for _, element := range p.DOM.Find("form").EachIter() {
		f := &Form{Page: p, Element: element}
		all = append(all, f)
		byNode[element.Get(0)] = f
		byID[element.AttrOr("id", "")] = f
	}
	// A form that starts between the rows of a table is parsed as empty, and
	// owns the controls that follow it.
	open := loose
	for _, c := range p.DOM.Find("form, input, button, select, textarea").EachIter() {
		if f := byNode[c.Get(0)]; f != nil {
			open = loose
			if c.Children().Length() == 0 {
				open = f
			}
			continue
		}
		owner := open
		if id := c.AttrOr("form", ""); id != "" && byID[id] != nil {
			owner = byID[id]
		} else if around := c.Closest("form"); around.Length() > 0 {
			owner = byNode[around.Get(0)]
		}
		if _, off := c.Attr("disabled"); !off {
			owner.Controls = append(owner.Controls, Control{c})
		}
	}
	return append(all, loose)
}
