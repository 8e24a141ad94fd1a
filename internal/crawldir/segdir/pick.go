package segdir

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"example.com/trawl/internal/store/storage"
)

// Choice is the segments that a command was given: some by path, and those of
// a folder.
type Choice struct {
	Paths []string
	Dir   string
}

// Picked is the segments that are to be merged, oldest first, each locked
// against a new parse until Close.
type Picked struct {
	Segments []*Segment
	// Merged counts those named by path that were merged before.
	Merged int
	// Unfinished lists those in the folder that are not parsed yet.
	Unfinished []string
	unlocks    []func()
}

// maxLocked bounds the open files of a merge of very many segments. The older
// ones go unlocked: a new parse of one would make the merge fail, not go wrong.
const maxLocked = 64

// Pick returns the chosen segments whose present revision is not in merged. One
// that is named by path must be parsed.
func (c Choice) Pick(store storage.Store, merged map[string]int) (*Picked, error) {
	p := &Picked{}
	named, err := OpenAll(store, c.Paths)
	if err != nil {
		return nil, err
	}
	for _, s := range named {
		if err := s.Require(Parsed); err != nil {
			return nil, err
		}
		if merged[s.Name] >= s.Revision {
			p.Merged++
		} else {
			p.Segments = append(p.Segments, s)
		}
	}
	if c.Dir != "" {
		if err := p.addDir(store, c.Dir, merged); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(p.Segments, func(a, b *Segment) int { return strings.Compare(a.Name, b.Name) })
	p.Segments = slices.CompactFunc(p.Segments, func(a, b *Segment) bool { return a.Name == b.Name })
	for _, s := range p.Segments[max(0, len(p.Segments)-maxLocked):] {
		unlock, err := s.Lock(storage.Shared)
		if err == nil {
			p.unlocks = append(p.unlocks, unlock)
			err = s.Require(Parsed)
		}
		if err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

func (p *Picked) addDir(store storage.Store, dir string, merged map[string]int) error {
	if _, err := store.List(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist; give --dir the folder that generate writes segments to", dir)
	}
	if isSegment, err := storage.Exists(store, storage.Join(dir, InfoName)); err != nil {
		return err
	} else if isSegment {
		return fmt.Errorf("%s is a segment, not a folder of segments; give it without --dir", dir)
	}
	all, err := List(store, dir)
	if err != nil {
		return err
	}
	for _, s := range all {
		if merged[s.Name] >= s.Revision {
			continue
		}
		if stage, err := s.Stage(); err != nil {
			return err
		} else if stage == Parsed {
			p.Segments = append(p.Segments, s)
		} else {
			p.Unfinished = append(p.Unfinished, s.Dir)
		}
	}
	return nil
}

// Folder returns the folder that holds the chosen segments, or "" if none is chosen.
func (c Choice) Folder() string {
	if c.Dir != "" || len(c.Paths) == 0 {
		return c.Dir
	}
	return storage.Join(c.Paths[0], "..")
}

// Only returns the name of the segment if just one is chosen, by its path, and else "".
func (c Choice) Only() string {
	if c.Dir != "" || len(c.Paths) != 1 {
		return ""
	}
	return folderName(c.Paths[0])
}

// Names returns the names of the picked segments.
func (p *Picked) Names() []string {
	names := []string{}
	for _, s := range p.Segments {
		names = append(names, s.Name)
	}
	return names
}

// Close releases the segments.
func (p *Picked) Close() {
	for _, unlock := range p.unlocks {
		unlock()
	}
}
