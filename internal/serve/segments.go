package serve

import (
	"context"
	"slices"
	"time"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/store/storage"
)

// segmentsAge is short, since segments grow and move on between versions.
const segmentsAge = 2 * time.Second

type segmentList struct {
	paging
	sorting
	Segments []status.Segment `json:"segments"`
	// Damage is that of all segments, on this page or not.
	Damage []string `json:"damage,omitempty"`
}

type segmentsKey struct {
	version
	count int
}

func (s *server) readSegments(ctx context.Context, r request) (list segmentList, err error) {
	if list.paging, err = r.paging("page", maxPage); err != nil {
		return list, err
	}
	stages := []string{status.Damaged, segdir.Generated.String(), segdir.Fetched.String(), segdir.Parsed.String(), status.Merged}
	order, compare, err := orders[status.Segment]{
		"name":    by(func(g status.Segment) string { return g.Name }),
		"created": by(func(g status.Segment) int64 { return g.Created.UnixNano() }),
		"stage":   by(func(g status.Segment) int { return slices.Index(stages, g.Stage) }),
		"urls":    by(func(g status.Segment) int { return g.URLs }),
		"bytes":   by(func(g status.Segment) int64 { return g.Bytes }),
	}.choose(r, "name", "name")
	if err != nil {
		return list, err
	}
	all, err := s.cachedSegments(ctx, r, &s.segments, status.ListSegments)
	list.Damage = status.DamageIn(all)
	list.sorting, list.Segments = order, cut(&list.paging, slices.SortedFunc(slices.Values(all), compare))
	return list, err
}

// damage names the damaged file of each segment that cannot be opened.
func (s *server) damage(ctx context.Context, r request) ([]string, error) {
	unmerged, err := s.cachedSegments(ctx, r, &s.unmerged, status.ListUnmerged)
	return status.DamageIn(unmerged), err
}

// segmentLister is status.ListSegments or status.ListUnmerged.
type segmentLister func(ctx context.Context, store storage.Store, dir string, merged map[string]int) ([]status.Segment, error)

func (s *server) cachedSegments(
	ctx context.Context, r request, c *cache[segmentsKey, []status.Segment], list segmentLister,
) ([]status.Segment, error) {
	names, err := segdir.Names(s.Store, s.Dir.Segments())
	if err != nil {
		return nil, err
	}
	return c.get(ctx, s, segmentsKey{r.version, len(names)}, segmentsAge, func() ([]status.Segment, error) {
		return list(ctx, s.Store, s.Dir.Segments(), r.crawlDB.Merged)
	})
}
