package changes

import (
	"context"
	"strings"
	"time"

	"example.com/trawl/internal/text/display"
)

// runList is what trawl changes --runs prints.
type runList struct {
	Runs []PastRun `json:"runs"`
}

func listRuns(ctx context.Context, opts Options) (list runList, err error) {
	crawlDB, err := opts.Dir.Open(opts.Store)
	if err == nil {
		list.Runs, err = History(ctx, opts.Store, opts.Dir, crawlDB)
	}
	return list, err
}

// String gives each run with the flags that choose it.
func (l runList) String() string {
	if len(l.Runs) == 0 {
		return "no run has changed any page"
	}
	var lines []string
	for _, r := range l.Runs {
		until := display.If(!r.Until.IsZero(), " --until "+r.Until.Format(time.RFC3339Nano))
		lines = append(lines, "--since "+r.Since.Format(time.RFC3339Nano)+until+"\t"+r.Summary())
	}
	return strings.Join(lines, "\n")
}
