package app

import "example.com/trawl/internal/cli"

// outputCommands returns the commands that hand a crawl's data on.
func outputCommands() []cli.Builder {
	return nil
}
