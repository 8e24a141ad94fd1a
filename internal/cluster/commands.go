package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawl"
	"example.com/trawl/internal/harvest"
	"example.com/trawl/internal/stage/generate"
)

const defaultTimeout, leastTimeout = 30 * time.Second, 2 * time.Second

// Commands returns those that drive whole crawls on one machine or on a cluster, and the worker's.
func Commands() []cli.Builder { return []cli.Builder{CrawlCommand, HarvestCommand, WorkerCommand} }

// clientFlags are those that send a command's work to a cluster.
type clientFlags struct {
	server
	timeout    time.Duration
	partitions int
	cancel     bool
}

// extend gives the flags to a command.
func (f *clientFlags) extend(app *cli.App, cmd *cobra.Command) *cobra.Command {
	f.addFlags(cmd)
	f.timeout = defaultTimeout
	cli.Duration(cmd, &f.timeout, "worker-timeout", "give a worker's tasks to another when it has been silent this long (default 30s)")
	cmd.Flags().BoolVar(&f.cancel, "cancel", false, "stop what the workers are doing in the crawl folder")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		flags := cmd.Flags()
		for _, name := range []string{"temporal", "namespace", "task-queue", "worker-timeout", "partitions", "cancel"} {
			if flags.Changed(name) && f.address == "" {
				return fmt.Errorf("--%s is for a cluster; give --temporal the server's host and port", name)
			}
		}
		if f.timeout < leastTimeout {
			return fmt.Errorf("--worker-timeout must be at least %s", leastTimeout)
		}
		if f.cancel {
			return app.Finish(f.cancelRun(cmd.Context(), app.Store, flags.Lookup("dir").Value.String(), app.Console.Note))
		}
		return run(cmd, args)
	}
	return cmd
}

// CrawlCommand returns the crawl command, with --temporal.
func CrawlCommand(app *cli.App) *cobra.Command {
	var f clientFlags
	cmd := crawl.CommandWith(app, func(ctx context.Context, opts crawl.Options) (crawl.Report, error) {
		if f.address == "" {
			return crawl.Run(ctx, opts)
		}
		last, err := f.drive(ctx, order{
			env: opts.Env, dir: string(opts.Dir), progress: opts.Progress,
			prepare: func(dir string) (state, error) {
				first, err := crawl.Prepare(ctx, opts, dir)
				return state{Crawl: first}, err
			},
			accept: func(s state) error {
				if s.Crawl == nil {
					return errors.New("a harvest is running in " + string(opts.Dir))
				}
				return nil
			},
		})
		if err != nil {
			return crawl.Report{}, err
		}
		return crawl.Conclude(ctx, opts, last.Crawl)
	})
	cli.Count(cmd, &f.partitions, "partitions", 1, generate.MaxPartitions, "cut each round into N fetch lists (default: as many as the workers fetch at once)")
	return f.extend(app, cmd)
}

// HarvestCommand returns the harvest command, with --temporal. The client fills
// the sink, which only it is sure to reach.
func HarvestCommand(app *cli.App) *cobra.Command {
	var f clientFlags
	return f.extend(app, harvest.CommandWith(app, func(ctx context.Context, opts harvest.Options) (harvest.Report, error) {
		if f.address == "" {
			return harvest.Run(ctx, opts)
		}
		c, err := harvest.NewClient(opts)
		if err != nil {
			return harvest.Report{}, err
		}
		last, err := f.drive(ctx, order{
			env: opts.Env, dir: string(opts.Dir), progress: opts.Progress,
			prepare: func(dir string) (state, error) {
				first, err := c.Prepare(ctx, dir)
				return state{Harvest: first}, err
			},
			accept: func(s state) error {
				if s.Harvest == nil || !c.Owns(s.Harvest) {
					return errors.New("a crawl or another job is running in " + string(opts.Dir))
				}
				return nil
			},
			stepped: func() error { return c.Fill(ctx) },
		})
		if err != nil {
			return harvest.Report{}, err
		}
		return c.Conclude(ctx, last.Harvest)
	}))
}
