package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/store/scratch"
)

// recordsAge is short, since a parse changes records without a new version.
const recordsAge = 10 * time.Second

type recordList struct {
	Tables  []string        `json:"tables"`
	Table   string          `json:"table,omitempty"`
	Columns []dynrow.Column `json:"columns"`
	paging
	sorting
	// Records have a value for each column.
	Records [][]cell `json:"records"`
	// Damage names the segments whose records are left out.
	Damage []string `json:"damage,omitempty"`
}

type recordCaches struct {
	tables cache[version, []string]
	parses cache[tableKey, string]
	lists  cache[recordsKey, *listing[[]dynrow.Column]]
}

type tableKey struct {
	version
	table string
	// variables are the names of those in the keyword that is asked for, parted by spaces.
	variables string
}

type recordsKey struct {
	tableKey
	// parses names the segments that hold the records, and the revision of each.
	parses string
}

func (s *server) readRecords(ctx context.Context, r request) (list recordList, err error) {
	list.Columns, list.Records = []dynrow.Column{}, [][]cell{}
	if list.paging, err = r.paging("page", maxPage); err != nil {
		return list, err
	}
	if list.Damage, err = s.damage(ctx, r); err != nil {
		return list, err
	}
	if list.Tables, err = s.records.tables.get(ctx, s, r.version, recordsAge, s.recordTables); err != nil {
		return list, err
	}
	list.Table = r.Get("table")
	if list.Table != "" && !slices.Contains(list.Tables, list.Table) {
		return list, &requestError{http.StatusNotFound, "the crawl has no such table of records"}
	} else if len(list.Tables) == 0 {
		return list, nil
	}
	list.Table = cmp.Or(list.Table, list.Tables[0])
	all, err := s.listRecords(ctx, r.tableKey(list.Table))
	if _, unknown := errors.AsType[*recordset.UnknownError](err); unknown {
		return list, nil // their first segment is still being fetched
	} else if err != nil {
		return list, err
	}
	list.Columns = all.about
	return list, list.fill(ctx, s, r, all)
}

// tableKey chooses the rows by keyword if one is asked for. The table itself has a
// record only once, under the last of the keywords that found it.
func (r request) tableKey(table string) tableKey {
	if keyword := r.Get("keyword"); keyword != "" {
		return tableKey{r.version, table + recordset.KeywordsSuffix, variablesIn(keyword)}
	}
	return tableKey{version: r.version, table: table}
}

// fill gives a list the page that is asked for.
func (l *recordList) fill(ctx context.Context, s *server, r request, all *listing[[]dynrow.Column]) (err error) {
	var names []string
	for _, c := range l.Columns {
		names = append(names, c.Name)
	}
	var query scratch.Query
	if l.sorting, query, err = r.query(names, ""); err != nil {
		return err
	}
	query.Group = r.Get("keyword")
	entries, err := all.page(ctx, s, query, &l.paging)
	for _, values := range entries {
		cells := make([]cell, len(values))
		for i, value := range values {
			cells[i] = cellOf(value, l.Columns[i].Type)
		}
		l.Records = append(l.Records, cells)
	}
	return err
}

func (s *server) recordTables() ([]string, error) {
	all, _, err := segdir.ListSound(s.Store, s.Dir.Segments())
	if err != nil {
		return nil, err
	}
	names, err := recordset.Names(all)
	return append([]string{}, names...), err
}

// openRecords does without the damaged segments, which the page names.
func (s *server) openRecords(table string) (*recordset.Set, error) {
	sound, _, err := segdir.ListSound(s.Store, s.Dir.Segments())
	if err != nil {
		return nil, err
	}
	return recordset.In(s.Store, sound, table)
}

// listRecords reads a table again only when some segment has been parsed or merged.
func (s *server) listRecords(ctx context.Context, key tableKey) (*listing[[]dynrow.Column], error) {
	parses, err := s.records.parses.get(ctx, s, key, recordsAge, func() (string, error) {
		set, err := s.openRecords(key.table)
		if err != nil {
			return "", err
		}
		return fmt.Sprint(set.Revisions), nil
	})
	if err != nil {
		return nil, err
	}
	return s.records.lists.get(ctx, s, recordsKey{key, parses}, untilReplaced, func() (*listing[[]dynrow.Column], error) {
		set, err := s.openRecords(key.table)
		if err != nil {
			return nil, err
		}
		columns, keywordOf := set.Table.Columns, keywordReader(set.Table.Columns, strings.Fields(key.variables))
		return newListing(func(add func(scratch.Entry) error) ([]dynrow.Column, error) {
			return columns, set.Each(ctx, nil, func(row dynrow.Row) error {
				e := recordEntry(row, columns)
				e.Group = keywordOf(row)
				return add(e)
			})
		})
	})
}
