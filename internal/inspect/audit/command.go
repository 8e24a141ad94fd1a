package audit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/auditstore"
)

// Command returns the audit command.
func Command(app *cli.App) *cobra.Command {
	var opts Options
	var out output
	cmd := &cobra.Command{
		Use:   "audit DIR",
		Short: "Find broken links and other faults of a site, and the pages to mend",
		Long: `Report what is wrong with a crawled site, each problem with the pages to mend:
broken links, images, styles, scripts and fragments; redirect chains and loops;
sitemap entries that are broken or unlinked; and missing or repeated titles.

Targets that the crawl did not fetch are asked for politely, but not crawled.
The answers and the report are kept in DIR/audit, where trawl serve shows it.`,
		Example: `  trawl audit crawl
  trawl audit crawl --outside --format csv > audit.csv
  trawl audit crawl --only broken_link,missing_fragment --strict`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := checkFlags(opts, &out, app.JSON); err != nil {
				return err
			}
			opts.Dir = crawldir.Folder(args[0])
			if opts.Env, err = app.Env(args[0]); err != nil {
				return err
			}
			opts.Progress = app.Console.Progress
			return Run(cmd.Context(), opts, func(report *auditstore.Report) error {
				app.Console.Clear()
				summary := out.chosen(report.Summary)
				if err := out.write(app.Stdout, summary, auditstore.Of(opts.Store, opts.Dir).Findings(report)); err != nil {
					return err
				}
				for _, line := range closingLines(summary, opts) {
					app.Console.Note(line)
				}
				return app.Alarmed(countFaults(summary))
			})
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.Outside, "outside", false, "check the links to other hosts too")
	flags.BoolVar(&opts.Recheck, "recheck", false, "ask again for every target but the crawl's sound pages")
	flags.BoolVar(&opts.Offline, "offline", false, "ask no server, and judge by what is known")
	cli.Duration(cmd, &opts.TimeLimit, "time-limit", "stop asking after this long; the next audit goes on from there")
	flags.StringVar(&out.format, "format", "", "print `FORMAT`: text, json or csv")
	flags.BoolVar(&out.all, "all", false, fmt.Sprintf("in text, list every page of a problem, and not just %d", pagesShown))
	flags.Func("only", "report just these `PROBLEMS`, such as broken_link,redirect_loop", func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			problem, err := auditstore.ParseProblem(strings.TrimSpace(name))
			if err != nil {
				return err
			}
			out.only = append(out.only, problem)
		}
		return nil
	})
	app.Strict(cmd)
	return cmd
}

// checkFlags also settles the format.
func checkFlags(opts Options, out *output, json bool) error {
	out.format = strings.ToLower(out.format)
	switch {
	case opts.Offline && opts.Recheck:
		return errors.New("--recheck asks servers, and --offline forbids that; give one of them")
	case json && out.format != "" && out.format != formatJSON:
		return fmt.Errorf("--json and --format %s ask for different things; give one of them", out.format)
	case json:
		out.format = formatJSON
	case out.format == "":
		out.format = formatText
	case out.format != formatText && out.format != formatJSON && out.format != formatCSV:
		return fmt.Errorf("no format is called %q; give --format text, json or csv", out.format)
	}
	return nil
}
