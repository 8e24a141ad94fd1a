package app

import "example.com/trawl/internal/cli"

// lookCommands returns the commands that say what happened.
func lookCommands() []cli.Builder {
	return nil
}
