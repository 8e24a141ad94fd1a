package app

import (
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/explain"
	"example.com/trawl/internal/readers"
	"example.com/trawl/internal/status"
	"example.com/trawl/internal/trial"
)

// lookCommands returns the commands that say what happened.
func lookCommands() []cli.Builder {
	return []cli.Builder{status.Command, explain.Command, trial.Command, readers.ReadDB, readers.ReadSeg, readers.ReadLinkDB}
}
