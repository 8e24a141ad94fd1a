package scratch

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/trawl/internal/test/testenv"
)

func TestAPageOfAListIsThatOfASortInMemory(t *testing.T) {
	dir, ctx := Dir(t.TempDir()), t.Context()
	testenv.Property(t, func(t *rapid.T) {
		list, err := dir.NewList()
		if err != nil {
			t.Fatal(err)
		}
		defer list.spool.Close()
		q := Query{
			Group:      rapid.SampledFrom([]string{"", "1"}).Draw(t, "group"),
			Contains:   rapid.SampledFrom([]string{"", "1", "77", "x"}).Draw(t, "contains"),
			SortBy:     rapid.IntRange(0, 1).Draw(t, "sort by"),
			Descending: rapid.Bool().Draw(t, "descending"),
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		keys := rapid.SampledFrom([]int{1, 3, 5000}).Draw(t, "distinct keys")
		var want [][]string
		for i := range rapid.SampledFrom([]int{0, 1, 60, blockEntries, 2500}).Draw(t, "length") {
			text, key := strconv.Itoa(i), strings.TrimPrefix(strconv.Itoa(random.IntN(keys)), "0")
			if err := list.Add(Entry{Values: []string{key, text}, Group: text[:1], Text: text, Keys: []string{key}}); err != nil {
				t.Fatal(err)
			}
			if strings.HasPrefix(text, q.Group) && strings.Contains(text, q.Contains) {
				want = append(want, []string{key, text})
			}
		}
		if err := list.Finish(); err != nil {
			t.Fatal(err)
		}
		if q.SortBy > 0 {
			slices.SortStableFunc(want, func(a, b []string) int {
				if q.Descending || a[0] == "" || b[0] == "" {
					return strings.Compare(b[0], a[0])
				}
				return strings.Compare(a[0], b[0])
			})
		}
		selection, err := list.Select(ctx, q)
		if err != nil || selection.Len() != len(want) {
			t.Fatalf("%+v, %v; want %d entries", selection, err, len(want))
		}
		for _, offset := range []int{0, random.IntN(len(want) + 1), max(0, len(want)-7), len(want)} {
			got, err := selection.Page(ctx, offset, 50)
			if page := want[offset:min(offset+50, len(want))]; err != nil || !slices.EqualFunc(got, page, slices.Equal) {
				t.Fatalf("at %d: got %v, %v; want %v", offset, got, err, page)
			}
		}
	})
}
