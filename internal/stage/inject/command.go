package inject

import (
	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
)

// Command returns the inject command.
func Command(app *cli.App) *cobra.Command {
	var opts Options
	cmd := &cobra.Command{
		Use:   "inject CRAWLDB SEEDS...",
		Short: "Put seed URLs into a CrawlDB",
		Long: `Put seed URLs into a CrawlDB, creating it if need be.

SEEDS are files, folders, or - for stdin. A line holds a URL and, after tabs, any
key=value metadata; a CSV or .xlsx file works too, with a url column or the one
that --column names. The scope.* settings are stored with each new seed.`,
		Args: cli.Args(2, cli.Many),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.CrawlDB, opts.Paths, opts.Stdin = args[0], args[1:], app.Stdin
			if opts.Env, err = app.Env(crawldir.OfStore(opts.CrawlDB)); err != nil {
				return err
			}
			return app.Finish(Run(cmd.Context(), opts))
		},
	}
	cmd.Flags().BoolVar(&opts.Overwrite, "overwrite", false, "replace the record of a known URL with a fresh one")
	cmd.Flags().BoolVar(&opts.Update, "update", false, "give a known URL the seed's metadata, score, interval and scope")
	cli.SeedFormat(cmd, &opts.Format)
	cli.Rules(cmd, &opts.RuleFlags)
	return cmd
}
