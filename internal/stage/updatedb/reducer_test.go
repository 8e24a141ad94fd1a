package updatedb

import (
	"path/filepath"
	"testing"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/scope"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/segments"
)

// The rules are tested on one URL, under the default settings. The scope is a.test
// down to depth 5, and b.test/docs/. The stored page is in the segment s1, and s2
// and s3 are being merged.
const (
	page   = "http://a.test/page"
	source = "http://a.test/source"
	day    = 24 * time.Hour
	// blank is the signature of a page without text.
	blank = "7a3edd697cf3f9535310e30cce3262d6"
)

var (
	now     = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	visited = now.Add(-time.Hour)
	earlier = now.Add(-10 * day)
)

type edit = func(*crawldb.Record)

// rule is a case of the table: what the reducer is given, and what it must make of it.
type rule struct {
	// stored changes storedPage. It is nil if the CrawlDB does not have the URL.
	stored edit
	visits [][]visit
	links  []segments.Outlink
	task   task
	// sketches are of the copies, and defines are settings.
	sketches []sketched
	defines  []string

	// want changes the stored record, or else the zero one, into the expected
	// one. It is nil if the CrawlDB must stay as it is.
	want        edit
	log         []dbtables.Change
	tally       Tally
	linksToGone []linkToGone
}

func storedPage() crawldb.Record {
	return crawldb.Record{
		URL: page, Status: crawldb.Fetched, Depth: 2, Score: 1, HTTPStatus: 200,
		FirstFetch: earlier, LastFetch: earlier, LastChange: earlier, LastTry: earlier, Fetches: 1,
		Interval: 10 * day, NextFetch: dueAfter(earlier, 10*day),
		Signature: "one", Segment: "s1", ETag: "tag of one", PeakLinks: 3,
	}
}

func dueAfter(at time.Time, interval time.Duration) time.Time { return at.Add(interval / 100 * 95) }

func asIs(*crawldb.Record) {}

func all(edits ...edit) edit {
	return func(r *crawldb.Record) {
		for _, e := range edits {
			e(r)
		}
	}
}

func unscheduled(r *crawldb.Record) { r.NextFetch, r.Interval = time.Time{}, 0 }

func wentAway(r *crawldb.Record) {
	r.Status, r.Signature, r.NextFetch = crawldb.Gone, "", now.Add(day)
}

// discovered is the record of a new URL.
func discovered(url string, depth int, score float64, via string) edit {
	return func(r *crawldb.Record) {
		*r = crawldb.Record{URL: url, Status: crawldb.Unfetched, Depth: depth, Score: score, Via: via, NextFetch: now}
	}
}

// answered is what any answer does to a record.
func answered(at time.Time, status crawldb.Status, interval time.Duration) edit {
	return func(r *crawldb.Record) {
		r.Status, r.LastTry, r.LastFetch = status, at, at
		r.Interval, r.NextFetch = interval, dueAfter(at, interval)
	}
}

// copied is what a page that came whole does to a record.
func copied(segment, signature string) edit {
	return func(r *crawldb.Record) {
		r.Segment, r.Signature, r.ETag = segment, signature, "tag of "+signature
		r.HTTPStatus, r.PeakLinks = 200, 3
		r.Fetches++
	}
}

func changedAt(at time.Time) edit {
	return func(r *crawldb.Record) {
		r.LastChange = at
		r.Changes++
	}
}

// firstFetched is the record of a new URL that s2 has fetched.
func firstFetched() edit {
	return all(discovered(page, 2, 0, ""), answered(visited, crawldb.Fetched, 30*day), copied("s2", "one"),
		func(r *crawldb.Record) { r.FirstFetch, r.LastChange = visited, visited })
}

// success returns a page's row of crawl_fetch and its row of parse_data.
func success(segment string, at time.Time, signature string, edits ...func(*parsedPage)) []visit {
	parsed := parsedPage{Signature: signature, Kind: "html", Links: 3}
	for _, e := range edits {
		e(&parsed)
	}
	fetched := segments.Fetch{URL: page, Outcome: segments.Success, HTTPStatus: 200, FetchedAt: at, Depth: 2}
	return []visit{
		{Fetch: fetched, Segment: segment, ETag: "tag of " + signature},
		{Fetch: segments.Fetch{URL: page}, Segment: segment, parsed: parsed},
	}
}

// outcome returns the row of a visit that brought no page.
func outcome(row segments.Fetch) [][]visit {
	row.URL, row.FetchedAt, row.Depth = page, visited, 2
	return [][]visit{{{Fetch: row, Segment: "s2"}}}
}

