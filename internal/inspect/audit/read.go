package audit

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/crawldir/lookup"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/net/robots"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlnorm"
	"example.com/trawl/segments"
)

// maxSpellings bounds the cache of how the crawl spells URLs.
const maxSpellings = 1 << 15

// reader takes the links, places and titles from a crawl's pages.
type reader struct {
	*auditor
	links     *links
	parser    *document.Parser
	spellings map[string]string
}

func (a *auditor) readCrawl(ctx context.Context, into *links) error {
	r := &reader{auditor: a, links: into, parser: document.NewParser(a.reading.Options()), spellings: map[string]string{}}
	defer r.parser.Close()
	if err := r.readRecords(ctx); err != nil {
		return err
	}
	if err := r.readRobots(ctx); err != nil {
		return err
	}
	catalog := segdir.NewCatalog(a.Store, a.Dir.Segments())
	return pages.EachLive(ctx, a.Store, a.crawlDB, func(name string, urls *urlkey.Set) error {
		segment, err := catalog.Open(name)
		if segdir.IsMissing(err) {
			a.summary.Bodiless += urls.Len()
			return nil
		} else if err != nil {
			return err
		}
		return r.readSegment(ctx, segment, urls)
	})
}

// readRecords counts the URLs that are still to be fetched. It takes a seed that gave no
// page for a link, as nothing else may lead there.
func (r *reader) readRecords(ctx context.Context) error {
	schema := dbtables.URLs().Schema.Only("url", "signature", "last_try", "scope")
	records := table.Scan(r.Store, schema, versioned.Paths(r.crawlDB.Tables[versioned.Main])...)
	return pages.Drain(ctx, records, func(record *crawldb.Record) error {
		switch {
		case record.LastTry.IsZero():
			r.summary.Unfetched++
		case record.Scope != "" && record.Signature == "":
			return r.add(link{Place: auditstore.Place{Kind: kindSeed}, At: strings.Clone(record.URL)})
		}
		return nil
	})
}

