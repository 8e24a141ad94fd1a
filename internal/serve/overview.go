package serve

import (
	"context"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/store/versioned"
)

// dueAge is how old the counts of what is due may be, in a crawl that is quick to scan.
const dueAge = 10 * time.Second

type overview struct {
	At time.Time `json:"at"`
	standing
	// Updated is when the CrawlDB last changed.
	Updated          time.Time    `json:"updated,omitzero"`
	Links            int          `json:"links"`
	Segments         int          `json:"segments"`
	UnmergedSegments int          `json:"unmerged_segments"`
	Sync             []syncTarget `json:"sync"`
}

// survey is what a scan of one version finds.
type survey struct {
	status.Census
	status.Outlook
	Pages     int      `json:"pages"`
	Timeline  []moment `json:"timeline"`
	Intervals []span   `json:"intervals"`
	DueWithin []span   `json:"due_within"`
}

// span counts the URLs for which some length of time is at most UpTo seconds,
// and more than that of the span before. The last has no bound.
type span struct {
	UpTo *int64 `json:"up_to_s"`
	URLs int    `json:"urls"`
}

func spans(counts status.Spread) []span {
	all := make([]span, len(counts))
	for i, bound := range status.Spans() {
		all[i].UpTo = new(int64(bound / time.Second))
	}
	for i, n := range counts {
		all[i].URLs = n
	}
	return all
}

func (s *server) readOverview(ctx context.Context, r request) (o overview, err error) {
	if o.standing, err = s.readStanding(ctx, r); err != nil {
		return o, err
	}
	o.Fetch.Queues = o.Fetch.Queues[:min(len(o.Fetch.Queues), 3)]
	o.At, o.Updated = s.Now().UTC(), r.crawlDB.Created
	linkDB, err := o.Damage.LinkDB(s.Store, s.Dir)
	if err != nil {
		return o, err
	}
	o.Links = versioned.Rows(linkDB.Tables[versioned.Main])
	names, err := segdir.Names(s.Store, s.Dir.Segments())
	if err != nil {
		return o, err
	}
	for _, name := range names {
		o.Segments++
		if r.crawlDB.Merged[name] == 0 {
			o.UnmergedSegments++
		}
	}
	synced, err := s.readSync(ctx, r)
	o.Sync = synced.Targets
	return o, err
}

// surveyor remembers each part that it has read, so that a new version costs
// only its new parts. It has no lock: only the request that holds server.scans uses it.
type surveyor struct {
	// counter's idea of now is fixed, at began, so it is replaced once it has expired.
	// expires is zero until it has finished a first count.
	counter        *status.Counter
	began, expires time.Time
	history        history
}

func (v *surveyor) take(ctx context.Context, s *server, crawlDB *versioned.Snapshot, run crawldir.Run) (survey, error) {
	began := s.Now()
	if v.counter == nil || !v.expires.IsZero() && !began.Before(v.expires) {
		v.counter, v.expires = status.NewCounter(s.Store, began, status.DefaultLimit), time.Time{}
		v.began = began
	}
	census, err := v.counter.Count(ctx, crawlDB)
	if err != nil {
		return survey{}, err
	}
	if now := s.Now(); v.expires.IsZero() {
		v.expires = now.Add(max(dueAge, restFactor*now.Sub(began)))
	}
	outlook, err := status.Assess(ctx, s.statusOptions(v.began), crawlDB, run, &census)
	if err != nil {
		return survey{}, err
	}
	result := survey{
		Census: census, Outlook: outlook, Intervals: spans(census.Intervals),
		DueWithin: append([]span{{new(int64(0)), census.Due.Now}}, spans(census.Waits)...),
	}
	for name, n := range census.Statuses {
		if crawldb.Status(name).Live() {
			result.Pages += n
		}
	}
	result.Timeline, err = v.history.timeline(ctx, s.Store, crawlDB)
	return result, err
}
