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
page. Exits with 2 if a keyword is left unfinished or short of rows, or the sink is
behind. With --strict, such a keyword, or one whose end is in doubt, makes it exit with 3.

trawl learn URL writes a job file.`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.Dir, opts.File = crawldir.Folder(dir), args[0]
			if opts.Env, err = app.Env(dir); err != nil {
				return err
			}
			if opts.Job, err = jobfile.Load(opts.File, app.Getenv, opts.Sinks(), opts.Workbooks()); err != nil {
				return err
			}
			if err := cmp.Or(opts.checkRules(), opts.checkKeywords()); err != nil {
				return err
			}
			opts.Refresh.All = opts.Refresh.All || opts.Refresh.OnlyNew || opts.Refresh.Restart
			opts.putDefinesFirst()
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
	flags.BoolVar(&opts.Refresh.All, "refresh", false, "harvest finished keywords again, or go on with a refresh that was cut short")
	flags.BoolVar(&opts.Refresh.OnlyNew, "new", false, "refresh, but stop each keyword at rows that were seen before, and fetch only new details")
	flags.BoolVar(&opts.Refresh.Restart, "restart", false, "refresh from the start, even if a refresh was cut short")
	flags.BoolVar(&dryRun, "dry-run", false, "fetch a few pages, print their records, and write nothing")
	app.Strict(cmd)
	return cmd
}

// finish prints the report of a run that came to its end, even with something left to do.
func finish(app *cli.App, report Report, err error) error {
	unfinished, ended := errors.AsType[*UnfinishedError](err)
	if !ended {
		return cmp.Or(app.Finish(report, err), app.Alarmed(len(report.Alarms)))
	}
	if printErr := app.Print(report); printErr != nil || unfinished.sinkBehind {
		return errors.Join(printErr, err)
	}
	return cmp.Or(app.Alarmed(len(report.Alarms)), err)
}

// checkRules refuses a job that has nothing to take its records.
func (o *Options) checkRules() error {
	if len(o.tables()) == 0 {
		return o.Job.NoRules
	}
	return nil
}

// putDefinesFirst lets -D outrank the pace of the job file.
func (o *Options) putDefinesFirst() {
	for _, flag := range o.SettingsFlags {
		switch setting, _, _ := strings.Cut(flag, "="); setting {
		case "fetch.delay":
			o.Job.Request.Pace.Delay = nil
		case "fetch.per_queue":
			o.Job.Request.Pace.PerQueue = 0
		}
	}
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
