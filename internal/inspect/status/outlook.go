package status

import (
	"context"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/alarm"
	"example.com/trawl/internal/crawldir/trouble"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
)

// Outlook is what one version of a CrawlDB leaves to do, and what needs attention.
type Outlook struct {
	// Unfinished is the sum of Untried and the Backlog.
	Untried int `json:"untried"`
	trouble.Backlog
	Unfinished int        `json:"unfinished"`
	Alarms     alarm.List `json:"alarms"`
	// HeldBack counts the URLs that --lean holds back. They are not among Untried or Due.
	HeldBack display.Counts `json:"held_back,omitempty"`
	// Pauses are the hosts whose URLs wait to be tried again.
	Pauses []trouble.Pause `json:"-"`

	lean   bool
	dueNow int
	// harvestsLeft says that a harvest has stopped at a page that it could not get.
	harvestsLeft bool
}

// Assess counts what is unfinished, and raises the alarms. It takes what a lean crawl
// holds back out of the census's URLs that are due.
func Assess(ctx context.Context, opts Options, crawlDB *versioned.Snapshot, run crawldir.Run, census *Census) (Outlook, error) {
	var o Outlook
	for _, part := range crawlDB.Tables[versioned.Main] {
		o.Untried += part.Stats.Untried
	}
	if err := o.setAsideHeldBack(ctx, opts, crawlDB, &census.Due); err != nil {
		return o, err
	}
	o.dueNow = census.Due.Now
	harvests, err := trouble.Harvests(opts.Store, crawlDB)
	if err != nil {
		return o, err
	}
	o.harvestsLeft = len(harvests) > 0
	found, err := trouble.Survey(ctx, trouble.Options{Store: opts.Store, CrawlDB: crawlDB, Now: opts.Now, Harvests: o.harvestsLeft})
	if err != nil {
		return o, err
	}
	o.Backlog, o.Pauses = found.Backlog, found.Pauses
	o.Unfinished = o.Untried + o.Postponed()

	for _, a := range harvests {
		found.Alarms.Add(a)
	}
	// The count of URLs that a time limit left due holds only until a later segment is merged.
	if run.OutOfTime.Segment == trouble.LatestSegment(crawlDB) {
		if a, raised := trouble.OutOfTime(min(run.OutOfTime.URLs, o.dueNow)); raised {
			found.Alarms.Add(a)
		}
	}
	o.Alarms = found.Alarms.List()
	return o, nil
}

// crawlCommand returns the command that fetches what is due.
func (o Outlook) crawlCommand(dir crawldir.Folder) string {
	return shell.Command("crawl", "--dir", string(dir)) + display.If(o.lean, " --lean")
}
