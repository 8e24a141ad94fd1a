package updatedb

import (
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

// readChains takes in what a harvest's segment says about its chains: the result
// pages of a keyword, or one detail page. Each of its links that passed the rules is
// to a detail page or a file, and starts a chain.
func (p *planner) readChains(s *segdir.Segment) error {
	learnt, err := s.Files(segdir.LearntChains)
	if err != nil {
		return err
	}
	sorter := extsort.NewSorter(p.opts.Store, p.tx.Scratch, harveststate.Schema())
	var last urlkey.Key
	for link, err := range segdir.Scan(s, segdir.Outlinks, table.Of[segments.Outlink]().Only("to_url", "rejected", "kind")) {
		if err != nil {
			return err
		}
		state := harveststate.State{Job: s.Job, Kind: harveststate.Detail, Name: link.To, Pass: s.Pass}
		if link.Kind == "asset" { // a file is fetched once, whatever the pass
			state.Kind, state.Pass = harveststate.File, 0
		}
		if link.Rejected != "" || state.Key() == last {
			continue
		}
		last = state.Key()
		if err := sorter.Add(state, rowOverhead); err != nil {
			return err
		}
	}
	details, err := sorter.Finish()
	p.chainRuns = append(p.chainRuns, learnt...)
	p.chainRuns = append(p.chainRuns, details...)
	return err
}
