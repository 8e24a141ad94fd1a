package harvest

import (
	"fmt"
	"time"

	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

// Refresh says whether, and how, finished keywords are harvested again.
type Refresh struct {
	// All asks for a refresh. The others imply it.
	All bool
	// OnlyNew stops each keyword at rows that were seen before, and fetches only new details.
	OnlyNew bool
	// Restart begins a new pass even if the last was cut short.
	Restart bool
}

// A page that keeps failing must not hold up every later refresh. So it counts as cutting
// its pass short only for so long: a block can last for days, and other errors pass sooner.
const (
	refusalLasts = 6 * 24 * time.Hour
	errorLasts   = 6 * time.Hour
)

// choosePass returns the pass that this run's keywords must be in at least. The first
// harvest is pass 0, and a refresh takes the next, unless it goes on with the last.
func (d *driver) choosePass(in *versioned.Snapshot) (int, error) {
	if !d.Refresh.All {
		return 0, nil
	}
	last, others := 0, 0
	keywords := map[int]int{} // those that are cut short, by pass
	for s, err := range d.stored(in) {
		if err != nil {
			return 0, err
		}
		last = max(last, s.Pass)
		switch {
		case !d.concerns(s) || !d.isCutShort(s):
		case s.Kind == harveststate.Keyword:
			keywords[s.Pass]++
		default:
			others++
		}
	}
	left := keywords[last] + others
	// A new pass of --new leaves the details as they are, so it loses nothing.
	if last == 0 || left == 0 || d.Refresh.Restart || d.Refresh.OnlyNew && keywords[last] == 0 {
		return last + 1, nil
	}
	d.Note(fmt.Sprintf("going on with the last refresh, which left %s unfinished; --restart begins a new one",
		display.Join(" and ", display.If(keywords[last] > 0, display.Plural(keywords[last], "keyword")),
			display.If(others > 0, display.Plural(others, "detail page")))))
	return last, nil
}

func (d *driver) isCutShort(s *harveststate.State) bool {
	failingFor := d.Now().Sub(s.FailedAt)
	switch {
	case s.Done(d.pager.MaxPages()):
		return false
	case s.Error == "":
		return true
	case s.Refused:
		return failingFor < refusalLasts
	}
	return !s.Lasting && failingFor < errorLasts
}
