// Package full gathers the components that the slim build leaves out, but for the cluster,
// which only the trawl program adds, so that tests need not link its libraries.
package full

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/app"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/content/document/pdf"
	"example.com/trawl/internal/crawl"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/searchindex"
	"example.com/trawl/internal/harvest"
	"example.com/trawl/internal/net/browser"
	"example.com/trawl/internal/search"
	"example.com/trawl/internal/search/indexer"
	"example.com/trawl/internal/search/indexstore"
	"example.com/trawl/internal/sink/sqlsink"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/text/workbook/excel"
)

// Build returns all of Trawl for one machine.
func Build() app.Build {
	return app.Build{
		Components: stage.Components{PDF: pdf.Open, Browser: browser.Open, SQL: sqlsink.Find, Search: searchEngine{}, Workbooks: excel.Library{}},
		Drivers:    []cli.Builder{crawl.Command, harvest.Command},
		Search:     []cli.Builder{indexer.Command, search.Command},
	}
}

// Command returns the trawl command of Build.
func Command(a *cli.App) *cobra.Command { return Build().Command(a) }

// searchEngine implements stage.Search.
type searchEngine struct{}

func (searchEngine) Check(crawlDir, indexDir string) error {
	return indexstore.Of(crawlDir, indexDir).Check()
}

func (searchEngine) Update(ctx context.Context, env stage.Env, crawlDir, indexDir string, progress func(string)) (searchindex.Report, error) {
	return indexer.Run(ctx, indexer.Options{Env: env, Dir: crawldir.Folder(crawlDir), IndexDir: indexDir, Progress: progress})
}

func (searchEngine) Open(crawlDir, indexDir string) searchindex.Reader {
	return search.Open(crawlDir, indexDir)
}
