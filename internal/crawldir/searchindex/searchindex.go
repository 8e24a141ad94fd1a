// Package searchindex says what crawl and serve ask of a crawl's search index. It stands
// apart from the packages under search, which link Bleve, so that a build can leave them out.
package searchindex

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/textrange"
)

// ErrMissing matches the error for a folder that holds no index.
var ErrMissing = errors.New("no search index")

// Reader searches the latest version of an index, which need not exist yet. It is
// safe for concurrent use, and its owner closes it.
type Reader interface {
	Search(ctx context.Context, query string, limit, offset int) (Results, error)
	// Matches finds the words of a query in a text. best is the index of the one to show first.
	Matches(query, text string) (matches []textrange.Range, best int)
	// AsOf returns when the version of the CrawlDB was made that the index reflects.
	AsOf() (time.Time, error)
	// Remedy returns the command that makes the index.
	Remedy() string
	Close()
}

// Results is one stretch of the pages that match, the best first.
type Results struct {
	// Total counts every page that matches.
	Total int   `json:"total"`
	Hits  []Hit `json:"hits"`
}

// Hit is a page that matches. Its title and snippet are plain text on one line,
// without control characters. The title may be empty.
type Hit struct {
	URL     string  `json:"url"`
	Title   string  `json:"title"`
	Snippet Snippet `json:"snippet"`
	Score   float64 `json:"score"`
}

// Snippet is a passage of a page. In JSON it is one string of plain text.
type Snippet []Piece

// Piece is a stretch of a Snippet.
type Piece struct {
	Text string
	// Match says that the query asked for it.
	Match bool
}

func (s Snippet) String() string {
	var b strings.Builder
	for _, piece := range s {
		b.WriteString(piece.Text)
	}
	return b.String()
}

// MarshalText implements encoding.TextMarshaler.
func (s Snippet) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler. No piece is a match.
func (s *Snippet) UnmarshalText(text []byte) error {
	*s = Snippet{{Text: string(text)}}
	return nil
}

// Report says what an update did, and what the index now holds.
type Report struct {
	Index   string `json:"index"`
	Pages   int    `json:"pages"`
	Bytes   int64  `json:"bytes"`
	Added   int    `json:"added"`
	Updated int    `json:"updated"`
	Removed int    `json:"removed"`
	// LeftOut counts the crawl's pages that are not in the index.
	LeftOut display.Counts `json:"left_out,omitempty"`
}

func (r Report) String() string {
	return fmt.Sprintf("%s holds %s (%s): %s added, %s updated, %s removed%s", r.Index, display.Plural(r.Pages, "page"),
		humanize.IBytes(uint64(r.Bytes)), display.Number(r.Added), display.Number(r.Updated), display.Number(r.Removed), r.LeftOut.Clause("left out"))
}
