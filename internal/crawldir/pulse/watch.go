package pulse

import (
	"slices"
	"strings"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/store/storage"
)

// Watch returns a store that begins the pulse when it is given a lock of the crawl.
// Every command that writes takes one, and no other does: not a dry run, nor one
// that finds no crawl or is told to wait for another.
func (p *Pulse) Watch(store storage.Store) storage.Store { return watched{store, p} }

type watched struct {
	storage.Store
	pulse *Pulse
}

func (w watched) Lock(name string, mode storage.LockMode) (unlock func(), err error) {
	unlock, err = w.Store.Lock(name, mode)
	if _, begun := w.pulse.state(); err == nil && !begun && isLockOf(w.pulse.dir, name) {
		w.pulse.Begin()
	}
	return unlock, err
}

// Swap implements storage.Swapper.
func (w watched) Swap(a, b string) error { return storage.Swap(w.Store, a, b) }

// isLockOf is false for a stage that was given paths which are not those of a crawl folder.
func isLockOf(dir crawldir.Folder, lock string) bool {
	folder := storage.RealPath(storage.Dir(lock))
	holds := func(part string) bool { return strings.HasPrefix(folder+"/", storage.RealPath(part)+"/") }
	parts := []string{dir.CrawlDB(), dir.LinkDB(), dir.Segments(), dir.Sync()}
	return folder == storage.RealPath(string(dir)) || slices.ContainsFunc(parts, holds)
}