// link returns one link, with defaults for its ends and its segment.
func link(l segments.Outlink) []segments.Outlink {
	l.From, l.Segment = source, "s2"
	if l.To == "" {
		l.To = page
	}
	return []segments.Outlink{l}
}

func logged(change, previous string, status crawldb.Status) []dbtables.Change {
	return []dbtables.Change{{URL: page, Change: change, At: visited, Segment: "s2", Previous: previous, Status: status}}
}

func marked(segment string) map[string]bool { return map[string]bool{segment: true} }

func TestRulesForNewURLs(t *testing.T) {
	added := Tally{Outcomes: 1, Discovered: 1, Changes: display.Counts{"added": 1}}
	check(t, map[string]rule{
		"links add it, at their least depth and with the sum of their scores": {
			links: []segments.Outlink{
				{From: "http://a.test/1", To: page, Segment: "s3", Depth: 1, Score: 0.25},
				{From: "http://a.test/2", To: page, Segment: "s2", Depth: 4, Score: 0.5},
				{From: "http://a.test/3", To: page, Segment: "s2", Depth: 3, Score: 1},
				{From: "http://a.test/4", To: page, Segment: "s2", Score: 8, Rejected: "nofollow"},
			},
			want: discovered(page, 1, 1.75, "http://a.test/2"), tally: Tally{Discovered: 1},
		},
		"a rejected link adds nothing": {links: link(segments.Outlink{Rejected: "filter"})},
		"out of scope": {
			links: link(segments.Outlink{To: "http://b.test/map.xml"}),
			tally: Tally{Dropped: display.Counts{"out of scope": 1}},
		},
		"a sitemap may lie outside the folder in scope": {
			links: link(segments.Outlink{To: "http://b.test/map.xml", Kind: kindSitemap, Depth: 1}),
			want:  discovered("http://b.test/map.xml", 1, 0, source), tally: Tally{Discovered: 1},
		},
		"too deep": {links: link(segments.Outlink{Depth: 6}), tally: Tally{Dropped: display.Counts{"past scope.max_depth": 1}}},
		"--no-additions keeps out a link": {
			links: link(segments.Outlink{Depth: 1}), task: task{NoAdditions: true},
			tally: Tally{Dropped: display.Counts{"--no-additions": 1}},
		},
		"--no-additions keeps out a page": {visits: [][]visit{success("s2", visited, "one")}, task: task{NoAdditions: true}},
		"a sitemap's changefreq is its first interval, within bounds": {
			links: link(segments.Outlink{Depth: 1, ChangeFreq: 365 * day}),
			want:  all(discovered(page, 1, 0, source), func(r *crawldb.Record) { r.Interval = 90 * day }),
			tally: Tally{Discovered: 1},
		},
		"a page that was fetched needs no link": {
			visits: [][]visit{success("s2", visited, "one")},
			want:   firstFetched(), log: logged("added", "", crawldb.Fetched), tally: added,
		},
		"a new parse does not bring back a page that was removed": {
			visits: [][]visit{success("s2", visited, "one")}, task: task{Reparsed: marked("s2")},
		},
		"a new parse gives a new URL its score": {
			links: link(segments.Outlink{Depth: 1, Score: 0.5}), task: task{Reparsed: marked("s2")},
			want: discovered(page, 1, 0.5, source), tally: Tally{Discovered: 1},
		},
		"a landing's links are corrected": {
			links: link(segments.Outlink{Depth: 9, Score: 1}),
			task:  task{Corrections: map[string]map[string]correction{"s2": {source: {Depth: 2, Share: 0.5}}}},
			want:  discovered(page, 2, 0.5, source), tally: Tally{Discovered: 1},
		},
	})
}

