package export

import (
	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/store/scratch"
)

// Command returns the export command.
func Command(app *cli.App) *cobra.Command {
	opts := Options{Stdout: app.Stdout, Progress: app.Console.Progress}
	cmd := &cobra.Command{
		Use:   "export DIR TABLE",
		Short: "Write urls, pages, links, changes or records in another format",
		Long: `Write a table of a crawl to stdout, or to a path.

TABLE is urls, pages (the latest version of each), links, changes, keywords (the
report of a harvest) or records.NAME (the latest row of each key). Records can also be upserted into a database, with
--to sqlite:FILE, postgres://USER@HOST/DATABASE or mysql://USER@HOST/DATABASE.

The formats warc and markdown are for pages. Markdown goes to a folder, a file for each page,
unless the path ends in .md. In the other formats, --markdown adds it to pages as a column.
A path that ends in .gz is compressed.

With --json, stdout gets a summary, or without --to the rows as one array.`,
		Example: `  trawl export crawl pages > pages.jsonl
  trawl export crawl urls --to urls.csv
  trawl export crawl pages --to site.warc.gz
  trawl export crawl pages --format markdown --to notes
  trawl export crawl pages --markdown --to pages.parquet
  trawl export crawl pages --select --since 2026-01-31
  trawl export crawl records.books --to books.xlsx
  trawl export crawl records.books --to sqlite:books.db`,
		Args: cli.Args(2, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.Dir, opts.Table, opts.JSON = crawldir.Folder(args[0]), args[1], app.JSON
			if opts.To == "-" || opts.To == "/dev/stdout" {
				opts.To = ""
			}
			if opts.Env, err = app.Env(args[0]); err != nil {
				return err
			}
			if opts.To != "" {
				return app.Finish(Run(cmd.Context(), opts))
			}
			return scratch.Piped(app.Stdout, func() error {
				_, err := Run(cmd.Context(), opts)
				return err
			})
		},
	}
	cmd.Flags().StringVar(&opts.Format, "format", "", "write `FORMAT`: jsonl, json, csv, xlsx, parquet, arrow, warc or markdown (else by the extension of --to, or jsonl)")
	cmd.Flags().StringVar(&opts.To, "to", "", "write to `PATH` instead of stdout")
	cmd.Flags().BoolVar(&opts.Markdown, "markdown", false, "add a column to pages, with the main content as Markdown")
	cmd.Flags().BoolVar(&opts.Select, "select", false, "take the pages that trawl sync would: with text, not noindex, one of each set of duplicates")
	cli.Selection(cmd, &opts.Selection)
	cmd.Flags().StringVar(&opts.Since, "since", "", "take the pages, urls or changes that have changed from `SEGMENT|TIME` on")
	return cmd
}
