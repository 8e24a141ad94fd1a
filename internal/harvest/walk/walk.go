// Package walk is how fetch gets the pages of a harvest. In place of reading a
// fixed list, it follows chains: the result pages of a keyword, each of which
// leads to the next, or a single detail page or file.
//
// The walker chooses each chain's next request (walker.go) and moves the chain on
// by what came back (step.go, results.go and file.go). Its watch notices when the
// site turns the harvest away. A source connects a walker to fetch, and stores the
// chains' new states with each chunk.
// A Sampler runs a walker and stores nothing.
package walk

import (
	"context"
	"slices"
	"sync"

	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/net/login"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/stage/fetch"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/table"
)

// Mode returns what fetch needs for the segments of a harvest.
func Mode() fetch.Mode {
	return fetch.Mode{
		NewSource: func() fetch.Source { return &source{updates: map[segdir.Chunk][]harveststate.State{}} },
		Chained:   true,
		Finish: func(s *segdir.Segment) error {
			return table.Finish(s.Store, s.Path(segdir.LearntChains), harveststate.Schema())
		},
	}
}

// source is the fetch.Source of a harvest's partition.
type source struct {
	segment *segdir.Segment
	gained  func(fetch.Gain)
	walker  *walker

	mu sync.Mutex
	// updates holds, for each chunk that is not committed yet, the state of the
	// chain after each of its visits.
	updates map[segdir.Chunk][]harveststate.State
}

func (s *source) Start(_ context.Context, p fetch.Partition, job *polite.Job) (done int, err error) {
	s.segment = p.Segment
	s.gained = p.Gained
	spec, err := parse.ReadJob(p.Segment)
	if err != nil {
		return 0, err
	}
	with, err := newSetup(spec, p.Session, job)
	if err != nil {
		return 0, err
	}
	chains, done, err := resume(p.Segment, with.maxPages, &with.known)
	if err != nil {
		return 0, err
	}
	s.walker = newWalker(with, chains, p.Stored)
	if s.walker.sharesSession(p.Session.Logins) {
		s.walker.width = 1
	}
	return done, s.walker.drive(job)
}

// Close closes the tabs of the chains that were under way when the round ended.
func (s *source) Close() {
	if s.walker != nil {
		s.walker.close()
	}
}

// sharesSession reports whether the keywords are behind a login. They must then
// take turns, since a site may keep the query in the login's one session.
func (w *walker) sharesSession(logins *login.Logins) bool {
	return logins.Active() && slices.ContainsFunc(w.waiting, func(s harveststate.State) bool {
		call, _, err := CallOf(w.pager, &s)
		return err == nil && s.Kind == harveststate.Keyword && logins.SharesSession(call.URL)
	})
}

// Visited waits until a recorder has parsed the page, because the page says what
// to request next. It does not wait for the page to be written.
func (s *source) Visited(ctx context.Context, v polite.Visit, deliver func(fetch.Delivery) bool) (fetch.Next, error) {
	c := s.walker.chainOf(v)
	moved := make(chan struct{})
	store := func(ctx context.Context, r *fetch.Recorder, v polite.Visit) error {
		before := c.state
		content, page := s.walker.visit(ctx, r.Parser(), c, v, s.segment.Name)
		if !c.isProbe {
			s.note(r.Chunk(), before, c.state)
		}
		close(moved)
		if content == nil {
			return nil
		}
		return r.Put(content, page)
	}
	if !deliver(fetch.Delivery{Visit: v, Chain: c.number, Store: store}) {
		return fetch.Next{}, nil
	}
	select {
	case <-moved:
	case <-ctx.Done():
		return fetch.Next{}, nil
	}
	unfinished, refusal := c.isProbe || s.walker.goesOn(c), c.refusal
	entry, err := s.walker.next(c)
	return fetch.Next{Entry: entry, Unfinished: unfinished, Refusal: refusal}, err
}

// note keeps a chain's new state for the chunk's commit, and reports the progress.
func (s *source) note(chunk segdir.Chunk, before, after harveststate.State) {
	// The CrawlDB has these already.
	if after.Wholes = nil; after.Head == before.Head {
		after.Head = ""
	}
	s.mu.Lock()
	s.updates[chunk] = append(s.updates[chunk], after)
	s.mu.Unlock()

	gain := fetch.Gain{Pages: after.Pages - before.Pages, Records: after.Records - before.Records}
	if after.Kind == harveststate.Keyword && after.Done(s.walker.maxPages) {
		gain.Keywords = 1
	}
	s.gained(gain)
}

func (s *source) Commit(chunk segdir.Chunk) error {
	s.mu.Lock()
	updates := s.updates[chunk]
	delete(s.updates, chunk)
	s.mu.Unlock()
	return extsort.Write(s.segment.Store, s.segment.Path(segdir.LearntChains, chunk.File()), harveststate.Schema(), table.Zstd, updates)
}
