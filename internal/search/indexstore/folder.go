// Package indexstore keeps the search index: what its folder holds, how a page
// becomes a Bleve document, and how one version follows another.
//
// Bleve's writer locks its folder against readers. So a version is a folder that
// nobody writes once it is published. The next starts from hard links to its
// segment files, and replacing the manifest publishes that in one step.
package indexstore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/searchindex"
	"example.com/trawl/internal/store/storage"
)

// Format is the version of an index's layout, fields and terms.
const Format = 2

// oldestFormat is the oldest that can be read and updated. Format 1 lacks the field
// Rest, so it reads as an index of pages whose main content is their whole text.
const oldestFormat = 1

const (
	manifestName  = "_index.json"
	versionPrefix = "bleve-"
	boltName      = "root.bolt"
	ledgerName    = "pages.parquet"
)

// ErrMissing matches the error for a folder that holds no index.
var ErrMissing = searchindex.ErrMissing

// Folder is the path of an index. It is always on the local disk.
type Folder string

// Of returns the folder of a crawl's index: the one given, or else the usual one.
func Of(crawlDir, given string) Folder {
	return Folder(cmp.Or(given, crawldir.Folder(crawlDir).Index()))
}

func (f Folder) path(names ...string) string {
	return filepath.Join(append([]string{string(f)}, names...)...)
}

// Manifest describes the current version.
type Manifest struct {
	Format int `json:"format"`
	// Name is that of its folder, which no other version has had.
	Name string `json:"version"`
	// AsOf is when the version of the CrawlDB was made that it reflects. Earlier releases left it out.
	AsOf time.Time `json:"as_of,omitzero"`
	Totals
	Files []File `json:"files"`
}

// Totals sums up the indexed pages.
type Totals struct {
	Pages int `json:"pages"`
	// Lengths counts the words in each of the Searched fields.
	Lengths Lengths `json:"lengths"`
}

// File is a file of a version.
type File struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// Bytes returns the size of the version.
func (m Manifest) Bytes() (total int64) {
	for _, file := range m.Files {
		total += file.Bytes
	}
	return total
}

// UnusableError says that an index is damaged or of an older format. Making it
// again loses nothing.
type UnusableError struct {
	Folder Folder
	Why    string
}

func (e *UnusableError) Error() string {
	return fmt.Sprintf("the index in %s cannot be used (%s)", e.Folder, e.Why)
}

// Manifest reads the manifest.
func (f Folder) Manifest() (Manifest, error) {
	// The format comes first: a newer manifest may have another shape.
	head, err := storage.ReadJSON[struct{ Format int }](storage.Disk{}, f.path(manifestName))
	var m Manifest
	if err == nil && oldestFormat <= head.Format && head.Format <= Format {
		m, err = storage.ReadJSON[Manifest](storage.Disk{}, f.path(manifestName))
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return m, fmt.Errorf("%s holds %w", f, ErrMissing)
	case err != nil && !storage.IsDamaged(err):
		return m, err
	case head.Format > Format:
		return m, fmt.Errorf("the index in %s has format %d, and this trawl knows only %d; upgrade trawl, or delete that folder and index again", f, head.Format, Format)
	case err != nil || !m.plausible():
		return m, &UnusableError{f, manifestName + " is damaged or of an older format"}
	}
	return m, nil
}

// AsOf returns the manifest's AsOf, or else when it was written.
func (f Folder) AsOf() (time.Time, error) {
	m, err := f.Manifest()
	if err != nil || !m.AsOf.IsZero() {
		return m.AsOf, err
	}
	info, err := os.Stat(f.path(manifestName))
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// Confirm records that the current version needs no change to reflect a later CrawlDB.
func (f Folder) Confirm(current Manifest, asOf time.Time) error {
	if current.AsOf.Equal(asOf) {
		return nil
	}
	current.AsOf = asOf
	return storage.WriteJSON(storage.Disk{}, f.path(manifestName), current)
}

func (m Manifest) plausible() bool {
	for _, file := range m.Files {
		if filepath.Base(file.Name) != file.Name {
			return false
		}
	}
	return isVersion(m.Name)
}

func isVersion(name string) bool {
	unique, ok := strings.CutPrefix(name, versionPrefix)
	return ok && len(unique) == len(storage.Unique()) && strings.Trim(unique, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

// Check refuses a folder that is not on the local disk, or holds something else.
func (f Folder) Check() error {
	if storage.IsS3(string(f)) {
		return fmt.Errorf("a search index cannot lie in %s; name a folder on the local disk with --index-dir", f)
	}
	infos, err := storage.ListIfAny(storage.Disk{}, string(f))
	foreign := ""
	for _, info := range infos {
		if info.Name == manifestName {
			return nil
		} else if !isVersion(info.Name) && info.Name[0] != '.' && info.Name != "lost+found" {
			foreign = info.Name
		}
	}
	if foreign != "" {
		return fmt.Errorf("%s holds %s, which is no part of an index; give --index-dir a new or empty folder", f, foreign)
	}
	return err
}

// Lock keeps a second writer out.
func (f Folder) Lock() (unlock func(), err error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	unlock, err = storage.Disk{}.Lock(f.path(".index.lock"), storage.Exclusive)
	if errors.Is(err, storage.ErrLocked) {
		err = fmt.Errorf("another command is writing to %s; run this one again when it has ended", f)
	}
	return unlock, err
}

// Sweep deletes every version but one, for the holder of the lock. Readers keep
// the files that they have open.
func (f Folder) Sweep(keep string) error {
	return storage.RemoveWhere(storage.Disk{}, string(f), func(name string) bool { return isVersion(name) && name != keep })
}
