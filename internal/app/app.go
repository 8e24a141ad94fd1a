// Package app puts every command into the trawl program.
package app

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/app/nutch"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawl"
	"example.com/trawl/internal/export"
	"example.com/trawl/internal/harvest/learn"
	"example.com/trawl/internal/harvest/walk"
	"example.com/trawl/internal/inspect/audit"
	"example.com/trawl/internal/inspect/changes"
	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/inspect/nutchread"
	"example.com/trawl/internal/inspect/patterns"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/inspect/try"
	"example.com/trawl/internal/serve"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/fetch"
	"example.com/trawl/internal/stage/generate"
	"example.com/trawl/internal/stage/inject"
	"example.com/trawl/internal/stage/linkdb"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/stage/updatedb"
	"example.com/trawl/internal/syncer"
	"example.com/trawl/internal/text/suggest"
	"example.com/trawl/internal/upkeep/check"
	"example.com/trawl/internal/upkeep/copydir"
	"example.com/trawl/internal/upkeep/dedup"
	"example.com/trawl/internal/upkeep/gc"
	"example.com/trawl/internal/upkeep/rank"
	"example.com/trawl/internal/upkeep/refetch"
	"example.com/trawl/internal/upkeep/rollback"
)

// Build is what differs between the full program and the slim one. This package
// imports none of the heavy components: see Slim, and package full.
type Build struct {
	// Name is empty for the full build.
	Name       string
	Components stage.Components
	// Drivers are the commands that drive whole crawls.
	Drivers []cli.Builder
	// Search are the commands index and search.
	Search []cli.Builder
}

// Command gives app the build's components, and returns the trawl command.
func (b Build) Command(app *cli.App) *cobra.Command {
	app.Components, app.BuildName = b.Components, b.Name
	root := &cobra.Command{
		Use:   "trawl",
		Short: "A batch web crawler whose stages meet only through Parquet files",
		Long: `Trawl is a batch web crawler whose stages meet only through Parquet files.

Start with: trawl crawl https://example.com/

Exit status: 0 done; 1 nothing due or nothing found; 2 error;
3 an alarm, with --strict.`,
		Args: unknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	group := func(title string, builders ...cli.Builder) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, build := range builders {
			cmd := build(app)
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Whole crawls", append(b.Drivers, learn.Command, crawl.ResumeCommand, initCommand, pluginsCommand)...)
	group("Stages", inject.Command, generate.Command, fetch.Command(walk.Mode()), parse.Command, updatedb.Command, linkdb.Command)
	group("Looking inside", status.Command, explain.Command, audit.Command, patterns.Command, try.Command, changes.Command,
		export.Command, syncer.Command, serve.Command)
	group("Searching", b.Search...)
	group("Upkeep", check.Command, rollback.Command, refetch.Command, dedup.Command, rank.Command, gc.Command, copydir.Command)
	group("From Nutch", append(nutch.Commands(), nutchread.ReadDB, nutchread.ReadSeg, nutchread.ReadLinkDB)...)
	nutch.Extend(app, root)
	return root
}

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var known []string
	for _, cmd := range root.Commands() {
		if !cmd.Hidden {
			known = append(append(known, cmd.Name()), cmd.Aliases...)
		}
	}
	if nearest, ok := suggest.Nearest(args[0], known); ok {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], nearest)
	}
	return fmt.Errorf("unknown command %q; see: trawl --help", args[0])
}
