package serve

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"example.com/trawl/internal/crawldir/lookup"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/segments"
)

type urlPage struct {
	Explain       explain.Story `json:"explain"`
	Text          string        `json:"text"`
	TextTruncated bool          `json:"text_truncated"`
	MainText      string        `json:"main_text"`
	// Main and Rest are the text as the page shows it.
	Main shownText `json:"-"`
	Rest shownText `json:"-"`
	// IndexIsBehind says that the page has changed since the search index was made.
	IndexIsBehind bool `json:"index_behind"`
	// Faults are from the latest audit.
	Faults []fault `json:"faults,omitempty"`
	// Inlinks is a page of those in Explain.
	Inlinks  links[explain.Inlink] `json:"inlinks"`
	Outlinks links[outlink]        `json:"outlinks"`
}

type links[T any] struct {
	paging
	Links []T `json:"links"`
}

type outlink struct {
	To       string `json:"to_url"`
	Anchor   string `json:"anchor,omitempty"`
	Rejected string `json:"rejected,omitempty"`
	Rule     string `json:"rule,omitempty"`
}

func (s *server) readURL(ctx context.Context, r request) (p urlPage, err error) {
	if strings.TrimSpace(r.Get("url")) == "" {
		return p, badQuery("say which URL, as in ?url=https://example.com/")
	} else if r.crawlDB.Version == 0 {
		return p, &requestError{http.StatusNotFound, "the crawl has not begun"}
	}
	if p.Inlinks.paging, err = r.paging("inlinks_page", maxPage); err != nil {
		return p, err
	}
	if p.Outlinks.paging, err = r.paging("outlinks_page", maxPage); err != nil {
		return p, err
	}
	if p.Explain, err = s.tell(ctx, r); err != nil {
		return p, err
	}
	p.Inlinks.Links, p.Outlinks.Links = cut(&p.Inlinks.paging, p.Explain.Inlinks.Links), []outlink{}
	record := p.Explain.Record
	if record != nil && record.Signature != "" {
		read := func() (*urlPage, error) {
			return &p, s.readStored(ctx, record.Segment, strings.TrimSpace(r.Get("q")), &p)
		}
		if _, err := inTurn(ctx, s.lookups, read); err != nil {
			return p, err
		}
	}
	asOf := s.indexedAsOf()
	p.IndexIsBehind = record != nil && !asOf.IsZero() && record.LastChange.After(asOf)
	// A damaged report is for the audit's own page to speak of.
	if p.Faults, err = s.faultsOf(ctx, p.Explain.URL); storage.IsDamaged(err) {
		err = nil
	}
	return p, err
}

// readStored adds the text and the outlinks, unless their segment has been deleted.
func (s *server) readStored(ctx context.Context, name, query string, p *urlPage) error {
	segment, err := segdir.NewCatalog(s.Store, s.Dir.Segments()).At(name)
	if err != nil {
		return err
	}
	texts, err := lookup.Files(segment, segdir.ParseText)
	if err != nil {
		return err
	}
	for _, file := range texts {
		row, err := lookup.Find(s.Store, table.Of[segments.ParseText](), []string{file}, p.Explain.URL)
		if err != nil {
			return err
		} else if row != nil {
			p.Text, p.TextTruncated = clip(row.Text, maxText)
			p.MainText, _ = clip(row.MainText(), maxText)
			p.Main, p.Rest = s.layOutText(row, query)
			others := map[segdir.Chunk]bool{}
			for _, text := range texts {
				others[segdir.ChunkOf(text)] = text != file
			}
			return s.readOutlinks(ctx, segment, others, p)
		}
	}
	return nil
}

// readOutlinks scans the files of outlinks until one has the page's links, since none is
// sorted by source. It skips the chunks of other pages, which leaves the page's own
// chunk and the files that gc has joined.
func (s *server) readOutlinks(ctx context.Context, segment *segdir.Segment, others map[segdir.Chunk]bool, p *urlPage) error {
	files, err := lookup.Files(segment, segdir.Outlinks)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(f string) bool { return others[segdir.ChunkOf(f)] })
	found := block[outlink]{start: p.Outlinks.blockStart()}
	schema := table.Of[segments.Outlink]().Only("from_url", "to_url", "anchor", "rejected", "rule")
	for i := 0; i < len(files) && found.total == 0 && err == nil; i++ {
		err = pages.Drain(ctx, table.Scan(s.Store, schema, files[i]), func(l *segments.Outlink) error {
			if l.From == p.Explain.URL && found.next() {
				found.rows = append(found.rows, outlink{strings.Clone(l.To), strings.Clone(l.Anchor), l.Rejected, strings.Clone(l.Rule)})
			}
			return nil
		})
	}
	p.Outlinks.Links = found.page(&p.Outlinks.paging)
	return err
}

// clip returns a copy of at most so many bytes, in whole characters.
func clip(text string, most int) (_ string, clipped bool) {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), most)], "")), len(text) > most
}
