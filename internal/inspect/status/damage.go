package status

import (
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
)

// Damage names the damaged files that a summary has done without, each with its remedy.
type Damage []string

// Note adds an error that is about a damaged file, and returns any other.
func (d *Damage) Note(err error) error {
	if !storage.IsDamaged(err) {
		return err
	}
	*d = append(*d, err.Error())
	return nil
}

// LastRun returns the record of the latest trawl crawl, which is zero if it is damaged.
func (d *Damage) LastRun(store storage.Store, dir crawldir.Folder) (crawldir.Run, error) {
	run, err := dir.LastRun(store)
	if err != nil {
		return crawldir.Run{}, d.Note(err)
	}
	return run, nil
}

// LinkDB returns the current version of the LinkDB, which is empty if it is missing or damaged.
func (d *Damage) LinkDB(store storage.Store, dir crawldir.Folder) (*versioned.Snapshot, error) {
	linkDB, err := versioned.Open(store, dir.LinkDB(), versioned.LinkDB)
	switch {
	case versioned.IsMissing(err):
		return &versioned.Snapshot{}, nil
	case err != nil:
		return &versioned.Snapshot{}, d.Note(err)
	}
	return linkDB, nil
}
