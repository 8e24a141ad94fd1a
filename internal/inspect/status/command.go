package status

import (
	"errors"

	"github.com/spf13/cobra"

	"example.com/trawl/conf"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
)

// Command returns the status command.
func Command(app *cli.App) *cobra.Command {
	opts := Options{Store: app.Store, Limit: DefaultLimit}
	cmd := &cobra.Command{
		Use:   "status DIR",
		Short: "Sum up a crawl, and say what to run next",
		Long: `Say whether a crawl is running, count its URLs by status, host, depth, failure
reason and when they fall due, list its segments, and say what to run next. It
is safe while a crawl runs.

It shows the alarms that stand now; with --strict, an alarm makes it exit with 3.`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Dir, opts.Now = crawldir.Folder(args[0]), app.Now()
			opts.Settings = func() (*conf.Settings, error) {
				env, err := app.Env(args[0])
				return env.Settings, err
			}
			s, err := Read(cmd.Context(), opts)
			if err := app.Finish(s, err); err != nil {
				return err
			}
			if len(s.Damage) > 0 {
				return errors.New(s.Damage[0])
			}
			return app.Alarmed(len(s.Alarms))
		},
	}
	cli.Count(cmd, &opts.Limit, "limit", 1, cli.Many, "show the N largest hosts and the N latest segments (default 10)")
	app.Strict(cmd)
	return cmd
}
