package serve

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/lookup"
	"example.com/trawl/internal/crawldir/worth"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
)

// maxMarks bounds the memory of an index. It is even, so that the marks can be halved.
const maxMarks = 4096

// urlSelection is the URLs that a filter takes from one version, at one time.
type urlSelection struct {
	crawlDB *versioned.Snapshot
	filter  urlFilter
	now     time.Time
}

// urlIndex is what a scan keeps of a selection, so that any page of it can be had by a seek.
type urlIndex struct {
	urlSelection
	total int
	// marks are the first URL, and each that comes stride URLs after the last.
	marks  []string
	stride int
}

func (s *server) indexURLs(ctx context.Context, crawlDB *versioned.Snapshot, filter urlFilter) (*urlIndex, error) {
	index := &urlIndex{urlSelection: urlSelection{crawlDB, filter, s.Now()}, stride: pageRows}
	return index, s.eachURL(ctx, index.urlSelection, "", func(r *crawldb.Record) bool {
		index.add(r.URL)
		return true
	})
}

func (x *urlIndex) add(address string) {
	if x.total == maxMarks*x.stride {
		for i := range maxMarks / 2 {
			x.marks[i] = x.marks[2*i]
		}
		x.marks, x.stride = x.marks[:maxMarks/2], 2*x.stride
	}
	if x.total%x.stride == 0 {
		x.marks = append(x.marks, strings.Clone(address))
	}
	x.total++
}

// markAhead returns a mark from which a scan meets the whole page before the one that begins
// at a URL or, without one, at an offset. It also counts the URLs ahead of that mark.
func (x *urlIndex) markAhead(from string, offset int) (mark string, before int) {
	if len(x.marks) == 0 {
		return "", 0
	}
	i := min(offset/x.stride, len(x.marks)-1) - 1
	if from != "" {
		later, _ := slices.BinarySearchFunc(x.marks, from, urlkey.Compare)
		i = later - 2
	}
	i = max(i, 0)
	return x.marks[i], i * x.stride
}

// eachURL calls do for the URLs of a selection from one on, until it returns false.
func (s *server) eachURL(ctx context.Context, sel urlSelection, from string, do func(*crawldb.Record) bool) error {
	takes, err := s.testOf(sel)
	if err != nil {
		return err
	}
	host := sel.filter.site.host
	if host != "" && from == "" {
		from = urlkey.First(host)
	}
	schema := dbtables.URLs().Schema.Only(
		"url", "status", "error", "http_status", "depth", "retries", "last_try", "next_fetch", "not_before", "interval_s")
	for _, part := range sel.crawlDB.Tables[versioned.Main] {
		if part.Rows == 0 || from != "" && urlkey.Compare(part.Last.URL, from) < 0 {
			continue
		}
		for row, err := range lookup.From(s.Store, schema, part.Path, from) {
			if err := cmp.Or(err, ctx.Err()); err != nil || host != "" && urlkey.Host(row.URL) != host {
				return err
			}
			if taken, err := takes(row); err != nil || taken && !do(row) {
				return err
			}
		}
	}
	return nil
}

func (f *urlFilter) dependsOnTime() bool { return f.due.isSet || f.status == heldBack }

// testOf returns whether a URL belongs to a selection. What a lean crawl holds back is not due.
func (s *server) testOf(sel urlSelection) (func(*crawldb.Record) (bool, error), error) {
	var gate *worth.Gate
	if sel.filter.dependsOnTime() {
		var err error
		if gate, err = s.leanGate(sel.crawlDB, sel.now); err != nil {
			return nil, err
		}
	}
	return func(r *crawldb.Record) (_ bool, err error) {
		if !sel.filter.takes(r, sel.now) {
			return false, nil
		}
		hold := worth.NotHeld
		if gate != nil {
			hold, err = gate.HoldOn(r)
		}
		return (hold != worth.NotHeld) == (sel.filter.status == heldBack), err
	}, nil
}

// leanGate returns nil unless the crawl is lean, by its settings or its latest round.
func (s *server) leanGate(crawlDB *versioned.Snapshot, now time.Time) (*worth.Gate, error) {
	wasLean, err := worth.WasLean(s.Store, crawlDB, s.Dir.Segments())
	tables := worth.TablesOf(crawlDB.Tables)
	if err != nil || len(tables.Patterns) == 0 || !wasLean && !s.Settings.Generate.Lean {
		return nil, err
	}
	return worth.NewGate(s.Store, tables, s.Settings.Generate.LeanExempt, worth.Times{Horizon: now, Began: now})
}
