package learn

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
)

// Command returns the learn command.
func Command(app *cli.App) *cobra.Command {
	var opts Options
	cmd := &cobra.Command{
		Use:   "learn URL",
		Short: "Write a job file for the list that a page shows",
		Long: `Find the list on a page, its fields and its further pages, and print a job file
for trawl harvest. The first rows go to stderr. It stores nothing.

    trawl learn 'https://example.com/search?q=tea' --keyword tea > job.toml

Exits with 1 when the URL gives no page, or the page has no list.`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.URL, opts.Keyword = args[0], strings.TrimSpace(opts.Keyword)
			if cmd.Flags().Changed("keyword") && opts.Keyword == "" {
				return errors.New("--keyword is empty; give it a word, or leave it out")
			}
			if slices.ContainsFunc(opts.Examples, func(example string) bool { return strings.TrimSpace(example) == "" }) {
				return errors.New("--example is empty; give it a value that the list shows, or leave it out")
			}
			if opts.Env, err = app.Env(opts.Dir); err != nil {
				return err
			}
			report, err := Run(cmd.Context(), opts)
			if err := app.Finish(report, err); err != nil || app.JSON {
				return err
			}
			for _, line := range report.Preview() {
				app.Console.Note(line)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.Examples, "example", nil, "take the list and the field that show `TEXT`; may be repeated")
	flags.StringVar(&opts.Keyword, "keyword", "", "put {keyword} where `K` stands in the URL, or search for it with the page's form")
	flags.BoolVar(&opts.Detail, "detail", false, "learn the page that each row links to as well")
	flags.StringVar(&opts.Dir, "dir", crawldir.Default, "use the settings and logins of the crawl in `DIR`")
	return cmd
}
