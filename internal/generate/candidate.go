package generate

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strings"

	"example.com/trawl/internal/table"
	"example.com/trawl/internal/urlkey"
	"example.com/trawl/internal/versioned"
	"example.com/trawl/segments"
)

// place is where a URL stands in the order. The smaller comes first.
type place struct {
	priority float64
	url      string
}

func (p place) compare(other place) int {
	if p.priority != other.priority {
		return cmp.Compare(p.priority, other.priority)
	}
	return strings.Compare(p.url, other.url)
}

// text returns a string that sorts as the place does.
func (p place) text() string {
	bits := math.Float64bits(p.priority + 0) // + 0 turns -0 into 0
	if bits>>63 == 1 {
		bits = ^bits
	} else {
		bits |= 1 << 63
	}
	return sortable(bits) + p.url
}

func sortable(n uint64) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, n))
}

// order is a value of generate.order.
type order string

func (o order) priority(score float64, depth int) float64 {
	switch o {
	case "breadth":
		return float64(depth)
	case "depth":
		return -float64(depth)
	}
	return -score
}

// bound returns a place that no URL of a part comes before.
func (o order) bound(s versioned.Stats) place {
	return place{min(o.priority(s.MaxScore, s.MinDepth), o.priority(s.MaxScore, s.MaxDepth)), s.MinURL}
}

// candidate is a due URL on its way into a list.
type candidate struct {
	segments.Entry
	// Content is the segment that its validators stand for.
	Content string
	// Sort is its key in whichever order it is being sorted into.
	Sort     string
	priority float64
}

func (c *candidate) place() place {
	return place{c.priority, c.URL}
}

func (c *candidate) size() int {
	return 2*len(c.URL) + len(c.ETag) + len(c.LastModified)
}

func candidateSchema() table.Schema[candidate] {
	return table.Schema[candidate]{
		Key: func(c *candidate) urlkey.Key { return urlkey.Key{Then: c.Sort} },
		Columns: []table.Column[candidate]{
			table.RequiredText("sort", table.Sorted, func(c *candidate) *string { return &c.Sort }),
			table.RequiredText("url", table.Free, func(c *candidate) *string { return &c.URL }),
			table.Int("depth", func(c *candidate) *int { return &c.Depth }),
			table.Float("score", func(c *candidate) *float64 { return &c.Score }),
			table.Text("etag", table.Free, func(c *candidate) *string { return &c.ETag }),
			table.Text("last_modified", table.Free, func(c *candidate) *string { return &c.LastModified }),
			table.Text("content", table.Few, func(c *candidate) *string { return &c.Content }),
		},
	}
}

// best keeps the first n candidates in the order, in memory for 2n.
type best struct {
	n    int
	rows []candidate
	// last is the place of the nth, once there have been that many.
	last place
	full bool
}

// admits reports whether a URL at this place could be among the first n.
func (b *best) admits(p place) bool {
	return !b.full || p.priority < b.last.priority || p.priority == b.last.priority && p.url < b.last.url
}

func (b *best) add(c candidate) {
	if b.rows = append(b.rows, c); len(b.rows)/2 >= b.n {
		b.trim()
	}
}

func (b *best) trim() {
	if len(b.rows) < b.n {
		return
	}
	slices.SortFunc(b.rows, func(x, y candidate) int { return x.place().compare(y.place()) })
	clear(b.rows[b.n:])
	b.rows = b.rows[:b.n]
	b.last, b.full = b.rows[b.n-1].place(), true
}

// take returns the first n, and starts afresh. The slice is reused.
func (b *best) take() []candidate {
	b.trim()
	rows := b.rows
	b.rows, b.full = b.rows[:0], false
	return rows
}
