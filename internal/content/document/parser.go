package document

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"example.com/trawl/internal/content/document/byline"
	"example.com/trawl/internal/content/document/charset"
	"example.com/trawl/internal/content/document/markup"
	"example.com/trawl/internal/content/document/outline"
	"example.com/trawl/internal/content/fingerprint"
	"example.com/trawl/internal/content/maincontent"
	"example.com/trawl/internal/text/textrange"
)

const (
	defaultMaxLinks     = 100_000
	defaultSitemapBytes = 64 << 20
	maxTitleBytes       = 1000
	maxKeptBufferBytes  = 4 << 20 // a larger buffer is freed after its document
	maxKeptNodes        = 50_000  // and so is a larger outline
)

// Parser parses one document at a time, and keeps its buffers for the next.
type Parser struct {
	opts        Options
	links       linkSet
	text        markup.TextBuffer
	scratch     markup.TextBuffer // for short values
	hasher      fingerprint.Hasher
	outline     outline.Builder
	spacing     spacing
	finder      maincontent.Finder
	placedLinks []placedLink
	declared    byline.Declared
	references  []Reference
}

// NewParser returns a parser for one goroutine.
func NewParser(opts Options) *Parser {
	if opts.MaxLinks <= 0 {
		opts.MaxLinks = defaultMaxLinks
	}
	if opts.MaxSitemapBytes <= 0 {
		opts.MaxSitemapBytes = defaultSitemapBytes
	}
	opts.Agent = strings.ToLower(opts.Agent)
	return &Parser{opts: opts}
}

// Close frees the parser's buffers. It leaves Options.PDF open.
func (p *Parser) Close() { *p = Parser{opts: p.opts} }

// DecodeHTML returns the page as UTF-8, for callers that need a DOM.
func DecodeHTML(in Input) string {
	return string(charset.Decode(in.Body, charset.HTML, in.Charset, in.ContentType).Text)
}

// job is the work on one document.
type job struct {
	*Parser
	in     Input
	doc    Document
	robots directives
	json   []byte // the source of a JSON document, whose keys its text leaves out
	// signedText is the text that the signature covers, if that is not doc.Text.
	signedText string
	// linkedData holds a page's JSON-LD scripts.
	linkedData [][]byte
	// marker is nil unless the page's DOM is needed.
	marker *marker
	// markupHash is 0 unless the document is a page that has main content.
	markupHash uint64
	// page is an HTML page's outline, and excluded the text that the rules' selectors leave out.
	page     *outline.Outline
	excluded []textrange.Range
}

// Parse reads one body. It neither keeps nor alters in.Body. Only a PDF takes
// long enough for ctx to interrupt it; the result then has an Error.
func (p *Parser) Parse(ctx context.Context, in Input) Document {
	return p.run(in, func(j *job) { j.parse(ctx) })
}

func (p *Parser) run(in Input, parse func(*job)) (doc Document) {
	defer func() {
		// One bad page must cost that page only, also if the fault is a library's.
		if cause := recover(); cause != nil {
			p.Close()
			message := validString(fmt.Sprint("the parser failed: ", cause))
			doc = Document{Kind: KindOther, Signature: signature(xxh3.Hash128(in.Body)), Error: message}
			doc.MainSignature = doc.Signature
		}
	}()
	j := job{Parser: p, in: in}
	p.links.schemes = p.opts.Schemes
	p.links.views = in.Views
	p.links.ignoresNofollow = in.IgnoreNofollow
	p.links.reset(p.opts.MaxLinks)
	if j.robots.addHeader(in.RobotsTag, p.opts.Agent); j.robots.nofollow {
		j.doc.NoFollow = "X-Robots-Tag header"
	}
	parse(&j)
	j.finish()
	if max(p.text.Cap()+p.scratch.Cap(), p.hasher.Cap()) > maxKeptBufferBytes || max(p.outline.Size(), p.finder.Size()) > maxKeptNodes {
		p.Close()
	}
	return j.doc
}

