package walk

import (
	"sync"
	"time"

	"example.com/trawl/internal/content/likeness"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/stage/fetch"
)

// sign is what a visit says about whether the site serves the harvest.
type sign int

const (
	saysNothing sign = iota
	wasServed
	wasRefused
	// wasUnlike is a page that may be a refusal, or just empty.
	wasUnlike
)

const (
	// A few pages in a row that are refused may be the pages' own fault, or the rules'. So a
	// probe then asks again for a page that gave records: only if that fails is the site
	// left alone for a while, and after maxProbes the round stops.
	fewPages  = 3
	maxProbes = 3
	// maxPatience bounds how far probes that pass put off the next.
	maxPatience = 48
	// maxUnproven is how many refusals in a row stop a round that has no page to probe with.
	maxUnproven = 8
)

// watch follows how a site treats a harvest, over all its chains. It is safe for concurrent use.
type watch struct {
	backoff time.Duration

	mu    sync.Mutex
	known harveststate.Known
	looks likeness.Memory
	// newLooks counts those of results that this round has taken, and fullPage is the most items on a page.
	newLooks, fullPage int
	token              string

	// streak counts the doubtful pages in a row, and patience is how many call for a probe.
	streak, patience int
	// unexplained has the looks of odd pages in places where empty ones are usual.
	unexplained []likeness.Look
	// probe is the chain to ask for again. isProbing is set once it is handed out.
	probe        *harveststate.State
	isProbing    bool
	failedProbes int
}

func newWatch(known harveststate.Known, backoff time.Duration) *watch {
	looks := likeness.Memory{Results: likeness.Recall(known.Results...), Empty: likeness.Recall(known.Empty...)}
	return &watch{backoff: backoff, known: known, looks: looks, patience: fewPages}
}

// note takes in the visit of a chain, and returns what the fetch should do about it, if anything.
func (w *watch) note(c *chain, seen sign) *fetch.Refusal {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch seen {
	case wasServed:
		w.streak = 0
		w.known.Add(&harveststate.State{Kind: c.state.Kind, Name: c.state.Name, Records: 1, End: c.state.End, TriedAt: c.state.TriedAt})
	case wasRefused, wasUnlike:
		w.streak++
	}
	if w.probe != nil || w.streak < w.patience && len(w.unexplained) < fewPages {
		return nil
	}
	if w.probe = w.witnessFor(c.state.Kind); w.probe != nil || seen != wasRefused {
		return nil
	}
	return w.refusal(c, min(w.streak-fewPages, maxProbes), w.streak >= maxUnproven)
}

// witnessFor returns a chain of some kind that has given records, or nil.
func (w *watch) witnessFor(kind string) *harveststate.State {
	name := w.known.Keyword
	if kind != harveststate.Keyword {
		kind, name = harveststate.Detail, w.known.Detail
	}
	if name == nil {
		return nil
	}
	return &harveststate.State{Kind: kind, Name: *name}
}

func (w *watch) refusal(c *chain, doublings int, stop bool) *fetch.Refusal {
	return &fetch.Refusal{URL: c.call.URL, Why: c.state.Error, Pause: w.backoff << doublings, Stop: stop}
}

// takeProbe returns the chain to probe with, if a probe is due.
func (w *watch) takeProbe() (_ harveststate.State, due bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.probe == nil || w.isProbing {
		return harveststate.State{}, false
	}
	w.isProbing = true
	return *w.probe, true
}

// noteProbe is note for the last visit of a probe.
func (w *watch) noteProbe(c *chain, seen sign) *fetch.Refusal {
	w.mu.Lock()
	defer w.mu.Unlock()
	unexplained := w.unexplained
	w.isProbing, w.unexplained = false, nil
	if seen == wasRefused {
		w.failedProbes++
		return w.refusal(c, w.failedProbes, w.failedProbes >= maxProbes)
	}
	// After a pause, a block may just have been lifted. Without one, there was none.
	if seen == wasServed && w.failedProbes == 0 {
		w.patience = min(2*w.patience, maxPatience)
		for _, look := range unexplained {
			if !w.looks.KnowsEmpty(look) {
				w.looks.Empty = append(w.looks.Empty, likeness.Recall(look.String())...)
			}
		}
	}
	w.probe, w.streak, w.failedProbes = nil, 0, 0
	return nil
}

func (w *watch) noteUnexplained(look likeness.Look) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unexplained = append(w.unexplained, look)
}

// noteRows takes in the size of a page with rows, and reports whether its look is wanted.
func (w *watch) noteRows(items, page int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fullPage = max(w.fullPage, items)
	return w.newLooks == 0 || page == 1 && w.newLooks < harveststate.MaxLooks
}

// addResultLook returns the look as it is stored.
func (w *watch) addResultLook(look likeness.Look) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	stored := look.String()
	w.newLooks++
	w.looks.Results = append(w.looks.Results, likeness.Recall(stored)...)
	return stored
}

// isShort reports whether a page had fewer items than others have, as a keyword's last page tends to.
func (w *watch) isShort(items int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return items > 0 && items < w.fullPage
}

// judge says what a page without rows is, and whether it is one that was learnt to be empty.
func (w *watch) judge(look likeness.Look) (verdict likeness.Verdict, why string, isKnown bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	verdict, why = w.looks.Judge(look)
	return verdict, why, verdict == likeness.Empty && w.looks.KnowsEmpty(look)
}

func (w *watch) newSigns(look likeness.Look) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.looks.NewSigns(look)
}

func (w *watch) noteToken(token string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.token = token
}

func (w *watch) latestToken() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.token
}

// someKeyword returns one on whose behalf a detail page can be asked for.
func (w *watch) someKeyword() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.known.Keyword == nil {
		return ""
	}
	return *w.known.Keyword
}
