package serve

import (
	"context"
	"time"

	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/versioned"
)

// The story of a URL is cached only in a crawl of more URLs or segments than these, where
// it is slow to find. It must expire, since a fetch adds to it within one version.
const (
	smallCrawlURLs     = 20_000
	smallCrawlSegments = 100
	storyAge           = time.Minute
)

type storyKey struct {
	version
	url string
	// The others are the texts of the conf folder's files.
	settings, filter, normalize string
}

// tell judges a URL by the settings and rules as they are now, which a user may
// have changed on the advice of this very page.
func (s *server) tell(ctx context.Context, r request) (explain.Story, error) {
	env, err := s.presentEnv()
	if err != nil {
		return explain.Story{}, err
	}
	tell := func() (explain.Story, error) {
		return explain.Tell(ctx, explain.Options{Env: env, Dir: s.Dir, URL: r.Get("url")})
	}
	if versioned.Rows(r.crawlDB.Tables[versioned.Main]) <= smallCrawlURLs && len(r.crawlDB.Merged) <= smallCrawlSegments {
		return inTurn(ctx, s.lookups, tell)
	}
	files := env.Settings
	key := storyKey{r.version, r.Get("url"), string(files.Own.Text), string(files.URLFilter.Text), string(files.URLNormalize.Text)}
	return s.stories.getInTurn(ctx, s, s.lookups, key, storyAge, tell)
}

func (s *server) presentEnv() (stage.Env, error) {
	if s.Reload == nil {
		return s.Env, nil
	}
	s.reloading.Lock()
	defer s.reloading.Unlock()
	return s.Reload()
}
