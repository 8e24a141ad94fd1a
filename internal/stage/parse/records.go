package parse

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/plugin"
	"example.com/trawl/segments"
)

// recordTable is a stored table of the rules: a block's records, its details or its files.
type recordTable struct {
	recordset.Layout
	block   int
	detail  *extract.Detail // set for a table of details
	fields  []dynrow.Column
	plugin  *plugin.Extractor // set in place of a block
	ofFiles bool
}

func (t *Tools) useRules(rules extract.Rules) (err error) {
	t.extractor, t.tables = nil, nil
	if len(rules.Records)+len(rules.Follow) == 0 {
		return t.usePluginTables(rules.Variables)
	}
	if t.extractor, err = extract.Compile(rules); err != nil {
		return err
	}
	for i, block := range t.extractor.Tables() {
		main := &recordTable{Layout: recordset.NewLayout(block.Table, rules.Variables), block: i, fields: block.Columns}
		main.Downloads = block.Downloads
		t.tables = append(t.tables, main)
		d := block.Detail
		if d != nil {
			main.Link = d.Link
			t.tables = append(t.tables, detailTable(block, i))
		}
		if len(block.Downloads) > 0 || d != nil && len(d.Downloads) > 0 {
			t.tables = append(t.tables, &recordTable{Layout: recordset.FilesLayout(block.Name), ofFiles: true})
		}
	}
	return t.usePluginTables(rules.Variables)
}

func detailTable(block extract.Table, index int) *recordTable {
	d := block.Detail
	layout := recordset.NewLayout(dynrow.Table{
		Name: block.Name + recordset.DetailSuffix, Key: []string{d.Link},
		Columns: append([]dynrow.Column{{Name: d.Link, Type: dynrow.URL}}, d.Columns...),
	}, nil)
	layout.Downloads = d.Downloads
	return &recordTable{Layout: layout, block: index, detail: d, fields: d.Columns}
}

// Found is the records of one table on a page. Its rows include the columns that
// Trawl adds, such as their source.
type Found struct {
	*recordset.Layout
	extract.Result
	// Fields are the columns that Filled counts.
	Fields []dynrow.Column
}

// followCheck says why a link, as its page has it, is not followed; or "".
type followCheck func(url string) (why string)

// sourceOf returns a page as the rules see it, and the check for its links.
// Each is nil if no rule needs it.
func (t *Tools) sourceOf(c *segments.Content) (*extract.Page, followCheck) {
	if _, isHarvest := t.mode.(harvestMode); t.extractor == nil && !isHarvest {
		return nil, nil
	}
	page := t.Source(c)
	return page, t.mode.follows(t.extractor, page)
}

// Source returns a page as rules see it.
func (t *Tools) Source(c *segments.Content) *extract.Page {
	return extract.NewPage(extract.Input{
		URL: c.URL, ContentType: c.ContentType, Body: c.Body, FetchedAt: c.FetchedAt,
		Charset: t.Settings.Host(urlkey.Host(c.URL)).Encoding,
	})
}

// records finds a page's records, and adds their links to detail pages to p.links.
func (p *Parser) records(ctx context.Context, c *segments.Content, doc *document.Document, page *extract.Page) []Found {
	t := p.tools
	var all []Found
	p.pluginErr = nil
	links := len(p.links)
	for _, table := range t.tables {
		found := Found{Layout: &table.Layout, Fields: table.fields}
		switch {
		case table.ofFiles:
			found.Result = savedFile(c)
		case c.NoRecords || c.SavedAs != "":
		case table.plugin != nil:
			found.Result = p.extractBy(ctx, table.plugin, c, doc)
		case table.detail == nil && t.mode.mayListRecords(c):
			found.Result = t.extractor.Records(page, table.block)
			p.followDetails(c, &found)
		case table.detail != nil && c.Page == 0:
			found.Result = p.details(c, page, table)
		}
		if found.Applied {
			p.followDownloads(c, found)
			from := recordset.Source{URL: c.URL, Keyword: c.Keyword, Variables: c.Variables, Page: c.Page, UnixMicro: c.FetchedAt.UnixMicro()}
			for i, fields := range found.Rows {
				found.Rows[i] = table.Complete(fields, from)
			}
			all = append(all, found)
		}
	}
	if len(p.links) > links {
		p.links = distinct(p.links, c.URL)
	}
	return all
}

// details reads a page as a detail page, under each URL that may have led to it.
func (p *Parser) details(c *segments.Content, page *extract.Page, table *recordTable) extract.Result {
	result := p.tools.extractor.Details(page, table.block)
	if len(result.Rows) == 0 {
		result.Applied = result.Applied && p.tools.mode.expectsDetails(table.detail)
		return result
	}
	links := []string{c.URL}
	if c.Requested != "" && c.Requested != c.URL {
		links = p.tools.mode.detailKeys(c)
	}
	fields := result.Rows[0]
	result.Rows = nil
	for _, link := range links {
		result.Rows = append(result.Rows, slices.Concat(dynrow.Row{{Valid: true, Text: link}}, fields))
	}
	return result
}

// followDetails adds the links that lead from records to their details. Each is
// put in the form that it will be fetched under, so that the two can be joined.
func (p *Parser) followDetails(c *segments.Content, found *Found) {
	if found.Link == "" {
		return
	}
	column := found.Index(found.Link)
	for _, row := range found.Rows {
		v := &row[column]
		if !v.Valid {
			continue
		}
		url, _, _ := strings.Cut(v.Text, "#")
		verdict := p.tools.Rules.Check(url)
		if verdict.URL != "" {
			v.Text = verdict.URL
		}
		link := segments.Outlink{From: c.URL, To: v.Text, Segment: c.Segment, Depth: c.Depth + 1, Rejected: verdict.Rejected, Rule: verdict.Why}
		if link.Rejected == "" {
			if why := p.tools.mode.checkDetail(c.URL, link.To); why != "" {
				link.Rejected, link.Rule = "filter", why
			}
		}
		if link.Rejected != "" && c.Page > 0 { // a harvest is meant to get them all
			reason := "is not followed, so it has no details: " + cmp.Or(link.Rule, link.Rejected)
			found.Problems = append(found.Problems, extract.Problem{Field: found.Link, Reason: reason, Sample: link.To})
		}
		p.links = append(p.links, link)
	}
}
