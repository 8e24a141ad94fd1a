package serve

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	pageRows = 50
	// blockRows is how many rows are kept from one scan.
	blockRows = 10 * pageRows
	maxPage   = 100_000_000
)

// paging says which rows of a list an answer holds.
type paging struct {
	Total   int `json:"total"`
	Page    int `json:"page"`
	PerPage int `json:"per_page"`
	// most is the last page that may be asked for.
	most int
}

// paging reads a page number, from 1.
func (r request) paging(name string, most int) (paging, error) {
	n, err := strconv.Atoi(cmp.Or(r.Get(name), "1"))
	if err != nil || n < 1 || n > most {
		return paging{}, badQuery("%s must be a number from 1 to %d", name, most)
	}
	return paging{Page: n, PerPage: pageRows, most: most}, nil
}

func (p paging) offset() int { return (p.Page - 1) * p.PerPage }

// blockStart is where the block begins that holds the page.
func (p paging) blockStart() int { return p.offset() / blockRows * blockRows }

// cut returns a page of a whole list.
func cut[T any](p *paging, all []T) []T {
	return block[T]{total: len(all), rows: all}.page(p)
}

// block is some neighbouring rows of a list that is too long to keep.
type block[T any] struct {
	start, total int
	rows         []T
}

// next counts a row of the list, and reports whether it belongs in the block.
func (b *block[T]) next() bool {
	b.total++
	return b.total > b.start && len(b.rows) < blockRows
}

// page sets p's total, and returns a copy of its rows.
func (b block[T]) page(p *paging) []T {
	p.Total = b.total
	from := min(p.offset()-b.start, len(b.rows))
	return append([]T{}, b.rows[from:min(from+p.PerPage, len(b.rows))]...)
}

// sorting is the order of a table.
type sorting struct {
	Sort  string `json:"sort,omitempty"`
	Order string `json:"order,omitempty"`
}

// sorting reads the parameters sort and order.
func (r request) sorting(usual string) (sorting, error) {
	s := sorting{cmp.Or(r.Get("sort"), usual), cmp.Or(r.Get("order"), "desc")}
	if s.Order != "asc" && s.Order != "desc" {
		return s, badQuery("order must be asc or desc")
	}
	return s, nil
}

// orders compares rows by each column that they can be sorted by.
type orders[T any] map[string]func(a, b T) int

func by[T any, K cmp.Ordered](key func(T) K) func(a, b T) int {
	return func(a, b T) int { return cmp.Compare(key(a), key(b)) }
}

// choose reads the order that is asked for. Ties are broken by the column named unique.
func (o orders[T]) choose(r request, usual, unique string) (sorting, func(a, b T) int, error) {
	s, err := r.sorting(usual)
	compare, sign := o[s.Sort], map[string]int{"asc": 1, "desc": -1}[s.Order]
	if compare == nil {
		return s, nil, badQuery("sort must be one of %s", strings.Join(slices.Sorted(maps.Keys(o)), ", "))
	} else if err != nil {
		return s, nil, err
	}
	return s, func(a, b T) int {
		if c := compare(a, b); c != 0 {
			return sign * c
		}
		return o[unique](a, b)
	}, nil
}
