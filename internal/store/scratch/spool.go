package scratch

import (
	"encoding/binary"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"
)

// Spool keeps large values on disk while the rows that own them are sorted. A
// merge holds many rows of every run, which whole pages would make too large.
type Spool struct {
	file   *os.File
	size   int64
	packed []byte
}

// Ticket says where in a Spool a value is. It takes the value's place in a row.
type Ticket string

// NewSpool returns an empty Spool, which the caller closes.
func (d Dir) NewSpool() (*Spool, error) {
	file, err := os.CreateTemp(string(d), "spool-")
	if err != nil {
		return nil, err
	}
	// Without a name, the file goes when the process does, however that ends.
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		return nil, err
	}
	return &Spool{file: file}, nil
}

// Put stores a value.
func (s *Spool) Put(value []byte) (Ticket, error) {
	s.packed = s2.Encode(s.packed[:cap(s.packed)], value)
	ticket := binary.AppendVarint(binary.AppendVarint(nil, s.size), int64(len(s.packed)))
	n, err := s.file.Write(s.packed)
	s.size += int64(n)
	return Ticket(ticket), err
}

// Get returns the value that Put gave a ticket for.
func (s *Spool) Get(t Ticket) ([]byte, error) {
	reader := SpoolReader{spool: s, packed: s.packed}
	return reader.Get(t)
}

// SpoolReader has buffers of its own, so several can read a Spool at once.
type SpoolReader struct {
	spool         *Spool
	packed, value []byte
}

// NewReader returns a reader for a Spool that takes no more values.
func (s *Spool) NewReader() *SpoolReader { return &SpoolReader{spool: s} }

// Get returns a value that lasts until the next call.
func (r *SpoolReader) Get(t Ticket) (_ []byte, err error) {
	offset, n := binary.Varint([]byte(t))
	size, _ := binary.Varint([]byte(t[n:]))
	r.packed = slices.Grow(r.packed[:0], int(size))[:size]
	if _, err := r.spool.file.ReadAt(r.packed, offset); err != nil {
		return nil, err
	}
	r.value, err = s2.Decode(r.value[:cap(r.value)], r.packed)
	return r.value, err
}

// Close frees the Spool's space.
func (s *Spool) Close() {
	s.file.Close()
}
