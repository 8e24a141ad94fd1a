package serve

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir/alarm"
	"example.com/trawl/internal/crawldir/fetchstatus"
	"example.com/trawl/internal/inspect/status"
)

// maxReasons bounds the values of the reason label. The rest count as "other".
const maxReasons = 20

// exposition is a document in Prometheus's text format. All its metrics are
// gauges, since a rollback or a new round can lower any of them.
type exposition struct {
	bytes.Buffer
}

// gauge writes a metric that has no label.
func (e *exposition) gauge(name, help string, value float64) {
	e.head(name, help)
	fmt.Fprintf(e, "trawl_%s %s\n", name, strconv.FormatFloat(value, 'f', -1, 64))
}

// labelled starts a metric that has one label, and returns what adds its samples.
func (e *exposition) labelled(name, label, help string) func(value string, n int) {
	e.head(name, help)
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	return func(value string, n int) {
		fmt.Fprintf(e, "trawl_%s{%s=\"%s\"} %d\n", name, label, escaper.Replace(strings.ToValidUTF8(value, "\uFFFD")), n)
	}
}

func (e *exposition) head(name, help string) {
	fmt.Fprintf(e, "# HELP trawl_%s %s\n# TYPE trawl_%[1]s gauge\n", name, help)
}

// timestamp leaves out a time that is unknown.
func (e *exposition) timestamp(name, help string, t time.Time) {
	if !t.IsZero() {
		e.gauge(name+"_timestamp_seconds", help, float64(t.Unix()))
	}
}

func (s *server) metrics(w http.ResponseWriter, r *http.Request) {
	o, err := answer(s, r, s.readOverview)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	send(w, http.StatusOK, "text/plain; version=0.0.4; charset=utf-8", o.metrics())
}

func (o overview) metrics() []byte {
	var e exposition
	e.state(o.standing)
	e.crawlDB(o)
	e.fetch(o.Fetch.Round)
	e.sync(o.Sync)
	return e.Bytes()
}

func (e *exposition) state(now standing) {
	add := e.labelled("state", "state", "1 for the state that the crawl is in, and 0 for the others.")
	for _, name := range status.States() {
		add(name, oneIf(name == now.State.Name))
	}
	add = e.labelled("running", "stage", "1 for the stage that is running, or for the command if it has none.")
	if now.State.Name == status.Running {
		add(cmp.Or(now.State.Stage, now.State.Command), 1)
	}
	add = e.labelled("alarms", "kind", "Alarms that stand now.")
	for _, kind := range alarm.Kinds() {
		n := 0
		for _, a := range now.Alarms {
			n += oneIf(a.Kind == kind)
		}
		add(string(kind), n)
	}
	e.gauge("damaged_segments", "Segments whose description cannot be read.", float64(now.damagedSegments))
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (e *exposition) crawlDB(o overview) {
	add := e.labelled("urls", "status", "URLs in the CrawlDB.")
	for _, name := range statuses() {
		add(string(name), o.Statuses[string(name)])
	}
	add = e.labelled("problem_urls", "reason", "URLs whose latest try went wrong.")
	other := 0
	for i, reason := range o.Reasons.Reasons() {
		if i < maxReasons && reason != "other" {
			add(reason, o.Reasons[reason])
		} else {
			other += o.Reasons[reason]
		}
	}
	add("other", other)
	add = e.labelled("due_urls", "when", "URLs by the first span by whose end they are due.")
	add("now", o.Due.Now)
	add("hour", o.Due.Hour)
	add("day", o.Due.Day)
	add("week", o.Due.Week)
	add("later", o.Due.Later)
	e.gauge("held_back_urls", "URLs that would be due, but for --lean.", float64(o.HeldBack.Total()))
	e.gauge("pages", "URLs that are fetched and still there.", float64(o.Pages))
	e.gauge("hosts", "Hosts in the CrawlDB.", float64(o.Hosts))
	e.gauge("links", "Links in the LinkDB.", float64(o.Links))
	add = e.labelled("segments", "state", "Segments in the crawl folder.")
	add("merged", o.Segments-o.UnmergedSegments)
	add("unmerged", o.UnmergedSegments)
	e.gauge("crawldb_version", "The current version of the CrawlDB, or 0.", float64(o.Version))
	e.timestamp("crawldb_updated", "When the current version was made.", o.Updated)
	e.timestamp("crawl_started", "When the latest trawl crawl began.", o.CrawlStarted)
	e.timestamp("crawl_ended", "When the latest trawl crawl ended, if it has.", o.CrawlEnded)
}

func (e *exposition) fetch(f fetchstatus.Round) {
	add := e.labelled("fetch_workers", "state", "Partitions being fetched.")
	add("live", f.Workers)
	add("stale", f.StaleWorkers)
	add = e.labelled("fetch_urls", "state", "URLs of the round being fetched.")
	add("done", f.Done)
	add("deferred", f.Deferred)
	add("left", f.Left)
	add = e.labelled("fetch_queues", "state", "Hosts of the round, by what they wait for.")
	for _, state := range fetchstatus.States() {
		add(state, f.States[state])
	}
	e.gauge("fetch_seconds_left", "How long the slowest host of the round will take at least.", f.SecondsLeft)
	e.gauge("fetch_errors", "URLs that the round has failed on or put off.", float64(f.Errors))
	e.gauge("fetch_bytes", "Decoded bytes that the round has received.", float64(f.Bytes))
	e.gauge("fetch_threads", "Requests that may be in flight.", float64(f.Threads))
	e.gauge("fetch_active_requests", "Requests in flight.", float64(f.Active))
	e.gauge("fetch_hosts", "Hosts with URLs left in the round.", float64(f.Hosts))
	e.gauge("fetch_urls_per_second", "URLs done per second, over the last five seconds.", f.Rate)
}

func (e *exposition) sync(targets []syncTarget) {
	add := e.labelled("sync_versions_behind", "target", "Versions of the CrawlDB since a target was up to date.")
	for _, t := range targets {
		add(t.Name(), t.VersionsBehind)
	}
	add = e.labelled("sync_lag_seconds", "target", "The time since a target that is behind was up to date.")
	for _, t := range targets {
		add(t.Name(), int(t.LagSeconds))
	}
	add = e.labelled("sync_unfinished", "target", "1 if the latest sync of a target has not come to its end.")
	for _, t := range targets {
		add(t.Name(), oneIf(t.Unfinished))
	}
}
