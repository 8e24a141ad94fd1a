package parse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"example.com/trawl/conf"
	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/content/document/pdffile"
	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/pluginhost"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/linkrules"
	"example.com/trawl/internal/stage/reading"
	"example.com/trawl/internal/text/textrange"
	"example.com/trawl/internal/url/urlrules"
	"example.com/trawl/plugin"
	"example.com/trawl/segments"
)

// Hints returns the response headers, besides Content-Type, that bear on parsing.
func Hints(headers map[string]string) map[string]string {
	var hints map[string]string
	for _, name := range [...]string{"x-robots-tag", "refresh", "content-language", "link", reading.RenderedHint} {
		if value, ok := headers[name]; ok {
			if hints == nil {
				hints = map[string]string{}
			}
			hints[name] = value
		}
	}
	return hints
}

// Tools is what all the parsers of a command share.
type Tools struct {
	Settings *conf.Settings
	Rules    *urlrules.Rules
	// fingerprint is a hash of the rules that decide which links pass.
	fingerprint string
	pdf         pdffile.Reader
	plugins     pluginhost.Set
	reading     *reading.Setup
	// extractor is nil without rules for records or links to follow.
	extractor *extract.Extractor
	tables    []*recordTable
	fill      *fillWatch
	// scorers is empty unless the crawl is topical.
	scorers []plugin.Scorer
	leads   *leadCache
	mode    mode
	passed  *passedLinks
	// huge is held while a huge body is dealt with.
	huge    *sync.Mutex
	cluster stage.Cluster
}

// NewTools compiles the rules for URLs and for records. The caller closes the result.
func NewTools(env stage.Env, flags stage.RuleFlags) (*Tools, error) {
	r, err := env.Rules(flags)
	if err != nil {
		return nil, err
	}
	own, err := rulesOf(env.Settings.Own)
	if err != nil {
		return nil, err
	}
	if folder, err := own.DownloadFolder(); folder != "" || err != nil {
		return nil, fmt.Errorf("%s: only a harvest downloads files; move these rules to a job file, or remove download", env.Settings.Own.Name)
	}
	if err := pluginhost.CheckCommands(env.Settings); err != nil {
		return nil, err
	}
	setup, err := reading.New(env.Settings, r)
	if err != nil {
		return nil, err
	}
	t := &Tools{
		reading:  setup,
		Settings: env.Settings, Rules: r, pdf: env.NewPDFReader(), passed: newPassedLinks(r),
		fill: &fillWatch{note: env.Note, tables: map[string][]*fieldFill{}}, huge: new(sync.Mutex), leads: new(leadCache), plugins: env.Plugins,
		cluster: env.Cluster, mode: crawlMode{env.Settings}, fingerprint: linkrules.Fingerprint(env, flags),
	}
	if err := t.useScorers(); err != nil {
		t.Close()
		return nil, err
	}
	return t, t.useRules(own)
}

// Close stops the PDF reader, if a PDF started it.
func (t *Tools) Close() {
	t.pdf.Close()
}

// Parser parses one page at a time.
type Parser struct {
	tools     *Tools
	document  *document.Parser
	links     []segments.Outlink
	scoring   scoring
	pluginErr error
}

// NewParser returns a Parser for one goroutine, which closes it.
func (t *Tools) NewParser() *Parser {
	opts := t.reading.Options()
	opts.PDF, opts.Context = t.pdf, len(t.scorers) > 0
	return &Parser{tools: t, document: document.NewParser(opts)}
}

// Close releases the parser's buffers.
func (p *Parser) Close() {
	p.document.Close()
}

// Page is all that parsing makes of a page. Links is reused by the next Parse.
type Page struct {
	Data segments.ParseData
	Text string
	Main textrange.Set
	// IncludeMissed says that content.rules has selectors to include, and none matched.
	IncludeMissed bool
	Links         []segments.Outlink
	// Type says what a page of the kind "other" is.
	Type string
	// Unread counts the links past parse.max_links.
	Unread int
	// Records has an entry for each table whose rules apply to the page. Source
	// is the page as they saw it, or nil if there are no rules.
	Records []Found
	Source  *extract.Page
	// PluginErr is the failure of a plugin that takes records.
	PluginErr error
}

