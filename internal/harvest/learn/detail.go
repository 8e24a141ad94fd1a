package learn

import (
	"context"
	"slices"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/lists"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/url/urlkey"
)

const detailPages = 4

// findDetails compares the pages of a few rows, to tell their fields from their template.
func (l *learner) findDetails(ctx context.Context) {
	if !l.Detail {
		return
	}
	table := &l.job.Table
	follow, links := l.detailLinks()
	if len(links) == 0 {
		l.doubt("the rows link to no pages of their own on this host, so --detail added nothing.")
		return
	}
	var pages []*extract.Page
	var failure error
	count := min(len(links), detailPages)
	for i := range count {
		page, err := l.site.get(ctx, draft.Request{URL: draft.Literal(links[i*len(links)/count])})
		if err != nil {
			failure = err
			continue
		}
		pages = append(pages, page)
	}
	if len(pages) == 0 {
		l.doubt("--detail added nothing, as %v.", failure)
		return
	}
	sample := columns.Sample{Pages: pages}
	// What the list's page shows in the same place belongs to the site, and not to a record.
	found := slices.DeleteFunc(lists.Details(pages), func(c draft.Column) bool {
		return countNew(sample.Texts(c.Field), columns.Sample{Pages: l.pages}.Texts(c.Field)) == 0
	})
	table.Follow, table.Details = follow, sample.SettleDetails(found, *table)
	if len(table.Details) == 0 {
		l.doubt("the rows' own pages have no fields that differ, so --detail added nothing.")
	}
}

// detailLinks returns the column that leads to the rows' own pages, and its links on the list's host.
func (l *learner) detailLinks() (follow string, links []string) {
	sample := columns.Sample{Pages: l.pages[:1], Each: l.job.Table.Each}
	for _, c := range l.job.Table.Columns {
		if c.Role != draft.Link && (c.Type != dynrow.URL || c.JSON == "" || !columns.IsLinkName(c.Name)) {
			continue
		}
		elsewhere := func(link string) bool { return link == "" || urlkey.Host(link) != urlkey.Host(l.pages[0].Address()) }
		if links = slices.DeleteFunc(sample.Texts(c.Field), elsewhere); len(links) > 0 {
			return c.Name, links
		}
	}
	return "", nil
}
