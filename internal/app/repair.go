package app

import (
	"example.com/trawl/internal/check"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/refetch"
	"example.com/trawl/internal/rollback"
)

// repairCommands returns the commands that check and mend a crawl.
func repairCommands() []cli.Builder {
	return []cli.Builder{check.Command, rollback.Command, refetch.Command}
}
