package inject

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/text/display"
)

const day = 24 * time.Hour

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// fixture is a CrawlDB that does not exist yet, and the notes about it.
type fixture struct {
	t     *testing.T
	dir   string
	notes []string
}

func newFixture(t *testing.T) *fixture {
	return &fixture{t: t, dir: filepath.Join(t.TempDir(), "crawl", "crawldb")}
}

// options read some seeds from stdin.
func (f *fixture) options(seeds string, defines ...string) Options {
	settings, err := conf.Load("", defines)
	if err != nil {
		f.t.Fatal(err)
	}
	env := stage.Env{
		Store: storage.Disk{}, Settings: settings,
		Now:  func() time.Time { return now },
		Note: func(note string) { f.notes = append(f.notes, note) },
	}
	return Options{Env: env, CrawlDB: f.dir, Paths: []string{"-"}, Stdin: strings.NewReader(seeds)}
}

func (f *fixture) run(opts Options) Report {
	f.t.Helper()
	report, err := Run(f.t.Context(), opts)
	if err != nil {
		f.t.Fatal(err)
	}
	return report
}

func rowsOf[T any](f *fixture, of versioned.Table[T]) (rows []T) {
	db, err := versioned.Open(storage.Disk{}, f.dir, versioned.CrawlDB)
	if err != nil {
		f.t.Fatal(err)
	}
	for row, err := range table.Scan(storage.Disk{}, of.Schema, versioned.Paths(db.Tables[of.Folder])...) {
		if err != nil {
			f.t.Fatal(err)
		}
		rows = append(rows, *row)
	}
	return rows
}

// scope returns the number of seeds for each pattern of the scope.
func (f *fixture) scope() map[string]int {
	seeds := map[string]int{}
	for _, rule := range rowsOf(f, dbtables.Scope()) {
		seeds[rule.Pattern] += rule.Seeds
	}
	return seeds
}

func TestSeedsBecomeRecordsScopeAndHosts(t *testing.T) {
	const seeds = "http://b.test/x\tnutch.score=2.5\tnutch.fetchInterval.fixed=3600\ttopic=birds\n" +
		"HTTP://A.test\n" +
		"http://b.test/x\tnutch.score=9\n"
	f := newFixture(t)
	repeated := display.Counts{"repeated": 1}
	assert.Equal(t, "report", f.run(f.options(seeds, "scope.max_depth=3")), Report{Added: 2, Total: 2, Dropped: repeated})
	records := []crawldb.Record{
		{URL: "http://a.test/", Status: crawldb.Unfetched, Score: 1, NextFetch: now, Scope: "host", MaxDepth: new(3)},
		{
			URL: "http://b.test/x", Status: crawldb.Unfetched, Score: 2.5, NextFetch: now, Scope: "host", MaxDepth: new(3),
			Interval: time.Hour, Fixed: true, Metadata: map[string]string{"topic": "birds"},
		},
	}
	assert.Equal(t, "records", rowsOf(f, dbtables.URLs()), records)
	exempt := map[string]bool{}
	for _, state := range rowsOf(f, dbtables.Hosts()) {
		exempt[state.Origin] = state.Seed
	}
	assert.Equal(t, "origins of seeds", exempt, map[string]bool{"http://a.test/": true, "https://a.test/": true, "http://b.test/": true, "https://b.test/": true})

	assert.Equal(t, "second report", f.run(f.options(seeds, "scope.max_depth=3")), Report{Known: 2, Total: 2, Dropped: repeated})
	assert.Equal(t, "records after a second run", rowsOf(f, dbtables.URLs()), records)
	assert.Equal(t, "scope", f.scope(), map[string]int{"host://a.test/": 1, "host://b.test/": 1})
}

func TestASeedKeepsItsScopeUntilItIsUpdated(t *testing.T) {
	const seed = "http://a.test/docs/\n"
	f := newFixture(t)
	f.run(f.options(seed))
	assert.Equal(t, "report", f.run(f.options(seed, "scope.mode=prefix")), Report{Known: 1, OtherScope: 1, Total: 1})
	assert.Equal(t, "scope", f.scope(), map[string]int{"host://a.test/": 1})
	if len(f.notes) != 1 || !strings.Contains(f.notes[0], "inject --update") {
		t.Errorf("the notes do not name the remedy: %q", f.notes)
	}

	opts := f.options(seed, "scope.mode=prefix")
	opts.Update = true
	assert.Equal(t, "report of --update", f.run(opts), Report{Updated: 1, Total: 1})
	assert.Equal(t, "scope after --update", f.scope(), map[string]int{"prefix://a.test/docs/": 1})
}

