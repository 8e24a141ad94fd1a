package serve

import (
	"errors"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/stage"
)

// Command returns the serve command.
func Command(app *cli.App) *cobra.Command {
	opts := Options{Listening: func(l Listening) error { return app.Print(l) }}
	var tokenFile string
	cmd := &cobra.Command{
		Use:   "serve DIR",
		Short: "Watch and search a crawl in a browser",
		Long: `Serve read-only pages about a crawl until stopped, with the same as JSON under
/api/ and Prometheus metrics at /metrics. It is safe while a crawl runs.

Any address but loopback needs a token, from $` + tokenVariable + ` or --token-file.`,
		Args: cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.Dir = crawldir.Folder(args[0])
			if opts.Env, err = app.Env(args[0]); err != nil {
				return err
			}
			if cmd.Flags().Changed("token-file") && tokenFile == "" { // as from a variable that is not set
				return errors.New("--token-file is empty; give the path of a file that holds the token, or leave it out")
			}
			opts.Reload = func() (stage.Env, error) { return app.Env(args[0]) }
			if opts.Token, err = readToken(tokenFile, app.Getenv); err != nil {
				return err
			}
			return Run(cmd.Context(), opts)
		},
	}
	cmd.Flags().StringVar(&opts.Addr, "addr", "127.0.0.1:8080", "listen on `HOST:PORT`; port 0 picks a free one")
	cmd.Flags().StringVar(&tokenFile, "token-file", "", "ask every request for the token in `FILE`")
	cli.IndexDir(cmd, &opts.IndexDir)
	return cmd
}
