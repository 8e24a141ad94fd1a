package syncer

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/sink/target"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/text/display"
)

// minChunkSize keeps a size that was meant in another unit from making millions of chunks.
const minChunkSize = 50

// Command returns the sync command.
func Command(app *cli.App) *cobra.Command {
	opts := Options{Stdout: app.Stdout, Progress: app.Console.Progress}
	var leftOut bool
	cmd := &cobra.Command{
		Use:   "sync DIR",
		Short: "Bring a folder, a search index or a database up to date with a crawl",
		Long: `Add, replace and delete pages in a target, and write nothing that has not changed.

The target of --to is one of:
  FOLDER                              a Markdown file for each page
  FILE.jsonl, or - for stdout         a line for each upsert and delete, appended
  opensearch+https://HOST:9200/INDEX  also elasticsearch+https, and either with http
  solr+https://HOST:8983/solr/CORE    with Nutch's field names
  sqlite:FILE, postgres://HOST/DB     the table pages
  mysql://USER@HOST/DB                the same, in MySQL or MariaDB

In an address, ${env:NAME} stands for a variable: use it, in single quotes, for a password.

It takes the pages that have text and are not noindex, and one of each set of
duplicates or canonical twins. Give the same flags each time: a page that they no
longer select is deleted.

Each target has its own cursor in the crawl folder. After any failure, run it again.`,
		Example: `  trawl sync crawl --to corpus
  trawl sync crawl --to chunks.jsonl --chunk-size 2000
  trawl sync crawl --to 'opensearch+https://trawl:${env:PASSWORD}@localhost:9200/pages'
  trawl sync crawl --to sqlite:docs.db --include /docs/ --dry-run`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("to") && opts.To == "" {
				return errors.New("--to is empty; give it a target, or - for stdout")
			}
			if target.IsAddress(args[0]) { // it may hold a password, which other errors would quote
				return errors.New("DIR is the crawl folder, not the target; write trawl sync DIR --to TARGET")
			}
			opts.Dir = crawldir.Folder(args[0])
			if opts.Env, err = app.Env(args[0]); err != nil {
				return err
			}
			return scratch.Piped(app.Stdout, func() error {
				if leftOut {
					return listOmissions(cmd.Context(), opts, app.JSON)
				}
				return runAndReport(cmd, app, opts)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.To, "to", "", "bring `TARGET` up to date (else stdout)")
	cli.Count(cmd, &opts.ChunkSize, "chunk-size", minChunkSize, cli.Many, "cut pages along their headings into chunks of at most N characters")
	flags.BoolVar(&opts.Full, "full", false, "send every page again")
	flags.BoolVar(&opts.Force, "force", false, "go ahead even if over half of the target would be deleted")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "list what would be added, replaced and deleted, and change nothing")
	flags.BoolVar(&leftOut, "left-out", false, "list the pages that are not selected, and why, and change nothing")
	flags.StringVar(&opts.Cursor, "cursor", "", "use the cursor called `NAME`, whatever the target's address")
	flags.StringVar(&opts.Table, "table", "", "in a database, write to the table `NAME` (else pages)")
	flags.StringVar(&opts.CAFile, "ca-file", "", "also trust the certificates in `FILE` for a search server")
	flags.StringVar(&opts.Authorization, "authorization", "", "send a search server this Authorization header, as in 'ApiKey ${env:KEY}'")
	cli.Selection(cmd, &opts.Selection)
	return cmd
}

func runAndReport(cmd *cobra.Command, app *cli.App, opts Options) error {
	takesStdout := target.IsStdout(opts.To) && !opts.DryRun
	if takesStdout && app.JSON {
		return errors.New("stdout cannot take both the changes and a summary; add --to FILE.jsonl, or leave out --json")
	}
	if opts.DryRun && !app.JSON {
		opts.Each = func(action Action, url string) error {
			_, err := fmt.Fprintf(app.Stdout, "%-7s %s\n", action, display.Line(url))
			return err
		}
	}
	report, err := Run(cmd.Context(), opts)
	if _, partly := errors.AsType[*RefusedError](err); err != nil && !partly {
		return err
	}
	if takesStdout {
		app.Console.Note(report.String())
		return err
	}
	return errors.Join(err, app.Print(report))
}
