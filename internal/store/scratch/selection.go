package scratch

import (
	"bytes"
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
)

// buckets is how many ranges a sorted Selection is cut into. A page sorts only those that it lies in.
const buckets = 256

// Query says which entries of a List to take, and in what order.
type Query struct {
	// Group, unless it is empty, is that of the entries, and Contains is a part of their Text.
	Group, Contains string
	// SortBy is the number of a key, from 1, or 0 for the order of adding. That order also breaks ties.
	// Empty keys come last in either direction.
	SortBy     int
	Descending bool
}

// Selection is the answer to a Query. The entries are never sorted as a whole: it holds
// a bit for each, and the bounds of some ranges of keys. It is safe for concurrent use.
type Selection struct {
	list  *List
	query Query
	// taken has a bit for each entry of the list, and is nil if all are taken.
	taken []uint64
	total int
	// bounds are the first entry of each bucket after the first. ahead counts the entries before each.
	bounds []keyed
	ahead  []int
}

// keyed is the number of an entry, and its key.
type keyed struct {
	key    []byte
	number int
}

// Select reads the texts once if there is a filter, and a key twice if there is an order.
func (l *List) Select(ctx context.Context, q Query) (*Selection, error) {
	s := &Selection{list: l, query: q, total: l.length}
	if q.Group != "" {
		if err := s.narrow(ctx, groupStream, bytes.Equal, []byte(q.Group)); err != nil {
			return nil, err
		}
	}
	if q.Contains != "" {
		if err := s.narrow(ctx, textStream, bytes.Contains, []byte(q.Contains)); err != nil {
			return nil, err
		}
	}
	if q.SortBy == 0 {
		return s, nil
	}
	if err := s.chooseBounds(ctx); err != nil {
		return nil, err
	}
	return s, s.countBuckets(ctx)
}

// Len returns the number of entries that were taken.
func (s *Selection) Len() int { return s.total }

func (s *Selection) has(number int) bool {
	return s.taken == nil || s.taken[number/64]&(1<<(number%64)) != 0
}

// each calls do with the field in one stream of each entry that is taken. The field does not outlast the call.
func (s *Selection) each(ctx context.Context, stream int, do func(field []byte, number int)) error {
	reader := s.list.spool.NewReader()
	for _, block := range s.list.blocks {
		fields, err := reader.Get(block.streams[stream])
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for number := block.start; len(fields) > 0; number++ {
			var field []byte
			if field, fields = cutField(fields); s.has(number) {
				do(field, number)
			}
		}
	}
	return nil
}

func (s *Selection) eachKey(ctx context.Context, do func(keyed)) error {
	return s.each(ctx, firstKeyStream+s.query.SortBy-1, func(key []byte, number int) { do(keyed{key, number}) })
}

// narrow keeps the entries whose field in one stream matches what is wanted.
func (s *Selection) narrow(ctx context.Context, stream int, matches func(field, wanted []byte) bool, wanted []byte) error {
	taken, total := make([]uint64, s.list.length/64+1), 0
	err := s.each(ctx, stream, func(field []byte, number int) {
		if matches(field, wanted) {
			taken[number/64] |= 1 << (number % 64)
			total++
		}
	})
	s.taken, s.total = taken, total
	return err
}

func (s *Selection) compare(a, b keyed) int {
	order := bytes.Compare(a.key, b.key)
	if s.query.Descending || len(a.key) == 0 || len(b.key) == 0 {
		order = -order
	}
	return cmp.Or(order, a.number-b.number)
}

// chooseBounds takes a random sample, which cuts any keys into buckets of a similar size.
func (s *Selection) chooseBounds(ctx context.Context) error {
	random := rand.New(rand.NewPCG(1, 1))
	err := s.eachKey(ctx, func(k keyed) {
		if random.IntN(s.total) < buckets {
			s.bounds = append(s.bounds, keyed{bytes.Clone(k.key), k.number})
		}
	})
	slices.SortFunc(s.bounds, s.compare)
	return err
}

func (s *Selection) countBuckets(ctx context.Context) error {
	s.ahead = make([]int, len(s.bounds)+1)
	err := s.eachKey(ctx, func(k keyed) {
		bucket, isBound := slices.BinarySearchFunc(s.bounds, k, s.compare)
		if isBound {
			bucket++
		}
		s.ahead[bucket]++
	})
	sum := 0
	for i, size := range s.ahead {
		s.ahead[i] = sum
		sum += size
	}
	return err
}

// Page returns the Values of at most n entries, after passing over some.
func (s *Selection) Page(ctx context.Context, offset, n int) ([][]string, error) {
	if offset >= s.total {
		return nil, nil
	}
	n = min(n, s.total-offset)
	if s.query.SortBy == 0 {
		return s.list.values(s.unsorted(offset, n))
	}
	numbers, err := s.sorted(ctx, offset, n)
	if err != nil {
		return nil, err
	}
	return s.list.values(numbers)
}

func (s *Selection) unsorted(offset, n int) (numbers []int) {
	for number := 0; len(numbers) < n; number++ {
		if !s.has(number) {
			continue
		}
		if offset--; offset < 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (s *Selection) sorted(ctx context.Context, offset, n int) (numbers []int, err error) {
	// The page lies in the buckets from first up to, and without, end.
	first, _ := slices.BinarySearch(s.ahead, offset+1)
	first--
	end, _ := slices.BinarySearch(s.ahead, offset+n)
	var near []keyed
	err = s.eachKey(ctx, func(k keyed) {
		if (first == 0 || s.compare(k, s.bounds[first-1]) >= 0) && (end > len(s.bounds) || s.compare(k, s.bounds[end-1]) < 0) {
			near = append(near, keyed{bytes.Clone(k.key), k.number})
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(near, s.compare)
	for _, k := range near[offset-s.ahead[first]:][:n] {
		numbers = append(numbers, k.number)
	}
	return numbers, nil
}