// Parse parses a page and passes its links through the URL rules.
func (p *Parser) Parse(ctx context.Context, c *segments.Content) Page {
	doc := p.read(ctx, p.tools.reading.Input(c))
	source, follows := p.tools.sourceOf(c)
	p.checkLinks(c, doc.Links, cmp.Or(doc.NoFollow, "rel=nofollow"), follows)
	records := p.records(ctx, c, &doc, source)
	if source != nil && source.Err() != nil && doc.Error == "" {
		doc.Error = "records: " + source.Err().Error()
	}
	relevance, offTopic := p.score(ctx, c, &doc)
	passed := 0
	for i := range p.links {
		if p.links[i].Rejected == "" {
			passed++
		}
	}
	for i := range p.links {
		if p.links[i].Rejected == "" {
			p.links[i].Score = c.Score / float64(passed)
		}
	}
	return Page{Type: doc.Type, Text: doc.Text, Main: doc.Main, IncludeMissed: doc.IncludeMissed,
		Links: p.links, Unread: doc.DroppedLinks, Records: records, Source: source,
		PluginErr: p.pluginErr, Data: segments.ParseData{
			URL: c.URL, Segment: c.Segment, FetchedAt: c.FetchedAt, Kind: doc.Kind, Title: doc.Title,
			Charset: doc.Charset, CharsetGuessed: doc.CharsetGuessed, Lang: doc.Lang, Published: doc.Published,
			Canonical: doc.Canonical, Signature: doc.Signature, Error: doc.Error, NoIndex: doc.NoIndex,
			Links: passed, UnreadLinks: doc.DroppedLinks, Metadata: doc.Metadata, Relevance: relevance, OffTopic: offTopic,
			Headline: doc.Headline, Author: doc.Author, MainSignature: doc.MainSignature,
			HasMainText: len(doc.Main.In(len(doc.Text))) > 0, MarkupSignature: doc.MarkupSignature,
		}}
}

// checkLinks fills p.links with a page's links, each with the verdict of the URL rules.
func (p *Parser) checkLinks(c *segments.Content, links []document.Link, nofollow string, follows followCheck) {
	p.links = p.links[:0]
	rewritten := false
	for i := range links {
		l := &links[i]
		out := segments.Outlink{
			From: c.URL, To: l.URL, Anchor: l.Anchor, Segment: c.Segment, Rejected: l.Rejected,
			Kind: kindName(l.Kind), Depth: c.Depth + 1, Modified: l.Modified, ChangeFreq: l.ChangeFreq,
		}
		if l.Rejected == "" || l.Rejected == document.RejectedNofollow {
			verdict := p.tools.passed.check(p.tools.withoutIdleView(c, l.URL))
			if verdict.URL != "" && verdict.URL != l.URL {
				out.To, rewritten = verdict.URL, true
			}
			if out.Rejected == "" {
				out.Rejected, out.Rule = verdict.Rejected, verdict.Why
			} else {
				out.Rule = nofollow
			}
		}
		if out.Rejected == "" && follows != nil {
			out.Rule = follows(l.URL)
			if out.Rule != "" {
				out.Rejected = "filter"
			}
		}
		if l.Context != "" {
			p.scoring.noteContext(out.To, l.Context)
		}
		p.links = append(p.links, out)
	}
	if rewritten {
		p.links = distinct(p.links, c.URL)
	}
}

// distinct removes the repeats that rewriting made, and links to the page itself.
func distinct(links []segments.Outlink, page string) []segments.Outlink {
	links = slices.DeleteFunc(links, func(l segments.Outlink) bool { return l.To == page })
	first := make(map[string]int, len(links))
	kept := links[:0]
	for _, l := range links {
		i, seen := first[l.To]
		if !seen {
			first[l.To] = len(kept)
			kept = append(kept, l)
			continue
		}
		if kept[i].Anchor == "" {
			kept[i].Anchor = l.Anchor
		}
		if l.Rejected == "" {
			if kept[i].Rejected != "" {
				kept[i].Kind = l.Kind
			}
			kept[i].Rejected, kept[i].Rule = "", ""
		}
	}
	return kept
}

func kindName(kind document.LinkKind) string {
	switch kind {
	case document.Sitemap:
		return "sitemap"
	case document.Feed:
		return "feed"
	case document.Asset:
		return "asset"
	}
	return ""
}
