package parse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/plugin"
	"example.com/trawl/segments"
)

// usePluginTables adds the tables of extractors to those of the rules.
func (t *Tools) usePluginTables(variables []string) error {
	for _, p := range t.plugins {
		if p.Extractor == nil {
			continue
		}
		own := p.Extractor.Table
		for _, c := range own.Columns {
			if slices.ContainsFunc(variables, func(name string) bool { return strings.EqualFold(name, c.Name) }) {
				return fmt.Errorf("plugin %s has a field %s, and so has the job a variable; rename one of them", p.Name, c.Name)
			}
		}
		for _, other := range t.tables {
			if strings.EqualFold(other.Name, own.Name) {
				return fmt.Errorf("plugin %s and the rules both make records.%s; rename one of them", p.Name, own.Name)
			}
		}
		t.tables = append(t.tables, &recordTable{Layout: recordset.NewLayout(own, variables), fields: own.Columns, plugin: p.Extractor})
	}
	return nil
}

// read gives a body to the plugin for its type, or else to the built-in parsers.
func (p *Parser) read(ctx context.Context, in document.Input) document.Document {
	if len(p.tools.plugins) > 0 {
		path, _, _ := strings.Cut(urlkey.Path(in.URL), "?")
		if own, ok := p.tools.plugins.ParserFor(document.MediaType(in.ContentType, in.Body), path); ok {
			found, err := own.Parser.Parse(ctx, plugin.Content{URL: in.URL, ContentType: in.ContentType, Body: in.Body})
			return p.document.Adopt(in, found, err)
		}
	}
	return p.document.Parse(ctx, in)
}

// pluginPage returns a page as plugins see it, and the rows of its links.
func (p *Parser) pluginPage(c *segments.Content, doc *document.Document) (page *plugin.Page, passed []*segments.Outlink) {
	page = &plugin.Page{
		URL: c.URL, ContentType: c.ContentType, Body: c.Body, Charset: doc.Charset, Title: doc.Title, Text: doc.Text, Lang: doc.Lang, Depth: c.Depth,
		Headline: doc.Headline, MainText: doc.Main.Of(doc.Text), Keyword: c.Keyword, Number: c.Page,
	}
	for i := range p.links {
		if l := &p.links[i]; l.Rejected == "" {
			passed = append(passed, l)
			page.Links = append(page.Links, plugin.Link{URL: l.To, Anchor: l.Anchor, Context: p.scoring.contexts[l.To]})
		}
	}
	return page, passed
}

// extractBy asks a plugin for a page's records. Its failure is the page's error.
func (p *Parser) extractBy(ctx context.Context, e *plugin.Extractor, c *segments.Content, doc *document.Document) extract.Result {
	page, _ := p.pluginPage(c, doc)
	rows, err := e.Extract(ctx, page)
	if err != nil {
		doc.Error = cmp.Or(doc.Error, err.Error())
		p.pluginErr = err
	}
	result := extract.Result{Applied: len(rows) > 0, Seen: len(rows)}
	for _, row := range rows {
		result.Rows = append(result.Rows, slices.Clip(row)) // what lies past its end is the plugin's
	}
	return result
}

// RuleTables names the tables that the [records] rules fill.
func (t *Tools) RuleTables() (names []string) {
	for _, table := range t.tables {
		if table.plugin == nil {
			names = append(names, "records."+table.Name)
		}
	}
	return names
}
