// Package patterns shows which patterns of URLs have been worth their requests, and
// what a rule would do about those that have not.
package patterns

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/worth"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/learn"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
)

// maxLimit bounds the patterns that are held in memory.
const maxLimit = 10_000

// Options says which crawl to look at.
type Options struct {
	stage.Env
	Dir crawldir.Folder
	// Limit is the most patterns to list.
	Limit int
	// WithMembers asks for a report that can answer MembersOf.
	WithMembers bool
}

// Report lists patterns, the most wasteful first.
type Report struct {
	// The counts are of all patterns, listed or not. Each URL counts as one request.
	Total    int `json:"total"`
	Requests int `json:"requests"`
	Wasted   int `json:"wasted"`

	Patterns []Pattern `json:"patterns"`

	dir   string
	sites map[string]*sitePatterns
}

// Pattern is what the URLs of one shape have bought.
type Pattern struct {
	Pattern string `json:"pattern"`
	// State says how --lean treats it, or would.
	State      worth.State    `json:"state"`
	URLs       int            `json:"urls"`
	Requests   int            `json:"requests"`
	Worthwhile int            `json:"worthwhile"`
	WhyNot     display.Counts `json:"why_not,omitempty"`
	Example    string         `json:"example"`
	// Idle names the parameters that make no difference.
	Idle []string `json:"idle_parameters,omitempty"`
	Remedy
}

// withVerdicts calls do with the crawl's verdicts and patterns, brought up to date.
func withVerdicts(ctx context.Context, opts Options, do func(*versioned.Snapshot, worth.Tables) error) error {
	crawlDB, err := opts.Dir.Open(opts.Store)
	if err != nil {
		return err
	}
	dir, err := scratch.New()
	if err != nil {
		return err
	}
	defer dir.Remove()
	tables, err := learn.Aside(ctx, opts.Env, crawlDB, opts.Dir.Segments(), dir)
	if err == nil {
		err = do(crawlDB, tables)
	}
	return pages.Overtaken(opts.Store, crawlDB, err)
}

// List returns a crawl's patterns. If it has made no request, the error is a stage.NothingError.
func List(ctx context.Context, opts Options) (Report, error) {
	report := Report{dir: string(opts.Dir)}
	err := withVerdicts(ctx, opts, func(_ *versioned.Snapshot, tables worth.Tables) (err error) {
		var worst []worth.Pattern
		for p, err := range table.Scan(opts.Store, worth.Patterns().Schema, versioned.Paths(tables.Patterns)...) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			report.Total++
			report.Requests += p.Requests()
			report.Wasted += p.Wasted()
			if at, _ := slices.BinarySearchFunc(worst, *p, mostWastefulFirst); at < opts.Limit {
				worst = slices.Insert(worst[:min(len(worst), opts.Limit-1)], at, *p)
			}
		}
		for i := range worst {
			report.Patterns = append(report.Patterns, patternOf(&worst[i]))
		}
		if opts.WithMembers {
			if report.sites, err = readSites(opts.Store, tables, report.Patterns); err != nil {
				return err
			}
		}
		return countLosses(ctx, opts.Store, tables, report.Patterns)
	})
	if err == nil && report.Requests == 0 {
		err = &stage.NothingError{Why: "no URL has been fetched yet; run: " + shell.Command("crawl", "--dir", string(opts.Dir))}
	}
	return report, err
}

func mostWastefulFirst(a, b worth.Pattern) int {
	return cmp.Or(cmp.Compare(b.Wasted(), a.Wasted()), cmp.Compare(b.URLs, a.URLs), cmp.Compare(a.Text, b.Text))
}

func patternOf(p *worth.Pattern) Pattern {
	return Pattern{
		Pattern: p.Text, State: p.State, URLs: p.URLs, Requests: p.Requests(), Worthwhile: p.Worthwhile(),
		WhyNot: p.WhyNot(), Example: p.Example, Idle: p.Idle, Remedy: remedyFor(p),
	}
}

func (r Report) String() string {
	var out display.Sheet
	out.Line(fmt.Sprintf("%s of %s bought nothing new, in %s.", display.Number(r.Wasted), display.Plural(r.Requests, "request"), display.Plural(r.Total, "pattern")))
	for _, p := range r.Patterns {
		out.Line("")
		out.Line(p.Pattern)
		out.Field("URLs", p.counts())
		out.Field("Why not", p.WhyNot.String())
		out.Field("No effect", strings.Join(p.Idle, ", "))
		out.Field("Example", p.Example)
		writeRemedy(&out, p.Remedy)
	}
	out.Line("")
	if more := r.Total - len(r.Patterns); more > 0 {
		out.Line(fmt.Sprintf("--limit lists the other %s.", display.Plural(more, "pattern")))
	}
	out.Line("Filter lines go first in regex-urlfilter.txt, and rewrites in regex-normalize.xml. To test a changed file:")
	out.Line("  " + shell.Command("patterns", r.dir, "--try", "FILE"))
	return out.String()
}

// counts reads "41, with 5 requests, 0% worth it; --lean holds it back".
func (p Pattern) counts() string {
	if p.Requests == 0 {
		return display.Number(p.URLs) + ", none tried"
	}
	text := fmt.Sprintf("%s, with %s, %d%% worth it", display.Number(p.URLs), display.Plural(p.Requests, "request"), 100*p.Worthwhile/p.Requests)
	return text + display.If(p.State == worth.Held, "; --lean holds it back")
}
