package try

import (
	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/stage"
)

// Command returns the try command.
func Command(app *cli.App) *cobra.Command {
	var opts Options
	cmd := &cobra.Command{
		Use:   "try URL",
		Short: "Fetch and parse one page, and store nothing",
		Long: `Fetch and parse one page with the present settings, as if it were the seed of a
crawl, and show what would be kept and dropped. It stores nothing.

With --css or --xpath it shows what that selector matches, as a rule would see it,
or else which step of it fails and what is there instead.

Exits with 1 when the URL gives no page, or the selector has no match.`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.URL = args[0]
			if opts.Env, err = app.Env(opts.Dir); err != nil {
				return err
			}
			trial, err := Run(cmd.Context(), opts)
			if err := app.Finish(trial, err); err != nil {
				return err
			}
			switch {
			case trial.Page == nil:
				return &stage.NothingError{Why: "a crawl would get no page from this URL"}
			case trial.Selection != nil && len(trial.Selection.Matches) == 0:
				return &stage.NothingError{Why: "the selector matches nothing"}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&opts.Dir, "dir", crawldir.Default, "use the settings of the crawl in `DIR`")
	cmd.Flags().BoolVar(&opts.All, "all", false, "print every link and the whole text")
	cmd.Flags().StringVar(&opts.CSS, "css", "", "show what the CSS `SELECTOR` matches")
	cmd.Flags().StringVar(&opts.XPath, "xpath", "", "show what the XPath `EXPRESSION` matches")
	return cmd
}
