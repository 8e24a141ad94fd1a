package walk

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

// walker takes the chains of a harvest from page to page within one round. It
// keeps at most width chains under way, so that each comes to its next page soon.
type walker struct {
	setup
	watch *watch
	// isLate, if set, says that no further chain should start in this round.
	isLate func() bool

	mu      sync.Mutex
	waiting []harveststate.State
	started int
	// underWay holds the started chains, by the key of the request that each waits for.
	underWay map[string]*chain
	// earlier holds the keys to which earlier runs gave a row in the segment, and
	// taken the hashes of those that this run has used.
	earlier *urlkey.Set
	taken   map[uint64]bool
}

func newWalker(with setup, chains []harveststate.State, earlier *urlkey.Set) *walker {
	// Those that have failed come last, lest they stop the round before the others are tried.
	slices.SortStableFunc(chains, func(a, b harveststate.State) int { return a.FailedAt.Compare(b.FailedAt) })
	return &walker{
		setup: with, watch: newWatch(with.known, with.backoff),
		waiting: chains, earlier: earlier, underWay: map[string]*chain{}, taken: map[uint64]bool{},
	}
}

// drive makes a fetcher's job follow the chains.
func (w *walker) drive(job *polite.Job) error {
	var first []segments.Entry
	for range w.width {
		entry, err := w.next(nil)
		if err != nil {
			return err
		} else if entry.URL != "" {
			first = append(first, entry)
		}
	}
	job.List = func(yield func(segments.Entry) bool) error {
		slices.Values(first)(yield)
		return nil
	}
	job.Claim = func(string) bool { return false }
	job.Alias = func(url string) string {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.take(url)
	}
	job.Prepare = func(key string) polite.Prepared {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.underWay[key].prepared
	}
	// A chain that was cut off would have to go through all its pages again.
	if deadline, now := job.Deadline, job.Now; !deadline.IsZero() && (w.pager.Clicks() || w.known.Replays) {
		job.Deadline = time.Time{}
		w.isLate = func() bool { return now().After(deadline) }
	}
	return nil
}

// take returns a key that no other row of the segment has. If the request's own key
// is in use, it gets a unique fragment. The caller holds w.mu.
func (w *walker) take(key string) string {
	if w.earlier.Has(key) || w.taken[xxh3.HashString(key)] {
		if !strings.Contains(key, "#") {
			key += "#"
		}
		key += "again-" + storage.Unique()
	}
	w.taken[xxh3.HashString(key)] = true
	return key
}

// chainOf returns the chain that a visit was for, which is then no longer under way.
func (w *walker) chainOf(v polite.Visit) *chain {
	w.mu.Lock()
	defer w.mu.Unlock()
	c := w.underWay[v.Rows[0].URL]
	delete(w.underWay, v.Rows[0].URL)
	return c
}

// goesOn reports whether a chain has a further request to make in this round.
func (w *walker) goesOn(c *chain) bool {
	maxPages := w.maxPages
	if c.isProbe {
		maxPages = 1
	}
	return c.state.Error == "" && !c.state.Done(maxPages)
}

// next returns the request that takes a chain's place: its own next one, or the
// first of another chain. The URL is empty if there is neither.
func (w *walker) next(c *chain) (segments.Entry, error) {
	if c != nil && !w.goesOn(c) {
		c.close()
		c = nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if c == nil {
		if c = w.another(); c == nil {
			return segments.Entry{}, nil
		}
	}
	key, err := w.prepare(c)
	if err != nil {
		return segments.Entry{}, err
	}
	key = w.take(key)
	w.underWay[key] = c
	return segments.Entry{URL: key}, nil
}

// another starts the probe that is due, or else a chain that waits. The caller holds w.mu.
func (w *walker) another() *chain {
	if witness, due := w.watch.takeProbe(); due {
		c := w.newChain(witness)
		c.isProbe = true
		return c
	}
	if len(w.waiting) == 0 || w.isLate != nil && w.isLate() {
		return nil
	}
	c := w.newChain(w.waiting[0])
	w.waiting = w.waiting[1:]
	return c
}

// close ends the chains that a round has left under way.
func (w *walker) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.underWay {
		c.close()
	}
}
