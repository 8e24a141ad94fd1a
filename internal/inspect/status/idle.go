package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/pulse"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
)

// idleCrawl is what tells the state of a crawl in which nothing runs. The crawl's
// files decide it. A sign of life adds which command stopped, and with what flags.
type idleCrawl struct {
	Options
	Outlook
	crawlDB *versioned.Snapshot
	// signs are those of commands that have stopped, the latest first.
	signs    []pulse.Sign
	run      crawldir.Run
	unmerged []Segment
	// undoing says that a rollback is unfinished.
	undoing bool
}

func (c *idleCrawl) read(segments func() ([]Segment, error)) (err error) {
	// The caller has read it too, and names any damage.
	if c.run, err = new(Damage).LastRun(c.Store, c.Dir); err != nil {
		return err
	}
	if c.undoing, err = storage.Exists(c.Store, c.Dir.RollbackFile()); err != nil {
		return err
	}
	all, err := segments()
	for _, g := range all {
		if g.Stage != Merged && (g.Stage != Damaged || c.crawlDB.Merged[g.Name] == 0) {
			c.unmerged = append(c.unmerged, g)
		}
	}
	return err
}

func (c *idleCrawl) state() (State, error) {
	dir := string(c.Dir)
	if c.undoing {
		return c.cutShort(State{Command: "rollback"}, shell.Command("rollback", dir)), nil
	}
	if i := slices.IndexFunc(c.unmerged, func(g Segment) bool { return g.Stage == Damaged }); i >= 0 {
		name := c.unmerged[i].Name
		return State{Name: Stopped, Segment: name, Detail: "segment " + name + " is damaged", GoOn: shell.Command("check", dir)}, nil
	}
	if i := slices.IndexFunc(c.signs, c.leftWork); i >= 0 {
		return c.cutShort(stateOf(Stopped, c.signs[i]), c.signs[i].CommandToGoOn(c.Dir)), nil
	}
	if c.run.CutShort() && c.run.Resumed.IsZero() {
		return c.cutShort(State{Command: "crawl"}, c.crawlCommand(c.Dir)), nil
	}
	if len(c.unmerged) > 0 {
		return c.leftUnmerged()
	}
	if c.harvestsLeft {
		goOn, err := c.harvestCommand(slices.Sorted(maps.Keys(c.crawlDB.Merged)))
		goOn = cmp.Or(goOn, shell.Command("harvest", "JOB.toml", "--dir", dir))
		return State{Name: Stopped, Command: "harvest", Detail: "a harvest has pages left that it could not get", GoOn: goOn}, err
	}
	return c.atRest(), nil
}

// leftWork is false for a single stage whose segment has been merged or removed since.
func (c *idleCrawl) leftWork(s pulse.Sign) bool {
	isItsSegment := func(g Segment) bool { return g.Name == s.Segment }
	return len(s.GoOn) > 0 && (pulse.IsDriver(s.Command) || s.Segment == "" || slices.ContainsFunc(c.unmerged, isItsSegment))
}

// cutShort completes the state of a command that did not end.
func (c *idleCrawl) cutShort(s State, goOn string) State {
	s.Name, s.GoOn = Stopped, goOn
	// A sign may be a little behind, so the files say where a driver was if they can.
	if len(c.unmerged) > 0 && pulse.IsDriver(s.Command) {
		s.Segment, s.Stage = c.unmerged[0].Name, stageAfter(c.unmerged[0])
	}
	s.Detail = "trawl " + s.Command + " was cut short" + s.place()
	if s.Command == "crawl" && s.Stage == "inject" {
		s.Detail += ", so give it its seeds again"
	}
	return s
}

// leftUnmerged is the state after a single stage, or after a command whose sign is lost.
func (c *idleCrawl) leftUnmerged() (State, error) {
	first := c.unmerged[0]
	s := State{Name: Stopped, Segment: first.Name, Stage: stageAfter(first), GoOn: shell.Command("resume", string(c.Dir))}
	s.Detail = fmt.Sprintf("segment %s waits for %s", s.Segment, s.Stage)
	if more := len(c.unmerged) - 1; more > 0 {
		s.Detail += ", ahead of " + display.Plural(more, "other")
	}
	if c.crawlDB.Merged[first.Name] > 0 {
		return s, nil // it has been parsed again, which leaves a harvest nothing to fetch
	}
	harvest, err := c.harvestCommand([]string{first.Name})
	if harvest != "" {
		s.GoOn = harvest
	}
	return s, err
}

func stageAfter(g Segment) string {
	switch g.Stage {
	case segdir.Generated.String():
		return "fetch"
	case segdir.Fetched.String():
		return "parse"
	}
	return "updatedb"
}

// harvestCommand returns the command of the last among some segments that belongs to a harvest, or "".
func (c *idleCrawl) harvestCommand(names []string) (string, error) {
	catalog := segdir.NewCatalog(c.Store, c.Dir.Segments())
	for _, name := range slices.Backward(names) {
		s, err := catalog.At(name)
		if err != nil {
			return "", err
		}
		if s.Job == "" {
			continue
		}
		if job, err := parse.ReadJob(s); !storage.IsDamaged(err) {
			return shell.Command("harvest", job.File, "--dir", string(c.Dir)), err
		}
	}
	return "", nil
}

// atRest is the state of a crawl that has no work half done.
func (c *idleCrawl) atRest() State {
	urls := display.Plural(c.dueNow, "URL")
	due := State{Name: StillDue, Detail: urls + " due, and nothing is running", GoOn: c.crawlCommand(c.Dir)}
	// What a run leaves untried when it finds nothing due, no other run would try.
	foundNothingDue := c.run.StoppedBy == crawldir.NothingDue && !c.crawlDB.Created.After(c.run.Ended)
	switch {
	case c.dueNow == 0 && c.Postponed() > 0:
		postponed := display.Plural(c.Postponed(), "URL")
		return State{Name: Done, Detail: "nothing is due yet, but " + postponed + " must be tried again later"}
	case c.dueNow == 0:
		return State{Name: Done, Detail: "nothing is due"}
	case c.run.StoppedBy != "" && c.run.StoppedBy != crawldir.NothingDue:
		due.Limit = c.run.StoppedBy
		due.Detail = "trawl crawl stopped at " + due.Limit + " with " + urls + " due"
		return due
	case c.run.CutShort() || c.Postponed() > 0 || c.Untried > 0 && !foundNothingDue:
		return due
	}
	return State{Name: Done, Detail: "the crawl came to its end, and has " + urls + " due for the next"}
}