func TestRulesForVisits(t *testing.T) {
	one := Tally{Outcomes: 1}
	counted := func(change string) Tally { return Tally{Outcomes: 1, Changes: display.Counts{change: 1}} }
	changed := all(answered(visited, crawldb.Fetched, 8*day), copied("s2", "two"), changedAt(visited))
	retried := func(problem string, status int) edit {
		return func(r *crawldb.Record) {
			r.LastTry, r.Error, r.HTTPStatus, r.Retries = visited, problem, status, 1
			r.NotBefore, r.NextFetch = visited.Add(time.Hour), visited.Add(time.Hour)
		}
	}
	removed := func(status crawldb.Status, code int, location string) edit {
		return all(answered(visited, status, 10*day), func(r *crawldb.Record) {
			r.HTTPStatus, r.Location, r.LastChange = code, location, visited
			r.Signature, r.ETag, r.OffTopic = "", "", 0
		})
	}
	truncated := success("s2", visited, "two")
	truncated[0].Truncated, truncated[0].Note = true, "cut"
	check(t, map[string]rule{
		"the same page lengthens the interval": {
			stored: asIs, visits: [][]visit{success("s2", visited, "one")},
			want: all(answered(visited, crawldb.NotModified, 14*day), copied("s2", "one")), tally: one,
		},
		"a 304 keeps the stored copy": {
			stored: asIs, visits: outcome(segments.Fetch{Outcome: segments.NotModified, HTTPStatus: 304}),
			want:  all(answered(visited, crawldb.NotModified, 14*day), func(r *crawldb.Record) { r.HTTPStatus, r.Fetches = 304, 2 }),
			tally: one,
		},
		"a changed page shortens the interval": {
			stored: asIs, visits: [][]visit{success("s2", visited, "two")},
			want: changed, log: logged("changed", "s1", crawldb.Fetched), tally: counted("changed"),
		},
		"a changed feed is logged, but not counted as a page": {
			stored: asIs, visits: [][]visit{success("s2", visited, "two", func(p *parsedPage) { p.Kind = "feed" })},
			want:  all(changed, answered(visited, crawldb.Fetched, 2*day), func(r *crawldb.Record) { r.Kind = "feed" }),
			log:   []dbtables.Change{{URL: page, Change: "changed", At: visited, Segment: "s2", Previous: "s1", Status: crawldb.Fetched, Kind: "feed"}},
			tally: one,
		},
		"a truncated page is counted": {
			stored: asIs, visits: [][]visit{truncated},
			want:  all(changed, func(r *crawldb.Record) { r.Truncated, r.Note = true, "cut" }),
			log:   logged("changed", "s1", crawldb.Fetched),
			tally: Tally{Outcomes: 1, Truncated: 1, Changes: display.Counts{"changed": 1}},
		},
		"a page that is gone is removed": {
			stored: func(r *crawldb.Record) { r.OffTopic = 1 }, visits: outcome(segments.Fetch{Outcome: segments.Gone, HTTPStatus: 404}),
			want: removed(crawldb.Gone, 404, ""), log: logged("removed", "s1", crawldb.Gone), tally: counted("removed"),
		},
		"a page that now redirects is removed": {
			stored: asIs, visits: outcome(segments.Fetch{Outcome: segments.RedirPerm, HTTPStatus: 301, Location: source}),
			want: removed(crawldb.RedirPerm, 301, source), log: logged("removed", "s1", crawldb.RedirPerm), tally: counted("removed"),
		},
		"a failure keeps the page, and is retried": {
			stored: asIs, visits: outcome(segments.Fetch{Outcome: segments.Failed, HTTPStatus: 500, Error: "http 500"}),
			want: retried("http 500", 500), tally: one,
		},
		"an empty page in place of text is a failure": {
			stored: asIs, visits: [][]visit{success("s2", visited, blank, func(p *parsedPage) { p.Links = 0 })},
			want:  retried("empty: the page has no text and no links, where it had text before", 200),
			tally: Tally{Outcomes: 1, Refused: display.Counts{"empty": 1}},
		},
		"a page without text that has links is a change": {
			stored: asIs, visits: [][]visit{success("s2", visited, blank)},
			want: all(answered(visited, crawldb.Fetched, 8*day), copied("s2", blank), changedAt(visited)),
			log:  logged("changed", "s1", crawldb.Fetched), tally: counted("changed"),
		},
		"an answer during an outage is retried soon, even if the page was not due": {
			stored: func(r *crawldb.Record) { r.NextFetch = now.Add(day) },
			visits: outcome(segments.Fetch{Outcome: segments.Deferred, Error: "outage: 404", NotBefore: now}),
			want: func(r *crawldb.Record) {
				r.LastTry, r.Error, r.NotBefore, r.NextFetch = visited, "outage: 404", now, now
			},
			tally: one,
		},
		"visits count in the order of their times, not of their segments": {
			stored: asIs, visits: [][]visit{success("s2", now, "two"), success("s3", visited, "two")},
			want:  all(copied("s3", "two"), changedAt(visited), copied("s2", "two"), answered(now, crawldb.NotModified, 8*day*14/10)),
			log:   []dbtables.Change{{URL: page, Change: "changed", At: visited, Segment: "s3", Previous: "s1", Status: crawldb.Fetched}},
			tally: Tally{Outcomes: 2, Changes: display.Counts{"changed": 1}},
		},
		"an older visit changes nothing": {stored: asIs, visits: [][]visit{success("s0", earlier.Add(-day), "zero")}},
		"a new parse with other text is logged, and leaves the interval": {
			stored: asIs, task: task{Reparsed: marked("s1")},
			visits: [][]visit{success("s1", earlier, "two", func(p *parsedPage) { p.OffTopic = 1 })},
			want:   func(r *crawldb.Record) { r.Signature, r.OffTopic, r.LastChange = "two", 1, now },
			log:    []dbtables.Change{{URL: page, Change: "changed", Reason: "reparsed", At: now, Segment: "s1", Previous: "s1", Status: crawldb.Fetched}},
			tally:  Tally{Changes: display.Counts{"changed": 1}},
		},
		"a success without its parse is ignored": {stored: asIs, visits: [][]visit{success("s2", visited, "two")[:1]}},
		"a parse without its outcome is ignored": {stored: asIs, visits: [][]visit{success("s2", visited, "two")[1:]}},
	})
}

