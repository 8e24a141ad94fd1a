// Command trawl is a batch web crawler: every stage and tool in one program.
package main

import (
	"os"

	"example.com/trawl/internal/app"
	"example.com/trawl/internal/cli"
)

func main() {
	os.Exit(cli.Main(cli.System(), app.Command))
}
