package linkdb

import (
	"cmp"
	"context"
	"slices"

	"example.com/trawl/internal/db"
	"example.com/trawl/internal/runs"
	"example.com/trawl/internal/segment"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/storage"
	"example.com/trawl/internal/table"
	"example.com/trawl/internal/urlkey"
	"example.com/trawl/internal/versioned"
	"example.com/trawl/segments"
)

// versionSchema is that of the runs of pages. A page's version in a segment has
// one row for its time and, if it has links, another for them.
func versionSchema() table.Schema[db.Source] {
	schema := db.Sources().Schema
	schema.Key = func(s *db.Source) urlkey.Key { return urlkey.Key{URL: s.URL, Then: s.Segment} }
	return schema
}

// updateSources is the first pass. It returns the runs for the second.
func updateSources(ctx context.Context, env stage.Env, tx *versioned.Tx, segs []*segment.Segment) (outlinks, tombstones []string, err error) {
	pages, err := sortTimes(ctx, env.Store, tx.Scratch, segs)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range segs {
		files, err := s.Files(segment.Outlinks)
		if err != nil {
			return nil, nil, err
		}
		outlinks = append(outlinks, files...)
	}
	var files []targetsTask
	for _, file := range outlinks {
		files = append(files, targetsTask{file, tx.Scratch})
	}
	targets, err := regrouping().Run(ctx, env, files)
	if err != nil {
		return nil, nil, err
	}
	if pages, err = pageRuns().Narrow(ctx, env, tx.Scratch, append(pages, slices.Concat(targets...)...)); err != nil {
		return nil, nil, err
	}
	samples, err := runs.Samples(env.Store, versionSchema(), pages)
	if err != nil {
		return nil, nil, err
	}

	folder := db.Sources().Folder
	var tasks []sourcesTask
	for _, t := range tx.Plan(folder, samples, env.Width()) {
		tasks = append(tasks, sourcesTask{t, pages, tx.Scratch})
	}
	results, err := comparing().Run(ctx, env, tasks)
	if err != nil {
		return nil, nil, err
	}
	var parts []versioned.Part
	for _, r := range results {
		parts, tombstones = append(parts, r.Parts...), append(tombstones, r.Tombstones...)
	}
	tx.Replace(folder, parts)
	return outlinks, tombstones, nil
}

// sourceOverhead is about what a row holds in memory besides its targets.
const sourceOverhead = 200

// sortTimes lists when each page was parsed, or found to be no page.
func sortTimes(ctx context.Context, store storage.Store, scratch string, segs []*segment.Segment) ([]string, error) {
	sorter := runs.NewSorter(store, scratch, versionSchema())
	for _, s := range segs {
		for row, err := range segment.Scan(s, segment.ParseData, table.Of[segments.ParseData]().Only("url", "fetched_at")) {
			if err = cmp.Or(err, ctx.Err()); err == nil {
				err = sorter.Add(db.Source{URL: row.URL, Segment: s.Name, FetchedAt: row.FetchedAt}, sourceOverhead)
			}
			if err != nil {
				return nil, err
			}
		}
		for row, err := range segment.Scan(s, segment.Fetch, table.Of[segments.Fetch]().Only("url", "outcome", "fetched_at")) {
			if err = cmp.Or(err, ctx.Err()); err == nil && (row.Outcome == segments.Gone || row.Outcome == segments.RedirPerm || row.Outcome == segments.RedirTemp) {
				err = sorter.Add(db.Source{URL: row.URL, Segment: s.Name, FetchedAt: row.FetchedAt}, sourceOverhead)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return sorter.Finish()
}

// targetsTask regroups one run of outlinks by page.
type targetsTask struct {
	File, Scratch string
}

func (t targetsTask) run(_ context.Context, store storage.Store) ([]string, error) {
	index := map[string]int{}
	var pages []db.Source
	for link, err := range table.Scan(store, table.Of[segments.Outlink]().Only("from_url", "to_url", "rejected", "segment"), t.File) {
		if err != nil {
			return nil, err
		}
		if link.Rejected != "" {
			continue
		}
		i, seen := index[link.From]
		if !seen {
			i, index[link.From] = len(pages), len(pages)
			pages = append(pages, db.Source{URL: link.From, Segment: link.Segment})
		}
		pages[i].Targets = append(pages[i].Targets, link.To)
	}
	sorter := runs.NewSorter(store, t.Scratch, versionSchema())
	for _, page := range pages {
		if err := sorter.Add(page, 0); err != nil {
			return nil, err
		}
	}
	return sorter.Finish()
}

// sourcesTask brings one key range of the record by source up to date.
type sourcesTask struct {
	versioned.Task
	Pages   []string
	Scratch string
}

type sourcesResult struct {
	Parts      []versioned.Part
	Tombstones []string
}

func (t sourcesTask) run(ctx context.Context, store storage.Store) (r sourcesResult, err error) {
	merge, err := runs.Open(store, versionSchema(), t.Pages, t.Keys)
	if err != nil {
		return r, err
	}
	defer merge.Close()
	e := sourcesEditor{merge, runs.NewSorter(store, t.Scratch, tombstoneSchema())}
	if r.Parts, err = db.Sources().Rewrite(ctx, store, t.Task, e); err != nil {
		return r, err
	}
	r.Tombstones, err = e.tombstones.Finish()
	return r, err
}

type sourcesEditor struct {
	*runs.Merge[db.Source]
	tombstones *runs.Sorter[tombstone]
}

func (e sourcesEditor) Next() (urlkey.Key, bool) {
	key, ok := e.Key()
	return urlkey.Key{URL: key.URL}, ok
}

// Edit keeps the latest version of a page. The same time again is a new parse,
// which wins.
func (e sourcesEditor) Edit(key urlkey.Key, latest *db.Source, _ bool) (versioned.Action, error) {
	action, stamp := versioned.Keep, stored
	for e.At(key.URL) != nil {
		version := e.nextVersion()
		loser, loserStamp := version, version.Segment
		if !version.FetchedAt.Before(latest.FetchedAt) {
			loser, loserStamp = *latest, stamp
			*latest, stamp, action = version, version.Segment, versioned.Put
		}
		for _, target := range loser.Targets {
			if err := e.tombstones.Add(tombstone{target, key.URL, loserStamp}, sourceOverhead); err != nil {
				return action, err
			}
		}
	}
	return action, nil
}

func (e sourcesEditor) nextVersion() db.Source {
	version := *e.Row()
	for e.Advance(); ; e.Advance() {
		more := e.At(version.URL)
		if more == nil || more.Segment != version.Segment {
			return version
		}
		if version.FetchedAt.IsZero() {
			version.FetchedAt = more.FetchedAt
		}
		if len(version.Targets) == 0 {
			version.Targets = more.Targets
		} else {
			version.Targets = append(version.Targets, more.Targets...)
		}
	}
}
