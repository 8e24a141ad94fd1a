package walk

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"example.com/trawl/internal/stage/parse"
)

// headPages is how many pages' worth of a keyword's first rows are kept for the next pass.
const headPages = 3

// seen is what a keyword's pages have held so far. State.Seen stores it as marks of three
// kinds: the digest of a page, "gap-N" for a page without rows, and "rows-N-…" for a page's rows.
type seen struct {
	marks map[string]bool
	rows  map[uint64]bool
	// head has the rows of the first pages.
	head [headPages][]uint64
	// lastItems counts the items of the page before. It is 0 if that is not known.
	lastItems int
}

func recallSeen(marks []string) seen {
	s := seen{marks: map[string]bool{}, rows: map[uint64]bool{}}
	for _, mark := range marks {
		rest, hasRows := strings.CutPrefix(mark, "rows-")
		if !hasRows {
			s.marks[mark] = true
			continue
		}
		number, hashes, _ := strings.Cut(rest, "-")
		page, _ := strconv.Atoi(number)
		s.addRows(page, decodeHashes(hashes))
	}
	return s
}

// addRows returns how many of a page's rows are new.
func (s *seen) addRows(page int, hashes []uint64) int {
	before := len(s.rows)
	for _, hash := range hashes {
		s.rows[hash] = true
	}
	if page >= 1 && page <= headPages {
		s.head[page-1] = hashes
	}
	return len(s.rows) - before
}

func rowsMark(page int, hashes []uint64) string {
	return fmt.Sprintf("rows-%d-%s", page, encodeHashes(hashes))
}

func gapMark(page int) string { return "gap-" + strconv.Itoa(page) }

// gapsUpTo counts the pages without rows that end with the given one.
func (s *seen) gapsUpTo(page int) (n int) {
	for s.marks[gapMark(page-n)] {
		n++
	}
	return n
}

// newHead returns the Head for the next pass. A pass that stopped early fills it up from the old one.
func (s *seen) newHead(old string) string {
	head := slices.Concat(s.head[:]...)
	room := max(headPages*len(s.head[0]), len(head))
	for _, hash := range decodeHashes(old) {
		if !s.rows[hash] && len(head) < room {
			head = append(head, hash)
		}
	}
	return encodeHashes(head)
}

// areAllIn reports whether a Head has each of some rows.
func areAllIn(head string, hashes []uint64) bool {
	known := decodeHashes(head)
	slices.Sort(known)
	return !slices.ContainsFunc(hashes, func(hash uint64) bool {
		_, found := slices.BinarySearch(known, hash)
		return !found
	})
}

func encodeHashes(hashes []uint64) string {
	var bytes []byte
	for _, hash := range hashes {
		bytes = binary.BigEndian.AppendUint64(bytes, hash)
	}
	return base64.RawStdEncoding.EncodeToString(bytes)
}

func decodeHashes(text string) (hashes []uint64) {
	bytes, _ := base64.RawStdEncoding.DecodeString(text) // the file that held it has a checksum
	for ; len(bytes) >= 8; bytes = bytes[8:] {
		hashes = append(hashes, binary.BigEndian.Uint64(bytes))
	}
	return hashes
}

// hashesOf returns a hash of the key of each of a page's rows.
func hashesOf(found parse.Found) []uint64 {
	hashes := make([]uint64, len(found.Rows))
	var key []byte
	for i, row := range found.Rows {
		key = found.AppendKey(key[:0], row)
		hashes[i] = xxh3.Hash(key)
	}
	return hashes
}

// digestOf stands for a page's rows, regardless of their order.
func digestOf(hashes []uint64) string {
	var sum uint64
	for _, hash := range hashes {
		sum += hash
	}
	return strconv.FormatUint(sum, 16)
}

// digestOfLeftOut stands for the items of a page that gave no rows.
func digestOfLeftOut(found parse.Found) string {
	return "left-" + strconv.FormatUint(found.LeftOut, 16)
}