func (j *job) parse(ctx context.Context) {
	j.doc.Kind = KindOther
	switch mediaType := MediaType(j.in.ContentType, j.in.Body); {
	case isGzip(j.in.Body):
		j.parseGzip()
	case isPDF(mediaType, j.in.Body):
		j.parsePDF(ctx)
	case isOffice(mediaType, j.in):
		j.parseOffice()
	default:
		j.parseAs(kindOf(mediaType, j.in))
	}
}

func (j *job) parseAs(f format) {
	j.doc.Kind = f.kind
	if f.kind == KindOther {
		return
	}
	src := j.decode(f.encoding)
	switch f.kind {
	case KindHTML:
		j.page = j.parsePage(src, f.xhtml)
		j.findByline(j.page)
	case KindSitemap:
		j.parseSitemap(src, f.encoding == charset.XML)
	case KindFeed:
		j.parseFeed(src)
	case KindJSON:
		j.parseJSON(src)
	case KindXML:
		j.parseXML(src)
	case KindMarkdown:
		j.parseMarkdown(src)
	default:
		j.setLines(src)
	}
}

// decode returns the body as UTF-8, and readies the link set for its links.
func (j *job) decode(f charset.Format) []byte {
	d := charset.Decode(j.in.Body, f, j.in.Charset, j.in.ContentType)
	j.doc.Charset, j.doc.CharsetGuessed = d.Name, d.Guessed
	if d.Cut {
		j.in.Truncated = true
		j.warn("the text is too large as UTF-8; its end is left out")
	}
	j.links.encoding = nil
	if f == charset.HTML {
		j.links.encoding = d.QueryEncoding()
	}
	if err := j.links.setPage(j.in.URL); err != nil {
		j.warn("links are left out, as the document's own URL is not usable")
	}
	return d.Text
}

func (j *job) finish() {
	if target := refreshTarget(j.in.Refresh); target != "" && j.links.setPage(j.in.URL) == nil {
		j.links.add([]byte(target), Page, false)
	}
	j.addLinkHeader(j.in.Link)
	doc := &j.doc
	doc.Links, doc.DroppedLinks = j.links.result(j.robots.nofollow), j.links.dropped
	doc.NoIndex = j.robots.noindex
	if doc.Main.IsWhole() {
		j.ignoreText()
	}
	if j.in.IgnoreNofollow {
		doc.NoFollow = ""
	} else if j.robots.nofollow && doc.NoFollow == "" {
		doc.NoFollow = "robots meta tag"
	}
	if doc.Kind == KindOther && doc.Type == "" {
		doc.Type = typeOf(j.in)
	}
	if doc.Lang == "" {
		doc.Lang = languageTag(j.in.Language)
	}
	switch {
	case doc.Signature != "":
	case IsOpaque(doc.Kind) && doc.Text == "": // a scan has no text to compare
		doc.Signature = signature(xxh3.Hash128(j.in.Body))
	default:
		doc.Signature = signature(xxh3.HashString128Seed(cmp.Or(j.signedText, doc.Text), xxh3.HashString(doc.Title)))
	}
	doc.Headline = cmp.Or(doc.Headline, doc.Title)
	doc.MainSignature = j.mainSignature()
	doc.MarkupSignature = j.markupSignature()
}

// warn records the document's first problem.
func (j *job) warn(message string) { j.doc.Error = cmp.Or(j.doc.Error, message) }

func signature(sum xxh3.Uint128) string {
	b := sum.Bytes()
	return hex.EncodeToString(b[:])
}

// line returns decoded text as one line of at most limit bytes, valid until the next call.
func (p *Parser) line(text []byte, limit int) []byte {
	p.scratch.Reset(0)
	p.scratch.Literal(text)
	return shorten(p.scratch.Since(0), limit)
}

// shorten cuts UTF-8 text between characters.
func shorten(text []byte, limit int) []byte {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return bytes.TrimRight(text[:limit], " \n")
}

func validString(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// languageTag returns the first tag of a list, or "" if it does not look like one.
func languageTag(list string) string {
	const maxBytes = 35
	tag, _, _ := strings.Cut(list, ",")
	tag = strings.TrimSpace(tag)
	if len(tag) > maxBytes || strings.ContainsFunc(tag, func(r rune) bool { return r != '-' && r != '_' && !isAlphanumeric(r) }) {
		return ""
	}
	return strings.ReplaceAll(tag, "_", "-")
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
