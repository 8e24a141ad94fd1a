// Package parse is the stage that extracts text, metadata and links from a
// segment's stored pages.
package parse

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/parsing"
	"example.com/trawl/internal/segment"
	"example.com/trawl/internal/stage"
)

// Options says what to parse.
type Options struct {
	stage.Env
	stage.RuleFlags
	Segment string
	// Force parses a parsed segment again.
	Force bool
}

// Report counts what this run parsed.
type Report struct {
	Segment string `json:"segment"`
	parsing.Report
	AlreadyDone bool `json:"already_done"`
}

func (r Report) String() string {
	if r.AlreadyDone {
		return r.Segment + " is parsed already; --force parses it again"
	}
	return r.Report.String()
}

// Run parses what is not parsed yet.
func Run(ctx context.Context, opts Options) (Report, error) {
	s, err := segment.Open(opts.Store, opts.Segment)
	if err != nil {
		return Report{}, err
	}
	tools, err := parsing.NewTools(opts.Env, opts.RuleFlags)
	if err != nil {
		return Report{}, err
	}
	defer tools.Close()
	report := Report{Segment: s.Dir}
	report.Report, report.AlreadyDone, err = tools.Segment(ctx, s, opts.Force)
	return report, err
}

// Command returns the parse command.
func Command(app *cli.App) *cobra.Command {
	var opts Options
	cmd := &cobra.Command{
		Use:   "parse SEGMENT",
		Short: "Extract text, metadata and links from a fetched segment",
		Args:  cli.Args(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.Segment = args[0]
			if opts.Env, err = app.Env(cli.CrawlOfSegment(opts.Segment)); err != nil {
				return err
			}
			return app.Finish(Run(cmd.Context(), opts))
		},
	}
	cmd.Flags().BoolVar(&opts.Force, "force", false, "parse again from the stored content, with the present settings")
	cli.Rules(cmd, &opts.RuleFlags)
	return cmd
}
