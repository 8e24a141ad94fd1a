package changes

import (
	"bufio"
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/store/scratch"
)

// Command returns the changes command.
func Command(app *cli.App) *cobra.Command {
	var opts Options
	var until time.Time
	var runs, words, onlyRecords bool
	cmd := &cobra.Command{
		Use:   "changes DIR",
		Short: "List the pages and records added, changed and removed",
		Long: `List the pages added, changed and removed, each once, on stdout, and then the
records that harvests added, changed or found gone.

Without --since, the period is that of the latest trawl crawl, or the last day
where the stages were run by hand. For records it is the latest pass of their job.`,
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
			opts.Diff = opts.Diff || words
			return scratch.Piped(app.Stdout, func() error {
				notes, err := p.print(cmd.Context(), opts, onlyRecords)
				if !app.JSON {
					for _, note := range notes {
						app.Console.Note(note)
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
	cmd.Flags().BoolVar(&onlyRecords, "records", false, "list only records, also those that a crawl's rules took")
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
