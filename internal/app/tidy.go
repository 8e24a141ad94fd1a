package app

import "example.com/trawl/internal/cli"

// tidyCommands returns the commands that remove what a crawl does not need.
func tidyCommands() []cli.Builder {
	return nil
}
