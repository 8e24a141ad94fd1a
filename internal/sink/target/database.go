package target

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"example.com/trawl/internal/sink/sqldb"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/text/display"
)

const (
	defaultTable = "pages"
	// statementTimeout is how long a database may take over one batch.
	statementTimeout = 5 * time.Minute
)

// database is a table of an SQL database.
type database struct {
	sink  sqldb.Sink
	table dynrow.Table
}

func tableNamed(name string) dynrow.Table {
	return dynrow.Table{Name: name, Key: []string{"id"}, Columns: []dynrow.Column{
		{Name: "id", Type: dynrow.Text},
		{Name: "url", Type: dynrow.Text},
		{Name: "host", Type: dynrow.Text},
		{Name: "title", Type: dynrow.Text},
		{Name: "headline", Type: dynrow.Text},
		{Name: "author", Type: dynrow.Text},
		{Name: "published", Type: dynrow.Time},
		{Name: "lang", Type: dynrow.Text},
		{Name: "description", Type: dynrow.Text},
		{Name: "noindex", Type: dynrow.Bool},
		{Name: "headings", Type: dynrow.List},
		{Name: "text", Type: dynrow.Text},
		{Name: "markdown", Type: dynrow.Text},
	}}
}

// rowOf follows the columns of tableNamed.
func rowOf(c Change) dynrow.Row {
	text := func(value string) dynrow.Value { return dynrow.Value{Valid: value != "", Text: value} }
	d := c.Document
	noIndex := dynrow.Value{Valid: true}
	if d.NoIndex {
		noIndex.Int = 1
	}
	return dynrow.Row{
		text(c.ID()), text(c.URL), text(d.Host), text(d.Title), text(d.Headline), text(d.Author),
		{Valid: !d.Published.IsZero(), Int: d.Published.UnixMicro()}, text(d.Lang), text(d.Description), noIndex,
		{Valid: d.Headings != nil, List: d.Headings}, text(d.Text), text(d.Markdown),
	}
}

func parseDatabase(text string, opts Options) (Address, error) {
	named, err := opts.SQL(text)
	if err != nil {
		return Address{}, err
	}
	table := tableNamed(cmp.Or(opts.Table, defaultTable))
	if err := named.CheckNames(table); err != nil {
		return Address{}, err
	}
	address := Address{Kind: Database, prefix: named.String()}
	address.Open = func(ctx context.Context) (Target, error) { return openDatabase(ctx, named, table) }
	if path, isFile := strings.CutPrefix(text, "sqlite:"); isFile {
		address.prefix = "sqlite:"
		address.Path = path
	} else if parsed, err := url.Parse(text); err == nil && parsed.Query().Has("search_path") {
		// Tables of one name in two schemas are two targets.
		address.prefix += "?search_path=" + parsed.Query().Get("search_path")
	}
	if table.Name != defaultTable {
		address.suffix = " (table " + table.Name + ")"
	}
	return address, nil
}

func openDatabase(ctx context.Context, named sqldb.Database, table dynrow.Table) (Target, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	sink, err := named.OpenSink(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := sink.Prepare(ctx, table); err != nil {
		sink.Close()
		return nil, err
	}
	return database{sink, table}, nil
}

func (d database) Apply(ctx context.Context, changes []Change) (Refusals, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	var rows []dynrow.Row
	var deleted []string
	for _, c := range changes {
		if c.Document == nil {
			deleted = append(deleted, c.ID())
		} else {
			rows = append(rows, rowOf(c))
		}
	}
	if len(rows) > 0 {
		if _, err := d.sink.Upsert(ctx, d.table, rows); err != nil {
			return nil, err
		}
	}
	if len(deleted) == 0 {
		return nil, nil
	}
	return nil, d.sink.Delete(ctx, d.table, deleted)
}

func (database) Finish(context.Context) error { return nil }

// Stamp is the number of rows.
func (d database) Stamp(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	rows, err := d.sink.Count(ctx, d.table)
	return display.Plural(rows, "row"), err
}

func (d database) Holds(ctx context.Context, keys []Key) ([]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	found, err := d.sink.Present(ctx, d.table, idsOf(keys))
	return amongIDs(keys, found), err
}

func (d database) Close() { d.sink.Close() }