func TestSeedsSortedElsewhereGiveTheSameCrawlDB(t *testing.T) {
	const seeds = "http://b.test/\tk=v\nhttp://a.test/\nhttp://a.test/logo.png\n"
	direct, indirect := newFixture(t), newFixture(t)
	want := direct.run(direct.options(seeds))
	assert.Equal(t, "seeds dropped", want.Dropped.Total(), 1)

	sorted, err := Sort(t.Context(), indirect.options(seeds), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	opts := indirect.options("")
	opts.Sorted = sorted
	assert.Equal(t, "report", indirect.run(opts), want)
	assert.Equal(t, "records", rowsOf(indirect, dbtables.URLs()), rowsOf(direct, dbtables.URLs()))
}

func TestAMistakeInTheArgumentsCreatesNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "seeds.txt")
	if err := os.WriteFile(file, []byte("http://a.test/\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, c := range map[string]struct{ paths, urls []string }{
		"does not exist": {paths: []string{file + ".missing"}},
		"a URL stands where a seed file is expected": {paths: []string{"http://a.test/"}},
		"is a file; give it as --seeds":              {urls: []string{file}},
	} {
		f := newFixture(t)
		opts := f.options("")
		opts.Paths, opts.URLs = c.paths, c.urls
		if _, err := Run(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := os.Stat(f.dir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: the CrawlDB's folder was made", want)
		}
	}
}

func TestNoUsableSeedIsAnError(t *testing.T) {
	f := newFixture(t)
	_, err := Run(t.Context(), f.options("# a comment\nhttp://a.test/logo.png\n"))
	if err == nil || !strings.Contains(err.Error(), "no usable seed; dropped: 1") {
		t.Errorf("got %v", err)
	}
	if len(f.notes) != 1 || !strings.Contains(f.notes[0], ":2: http://a.test/logo.png is left out by") {
		t.Errorf("the notes do not name the line: %q", f.notes)
	}
}

func TestAnIdleStdinCanBeInterrupted(t *testing.T) {
	idle, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = w.Write([]byte("h")) // it returns once the reading has begun
		cancel()
	}()
	if _, err := io.ReadAll(&interruptible{ctx: ctx, from: idle}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRulesForAKnownURL(t *testing.T) {
	type edit = func(*crawldb.Record)
	last := now.Add(-10 * day)
	line := seed{URL: "http://a.test/", Score: new(5.0), Interval: day, Metadata: map[string]string{"b": "new", "c": "new"}}
	overlaid := func(r *crawldb.Record) {
		r.Score, r.Interval, r.NextFetch = 5, day, last.Add(day)
		r.Metadata = map[string]string{"a": "old", "b": "new", "c": "new"}
	}
	neverAnswered := func(r *crawldb.Record) { r.LastFetch, r.NotBefore = time.Time{}, r.NextFetch }
	dueAtOnce := func(r *crawldb.Record) { r.NextFetch, r.NotBefore = last, time.Time{} }
	for name, c := range map[string]struct {
		task task
		// stored changes a seed that was fetched, and want the result of that.
		stored, want edit
	}{
		"a seed stays as it is":            {},
		"--update takes the seed's values": {task: task{Update: true}, want: overlaid},
		"--overwrite keeps only the rank": {task: task{Overwrite: true}, want: func(r *crawldb.Record) {
			*r = crawldb.Record{
				URL: line.URL, Status: crawldb.Unfetched, Score: 5, NextFetch: now, Interval: day,
				Metadata: line.Metadata, Scope: "host", Rank: r.Rank,
			}
		}},
		"a discovered URL becomes a seed": {
			stored: func(r *crawldb.Record) { r.Scope, r.Depth, r.Detour = "", 3, 1 },
			want: func(r *crawldb.Record) {
				overlaid(r)
				r.Scope, r.Depth, r.Detour = "host", 0, 0
			},
		},
		"a harvest's page falls due, without its validators": {
			stored: func(r *crawldb.Record) { r.NextFetch = time.Time{} },
			want:   func(r *crawldb.Record) { r.NextFetch, r.ETag = last, "" },
		},
		"Retry is for a seed that has never answered": {task: task{Retry: true}, stored: neverAnswered, want: dueAtOnce},
		"Retry leaves one that has":                   {task: task{Retry: true}},
		"RetryAll does not":                           {task: task{RetryAll: true}, want: dueAtOnce},
	} {
		got := crawldb.Record{
			URL: line.URL, Status: crawldb.Fetched, Score: 1, Scope: "host", Rank: new(2.0), ETag: "tag", Signature: "one",
			LastFetch: last, LastTry: last, Interval: 30 * day, NextFetch: now.Add(20 * day),
			Metadata: map[string]string{"a": "old", "b": "old"},
		}
		if c.stored != nil {
			c.stored(&got)
		}
		want := got
		if c.want != nil {
			c.want(&want)
		}
		c.task.Now, c.task.Scope = now, "host"
		rd := reducer{task: c.task}
		rd.revise(&got, line)
		assert.Equal(t, name, got, want)
	}
}
