package serve

import (
	"context"
	"sync/atomic"
	"time"

	"example.com/trawl/internal/inspect/patterns"
	"example.com/trawl/internal/stage"
)

// slowJudging is how long finding the patterns must take for the list to outlive its version.
const slowJudging = time.Second

type patternList struct {
	patterns.Report
	// At is when the crawl was looked at.
	At time.Time `json:"at"`

	keptUntil time.Time
}

// patternCache judges every page, which takes long. So it has a semaphore of its own, for
// which the live pages do not wait, and a running crawl does not set it off with each round.
type patternCache struct {
	judging   turns
	byVersion cache[version, patternList]
	latest    atomic.Pointer[patternList]
}

func (s *server) readPatterns(ctx context.Context, r request) (patternList, error) {
	c := &s.patterns
	if latest := c.latest.Load(); latest != nil && s.Now().Before(latest.keptUntil) {
		return *latest, nil
	}
	return c.byVersion.getInTurn(ctx, s, c.judging, r.version, untilReplaced, func() (patternList, error) {
		list := patternList{Report: patterns.Report{Patterns: []patterns.Pattern{}}, At: s.Now().UTC()}
		if r.crawlDB.Version == 0 {
			return list, nil
		}
		report, err := patterns.List(ctx, patterns.Options{Env: s.Env, Dir: s.Dir, Limit: pageRows, WithMembers: true})
		if stage.IsNothing(err) {
			return list, nil
		}
		list.Report = report
		if took := s.Now().Sub(list.At); err == nil && took > slowJudging {
			list.keptUntil = s.Now().Add(restFactor * took)
			c.latest.Store(&list)
		}
		return list, err
	})
}

// patternFilter reads the parameter "pattern" of the list of URLs. Without it, the result is zero.
func (s *server) patternFilter(ctx context.Context, r request) (patterns.Members, error) {
	if r.Get("pattern") == "" {
		return patterns.Members{}, nil
	}
	list, err := s.readPatterns(ctx, r)
	if err != nil {
		return patterns.Members{}, err
	}
	members, isKnown := list.MembersOf(r.Get("pattern"))
	if !isKnown {
		return members, badQuery("pattern must be one of those that the page of patterns lists now")
	}
	return members, nil
}
