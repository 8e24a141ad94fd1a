package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"example.com/trawl/internal/store/scratch"
)

// listing is a list that is too long for memory and too slow to make twice. It is
// copied to $TMPDIR once, and then each filter and each order costs a pass over that.
type listing[T any] struct {
	// about is what else the scan found.
	about      T
	list       *scratch.List
	selections cache[scratch.Query, *scratch.Selection]
}

// newListing keeps the entries that scan adds.
func newListing[T any](scan func(add func(scratch.Entry) error) (T, error)) (*listing[T], error) {
	dir, err := scratch.New()
	if err != nil {
		return nil, err
	}
	list, err := dir.NewList()
	dir.Remove()
	if err != nil {
		return nil, err
	}
	about, err := scan(list.Add)
	return &listing[T]{about: about, list: list}, cmp.Or(err, list.Finish())
}

// query reads the parameters filter, sort and order, for entries that have a key for each
// of some columns. With no sort and no usual one, they stay in their own order.
func (r request) query(columns []string, usual string) (sorting, scratch.Query, error) {
	q := scratch.Query{Contains: string(newNeedle(r.Get("filter")))}
	order, err := r.sorting(usual)
	if err != nil || order.Sort == "" {
		return sorting{}, q, err
	} else if !slices.Contains(columns, order.Sort) {
		return order, q, badQuery("sort must be one of %s", strings.Join(columns, ", "))
	}
	q.SortBy, q.Descending = 1+slices.Index(columns, order.Sort), order.Order == "desc"
	return order, q, nil
}

// page sets p's total, and returns the values of its entries.
func (l *listing[T]) page(ctx context.Context, s *server, q scratch.Query, p *paging) ([][]string, error) {
	selection, err := l.selections.get(ctx, s, q, untilReplaced, func() (*scratch.Selection, error) { return l.list.Select(ctx, q) })
	if err != nil {
		return nil, err
	}
	p.Total = selection.Len()
	return inTurn(ctx, s.lookups, func() ([][]string, error) { return selection.Page(ctx, p.offset(), p.PerPage) })
}

// pageOf is page for entries whose one value is a Row as JSON.
func pageOf[Row, T any](ctx context.Context, s *server, l *listing[T], q scratch.Query, p *paging) ([]Row, error) {
	entries, err := l.page(ctx, s, q, p)
	rows := make([]Row, len(entries))
	for i, values := range entries {
		err = cmp.Or(err, json.Unmarshal([]byte(values[0]), &rows[i]))
	}
	return rows, err
}
