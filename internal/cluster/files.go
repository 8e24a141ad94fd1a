package cluster

import (
	"encoding/json"
	"fmt"
	"strconv"

	"example.com/trawl/internal/crawl"
	"example.com/trawl/internal/harvest"
	"example.com/trawl/internal/store/storage"
)

// runsFolder, in a crawl folder, holds the files of the latest run.
const runsFolder = ".cluster"

func (in input) path(elements ...string) string {
	return storage.Join(append([]string{in.Dir, runsFolder, in.Run}, elements...)...)
}

func (in input) settingsFile() string { return in.path("settings.json") }
func (in input) stateFile() string    { return in.path("state.json") }
func (in input) boardFile() string    { return in.path(storage.Scratch, "progress.json") }

// givenDir holds the seeds or the keywords, which the client has read.
func (in input) givenDir() string { return in.path("given") }

// stepDir holds all that a step and its tasks have not yet moved into place.
func (in input) stepDir() string { return in.path("steps", strconv.Itoa(in.Step)) }

func (s share) dir() string {
	return storage.Join(s.stepDir(), storage.Scratch, fmt.Sprintf("%d-%d", s.Batch, s.Index))
}

func (s share) tasksFile() string  { return storage.Join(s.dir(), "tasks.json") }
func (s share) resultFile() string { return storage.Join(s.dir(), "results.json") }

// attemptsDir holds a staging folder for each attempt.
func (s share) attemptsDir() string {
	return storage.Join(s.stepDir(), fmt.Sprintf("%d-%d", s.Batch, s.Index))
}

// removeBefore removes the numbered folders that come before n. A worker that
// is late can thus not remove its successor's.
func removeBefore(store storage.Store, dir string, n int) error {
	return storage.RemoveWhere(store, dir, func(name string) bool {
		number, err := strconv.Atoi(name)
		return err == nil && number < n
	})
}

// state is how far a run has come. One of Crawl and Harvest is set.
type state struct {
	Done    bool
	Crawl   *crawl.State
	Harvest *harvest.State
	// Partitions is that of --partitions, or 0.
	Partitions int
	// GoOn is the client's command line, for the sign of life.
	GoOn []string
}

// results is what came of a share of a batch.
type results struct {
	Values []json.RawMessage
	Notes  []string
}
