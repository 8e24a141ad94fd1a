package harvest

import (
	"context"
	"errors"
	"iter"
	"strings"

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
	return s.Kind == harveststate.Detail || d.chosen.Has(s.Name)
}

// inject gives each new keyword a chain. It marks the keyword's origin as a seed's,
// which exempts it from the address guard.
func (d *driver) inject(ctx context.Context) error {
	d.Pulse.Enter("inject", "")
	tx, err := versioned.BeginOrCreate(d.Store, d.Dir.CrawlDB(), dbtables.CrawlDB())
	if err != nil {
		return err
	}
	defer tx.Close()
	pass := 0
	for s, err := range d.stored(tx.Base) {
		if err != nil {
			return err
		}
		if d.Refresh {
			pass = max(pass, s.Pass+1)
		}
	}
	chains, origins := extsort.NewSorter(d.Store, tx.Scratch, harveststate.Schema()), extsort.NewSorter(d.Store, tx.Scratch, hosts.Schema())
	last := ""
	err = d.eachKeyword(ctx, func(s harveststate.State, url string) (err error) {
		d.chosen.Add(s.Name)
		if origin := urlkey.Origin(url); origin != last {
			last = origin
			for _, seed := range hosts.Seeds(origin) {
				err = errors.Join(err, origins.Add(seed, 0))
			}
		}
		s.Pass = pass
		return errors.Join(err, chains.Add(s, stateBytes+len(s.Name)))
	})
	d.chosen.Seal()
	if err != nil {
		return err
	}
	if err := d.reopen(tx.Base, chains); err != nil {
		return err
	}
	if err := errors.Join(fold(ctx, tx, harveststate.Table(), chains, harveststate.Combine), fold(ctx, tx, dbtables.Hosts(), origins, dbtables.CombineHosts)); err != nil {
		return err
	}
	if err := tx.Commit("harvest", d.Now(), d.Settings.Storage.KeepVersions); err != nil {
		return err
	}
	return duckviews.Write(d.Store, d.Dir.CrawlDB())
}

// reopen restarts the keywords that gave no records under rules that have since changed.
func (d *driver) reopen(in *versioned.Snapshot, updates *extsort.Sorter[harveststate.State]) error {
	rules := d.spec.RulesID()
	for s, err := range d.stored(in) {
		if err == nil && s.End == harveststate.NoRecords && s.Records == 0 && s.Rules != rules && d.concerns(s) {
			err = updates.Add(harveststate.State{Job: d.id, Kind: s.Kind, Name: strings.Clone(s.Name), Pass: s.Pass + 1}, stateBytes+len(s.Name))
		}
		if err != nil {
			return err
		}
	}
	return nil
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
	pass, rules := 0, d.spec.RulesID()
	choose := func(in *versioned.Snapshot) (urls []string, _ error) {
		var keywords, done int64
		for s, err := range d.stored(in) {
			if err != nil {
				return nil, err
			}
			pass = max(pass, s.Pass)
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
			}
		}
		d.tally.keywords.Store(keywords)
		d.tally.done.Store(done)
		return urls, ctx.Err()
	}
	report, err := generate.Given(ctx, generate.Options{Env: d.Env, CrawlDB: d.Dir.CrawlDB(), Segments: d.Dir.Segments()}, choose, func(s *segdir.Segment) error {
		s.Job, s.Pass = d.id, pass
		if err := table.WriteAll(s.Store, s.Path(segdir.KnownChains, segdir.NewChunk(0).File()), harveststate.Schema(), table.Zstd, picked); err != nil {
			return err
		}
		if err := table.Finish(s.Store, s.Path(segdir.KnownChains), harveststate.Schema()); err != nil {
			return err
		}
		return d.spec.Save(s)
	})
	return report.Segment, err
}
