package harvest

import (
	"context"
	"iter"
	"slices"

	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/duckviews"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/harvest/walk"
	"example.com/trawl/internal/stage/generate"
	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
)

// stateBytes is about what a chain's state holds in memory.
const stateBytes = 300

// stored yields the job's chains.
func (d *driver) stored(in *versioned.Snapshot) iter.Seq2[*harveststate.State, error] {
	return func(yield func(*harveststate.State, error) bool) {
		index := versioned.NewIndex(d.Store, harveststate.Schema(), in.Tables[harveststate.Table().Folder])
		for s, err := range index.From(urlkey.Key{URL: d.id}) {
			if err == nil && s.Job != d.id || !yield(s, err) {
				return
			}
		}
	}
}

func (d *driver) concerns(s *harveststate.State) bool {
	return s.Kind != harveststate.Keyword || d.chosen.Has(s.Name)
}

// inject gives each new keyword a chain, starts the pass of a refresh, and reopens the chains that need it.
func (d *driver) inject(ctx context.Context) error {
	d.Pulse.Enter("inject", "")
	tx, err := versioned.BeginOrCreate(d.Store, d.Dir.CrawlDB(), dbtables.CrawlDB())
	if err != nil {
		return err
	}
	defer tx.Close()
	chains := extsort.NewSorter(d.Store, tx.Scratch, harveststate.Schema())
	add := func(s harveststate.State) error { return chains.Add(s, stateBytes+len(s.Name)+len(s.Head)) }
	err = d.eachKeyword(ctx, func(s harveststate.State) error {
		d.chosen.Add(s.Name)
		return add(s)
	})
	d.chosen.Seal()
	if err != nil {
		return err
	}
	pass, err := d.choosePass(tx.Base)
	if err != nil {
		return err
	}
	if err := d.reopen(ctx, tx.Base, pass, add); err != nil {
		return err
	}
	// The pass was not known when the new chains were made. Those that were reopened have a revision.
	inPass := func(s, update *harveststate.State) versioned.Action {
		if update.Revision == 0 {
			update = &harveststate.State{Job: update.Job, Kind: update.Kind, Name: update.Name, Pass: pass, OnlyNew: d.Refresh.OnlyNew}
		}
		return harveststate.Combine(s, update)
	}
	if err := fold(ctx, tx, harveststate.Table(), chains, inPass); err != nil {
		return err
	}
	if err := d.injectSeeds(ctx, tx); err != nil {
		return err
	}
	if err := tx.Commit("harvest", d.Now(), d.Settings.Storage.KeepVersions); err != nil {
		return err
	}
	return duckviews.Write(d.Store, d.Dir.CrawlDB())
}

func (d *driver) injectSeeds(ctx context.Context, tx *versioned.Tx) error {
	origins := extsort.NewSorter(d.Store, tx.Scratch, hosts.Schema())
	for _, seed := range d.seeds() {
		if err := origins.Add(seed, 0); err != nil {
			return err
		}
	}
	return fold(ctx, tx, dbtables.Hosts(), origins, dbtables.CombineHosts)
}

func fold[T any](ctx context.Context, tx *versioned.Tx, into versioned.Table[T], from *extsort.Sorter[T], combine func(row, update *T) versioned.Action) error {
	names, err := from.Finish()
	if err != nil {
		return err
	}
	return versioned.Fold(ctx, into, tx, names, combine)
}

// generate writes a segment of the unfinished chains that are wanted, and
// returns its path, or "" if there are none.
func (d *driver) generate(ctx context.Context, wanted func(*harveststate.State) bool) (string, error) {
	var picked []harveststate.State
	spec, rules, checks := d.spec, d.spec.RulesID(), d.spec.Request.ChecksID()
	pass := 0
	choose := func(in *versioned.Snapshot) (urls []string, _ error) {
		var keywords, done int64
		for s, err := range d.stored(in) {
			if err != nil {
				return nil, err
			}
			pass = max(pass, s.Pass)
			spec.Known.Add(s)
			if !d.concerns(s) {
				continue
			}
			finished := s.Done(d.pager.MaxPages())
			if s.Kind == harveststate.Keyword {
				keywords++
				if finished {
					done++
				}
			}
			if !finished && len(picked) < roundChains && wanted(s) {
				_, key, err := walk.CallOf(d.pager, s)
				if err != nil {
					return nil, err
				}
				picked, urls = append(picked, *s), append(urls, key)
				picked[len(picked)-1].Rules = rules
				picked[len(picked)-1].Checks = checks
			}
		}
		d.tally.keywords.Store(keywords)
		d.tally.done.Store(done)
		return urls, ctx.Err()
	}
	report, err := generate.Given(ctx, generate.Options{Env: d.Env, CrawlDB: d.Dir.CrawlDB(), Segments: d.Dir.Segments()}, choose, func(s *segdir.Segment) error {
		s.Job, s.Pass = d.id, pass
		// The details that a segment leads to are fetched again if their pass is an earlier one.
		isFull := func(s harveststate.State) bool { return s.Kind == harveststate.Keyword && !s.OnlyNew }
		if !slices.ContainsFunc(picked, isFull) {
			s.Pass = 0
		}
		if err := table.WriteAll(s.Store, s.Path(segdir.KnownChains, segdir.NewChunk(0).File()), harveststate.Schema(), table.Zstd, picked); err != nil {
			return err
		}
		if err := table.Finish(s.Store, s.Path(segdir.KnownChains), harveststate.Schema()); err != nil {
			return err
		}
		return spec.Save(s)
	})
	return report.Segment, err
}
