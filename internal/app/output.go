package app

import (
	"example.com/trawl/internal/changes"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/export"
)

// outputCommands returns the commands that hand a crawl's data on.
func outputCommands() []cli.Builder {
	return []cli.Builder{changes.Command, export.Command}
}
