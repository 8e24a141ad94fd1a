package serve

import (
	"context"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/internal/inspect/status"
)

// standing is what the overview, the queues and the metrics all tell: how the crawl stands now.
type standing struct {
	survey
	State        crawlState `json:"state"`
	CrawlStarted time.Time  `json:"crawl_started,omitzero"`
	CrawlEnded   time.Time  `json:"crawl_ended,omitzero"`
	// Damage has that of segments only while nothing runs.
	Damage status.Damage `json:"damage,omitempty"`
	Fetch  activity      `json:"fetch"`

	damagedSegments int
}

// surveyKey has the end of the latest run too, which may raise an alarm after the last version.
type surveyKey struct {
	version
	runEnded int64
}

func (s *server) readStanding(ctx context.Context, r request) (now standing, err error) {
	run, err := now.Damage.LastRun(s.Store, s.Dir)
	if err != nil {
		return now, err
	}
	now.CrawlStarted, now.CrawlEnded = run.Started, run.Ended
	key := surveyKey{r.version, run.Ended.UnixMicro()}
	now.survey, err = s.censuses.get(ctx, s, key, dueAge, func() (survey, error) { return s.survey.take(ctx, s, r.crawlDB, run) })
	if err != nil {
		return now, err
	}
	now.State.State, err = status.ReadState(s.statusOptions(s.Now()), r.crawlDB, now.Outlook, func() ([]status.Segment, error) {
		unmerged, err := s.cachedSegments(ctx, r, &s.unmerged, status.ListUnmerged)
		damage := status.DamageIn(unmerged)
		now.Damage, now.damagedSegments = append(now.Damage, damage...), len(damage)
		return unmerged, err
	})
	if err != nil {
		return now, err
	}
	now.Fetch, err = s.activity(now.State.State)
	return now, err
}

func (s *server) statusOptions(now time.Time) status.Options {
	return status.Options{Store: s.Store, Dir: s.Dir, Now: now, Settings: func() (*conf.Settings, error) { return s.Settings, nil }}
}

// crawlState is a state as a page shows it.
type crawlState struct {
	status.State
}

// Label is the state in a word or two.
func (c crawlState) Label() string {
	switch {
	case c.Name == status.Running:
		return stageLabel(c.Stage)
	case c.Name == status.Stopped:
		return "Stopped"
	case c.Limit != "":
		return "Stopped at a limit"
	case c.Name == status.StillDue:
		return "URLs are due"
	case c.Name == status.Empty:
		return "Not begun"
	}
	return "Done"
}

func stageLabel(stage string) string {
	switch stage {
	case "inject":
		return "Injecting"
	case "generate":
		return "Choosing URLs"
	case "fetch":
		return "Fetching"
	case "parse":
		return "Parsing"
	case "updatedb":
		return "Updating the CrawlDB"
	case "linkdb":
		return "Inverting the links"
	case "index":
		return "Indexing"
	case "wait":
		return "Waiting"
	}
	return "Running"
}

// Tone returns the class that colours the state.
func (c crawlState) Tone() string {
	switch c.Name {
	case status.Running:
		return "good"
	case status.Stopped:
		return "bad"
	case status.StillDue:
		return "warn"
	}
	return "quiet"
}
