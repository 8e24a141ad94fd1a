package app

import "example.com/trawl/internal/cli"

// repairCommands returns the commands that check and mend a crawl.
func repairCommands() []cli.Builder {
	return nil
}
