package status

import (
	"context"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/parallel"
	"example.com/trawl/internal/store/storage"
)

// The stages of a segment, besides those of segdir.
const (
	// Merged says that its latest parse is in the CrawlDB.
	Merged = "merged"
	// Damaged says that its description cannot be read.
	Damaged = "damaged"
)

// Segment is how far along a segment is, and how large.
type Segment struct {
	Name string `json:"name"`
	// Stage is generated, fetched, parsed, merged or damaged.
	Stage    string    `json:"stage"`
	Created  time.Time `json:"created,omitzero"`
	Revision int       `json:"revision"`
	// URLs is the length of its fetch list.
	URLs  int   `json:"urls"`
	Bytes int64 `json:"bytes"`
	// Damage names the damaged file, and the remedy.
	Damage string `json:"damage,omitempty"`
}

// ListSegments describes the segments in a folder, oldest first. merged is the
// CrawlDB's record of them.
func ListSegments(ctx context.Context, store storage.Store, dir string, merged map[string]int) ([]Segment, error) {
	return describeWhere(ctx, store, dir, merged, func(*segdir.Segment) bool { return true })
}

// ListUnmerged is ListSegments for those that are not merged, or are damaged.
func ListUnmerged(ctx context.Context, store storage.Store, dir string, merged map[string]int) ([]Segment, error) {
	return describeWhere(ctx, store, dir, merged, func(s *segdir.Segment) bool { return merged[s.Name] < s.Revision })
}

func describeWhere(
	ctx context.Context, store storage.Store, dir string, merged map[string]int, wanted func(*segdir.Segment) bool,
) ([]Segment, error) {
	sound, damaged, err := segdir.ListSound(store, dir)
	if err != nil {
		return nil, err
	}
	sound = slices.DeleteFunc(sound, func(s *segdir.Segment) bool { return !wanted(s) })
	all, err := parallel.Run(ctx, sound, func(_ context.Context, s *segdir.Segment) (Segment, error) { return Describe(s, merged) })
	for _, d := range damaged {
		all = append(all, Segment{Name: d.Name, Stage: Damaged, Damage: d.Err.Error()})
	}
	slices.SortFunc(all, func(a, b Segment) int { return strings.Compare(a.Name, b.Name) })
	return all, err
}

// DamageIn returns the Damage of those segments that have any.
func DamageIn(segments []Segment) (damage []string) {
	for _, g := range segments {
		if g.Stage == Damaged {
			damage = append(damage, g.Damage)
		}
	}
	return damage
}

// Describe measures one segment.
func Describe(s *segdir.Segment, merged map[string]int) (d Segment, err error) {
	d = Segment{Name: s.Name, Stage: Merged, Created: s.Created, Revision: s.Revision, URLs: s.URLs}
	if merged[s.Name] < s.Revision {
		at, err := s.Stage()
		if err != nil {
			return d, err
		}
		d.Stage = at.String()
	}
	d.Bytes, err = s.Size()
	return d, err
}