func TestRulesForLinksToStoredURLs(t *testing.T) {
	notDue := func(r *crawldb.Record) { r.NextFetch = now.Add(day) }
	check(t, map[string]rule{
		"a link adds its score, and may lower the depth": {
			stored: asIs, links: link(segments.Outlink{Depth: 1, Score: 0.5}),
			want: func(r *crawldb.Record) { r.Depth, r.Score = 1, 1.5 },
		},
		"a deeper link without a score changes nothing": {stored: asIs, links: link(segments.Outlink{Depth: 3})},
		"a new parse gives no score twice": {
			stored: asIs, links: link(segments.Outlink{Depth: 3, Score: 0.5}), task: task{Reparsed: marked("s2")},
		},
		"the highest priority is kept": {
			stored: func(r *crawldb.Record) { r.Priority = new(0.25) }, links: link(segments.Outlink{Depth: 3, Priority: new(0.5)}),
			want: func(r *crawldb.Record) { r.Priority = new(0.5) },
		},
		"a shorter detour makes an off-topic page due, without its validators": {
			stored: func(r *crawldb.Record) { r.Detour, r.OffTopic = 2, 3 }, links: link(segments.Outlink{Depth: 3, Detour: 1}),
			want: func(r *crawldb.Record) { r.Detour, r.OffTopic, r.ETag, r.NextFetch = 1, 2, "", earlier },
		},
		"a seed's redirect makes it a seed": {
			stored: asIs, links: link(segments.Outlink{Kind: kindSeed, Rule: "domain 4"}),
			want: func(r *crawldb.Record) { r.Depth, r.Scope, r.MaxDepth = 0, "domain", new(4) },
		},
		"a later date in a sitemap brings it forward": {
			stored: notDue, links: link(segments.Outlink{Depth: 3, Modified: visited}),
			want: func(r *crawldb.Record) { r.NextFetch = visited },
		},
		"but not to within schedule.min of its last fetch": {
			stored: notDue, links: link(segments.Outlink{Depth: 3, Modified: earlier.Add(time.Second)}),
			want: func(r *crawldb.Record) { r.NextFetch = earlier.Add(time.Minute) },
		},
		"nor while it waits for a retry": {
			stored: all(notDue, func(r *crawldb.Record) { r.NotBefore = r.NextFetch }),
			links:  link(segments.Outlink{Depth: 3, Modified: visited}),
		},
		"an earlier date changes nothing": {stored: notDue, links: link(segments.Outlink{Depth: 3, Modified: earlier.Add(-day)})},
		"a link to a URL that is gone is kept for revive": {
			stored: wentAway, links: link(segments.Outlink{Depth: 3}), linksToGone: []linkToGone{{From: source, To: page}},
		},
		"but not from a new parse": {stored: wentAway, links: link(segments.Outlink{Depth: 3}), task: task{Reparsed: marked("s2")}},
	})
}

