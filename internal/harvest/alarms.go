package harvest

import (
	"cmp"
	"context"
	"fmt"

	"example.com/trawl/internal/crawldir/alarm"
	"example.com/trawl/internal/crawldir/trouble"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/url/urlkey"
)

// alarms returns one for what the report lists as unfinished or short, one for what is in doubt,
// and one for each host of the unfinished pages that is in trouble.
func (d *driver) alarms(ctx context.Context, crawlDB *versioned.Snapshot) (alarm.List, error) {
	r := &d.report
	var own alarm.List
	if n := r.Keywords.Doubtful; n > 0 {
		message := fmt.Sprintf("the job %s has %s whose end is in doubt (%s)", r.Job, display.Plural(n, "keyword"), r.Doubtful[0].Problem)
		own = append(own, alarm.Alarm{Kind: alarm.Unfinished, Count: n, Message: message})
	}
	shortfall := trouble.Shortfall{
		Job:      r.Job,
		Keywords: r.Keywords.Unfinished + r.Keywords.Short,
		Details:  r.Details.Unfinished + r.Files.Unfinished,
	}
	for _, short := range r.Short {
		shortfall.Problem = cmp.Or(shortfall.Problem, short.Problem)
	}
	var hosts urlkey.Set
	for _, left := range r.Unfinished {
		shortfall.Problem = cmp.Or(shortfall.Problem, left.Error)
		hosts.Add(urlkey.Host(left.URL))
	}
	hosts.Seal()
	undone, raised := shortfall.Alarm()
	if !raised {
		return own, nil
	}
	found, err := trouble.Survey(ctx, trouble.Options{Store: d.Store, CrawlDB: crawlDB, Now: d.Now(), Harvests: true, Hosts: &hosts})
	if err != nil {
		return nil, err
	}
	found.Alarms.Add(undone)
	return append(found.Alarms.List(), own...), nil
}
