package serve

import (
	"context"

	"example.com/trawl/internal/inspect/patterns"
	"example.com/trawl/internal/stage"
)

func (s *server) readPatterns(ctx context.Context, r request) (patterns.Report, error) {
	none := patterns.Report{Patterns: []patterns.Pattern{}}
	if r.crawlDB.Version == 0 {
		return none, nil
	}
	// Judging every page takes long, and the live pages should not wait for it.
	return s.patterns.getInTurn(ctx, s, s.judging, r.version, untilReplaced, func() (patterns.Report, error) {
		report, err := patterns.List(ctx, patterns.Options{Env: s.Env, Dir: s.Dir, Limit: pageRows})
		if stage.IsNothing(err) {
			return none, nil
		}
		return report, err
	})
}
