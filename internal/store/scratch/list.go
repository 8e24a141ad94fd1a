package scratch

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// A block of a List ends at either limit.
const (
	blockEntries = 1024
	blockBytes   = 1 << 20
)

// Entry is a row of a List.
type Entry struct {
	Values []string
	// A Query can ask for a whole Group, and for a part of the Text.
	Group, Text string
	// Keys are what a Query can sort by, as bytes. Every entry of a List has as many.
	Keys []string
}

// List keeps entries on disk, so that any page of them can be had quickly under any
// filter and in any order. Memory holds a few tickets for each thousand entries.
//
// Once it is finished, it is safe for concurrent use. Its file has no name, and goes
// when the List is collected as garbage, so callers can share one without closing it.
type List struct {
	spool  *Spool
	blocks []listBlock
	length int

	// pending holds the streams of the block that is being filled, and filled counts its entries.
	pending [][]byte
	filled  int
}

// listBlock stores some neighbouring entries in separate streams, so that a search or
// a sort reads only what it needs. A stream has a field for each entry.
type listBlock struct {
	start   int
	streams []Ticket
}

// The places of a block's streams.
const (
	valueStream = iota
	groupStream
	textStream
	firstKeyStream
)

// NewList returns an empty List. It outlasts the Dir.
func (d Dir) NewList() (*List, error) {
	spool, err := d.NewSpool()
	return &List{spool: spool}, err
}

// Add appends an entry, and keeps nothing of it in memory.
func (l *List) Add(e Entry) error {
	if l.pending == nil {
		l.pending = make([][]byte, firstKeyStream+len(e.Keys))
	}
	values := make([]byte, 0, 512)
	for _, value := range e.Values {
		values = appendField(values, value)
	}
	l.pending[valueStream] = appendField(l.pending[valueStream], values)
	l.pending[groupStream] = appendField(l.pending[groupStream], e.Group)
	l.pending[textStream] = appendField(l.pending[textStream], e.Text)
	for i, key := range e.Keys {
		l.pending[firstKeyStream+i] = appendField(l.pending[firstKeyStream+i], key)
	}
	l.length++
	l.filled++
	if l.filled == blockEntries || len(l.pending[valueStream])+len(l.pending[textStream]) >= blockBytes {
		return l.flush()
	}
	return nil
}

// Finish ends the adding.
func (l *List) Finish() error {
	err := l.flush()
	l.pending = nil
	return err
}

func (l *List) flush() error {
	if l.filled == 0 {
		return nil
	}
	block := listBlock{start: l.length - l.filled}
	for i, stream := range l.pending {
		ticket, err := l.spool.Put(stream)
		if err != nil {
			return err
		}
		block.streams = append(block.streams, ticket)
		l.pending[i] = stream[:0]
	}
	l.blocks, l.filled = append(l.blocks, block), 0
	return nil
}

// values returns the Values of the entries with some numbers.
func (l *List) values(numbers []int) ([][]string, error) {
	rows, reader := make([][]string, len(numbers)), l.spool.NewReader()
	var stream []byte
	loaded := -1
	for i, n := range numbers {
		after, _ := slices.BinarySearchFunc(l.blocks, n+1, func(b listBlock, n int) int { return cmp.Compare(b.start, n) })
		block := l.blocks[after-1]
		if block.start != loaded {
			var err error
			if stream, err = reader.Get(block.streams[valueStream]); err != nil {
				return nil, err
			}
			loaded = block.start
		}
		fields, rest := cutField(stream)
		for range n - block.start {
			fields, rest = cutField(rest)
		}
		for len(fields) > 0 {
			var value []byte
			value, fields = cutField(fields)
			rows[i] = append(rows[i], string(value))
		}
	}
	return rows, nil
}

func appendField[T string | []byte](to []byte, field T) []byte {
	return append(binary.AppendUvarint(to, uint64(len(field))), field...)
}

func cutField(stream []byte) (field, rest []byte) {
	length, n := binary.Uvarint(stream)
	return stream[n : n+int(length)], stream[n+int(length):]
}
