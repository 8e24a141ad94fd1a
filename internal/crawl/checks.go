package crawl

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"example.com/trawl/conf"
	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/crawldir/lookup"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/url/urlkey"
)

func (d *driver) readLastRun() (err error) {
	d.last, err = d.Dir.LastRun(d.Store)
	if storage.IsDamaged(err) {
		d.Note(err.Error()) // a crawl can do without it
		return nil
	}
	if d.last.InFuture(d.Start) {
		d.Note(fmt.Sprintf("the last crawl is dated %s, in the future; check this machine's clock, which is taken to be right", display.Time(d.last.Started)))
		d.last = crawldir.Run{Settings: d.last.Settings} // so that this run does not go on with it
	}
	return err
}

// recordRun says how the settings differ from the last run's, and records these.
func (d *driver) recordRun() (crawldir.Run, error) {
	last := d.last
	run := crawldir.Run{Started: d.Start.UTC(), Settings: d.Settings.Values(), AddDays: d.Ahead.Hours() / 24, AllSince: d.allSince()}
	maps.DeleteFunc(run.Settings, func(key, _ string) bool { return strings.HasPrefix(key, "scope.") })
	run.Settings["plugins"] = cmp.Or(d.Plugins.Names(), "none")
	if last.Settings != nil {
		if last.CutShort() && last.Started.Before(d.Start) {
			run.Started = last.Started
		}
		// --add-days would make due again what the run that was cut short has fetched.
		if last.CutShort() && run.AddDays > 0 && run.AddDays == last.AddDays && last.Started.Before(d.Start) {
			d.AsOf = last.Started
		}
		if changed := differences(last.Settings, run.Settings); len(changed) > 0 {
			d.Note("settings differ from the last run's: " + strings.Join(changed, "; "))
		}
	}
	run.Earlier = last.SpansBefore(run.Started)
	return run, d.Dir.SaveRun(d.Store, run)
}

func differences(old, now map[string]string) []string {
	// A key that the last run's release lacked is no change.
	defaults := conf.Default().Values()
	defaults["plugins"] = "none"
	maps.Copy(defaults, old)
	maps.DeleteFunc(defaults, func(key, _ string) bool { return strings.HasPrefix(key, "scope.") })
	old = defaults
	keys := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now)))
	slices.Sort(keys)
	var changed []string
	for _, key := range slices.Compact(keys) {
		if old[key] != now[key] {
			changed = append(changed, fmt.Sprintf("%s was %s, is %s", key, cmp.Or(old[key], "unset"), cmp.Or(now[key], "unset")))
		}
	}
	return changed
}

// hadPage reports whether the crawl has ever stored more than sitemaps and feeds.
func (d *driver) hadPage(snapshot *versioned.Snapshot) (bool, error) {
	log := dbtables.Changes()
	for change, err := range table.Scan(d.Store, log.Schema.Only("url", "kind"), versioned.Paths(snapshot.Tables[log.Folder])...) {
		if err != nil || change.Kind == "" {
			return err == nil, err
		}
	}
	return false, nil
}

// seedFate is what has come of the seeds and of the URLs that they redirect to.
type seedFate struct {
	// fetched says that one of them has been stored. The other fields are then not set.
	fetched        bool
	tried, untried int
	// worst is the one that best shows the cause.
	worst crawldb.Record
}

func (d *driver) seedFate(snapshot *versioned.Snapshot) (seedFate, error) {
	var fate seedFate
	parts := slices.DeleteFunc(slices.Clone(snapshot.Tables[versioned.Main]), func(p versioned.Part) bool { return p.Stats.MinDepth > 0 })
	schema := dbtables.URLs().Schema.Only("url", "status", "depth", "first_fetch", "last_try", "http_status", "error", "location")
	for r, err := range table.Scan(d.Store, schema, versioned.Paths(parts)...) {
		switch {
		case err != nil:
			return fate, err
		case r.Depth > 0:
		case !r.FirstFetch.IsZero():
			return seedFate{fetched: true}, nil
		case r.LastTry.IsZero():
			fate.untried++
		default:
			fate.tried++
			if fate.tried == 1 || fate.worst.Error == "" && fate.worst.Location != "" {
				fate.worst = *r
			}
		}
	}
	return fate, nil
}

// checkSeeds fails a new crawl that has tried its seeds and could fetch none.
func (d *driver) checkSeeds() error {
	if d.Established {
		return nil
	}
	snapshot, err := d.Dir.Open(d.Store)
	if err != nil {
		return err
	}
	fate, err := d.seedFate(snapshot)
	if err != nil || fate.fetched || fate.untried > 0 || fate.tried == 0 {
		return err
	}
	worst, tried := fate.worst, fate.tried
	cause, remedy := cmp.Or(worst.Error, fmt.Sprintf("http %d", worst.HTTPStatus)), "check the URL and that the site is up, then run this again"
	denied := worst.Status == crawldb.Denied && worst.NotBefore.IsZero() // else its latest try went wrong in another way
	switch {
	case denied && strings.HasPrefix(cause, "robots.txt"):
		state, err := lookup.Get(d.Store, snapshot, dbtables.Hosts(), urlkey.Origin(worst.URL))
		if err != nil {
			return err
		}
		if state != nil && !state.RobotsAt.IsZero() && !state.RobotsAt.After(worst.LastTry) {
			cause += ", in " + hosts.RobotsCopy(state.RobotsAt)
		}
		remedy = "the site does not allow this; if it is your own, run this again with -D robots.obey=false"
	case denied:
		remedy = "give that URL as a seed, or run this again with -D fetch.allow_private=true"
	case strings.Contains(cause, "challenge: "):
		remedy = "the site turns crawlers away; ask its owner to let this one in"
	case worst.HTTPStatus == http.StatusUnauthorized:
		remedy = "the site wants a login, which goes in its [hosts] table and not in the URL; add it to trawl.toml and run this again"
	case worst.Location != "":
		cause, remedy = fmt.Sprintf("%s, to %s", cause, worst.Location), "give a seed that leads to a page"
	}
	if tried > 1 {
		cause += fmt.Sprintf(" (one of %s)", display.Plural(tried, "URL"))
	}
	return fmt.Errorf("no seed could be fetched: %s: %s; %s", worst.URL, cause, remedy)
}
