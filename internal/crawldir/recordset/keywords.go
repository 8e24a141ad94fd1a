package recordset

import (
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"example.com/trawl/internal/store/dynrow"
)

// KeywordsSuffix ends the name of a set that has a row for each keyword that found
// a record, with the record's rank among that keyword's results.
const KeywordsSuffix = ".keywords"

// keywordsTable has the rank, and then the stored columns.
func (s *Set) keywordsTable() dynrow.Table {
	main := &s.main.layout
	rank := dynrow.Column{Name: "rank", Type: dynrow.Int}
	for hasColumn(main.Table, rank.Name) {
		rank.Name = "keyword_" + rank.Name
	}
	t := dynrow.Table{Name: main.Name + "_keywords", Columns: append([]dynrow.Column{rank}, main.Columns...)}
	for _, name := range slices.Concat([]string{dynrow.Keyword}, main.Variables, main.Key) {
		if !slices.Contains(t.Key, name) {
			t.Key = append(t.Key, name)
		}
	}
	return t
}

// listings streams the latest row of each keyword and key, by keyword and rank.
func (s *Set) listings(ctx context.Context, r reading) stream {
	main, ranked := &s.main.layout, s.Table.Columns
	byChain := func(to []byte, row dynrow.Row) []byte { return append(append(to, main.chainOf(row)...), 0) }
	inTime := func(to []byte, row dynrow.Row) []byte {
		return appendSortable(byChain(to, row), &row[len(row)-timeFromEnd], dynrow.Time)
	}
	byKey := func(to []byte, row dynrow.Row) []byte { return main.AppendKey(byChain(to, row[1:]), row[1:]) }
	byRank := func(to []byte, row dynrow.Row) []byte {
		return appendSortable(byChain(to, row[1:]), &row[0], dynrow.Int)
	}

	rows := inOrder(ctx, r.dir, main.Columns, s.rowsOf(ctx, s.main, r), inTime, takeOne)
	rows = inOrder(ctx, r.dir, ranked, s.withRanks(rows), byKey, takeLatest)
	return inOrder(ctx, r.dir, ranked, rows, byRank, takeOne)
}

// withRanks numbers the rows of each pass of each keyword, which come in the order of their
// fetching. A pass begins where the page's number stops rising. A key that comes again keeps its rank.
func (s *Set) withRanks(rows stream) stream {
	main := &s.main.layout
	return func(do func(entry) error) error {
		var chain string
		var page, at int64
		var ranks map[uint64]int64
		return rows(func(e entry) error {
			ownChain, ownPage, ownAt := main.chainOf(e.row), e.row[len(e.row)-pageFromEnd].Int, fetchedAt(e.row)
			if ranks == nil || ownChain != chain || ownAt != at && ownPage <= page {
				ranks = map[uint64]int64{}
			}
			chain, page, at = ownChain, ownPage, ownAt
			key := xxh3.Hash(main.AppendKey(nil, e.row))
			if ranks[key] == 0 {
				ranks[key] = int64(len(ranks) + 1)
			}
			e.row = append(dynrow.Row{{Valid: true, Int: ranks[key]}}, e.row...)
			e.row[len(e.row)-keywordFromEnd].Valid = true // it is a part of the key
			return do(e)
		})
	}
}

// Shared counts the rows that the set lacks because another keyword has found a row with the same key.
func (s *Set) Shared(ctx context.Context) (int, error) {
	// Only the columns that matter here are read.
	narrow := s.main
	l := &narrow.layout
	l.Columns = slices.DeleteFunc(slices.Clone(l.Columns), func(c dynrow.Column) bool {
		return !slices.Contains(slices.Concat(l.Key, l.Variables, []string{dynrow.Keyword, dynrow.Page, dynrow.FetchedAt}), c.Name)
	})
	var keys, pairs []uint64
	var key []byte
	err := s.stored(ctx, narrow, func(string) bool { return true })(func(e entry) error {
		key = l.AppendKey(key[:0], e.row)
		keys = append(keys, xxh3.Hash(key))
		key = append(key, l.chainOf(e.row)...)
		pairs = append(pairs, xxh3.Hash(key))
		return nil
	})
	distinct := func(hashes []uint64) int {
		slices.Sort(hashes)
		return len(slices.Compact(hashes))
	}
	return distinct(pairs) - distinct(keys), err
}