func TestRulesForHarvests(t *testing.T) {
	harvest := task{Harvests: marked("s2")}
	added := Tally{Outcomes: 1, Discovered: 1, Changes: display.Counts{"added": 1}}
	check(t, map[string]rule{
		"a page that only a harvest fetched never falls due": {
			visits: [][]visit{success("s2", visited, "one")}, task: harvest,
			want: all(firstFetched(), unscheduled), log: logged("added", "", crawldb.Fetched), tally: added,
		},
		"nor after its next fetch": {
			stored: unscheduled, visits: [][]visit{success("s2", visited, "one")}, task: harvest,
			want:  all(answered(visited, crawldb.NotModified, 0), copied("s2", "one"), unscheduled),
			tally: Tally{Outcomes: 1},
		},
		"a link in scope makes it due, without its validators": {
			stored: unscheduled, links: link(segments.Outlink{Depth: 3}),
			want: func(r *crawldb.Record) { r.NextFetch, r.ETag = earlier, "" },
		},
		"a link out of scope does not": {stored: unscheduled, links: link(segments.Outlink{Depth: 6})},
		"a crawl's page stays on its schedule": {
			stored: asIs, visits: [][]visit{success("s2", visited, "one")}, task: harvest,
			want: all(answered(visited, crawldb.NotModified, 14*day), copied("s2", "one")), tally: Tally{Outcomes: 1},
		},
	})
}

func check(t *testing.T, rules map[string]rule) {
	dir := t.TempDir()
	w := dbtables.Scope().NewWriter(storage.Disk{}, dir)
	must(t, w.Add(&scope.Rule{Pattern: "host://a.test/", MaxDepth: new(5), Seeds: 1}))
	must(t, w.Add(&scope.Rule{Pattern: "prefix://b.test/docs/", Seeds: 1}))
	inScope, err := w.Finish()
	must(t, err)
	for name, c := range rules {
		t.Run(name, func(t *testing.T) {
			c.task.Scope = inScope
			settings, err := conf.Load("", c.defines)
			must(t, err)
			c.run(t, stage.Env{Store: storage.Disk{}, Settings: settings})
		})
	}
}

// run gives the reducer its inputs as sorted runs, as a task does.
func (c rule) run(t *testing.T, env stage.Env) {
	c.task.Now, c.task.Dir, c.task.Scratch = now, t.TempDir(), t.TempDir()
	for _, rows := range c.visits {
		c.task.Visits = append(c.task.Visits, writeRun(t, visitSchema(), rows))
	}
	c.task.Links = []string{writeRun(t, linkSchema(), c.links)}
	c.task.Sketches = []string{writeRun(t, sketchedSchema(), c.sketches)}
	rd, err := openReducer(env, c.task)
	must(t, err)
	defer rd.close()

	var before crawldb.Record
	if c.stored != nil {
		before = storedPage()
		c.stored(&before)
	}
	got, action := before, versioned.Keep
	if key, ok := rd.Next(); ok {
		action, err = rd.Edit(key, &got, c.stored != nil)
		must(t, err)
	}
	must(t, rd.Err())
	if key, more := rd.Next(); more {
		t.Errorf("rows of %s are left", key.URL)
	}

	want, wantAction := before, versioned.Keep
	if c.want != nil {
		c.want(&want)
		wantAction = versioned.Put
	}
	assert.Equal(t, "action", action, wantAction)
	assert.Equal(t, "record", got, want)
	assert.Equal(t, "tally", rd.tally, c.tally)
	log, err := rd.log.Finish()
	must(t, err)
	assert.Equal(t, "change log", readAll(t, dbtables.Changes().Schema, versioned.Paths(log)), c.log)
	runs, err := rd.linksToGone.Finish()
	must(t, err)
	assert.Equal(t, "links to what is gone", readAll(t, linkToGoneSchema(bySource), runs), c.linksToGone)
}

// The compiler cannot check the names of columns, and a wrong one reads as NULL.
func TestVisitsHaveTheColumnsOfASegment(t *testing.T) {
	stored := map[string]string{}
	for _, c := range table.Of[segments.ParseData]().Columns {
		stored[c.Name()] = c.Node().Type().String()
	}
	for _, c := range parsedPageSchema().Columns {
		assert.Equal(t, "type of "+c.Name()+" in parse_data", c.Node().Type().String(), stored[c.Name()])
	}
	seen := map[string]bool{}
	for _, c := range visitSchema().Columns {
		if seen[c.Name()] {
			t.Errorf("a visit has two columns named %s", c.Name())
		}
		seen[c.Name()] = true
	}
}

func writeRun[T any](t *testing.T, schema table.Schema[T], rows []T) string {
	name := filepath.Join(t.TempDir(), "run.parquet")
	must(t, extsort.Write(storage.Disk{}, name, schema, table.Snappy, rows))
	return name
}

func readAll[T any](t *testing.T, schema table.Schema[T], names []string) (rows []T) {
	for row, err := range table.Scan(storage.Disk{}, schema, names...) {
		must(t, err)
		rows = append(rows, *row)
	}
	return rows
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
