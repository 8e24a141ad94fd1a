package harveststate

import (
	"slices"
	"strings"
	"time"
)

// Known is what the chains of a job have found out about its site. It goes out
// with each segment, which holds only the chains that are unfinished.
type Known struct {
	// Results and Empty have the looks of a few pages with rows, and without.
	Results []string `json:"results,omitempty"`
	Empty   []string `json:"empty,omitempty"`
	// Keyword and Detail name the latest chain of each kind that gave records. Asking
	// for one again tells whether the site still serves the harvest.
	Keyword *string `json:"keyword,omitempty"`
	Detail  *string `json:"detail,omitempty"`
	// Links says that some page has led to a second one.
	Links bool `json:"links,omitempty"`
	// Replays says that some chain cannot be taken up at its page.
	Replays bool `json:"replays,omitempty"`

	keywordAt, detailAt time.Time
}

// MaxLooks bounds Known.Results and Known.Empty.
const MaxLooks = 4

// Add takes in what one chain knows.
func (k *Known) Add(s *State) {
	switch {
	case s.Kind == Detail && s.End == Fetched && !s.TriedAt.Before(k.detailAt):
		k.Detail, k.detailAt = new(strings.Clone(s.Name)), s.TriedAt
	case s.Kind == Keyword && (s.Records > 0 || s.ResultLook != "") && !s.TriedAt.Before(k.keywordAt):
		k.Keyword, k.keywordAt = new(strings.Clone(s.Name)), s.TriedAt
	}
	k.Results = withLook(k.Results, s.ResultLook)
	k.Empty = withLook(k.Empty, s.EmptyLook)
	k.Links = k.Links || s.Kind == Keyword && s.Pages > 1
	k.Replays = k.Replays || s.Next == Replay
}

func withLook(looks []string, look string) []string {
	if look == "" || len(looks) == MaxLooks || slices.Contains(looks, look) {
		return looks
	}
	return append(looks, strings.Clone(look))
}
