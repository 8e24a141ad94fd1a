package harvest

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/harvest/jobfile"
)

// Command returns the harvest command.
func Command(app *cli.App) *cobra.Command { return CommandWith(app, Run) }

// CommandWith is Command with another way to run.
func CommandWith(app *cli.App, run func(context.Context, Options) (Report, error)) *cobra.Command {
	opts := Options{Progress: app.Console.Progress}
	var dir string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "harvest JOB.toml",
		Short: "Collect records from every page of every keyword of a job",
		Long: `Collect records from every page of every keyword of a job file.

Running it again skips the finished keywords and takes up the others at their
page. Exits with 2 if a keyword is left unfinished, or the sink is behind.
With --strict, an unfinished keyword is an alarm, which makes it exit with 3.`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.Dir, opts.File = crawldir.Folder(dir), args[0]
			if opts.Env, err = app.Env(dir); err != nil {
				return err
			}
			if opts.Job, err = jobfile.Load(opts.File, app.Getenv, opts.Sinks(), opts.Workbooks()); err != nil {
				return err
			}
			if err := opts.checkKeywords(); err != nil {
				return err
			}
			if !dryRun {
				report, err := run(cmd.Context(), opts)
				return finish(app, report, err)
			}
			sample, err := DryRun(cmd.Context(), opts)
			if err == nil || errors.Is(err, errSample) {
				return errors.Join(app.Print(sample), err)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&dir, "dir", crawldir.Default, "keep the crawl in `DIR`")
	flags.StringArrayVar(&opts.Keywords, "keyword", nil, "harvest just `K`, which need not be among the job's; may be repeated")
	flags.BoolVar(&opts.Refresh, "refresh", false, "harvest finished keywords again, from their first page")
	flags.BoolVar(&dryRun, "dry-run", false, "fetch a few pages, print their records, and write nothing")
	app.Strict(cmd)
	return cmd
}

// finish prints the report of a run that came to its end, even with something left to do.
func finish(app *cli.App, report Report, err error) error {
	unfinished, ended := errors.AsType[*UnfinishedError](err)
	if !ended {
		return app.Finish(report, err)
	}
	if printErr := app.Print(report); printErr != nil || unfinished.sinkBehind {
		return errors.Join(printErr, err)
	}
	return cmp.Or(app.Alarmed(len(report.Alarms)), err)
}

func (o *Options) checkKeywords() error {
	for i, keyword := range o.Keywords {
		o.Keywords[i] = strings.TrimSpace(keyword)
		if o.Keywords[i] == "" {
			return errors.New("--keyword is empty; give it a word, or leave it out")
		}
	}
	return nil
}
