package segdir

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"example.com/trawl/internal/clock"
	"example.com/trawl/internal/store/storage"
)

const (
	timeLayout = "20060102150405"
	maxSerial  = 9999
)

// IsName reports whether a folder is named as generate names segments.
func IsName(name string) bool {
	stamp, serial, _ := strings.Cut(name, "-")
	return len(stamp) == len(timeLayout) && len(serial) == len("0000") && isDigits(stamp) && isDigits(serial)
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// NextName returns a name for a segment made now that sorts after latest, even
// within one second or when the clock has been set back.
func NextName(now time.Time, latest string) string {
	name := now.UTC().Format(timeLayout) + "-0000"
	if name > latest || !IsName(latest) {
		return name
	}
	stamp, suffix, _ := strings.Cut(latest, "-")
	if serial, _ := strconv.Atoi(suffix); serial < maxSerial {
		return fmt.Sprintf("%s-%04d", stamp, serial+1)
	}
	at, _ := time.Parse(timeLayout, stamp)
	return at.Add(time.Second).Format(timeLayout) + "-0000"
}

// NamedAhead reports whether the time in a segment's name lies in the future.
func NamedAhead(name string, now time.Time) bool {
	stamp, _, _ := strings.Cut(name, "-")
	at, err := time.Parse(timeLayout, stamp)
	return err == nil && clock.Ahead(at, now)
}

// Names returns the names of the folders in dir that may be segments, oldest first.
// It leaves out the segments in bundles, which a Catalog knows.
func Names(store storage.Store, dir string) ([]string, error) {
	infos, err := storage.ListIfAny(store, dir)
	var names []string
	for _, info := range infos {
		if info.Dir && IsName(info.Name) {
			names = append(names, info.Name)
		}
	}
	return names, err
}

// List opens the segments in dir, oldest first, those in bundles too.
func List(store storage.Store, dir string) ([]*Segment, error) {
	sound, damaged, err := ListSound(store, dir)
	if len(damaged) > 0 {
		return nil, damaged[0].Err
	}
	return sound, err
}

// Damaged is a segment whose description cannot be read.
type Damaged struct {
	Name string
	Err  error
}

// ListSound is List for a reader that names the damaged segments, and shows the rest.
func ListSound(store storage.Store, dir string) (sound []*Segment, damaged []Damaged, _ error) {
	catalog := NewCatalog(store, dir)
	names, err := catalog.Names()
	if err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		switch s, err := catalog.Open(name); {
		case err == nil:
			sound = append(sound, s)
		case storage.IsDamaged(err):
			damaged = append(damaged, Damaged{name, err})
		case !IsMissing(err):
			return nil, nil, err
		}
	}
	return sound, damaged, nil
}

// Chunk names the files that one checkpoint of a fetch wrote, and those that
// were parsed from them: part-PARTITION-ID.parquet, then
// part-PARTITION-ID.rREVISION.RUN.parquet.
type Chunk string

// NewChunk returns a name that has not been used.
func NewChunk(partition int) Chunk {
	return Chunk(PartitionPrefix(partition) + storage.Unique())
}

// PartitionPrefix is how the names of a partition's files start.
func PartitionPrefix(partition int) string {
	return "part-" + partitionNumber(partition) + "-"
}

func partitionNumber(partition int) string {
	return fmt.Sprintf("%05d", partition)
}

// ChunkOf returns the chunk that a file, even a half-written one, belongs to.
func ChunkOf(file string) Chunk {
	chunk, _, _ := strings.Cut(storage.Target(path.Base(file)), ".")
	return Chunk(chunk)
}

// In reports whether the chunk is of a partition.
func (c Chunk) In(partition int) bool {
	return strings.HasPrefix(string(c), PartitionPrefix(partition))
}

func (c Chunk) partition() (partition int, ok bool) {
	_, err := fmt.Sscanf(string(c), "part-%d-", &partition)
	return partition, err == nil
}

// File returns the name of the chunk's file in a table of fetch.
func (c Chunk) File() string {
	return string(c) + ".parquet"
}

// ParsedFile returns the name of one of the chunk's files in a table of parse.
func (c Chunk) ParsedFile(revision, run int) string {
	return fmt.Sprintf("%s.r%d.%d.parquet", c, revision, run)
}

// HasRevision reports whether a file of parse is of a revision.
func HasRevision(file string, revision int) bool {
	return strings.Contains(path.Base(file), fmt.Sprintf(".r%d.", revision))
}
