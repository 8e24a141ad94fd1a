package search

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/display"
)

// Command returns the search command.
func Command(app *cli.App) *cobra.Command {
	limit, indexDir := 10, ""
	cmd := &cobra.Command{
		Use:   "search DIR QUERY...",
		Short: "Search the crawled pages",
		Long: `Search the index that trawl index made. A page must have every word of the query.
"A phrase", -word, site:example.com and title:word narrow it; all else is text.

Exits with 1 when nothing is found.`,
		Example: `  trawl search crawl tide tables
  trawl search crawl '"high water" -forecast site:example.com'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 { // the query may be empty
				return cli.Args(1, 1)(cmd, args[:1])
			}
			return cli.Args(2, cli.Many)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			index := Open(args[0], indexDir)
			defer index.Close()
			results, err := index.Search(cmd.Context(), strings.Join(args[1:], " "), limit, 0)
			if errors.Is(err, ErrNoIndex) {
				if _, noCrawl := crawldir.Folder(args[0]).Open(app.Store); noCrawl != nil {
					return noCrawl
				}
			}
			switch {
			case err != nil:
			case app.JSON:
				err = app.Print(listing(results))
			case results.Total > 0:
				_, err = io.WriteString(app.Stdout, listing(results).text(app.Styled())+"\n")
			}
			if err == nil && index.isOlderThan(app.Store, crawldir.Folder(args[0])) {
				app.Console.Note("the index is behind the crawl; to bring it up to date, run: " + index.Remedy())
			}
			if err == nil && results.Total == 0 {
				return &stage.NothingError{Why: "no page matches"}
			}
			return err
		},
	}
	cli.FreeText(cmd)
	cli.Count(cmd, &limit, "limit", 1, cli.Many, "show the best N pages (default 10)")
	cli.IndexDir(cmd, &indexDir)
	return cmd
}

// isOlderThan reports whether a crawl has gone on since the index was made. It does not ask whether
// any page has changed, which would cost each search a scan. An index can be searched without its crawl.
func (x *Index) isOlderThan(store storage.Store, dir crawldir.Folder) bool {
	asOf, err := x.AsOf()
	if err != nil {
		return false
	}
	crawlDB, err := dir.Open(store)
	return err == nil && crawlDB.Created.After(asOf)
}

// listing is results as the command prints them.
type listing Results

func (r listing) String() string { return r.text(false) }

func (r listing) text(styled bool) string {
	var b strings.Builder
	for i, hit := range r.Hits {
		fmt.Fprintf(&b, "%d. %s\n   %s\n", i+1, display.Line(cmp.Or(hit.Title, "(no title)")), display.Line(hit.URL))
		if len(hit.Snippet) > 0 {
			b.WriteString("   ")
			for _, piece := range hit.Snippet {
				switch text := display.Line(piece.Text); {
				case !piece.Match:
					b.WriteString(text)
				case styled:
					b.WriteString("\x1b[1m" + text + "\x1b[0m")
				default:
					b.WriteString("*" + text + "*")
				}
			}
			b.WriteString("\n")
		}
		b.WriteString("\n")
	}
	if len(r.Hits) < r.Total {
		fmt.Fprintf(&b, "%s of ", display.Number(len(r.Hits)))
	}
	return b.String() + display.Plural(r.Total, "page")
}
