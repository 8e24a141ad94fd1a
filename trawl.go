// Package trawl is the entry point for a custom build: the trawl program with
// plugins of one's own.
//
//	func main() {
//		trawl.Main(plugin.Plugin{Name: "short", Filter: shortURLs})
//	}
package trawl

import (
	"os"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/app"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/cluster"
	"example.com/trawl/plugin"
)

// Main runs the process's command line with these plugins active, and exits.
func Main(plugins ...plugin.Plugin) {
	world := cli.System()
	world.Plugins = plugins
	os.Exit(cli.Main(world, func(a *cli.App) *cobra.Command {
		return app.With(a, cluster.CrawlCommand, cluster.HarvestCommand, cluster.WorkerCommand)
	}))
}
