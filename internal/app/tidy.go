package app

import (
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/dedup"
	"example.com/trawl/internal/gc"
)

// tidyCommands returns the commands that remove what a crawl does not need.
func tidyCommands() []cli.Builder {
	return []cli.Builder{dedup.Command, gc.Command}
}
