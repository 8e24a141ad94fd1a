package walk

import (
	"slices"

	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/url/urlkey"
)

// resume returns the chains of a segment that earlier runs have neither finished
// nor failed, and how many the others are. It adds to known what those runs found out.
func resume(s *segdir.Segment, maxPages int, known *harveststate.Known) ([]harveststate.State, int, error) {
	var chains []harveststate.State
	index := map[urlkey.Key]int{}
	for state, err := range segdir.Scan(s, segdir.KnownChains, harveststate.Schema()) {
		if err != nil {
			return nil, 0, err
		}
		state.Error = "" // it is from an earlier round, and this one tries again
		index[state.Key()] = len(chains)
		chains = append(chains, *state)
	}
	committed, err := s.FilesSoFar(segdir.LearntChains)
	if err != nil {
		return nil, 0, err
	}
	for update, err := range table.Scan(s.Store, harveststate.Schema(), committed...) {
		if err != nil {
			return nil, 0, err
		}
		known.Add(update)
		if i, ok := index[update.Key()]; ok {
			harveststate.Combine(&chains[i], update)
		}
	}
	chains = slices.DeleteFunc(chains, func(c harveststate.State) bool { return c.Error != "" || c.Done(maxPages) })
	return chains, len(index) - len(chains), nil
}
