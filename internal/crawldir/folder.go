// Package crawldir knows the layout of a crawl folder, for the commands that take
// one whole.
package crawldir

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/shell"
)

// Default is where crawl data goes unless the user says otherwise.
const Default = "crawl"

// Folder is the path of a crawl folder.
type Folder string

// CrawlDB returns the path of the CrawlDB.
func (f Folder) CrawlDB() string { return storage.Join(string(f), versioned.CrawlDB.Folder()) }

// LinkDB returns the path of the LinkDB.
func (f Folder) LinkDB() string { return storage.Join(string(f), versioned.LinkDB.Folder()) }

// Segments returns the folder of the segments.
func (f Folder) Segments() string { return storage.Join(string(f), "segments") }

// Index returns the usual folder of the search index.
func (f Folder) Index() string { return storage.Join(string(f), "index") }

// Sync returns the folder of the cursors of trawl sync.
func (f Folder) Sync() string { return storage.Join(string(f), "sync") }

// Audit returns the folder of what trawl audit has found and remembers.
func (f Folder) Audit() string { return storage.Join(string(f), "audit") }

// Open returns the current version of the CrawlDB.
func (f Folder) Open(store storage.Store) (*versioned.Snapshot, error) {
	db, err := versioned.Open(store, f.CrawlDB(), versioned.CrawlDB)
	if versioned.IsMissing(err) {
		if err := f.RefusePart(store); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%s holds no crawl; check the path, or start one with: %s", f, shell.Command("crawl", "URL", "--dir", string(f)))
	}
	return db, err
}

// RefusePart returns an error if f is the CrawlDB, the LinkDB, the segments or the index of a crawl folder.
func (f Folder) RefusePart(store storage.Store) error {
	parent := Folder(storage.Join(string(f), ".."))
	if !slices.Contains([]string{parent.CrawlDB(), parent.LinkDB(), parent.Segments(), parent.Index()}, storage.Clean(string(f))) {
		return nil
	}
	if isCrawl, err := versioned.Exists(store, parent.CrawlDB()); !isCrawl {
		return err
	}
	return fmt.Errorf("%s is a part of a crawl folder, not a whole one; did you mean %s?", f, parent)
}

// RefuseOwnPath returns an error if a file written to the path of --to would be taken for part of the crawl.
func (f Folder) RefuseOwnPath(to string) error {
	for _, own := range []string{f.CrawlDB(), f.LinkDB(), f.Segments(), f.Sync()} {
		if strings.HasPrefix(storage.RealPath(to)+"/", storage.RealPath(own)+"/") {
			return fmt.Errorf("%s is among the crawl's own files; give --to a path outside %s", to, own)
		}
	}
	return nil
}

// Lock keeps a second command from driving or reorganising the whole folder.
func (f Folder) Lock(store storage.Store) (unlock func(), err error) {
	unlock, err = store.Lock(storage.Join(string(f), ".lock"), storage.Exclusive)
	if errors.Is(err, storage.ErrLocked) {
		err = fmt.Errorf("another command is writing to %s; run this one again when it has ended", f)
	}
	return unlock, err
}

// Run is what trawl crawl records of its latest run.
type Run struct {
	// Started is when it began or, if it resumed an interrupted run, when that one began.
	Started time.Time `json:"started"`
	// Ended is zero while it runs, and if it was cut short.
	Ended time.Time `json:"ended,omitzero"`
	// Resumed is when trawl resume finished the segments of a run that was cut short.
	Resumed time.Time `json:"resumed,omitzero"`
	// StoppedBy is the flag or setting whose limit ended it, or NothingDue. Earlier releases recorded none.
	StoppedBy string            `json:"stopped_by,omitempty"`
	Settings  map[string]string `json:"settings"`
	// Earlier are the runs before it, the oldest first.
	Earlier []Span `json:"earlier,omitempty"`
	// AddDays is its --add-days.
	AddDays float64 `json:"add_days,omitempty"`
	// AllSince is set by --all, which asks for the URLs that were not tried since.
	AllSince time.Time `json:"all_since,omitzero"`
	// OutOfTime is zero unless a time limit stopped it.
	OutOfTime OutOfTime `json:"out_of_time,omitzero"`
}

// NothingDue is the Run.StoppedBy of a run that met no limit.
const NothingDue = "nothing due"

// OutOfTime records how many URLs were still due when a time limit stopped a
// run, and the segment after which it stopped.
type OutOfTime struct {
	URLs    int    `json:"urls"`
	Segment string `json:"segment"`
}

// clockSlack is how far the clocks of a cluster's machines may differ.
const clockSlack = 10 * time.Minute

// InFuture reports whether the run was recorded by a clock that was ahead.
func (r Run) InFuture(now time.Time) bool {
	return r.Started.Sub(now) > clockSlack || r.Ended.Sub(now) > clockSlack
}

// CutShort reports whether there was a run, and it has not ended.
func (r Run) CutShort() bool { return !r.Started.IsZero() && r.Ended.IsZero() }

func (f Folder) runFile() string { return storage.Join(string(f), "_last_crawl.json") }

// LastRun returns the record of the latest trawl crawl, which is zero if there was none.
func (f Folder) LastRun(store storage.Store) (Run, error) {
	run, err := storage.ReadJSON[Run](store, f.runFile())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return run, err
}

// SaveRun replaces the record of the latest trawl crawl.
func (f Folder) SaveRun(store storage.Store, run Run) error {
	return storage.WriteJSON(store, f.runFile(), run)
}
