package audit

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/url/urlkey"
)

// ranked is a finding with the key that it is sorted by.
type ranked struct {
	auditstore.Finding
	key urlkey.Key
}

// findings sorts findings by key.
type findings struct {
	sorter *scratch.Sorter[ranked]
}

func newFindings(dir scratch.Dir) *findings {
	columns := table.Embed(auditstore.FindingSchema(), func(r *ranked) *auditstore.Finding { return &r.Finding })
	return &findings{scratch.NewSorter(dir, table.Schema[ranked]{
		Key: func(r *ranked) urlkey.Key { return r.key },
		Columns: append(columns,
			table.RequiredText("key", table.Sorted, func(r *ranked) *string { return &r.key.URL }),
			table.RequiredText("then", table.Sorted, func(r *ranked) *string { return &r.key.Then })),
	})}
}

// add takes a finding into the order of a report.
func (f *findings) add(fault auditstore.Fault, place auditstore.Place) error {
	rank := strconv.Itoa(slices.Index(auditstore.Problems(), fault.Problem))
	return f.addAt(urlkey.Key{URL: rank, Then: fault.URL + "\x00" + place.Page}, fault, place)
}

func (f *findings) addAt(key urlkey.Key, fault auditstore.Fault, place auditstore.Place) error {
	// Findings are far between, so each would keep its own stretch of a file in memory.
	fault.URL = strings.Clone(fault.URL)
	fault.Detail = strings.Clone(fault.Detail)
	return f.sorter.Add(ranked{auditstore.Finding{Fault: fault, Place: clonePlace(place)}, key.Clone()})
}

func clonePlace(p auditstore.Place) auditstore.Place {
	return auditstore.Place{Page: strings.Clone(p.Page), Anchor: strings.Clone(p.Anchor), Kind: p.Kind}
}

// sorted yields the first finding of each key. A page may link to a broken URL with several fragments.
func (f *findings) sorted(ctx context.Context) iter.Seq2[*auditstore.Finding, error] {
	return func(yield func(*auditstore.Finding, error) bool) {
		var last urlkey.Key
		for row, err := range inOrder(ctx, f.sorter) {
			if err != nil {
				yield(nil, err)
				return
			}
			if row.key != last && !yield(&row.Finding, nil) {
				return
			}
			last = row.key
		}
	}
}
