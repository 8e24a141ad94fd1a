package crawl

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
)

// Command returns the crawl command.
func Command(app *cli.App) *cobra.Command { return CommandWith(app, Run) }

// CommandWith is Command with another way to run.
func CommandWith(app *cli.App, run func(context.Context, Options) (Report, error)) *cobra.Command {
	opts := Options{Stdin: app.Stdin, Progress: app.Console.Progress}
	cmd := &cobra.Command{
		Use:   "crawl [URL...]",
		Short: "Crawl from some seeds, or go on with a crawl",
		Long: `Inject the seeds, finish any unfinished segment, loop generate, fetch, parse and
updatedb, and then invert the links.

It goes on until nothing is left that was due when it started or that it has
discovered since. Run it again to resume, and to recrawl what has fallen due,
or with --all to revalidate every page now.

It waits out a host's short back-off. Its report has an alarm for an outage, a
host that blocks it, mass failure and work left undone; with --strict, an alarm
makes it exit with 3.`,
		Example: `  trawl crawl https://example.com/ --max-pages 500
  trawl crawl --seeds seeds.txt --dir news --depth 3 -D fetch.delay=2s`,
		Args: cli.Args(0, cli.Many),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.URLs, opts.Index = args, opts.Index || opts.IndexDir != ""
			if opts.Env, err = app.Env(string(opts.Dir)); err != nil {
				return err
			}
			return finish(app)(run(cmd.Context(), opts))
		},
	}
	cmd.Flags().StringArrayVar(&opts.Seeds, "seeds", nil, "inject the seeds in `PATH`: a file, a folder, or - for stdin; may be repeated")
	cli.SeedFormat(cmd, &opts.SeedFormat)
	cmd.Flags().StringVar((*string)(&opts.Dir), "dir", crawldir.Default, "keep the crawl in `DIR`")
	cli.Count(cmd, &opts.Rounds, "depth", 1, cli.Many, "stop after N rounds")
	cli.Count(cmd, &opts.TopN, "top-n", 1, cli.Many, "take at most N URLs a round")
	cli.Count(cmd, &opts.MaxPages, "max-pages", 1, cli.Many, "stop after trying N URLs")
	cli.Duration(cmd, &opts.TimeLimit, "time-limit", "start no request after this long")
	cmd.Flags().BoolVar(&opts.All, "all", false, "ask for every stored URL again, whether it is due or not")
	cli.AddDays(cmd, &opts.Ahead)
	cmd.Flags().BoolVar(&opts.Index, "index", false, "end by bringing the search index up to date")
	cli.IndexDir(cmd, &opts.IndexDir)
	app.Lean(cmd)
	app.Strict(cmd)
	return cmd
}

// ResumeCommand returns the resume command.
func ResumeCommand(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume DIR",
		Short: "Finish and merge every unfinished segment",
		Args:  cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts := Options{Dir: crawldir.Folder(args[0]), Progress: app.Console.Progress}
			if opts.Env, err = app.Env(args[0]); err != nil {
				return err
			}
			return finish(app)(Resume(cmd.Context(), opts))
		},
	}
	app.Strict(cmd)
	return cmd
}

// finish prints the report of a run that came to its end, even with a site left out.
func finish(app *cli.App) func(Report, error) error {
	return func(report Report, err error) error {
		if _, ended := errors.AsType[*LoginError](err); ended {
			return errors.Join(app.Print(report), err)
		}
		if err := app.Finish(report, err); err != nil {
			return err
		}
		return app.Alarmed(len(report.Alarms))
	}
}
