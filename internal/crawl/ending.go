package crawl

import (
	"strings"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/stage/generate"
	"example.com/trawl/internal/store/storage"
)

// The limits that stop a run, as its report words them. The first two raise an alarm if URLs are left due.
const (
	stoppedAtTimeLimit  = "stopped at --time-limit; run it again to go on"
	stoppedByFetchLimit = "stopped, as fetch.time_limit ended a round before any URL was tried"
	stoppedAtDepth      = "stopped at --depth; run it again to go on"
	stoppedAtMaxPages   = "stopped at --max-pages; run it again to go on"
)

// limitIn returns the crawldir.Run.StoppedBy for a report's reason for stopping.
func limitIn(stopped string) string {
	switch {
	case stopped == stoppedAtTimeLimit:
		return "--time-limit"
	case stopped == stoppedByFetchLimit:
		return "fetch.time_limit"
	case stopped == stoppedAtDepth:
		return "--depth"
	case stopped == stoppedAtMaxPages:
		return "--max-pages"
	case strings.HasPrefix(stopped, generate.BudgetSpent):
		return "--top-n"
	}
	return crawldir.NothingDue
}

// recordResume notes that a run which was cut short has no segment left to finish.
// The run stays open, so that the next trawl crawl goes on with it.
func (d *driver) recordResume() error {
	run, err := d.Dir.LastRun(d.Store)
	if storage.IsDamaged(err) {
		return nil // the next trawl crawl replaces it
	} else if err != nil || !run.CutShort() {
		return err
	}
	run.Resumed = d.Now().UTC()
	return d.Dir.SaveRun(d.Store, run)
}
