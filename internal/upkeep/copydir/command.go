package copydir

import (
	"path"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/duckviews"
	"example.com/trawl/internal/store/storage"
)

// Command returns the copy command.
func Command(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:   "copy SRC DST",
		Short: "Copy a crawl between the disk and S3",
		Long: `Copy the crawl in SRC to DST, which must be new or empty. Either may be a folder or
s3://BUCKET/PREFIX. Writers are locked out meanwhile. If it is cut short, run it again.

Settings, cookies, the search index and files of your own stay behind.
SRC may also be a crawl's views.sql, which DuckDB can read only from the disk.`,
		Example: "  trawl copy crawl s3://bucket/crawl\n  trawl copy s3://bucket/crawl/views.sql views.sql",
		Args:    cli.Args(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if path.Base(args[0]) == duckviews.Name {
				return app.Finish(copyViews(app.Store, args[0], args[1]))
			}
			from, to := storage.Clean(args[0]), storage.Clean(args[1])
			return app.Finish(Run(cmd.Context(), app.Writing(to), crawldir.Folder(from), crawldir.Folder(to)))
		},
	}
}