// readRobots takes the sitemaps that the stored copies of robots.txt name.
func (r *reader) readRobots(ctx context.Context) error {
	files := versioned.Paths(r.crawlDB.Tables[dbtables.Hosts().Folder])
	return pages.Drain(ctx, table.Scan(r.Store, hosts.Schema().Only("origin", "robots"), files...), func(state *hosts.State) error {
		place := auditstore.Place{Page: state.Origin + "robots.txt", Kind: kindSitemap}
		base, unusable := r.rules.NewBase(place.Page, nil)
		if unusable != nil {
			return nil //nolint:nilerr // its scheme is that of a plugin which this build lacks
		}
		for _, href := range robots.Parse([]byte(state.Robots), r.Settings.Agent.Name).Sitemaps() {
			if url, err := base.Resolve(href); err == nil {
				if err := r.add(link{Place: place, At: r.spell(url)}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// readSegment reads the pages whose latest version a segment holds. The links of an HTML
// page come from its body, since outlinks has neither fragments nor, as a rule, images.
func (r *reader) readSegment(ctx context.Context, s *segdir.Segment, urls *urlkey.Set) error {
	kinds, err := r.readParseData(ctx, s, urls)
	if err != nil {
		return err
	}
	read, err := r.readBodies(ctx, s, &kinds.html)
	if err != nil {
		return err
	}
	r.summary.Pages += kinds.others + kinds.html.Len()
	r.summary.Bodiless += max(urls.Len()-kinds.others-read.Len(), 0)
	if kinds.others == 0 && read.Len() >= kinds.html.Len() {
		return nil
	}
	schema := table.Of[segments.Outlink]().Only("from_url", "to_url", "anchor", "rejected", "kind")
	return pages.Drain(ctx, lookup.Scan(s, segdir.Outlinks, schema), func(l *segments.Outlink) error {
		if read.Has(l.From) || !urls.Has(l.From) {
			return nil
		}
		return r.addOutlink(l, kinds)
	})
}

// pageKinds sorts a segment's pages by their kind of document. others counts all but the HTML pages.
type pageKinds struct {
	html, sitemaps, feeds urlkey.Set
	others                int
}

func (r *reader) readParseData(ctx context.Context, s *segdir.Segment, urls *urlkey.Set) (*pageKinds, error) {
	kinds := &pageKinds{}
	schema := table.Of[segments.ParseData]().Only("url", "kind", "title", "canonical", "noindex", "unread_links")
	err := pages.Drain(ctx, lookup.Scan(s, segdir.ParseData, schema), func(page *segments.ParseData) error {
		if !urls.Has(page.URL) {
			return nil
		}
		r.summary.UnreadLinks += page.UnreadLinks
		switch page.Kind {
		case document.KindHTML:
			kinds.html.Add(page.URL)
			return r.titles.add(page)
		case document.KindSitemap:
			kinds.sitemaps.Add(page.URL)
		case document.KindFeed:
			kinds.feeds.Add(page.URL)
		}
		kinds.others++
		return nil
	})
	kinds.html.Seal()
	kinds.sitemaps.Seal()
	kinds.feeds.Seal()
	return kinds, err
}

// readBodies returns the URLs of those pages whose bodies were there to read.
func (r *reader) readBodies(ctx context.Context, s *segdir.Segment, urls *urlkey.Set) (*urlkey.Set, error) {
	read := &urlkey.Set{}
	files, err := lookup.Files(s, segdir.Content)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	err = pages.Drain(ctx, pages.Bodies(r.Store, files, urls), func(c *segments.Content) error {
		found, isHTML := r.parser.References(r.reading.Input(c))
		if !isHTML {
			return nil
		}
		read.Add(c.URL)
		if read.Len()%100 == 0 {
			r.progress("reading pages: %s", display.Number(r.summary.Pages+read.Len()))
		}
		return r.addPage(c, &found)
	})
	read.Seal()
	return read, err
}

func (r *reader) addPage(c *segments.Content, found *document.References) error {
	page := &target{Answer: auditstore.Answer{URL: strings.Clone(c.URL), At: c.FetchedAt}}
	describePage(&page.Answer, found, c.Truncated)
	for i := range found.Links {
		ref := &found.Links[i]
		l := link{
			Place: auditstore.Place{Page: page.URL, Anchor: ref.Anchor, Kind: string(ref.Use)},
			At:    ref.URL, Fragment: ref.Fragment, NoFollow: ref.NoFollow,
		}
		var err error
		switch {
		case ref.Invalid:
			err = r.addInvalid(l)
		case ref.URL == "":
			r.summary.Links++
			l.At, _, _ = strings.Cut(page.URL, "#")
			err = r.judgeFragment(&l, page)
		default:
			l.At = r.spell(l.At)
			err = r.add(l)
		}
		if err != nil {
			return err
		}
	}
	return r.known.addStored(page.Answer)
}

func (r *reader) addOutlink(out *segments.Outlink, kinds *pageKinds) error {
	l := link{
		Place:    auditstore.Place{Page: out.From, Anchor: out.Anchor, Kind: string(document.UseLink)},
		At:       out.To,
		NoFollow: out.Rejected == document.RejectedNofollow,
	}
	switch {
	case kinds.sitemaps.Has(out.From):
		l.Kind = kindSitemap
		l.IsEntry = out.Kind == ""
	case kinds.feeds.Has(out.From):
		l.Kind = kindFeed
	case out.Kind == "asset":
		l.Kind = string(document.UseFile)
	}
	switch out.Rejected {
	case document.RejectedScheme:
		return nil
	case document.RejectedInvalid:
		return r.addInvalid(l)
	}
	l.At, _ = urlnorm.CutView(l.At)
	return r.add(l.clone())
}

func (r *reader) add(l link) error {
	r.summary.Links++
	return r.links.add(l)
}

func (r *reader) addInvalid(l link) error {
	r.summary.Links++
	fault := auditstore.Fault{Problem: brokenProblem(&l), URL: l.At, Detail: urlnorm.ErrInvalid.Error()}
	return r.findings.add(fault, l.Place)
}

// spell returns a URL in normal form as the crawl's rules rewrite it.
func (r *reader) spell(url string) string {
	spelling, known := r.spellings[url]
	if !known {
		if len(r.spellings) == maxSpellings {
			clear(r.spellings)
		}
		url = strings.Clone(url)
		spelling = r.rules.Check(url).URL
		r.spellings[url] = spelling
	}
	return spelling
}
