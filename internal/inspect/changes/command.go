package changes

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
)

// Command returns the changes command.
func Command(app *cli.App) *cobra.Command {
	var opts Options
	var until time.Time
	var runs, words bool
	cmd := &cobra.Command{
		Use:   "changes DIR",
		Short: "List the pages added, changed and removed",
		Long: `List the pages added, changed and removed, each once, on stdout.

Without --since, the period is that of the latest trawl crawl, or the last day
where the stages were run by hand.`,
		Example: `  trawl changes crawl --diff
  trawl changes crawl --since 2026-01-31 --json`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.Dir = crawldir.Folder(args[0])
			if opts.Env, err = app.Env(args[0]); err != nil {
				return err
			}
			if runs {
				return app.Finish(listRuns(cmd.Context(), opts))
			}
			if opts.Since, err = endAt(opts.Since, until); err != nil {
				return err
			}
			p := printer{out: bufio.NewWriter(app.Stdout), json: app.JSON, words: words}
			opts.Each, opts.Diff = p.change, opts.Diff || words
			return scratch.Piped(app.Stdout, func() error {
				report, err := Run(cmd.Context(), opts)
				if err == nil {
					err = p.finish(report)
				}
				if err == nil && !app.JSON {
					app.Console.Note(report.String())
					if report.Period.Idle {
						app.Console.Note("that run fetched nothing; to choose an earlier one, run: " + shell.Command("changes", args[0], "--runs"))
					}
				}
				return err
			})
		},
	}
	cmd.Flags().Func("since", "start at `SEGMENT|TIME`, which is included", func(text string) error {
		period, err := ParsePeriod(text)
		opts.Since = &period
		return err
	})
	cmd.Flags().BoolVar(&opts.Diff, "diff", false, "show how the main text of each changed page differs")
	cli.Time(cmd, &until, "until", "end at TIME, which is left out")
	cmd.Flags().BoolVar(&words, "words", false, "as --diff, and mark the words that differ")
	cmd.Flags().BoolVar(&runs, "runs", false, "list the runs that changed something, in place of the pages")
	return cmd
}

// endAt applies --until. Without --since, the period then begins with the crawl.
func endAt(since *Period, until time.Time) (*Period, error) {
	if until.IsZero() {
		return since, nil
	}
	period, err := cmp.Or(since, &Period{}).Until(until)
	if err != nil {
		return nil, fmt.Errorf("--until: %w", err)
	}
	return &period, nil
}

// printer writes changes as they come, since a first crawl adds every page.
// out keeps its first error, so only each last write is checked.
type printer struct {
	out     *bufio.Writer
	json    bool
	words   bool
	started bool
}

const jsonStart = `{"changes":[`

func (p *printer) change(c Change) error {
	if p.words {
		c.Diff = Unified(Rows(c.Diff), true)
	}
	if !p.json {
		reason := display.If(c.Reason != "", "\t"+display.Line(c.Reason)) + display.If(c.Location != "", "\t"+display.Line(c.Location))
		_, err := fmt.Fprintf(p.out, "%s\t%s%s\n%s", c.Change, display.Line(c.URL), reason, display.Printable(c.Diff))
		if c.Note != "" {
			_, err = fmt.Fprintf(p.out, "\\ %s\n", c.Note)
		}
		return err
	}
	lead := ","
	if !p.started {
		lead, p.started = jsonStart, true
	}
	var object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(c); err != nil {
		return err
	}
	_, err := fmt.Fprintf(p.out, "%s\n%s", lead, bytes.TrimSpace(object.Bytes()))
	return err
}

func (p *printer) finish(r Report) error {
	if p.json {
		if !p.started {
			fmt.Fprint(p.out, jsonStart)
		}
		fmt.Fprintf(p.out, `],"since":%q,"added":%d,"changed":%d,"removed":%d}`+"\n",
			r.Period.Start.UTC().Format(time.RFC3339Nano), r.Added, r.Changed, r.Removed)
	}
	return p.out.Flush()
}
