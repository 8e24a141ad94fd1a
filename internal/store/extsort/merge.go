package extsort

import (
	"slices"
	"strings"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/url/urlkey"
)

// maxFanIn bounds the files, and so the memory, that one merge holds open.
const maxFanIn = 96

// source is one run of a merge, and how far it has been read.
type source[T any] struct {
	reader *table.Reader[T]
	rows   []T // rows[0] is the current one
	key    urlkey.Key
	origin string
	rank   int
}

func (s *source[T]) before(other *source[T]) bool {
	var c int
	if s.origin == other.origin {
		c = strings.Compare(s.key.URL, other.key.URL)
	} else {
		c = urlkey.Compare(s.key.URL, other.key.URL)
	}
	if c == 0 {
		c = strings.Compare(s.key.Then, other.key.Then)
	}
	return c < 0 || c == 0 && s.rank < other.rank
}

// Merge is a sorted stream of the rows of several runs. Rows with equal keys
// come in the order of their runs. After an error it is empty, and Err says why.
type Merge[T any] struct {
	key  func(*T) urlkey.Key
	keys urlkey.Range
	heap []*source[T]
	err  error
}

// Open starts a merge of the rows whose keys lie in a range.
func Open[T any](store storage.Store, schema table.Schema[T], names []string, keys urlkey.Range) (*Merge[T], error) {
	m := &Merge[T]{key: schema.Key, keys: keys}
	for rank, name := range names {
		reader, err := table.Open(store, name, schema)
		if err != nil {
			m.Close()
			return nil, err
		}
		s := &source[T]{reader: reader, rank: rank}
		if m.seek(s) {
			m.heap = append(m.heap, s)
		} else {
			reader.Close()
		}
		if m.err != nil {
			m.Close()
			return nil, m.err
		}
	}
	for i := len(m.heap) / 2; i >= 0; i-- {
		m.siftDown(i)
	}
	return m, nil
}

func (m *Merge[T]) seek(s *source[T]) bool {
	if m.keys.From.URL == "" {
		return m.load(s)
	}
	groups, err := s.reader.GroupKeys()
	if m.err = err; err != nil {
		return false
	}
	s.reader.SkipTo(table.GroupOf(groups, m.keys.From))
	for m.load(s) {
		if m.key(&s.rows[len(s.rows)-1]).Compare(m.keys.From) < 0 {
			s.rows = nil
		} else if s.key.Compare(m.keys.From) < 0 {
			s.rows = s.rows[1:]
		} else {
			return true
		}
	}
	return false
}

// load makes rows[0] current, and reports whether there is such a row in range.
func (m *Merge[T]) load(s *source[T]) bool {
	if len(s.rows) == 0 {
		s.rows, m.err = s.reader.Next()
		if len(s.rows) == 0 {
			return false
		}
		if m.keys.EndsBy(m.key(&s.rows[len(s.rows)-1])) {
			end := slices.IndexFunc(s.rows, func(row T) bool { return m.keys.EndsBy(m.key(&row)) })
			s.reader.SkipTo(1 << 30) // past every row group, since the range ends in this batch
			s.rows = s.rows[:end]
			if end == 0 {
				return false
			}
		}
	}
	s.key = m.key(&s.rows[0])
	if !strings.HasSuffix(s.origin, "/") || !strings.HasPrefix(s.key.URL, s.origin) {
		s.origin = urlkey.Origin(s.key.URL)
	}
	return true
}

// siftDown restores the order of the heap below position i.
func (m *Merge[T]) siftDown(i int) {
	h := m.heap
	for {
		child := 2*i + 1
		if child >= len(h) {
			return
		}
		if child+1 < len(h) && h[child+1].before(h[child]) {
			child++
		}
		if !h[child].before(h[i]) {
			return
		}
		h[i], h[child] = h[child], h[i]
		i = child
	}
}

// Row returns the current row, which is valid until Advance, or nil at the end.
func (m *Merge[T]) Row() *T {
	if len(m.heap) == 0 {
		return nil
	}
	return &m.heap[0].rows[0]
}

// Key returns the key of the current row, if there is one.
func (m *Merge[T]) Key() (urlkey.Key, bool) {
	if len(m.heap) == 0 {
		return urlkey.Key{}, false
	}
	return m.heap[0].key, true
}

// At returns the current row if its key has this URL, else nil.
func (m *Merge[T]) At(url string) *T {
	if len(m.heap) == 0 || m.heap[0].key.URL != url {
		return nil
	}
	return &m.heap[0].rows[0]
}

// Advance moves to the next row.
func (m *Merge[T]) Advance() {
	s := m.heap[0]
	s.rows = s.rows[1:]
	if !m.load(s) {
		if m.err != nil {
			m.Close()
			return
		}
		s.reader.Close()
		last := len(m.heap) - 1
		m.heap[0] = m.heap[last]
		m.heap = m.heap[:last]
	}
	m.siftDown(0)
}

// Err returns the error that ended the stream early, if any.
func (m *Merge[T]) Err() error {
	return m.err
}

// Close releases the runs.
func (m *Merge[T]) Close() {
	for _, s := range m.heap {
		s.reader.Close()
	}
	m.heap = nil
}

// Samples returns the first key of every row group of some runs, sorted: keys
// that cut their rows into about equal shares.
func Samples[T any](store storage.Store, schema table.Schema[T], names []string) ([]urlkey.Key, error) {
	var samples []urlkey.Key
	for _, name := range names {
		r, err := table.Open(store, name, schema)
		if err != nil {
			return nil, err
		}
		keys, err := r.GroupKeys()
		r.Close()
		if err != nil {
			return nil, err
		}
		// Each run's first key is near the start of the range, whatever its size.
		samples = append(samples, keys[min(1, len(keys)):]...)
	}
	slices.SortFunc(samples, urlkey.Key.Compare)
	return samples, nil
}

// Rest yields the rows that are left, and then the error, if there is one. Each row is valid until the next.
func (m *Merge[T]) Rest(yield func(*T, error) bool) {
	for ; m.Row() != nil; m.Advance() {
		if !yield(m.Row(), nil) {
			return
		}
	}
	if m.Err() != nil {
		yield(nil, m.Err())
	}
}
