package export

import (
	"context"
	"fmt"
	"strings"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/export/batch"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/shell"
	"example.com/trawl/internal/text/suggest"
)

const (
	urlsTable    = "urls"
	pagesTable   = "pages"
	changesTable = "changes"
	// keywordsTable is the report of the harvests.
	keywordsTable = "keywords"
)

var tableNames = []string{urlsTable, pagesTable, "links", changesTable, keywordsTable, recordsPrefix + "NAME"}

// source returns the table that the options name.
func (j *job) source() (batch.Source, error) {
	if name, ok := strings.CutPrefix(j.Table, recordsPrefix); ok {
		return j.records(name)
	}
	switch j.Table {
	case urlsTable:
		return stored(j, j.crawlDB, dbtables.URLs(), j.isRecentRecord), nil
	case changesTable:
		return stored(j, j.crawlDB, dbtables.Changes(), j.isRecentChange), nil
	case keywordsTable:
		return batch.FromRows(harveststate.ReportSchema(), func(ctx context.Context, do func(*harveststate.Report) error) error {
			return pages.Drain(ctx, harveststate.Reports(j.Store, j.crawlDB), do)
		}), nil
	case pagesTable:
		if j.Markdown {
			return j.pagesWithMarkdown(), nil
		}
		return batch.FromRows(pageSchema(), func(ctx context.Context, do func(*pages.Page) error) error {
			return j.eachPage(ctx, false, do)
		}), nil
	case "links":
		linkDB, err := versioned.Open(j.Store, j.Dir.LinkDB(), versioned.LinkDB)
		if versioned.IsMissing(err) {
			err = fmt.Errorf("%s has no LinkDB yet; build it with: %s", j.Dir, shell.Command("linkdb", j.Dir.LinkDB(), "--dir", j.Dir.Segments()))
		}
		if err != nil {
			return batch.Source{}, err
		}
		j.read = linkDB
		return stored(j, linkDB, dbtables.Links(), func(*dbtables.Link) bool { return true }), nil
	}
	return batch.Source{}, unknown("table", j.Table, tableNames)
}

func unknown(what, name string, known []string) error {
	if nearest, ok := suggest.Nearest(name, known); ok {
		return fmt.Errorf("unknown %s %q; did you mean %s?", what, name, nearest)
	}
	return fmt.Errorf("unknown %s %q; give one of: %s", what, name, strings.Join(known, ", "))
}

func stored[T any](j *job, from *versioned.Snapshot, t versioned.Table[T], keep func(*T) bool) batch.Source {
	return batch.FromRows(t.Schema, func(ctx context.Context, do func(*T) error) error {
		rows := table.Scan(j.Store, t.Schema, versioned.Paths(from.Tables[t.Folder])...)
		return pages.Drain(ctx, only(rows, keep), do)
	})
}

func (j *job) eachPage(ctx context.Context, content bool, do func(*pages.Page) error) error {
	wanted, err := j.wantedPages(ctx)
	if err != nil {
		return err
	}
	missing, err := pages.Reader{Store: j.Store, Segments: j.Dir.Segments(), Content: content, Cuts: true}.EachOf(ctx, wanted, do)
	if j.report.Missing = missing.Total(); err == nil && j.report.Missing > 0 {
		j.Note(missing.String())
	}
	return err
}

// pageSchema has the columns of the pages view in views.sql.
func pageSchema() table.Schema[pages.Page] {
	type page = pages.Page
	return table.Schema[page]{Columns: []table.Column[page]{
		table.RequiredText("url", table.Free, func(p *page) *string { return &p.Record.URL }),
		table.Text("title", table.Free, func(p *page) *string { return &p.Data.Title }),
		table.Text("kind", table.Few, func(p *page) *string { return &p.Data.Kind }),
		table.Text("lang", table.Few, func(p *page) *string { return &p.Data.Lang }),
		table.Text("charset", table.Few, func(p *page) *string { return &p.Data.Charset }),
		table.Time("published", func(p *page) *time.Time { return &p.Data.Published }),
		table.Text("canonical", table.Free, func(p *page) *string { return &p.Data.Canonical }),
		table.Bool("noindex", func(p *page) *bool { return &p.Data.NoIndex }),
		table.OptionalFloat("relevance", func(p *page) **float64 { return &p.Data.Relevance }),
		table.Map("metadata", func(p *page) *map[string]string { return &p.Data.Metadata }),
		table.Text("error", table.Free, func(p *page) *string { return &p.Data.Error }),
		table.RequiredText("status", table.Few, func(p *page) *crawldb.Status { return &p.Record.Status }),
		table.Text("duplicate_of", table.Free, func(p *page) *string { return &p.Record.DuplicateOf }),
		table.Int("depth", func(p *page) *int { return &p.Record.Depth }),
		table.Time("fetched_at", func(p *page) *time.Time { return &p.Data.FetchedAt }),
		table.Time("last_change", func(p *page) *time.Time { return &p.Record.LastChange }),
		table.Text("signature", table.Free, func(p *page) *string { return &p.Record.Signature }),
		table.Text("segment", table.Few, func(p *page) *string { return &p.Record.Segment }),
		table.Text("text", table.Free, func(p *page) *string { return &p.Text }),
		table.Bool("truncated", func(p *page) *bool { return &p.Record.Truncated }),
		table.Text("main_text", table.Free, func(p *page) *string { return new(p.MainText()) }),
		table.Text("headline", table.Free, func(p *page) *string { return &p.Data.Headline }),
		table.Text("author", table.Free, func(p *page) *string { return &p.Data.Author }),
		table.Text("main_signature", table.Free, func(p *page) *string { return &p.Data.MainSignature }),
	}}
}
