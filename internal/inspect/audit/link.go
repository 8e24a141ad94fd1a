package audit

import (
	"context"
	"iter"
	"strings"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/url/urlkey"
)

// The kinds of link, besides the values of document.Use.
const (
	kindSitemap = "sitemap"
	kindFeed    = "feed"
	kindSeed    = "seed"
)

// link is a page's reference to a URL, on its way through that URL's redirects.
type link struct {
	auditstore.Place
	// At is the URL that it has reached. Trail has the ones before it, each followed by a space.
	At    string
	Trail string
	// Fragment is as written, without its "#".
	Fragment string
	NoFollow bool
	// IsEntry says that a sitemap lists the URL as a page.
	IsEntry bool
	// WasAsked says that At has had its turn to be asked for.
	WasAsked bool
}

// route returns the URL that is linked, and those that its redirects have led to.
func (l *link) route() (target string, redirects []string) {
	all := strings.Split(l.Trail+l.At, " ")
	return all[0], all[1:]
}

func (l *link) hops() int { return strings.Count(l.Trail, " ") }

// hasBeenAt reports whether a redirect to a URL would close a loop.
func (l *link) hasBeenAt(url string) bool {
	return url == l.At || strings.Contains(" "+l.Trail, " "+url+" ")
}

// clone returns a link that keeps none of its neighbours in memory.
func (l *link) clone() link {
	c := *l
	c.Place = clonePlace(l.Place)
	c.At = strings.Clone(l.At)
	c.Trail = strings.Clone(l.Trail)
	c.Fragment = strings.Clone(l.Fragment)
	return c
}

// links sorts links by the URL that they have reached.
type links struct {
	sorter *scratch.Sorter[link]
	count  int
}

func newLinks(dir scratch.Dir) *links {
	return &links{sorter: scratch.NewSorter(dir, table.Schema[link]{
		Key: func(l *link) urlkey.Key { return urlkey.Key{URL: l.At} },
		Columns: []table.Column[link]{
			table.RequiredText("at", table.Sorted, func(l *link) *string { return &l.At }),
			table.Text("trail", table.Free, func(l *link) *string { return &l.Trail }),
			table.Text("fragment", table.Free, func(l *link) *string { return &l.Fragment }),
			table.Text("page", table.Free, func(l *link) *string { return &l.Page }),
			table.Text("anchor", table.Free, func(l *link) *string { return &l.Anchor }),
			table.Text("kind", table.Few, func(l *link) *string { return &l.Kind }),
			table.Bool("nofollow", func(l *link) *bool { return &l.NoFollow }),
			table.Bool("is_entry", func(l *link) *bool { return &l.IsEntry }),
			table.Bool("was_asked", func(l *link) *bool { return &l.WasAsked }),
		},
	})}
}

// linkBytes is about what a link holds in memory besides its text.
const linkBytes = 300

func (s *links) add(l link) error {
	s.count++
	return s.sorter.AddSized(l, linkBytes+len(l.Trail)+len(l.Fragment)+len(l.Anchor))
}

// inOrder yields the rows of a sorter. Each is valid until the next.
func inOrder[T any](ctx context.Context, sorter *scratch.Sorter[T]) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		rows, err := sorter.Sorted(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		rows.Rest(yield)
	}
}
