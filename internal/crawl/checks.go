package crawl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/db"
	"example.com/trawl/internal/folder"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/storage"
	"example.com/trawl/internal/table"
	"example.com/trawl/internal/versioned"
)

func (d *driver) readLastRun() (err error) {
	if d.last, err = d.Dir.LastRun(d.Store); storage.IsDamaged(err) {
		d.Note(err.Error()) // a crawl can do without it
		return nil
	}
	return err
}

// recordRun says how the settings differ from the last run's, and records these.
func (d *driver) recordRun() (folder.Run, error) {
	last := d.last
	run := folder.Run{Started: d.start.UTC(), Settings: d.Settings.Values(), AddDays: d.Ahead.Hours() / 24}
	maps.DeleteFunc(run.Settings, func(key, _ string) bool { return strings.HasPrefix(key, "scope.") })
	if last.Settings != nil {
		if last.CutShort() {
			run.Started = last.Started
		}
		// --add-days would make due again what the run that was cut short has fetched.
		if last.CutShort() && run.AddDays > 0 && run.AddDays == last.AddDays && last.Started.Before(d.start) {
			d.asOf = last.Started
		}
		if changed := differences(last.Settings, run.Settings); len(changed) > 0 {
			d.Note("settings differ from the last run's: " + strings.Join(changed, "; "))
		}
	}
	return run, d.Dir.SaveRun(d.Store, run)
}

func differences(old, now map[string]string) []string {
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

func hadPage(snapshot *versioned.Snapshot) bool {
	return versioned.Rows(snapshot.Tables[db.Changes().Folder]) > 0
}

// checkSeeds fails a crawl that has tried its seeds and has never had a page.
func (d *driver) checkSeeds() error {
	snapshot, err := d.Dir.Open(d.Store)
	if err != nil || hadPage(snapshot) || d.report.Untried > 0 {
		return err
	}
	var worst crawldb.Record
	tried := 0
	schema := db.URLs().Schema.Only("url", "status", "http_status", "error", "location")
	for r, err := range table.Scan(d.Store, schema, versioned.Paths(snapshot.Tables[versioned.Main])...) {
		if err != nil {
			return err
		}
		if tried++; tried == 1 || worst.Error == "" && worst.Location != "" {
			worst = *r
		}
	}
	if tried == 0 {
		return nil
	}
	cause, remedy := cmp.Or(worst.Error, fmt.Sprintf("http %d", worst.HTTPStatus)), "check the URL and that the site is up, then run this again"
	switch {
	case worst.Status == crawldb.Denied && strings.HasPrefix(cause, "robots.txt"):
		remedy = "the site does not allow this; if it is your own, run this again with -D robots.obey=false"
	case worst.Status == crawldb.Denied:
		remedy = "give that URL as a seed, or run this again with -D fetch.allow_private=true"
	case worst.Location != "":
		cause, remedy = fmt.Sprintf("%s, to %s", cause, worst.Location), "give a seed that leads to a page"
	}
	if tried > 1 {
		cause += fmt.Sprintf(" (one of %s)", stage.Plural(tried, "URL"))
	}
	return fmt.Errorf("no seed could be fetched: %s: %s; %s", worst.URL, cause, remedy)
}
