package document

import (
	"bytes"
	"io"
	"strings"

	"example.com/trawl/internal/content/document/charset"
	"example.com/trawl/internal/content/document/markup"
)

// Use says what a page does with a URL.
type Use string

// The values of Reference.Use.
const (
	UseLink   Use = "link"
	UseImage  Use = "image"
	UseStyle  Use = "style"
	UseScript Use = "script"
	UseFile   Use = "file" // any other that the page loads, such as a video or a font
)

// Reference is a URL that a page links to or loads. A page has one for each URL and fragment.
type Reference struct {
	// URL is in normal form, and empty for the page itself. If it is Invalid, it is as written.
	URL string
	// Fragment is as written, without its "#".
	Fragment string
	// Anchor is a link's text, an image's alt or a link element's rel.
	Anchor   string
	Use      Use
	Invalid  bool
	NoFollow bool
}

// References is what it takes to check the links from a page and to it. Unlike
// Document.Links, it has no guesses at what scripts would do.
type References struct {
	// Links is reused by the next call.
	Links []Reference
	// Unread counts those past Options.MaxLinks.
	Unread int
	// Places are the ids and names that a fragment can point to.
	Places     []string
	HasScripts bool
	// Refreshes says that the page sends its reader on to another.
	Refreshes bool
}

// References reads an HTML page for its references alone, which costs a fraction of
// a Parse. It reports false for any other kind of document.
func (p *Parser) References(in Input) (References, bool) {
	f := kindOf(MediaType(in.ContentType, in.Body), in)
	if f.kind != KindHTML || isGzip(in.Body) {
		return References{}, false
	}
	p.links.schemes = p.opts.Schemes
	p.links.views = false
	p.links.ignoresNofollow = in.IgnoreNofollow
	p.links.reset(p.opts.MaxLinks)
	j := &job{Parser: p, in: in}
	src := j.decode(charset.HTML)
	s := referenceScanner{job: j, xhtml: f.xhtml}
	s.scan(src)
	if s.lateBase { // it binds the links before it too
		p.links.restart()
		s = referenceScanner{job: j, xhtml: f.xhtml, hasBase: true}
		s.scan(src)
	}
	p.references = s.found.Links
	s.found.Unread = p.links.dropped
	return s.found, true
}

// IsHTML reports whether a body starts as an HTML page does.
func IsHTML(body io.Reader) bool {
	head, _ := io.ReadAll(io.LimitReader(body, headBytes)) // what came before an error will do
	return rootElement(asciiHead(head)) != nil || sniff(head) == "text/html"
}

// referenceKey tells a page's references apart. link is an index of the linkSet, or noLink.
type referenceKey struct {
	link     int
	fragment string
}

// referenceScanner reads a page in one pass, and keeps no text but that of its links.
type referenceScanner struct {
	*job
	lex   markup.Lexer
	attrs attributes
	xhtml bool

	found References
	seen  map[referenceKey]int

	templates int // open template elements
	drawings  int // open svg and math elements
	hasBase   bool
	lateBase  bool
	// open is the index of the link whose text is being read, or noLink. alt is that of its first image.
	open int
	alt  []byte
}

func (s *referenceScanner) scan(src []byte) {
	s.lex = markup.Lexer{Src: src, CData: s.xhtml}
	s.found.Links = s.references[:0]
	s.seen = map[referenceKey]int{}
	s.open = noLink
	s.robots.addHeader(s.in.RobotsTag, s.opts.Agent)
	for l := &s.lex; l.Pos < len(src) && !s.lateBase; {
		switch kind, data := l.Next(); {
		case kind == markup.StartTag:
			s.startTag(elements.find(data))
		case kind == markup.EndTag && l.FinishTag():
			s.endTag(elements.find(data))
		case kind == markup.Text && s.open != noLink && s.text.Len() < maxAnchorBytes:
			s.text.Escaped(data)
		}
	}
	s.closeAnchor()
	s.addRefresh(s.in.Refresh)
	if s.robots.nofollow && !s.in.IgnoreNofollow {
		for i := range s.found.Links {
			s.found.Links[i].NoFollow = true
		}
	}
}

func (s *referenceScanner) startTag(e *element) {
	withData := e.traits&(hasData|isAsset) != 0
	s.attrs.read(&s.lex, withData)
	if !s.lex.FinishTag() {
		return
	}
	if s.templates == 0 {
		id := s.attrs.outline.ID
		s.addPlace(s.lex.Src[id.Start:id.End])
		if withData {
			s.useAttributes(e)
		}
	}
	switch {
	case s.lex.SelfClosing && (s.xhtml || s.drawings > 0 || e.traits&foreignRoot != 0):
		s.endAnchorAt(e)
	case e.traits&foreignRoot != 0:
		s.drawings++
	case e.traits&rawText != 0:
		s.lex.RawText(e.name)
	case e.traits&inert != 0 && s.attrs.shadowRootMode == nil:
		s.templates++
	}
}

func (s *referenceScanner) endTag(e *element) {
	switch {
	case e.traits&foreignRoot != 0:
		s.drawings = max(s.drawings-1, 0)
	case e.traits&inert != 0:
		s.templates = max(s.templates-1, 0)
	default:
		s.endAnchorAt(e)
	}
}

func (s *referenceScanner) addPlace(name []byte) {
	if len(name) > 0 {
		s.found.Places = append(s.found.Places, s.links.own(markup.Unescape(name)))
	}
}

func (s *referenceScanner) endAnchorAt(e *element) {
	if s.open == noLink {
		return
	}
	if e.name == "a" {
		s.closeAnchor()
	} else if e.traits&block != 0 {
		s.text.Break()
	}
}

func (s *referenceScanner) closeAnchor() {
	if s.open == noLink {
		return
	}
	text := s.text.Since(0)
	if len(text) == 0 {
		text = markup.Unescape(s.alt)
	}
	s.setAnchor(s.open, text)
	s.open = noLink
	s.alt = nil
}

func (s *referenceScanner) setAnchor(i int, text []byte) {
	if i != noLink && len(text) > 0 && s.found.Links[i].Anchor == "" {
		s.found.Links[i].Anchor = s.links.own(s.line(text, maxAnchorBytes))
	}
}

// add records an href whose character references are decoded, and returns its index or noLink.
func (s *referenceScanner) add(href []byte, use Use) int {
	href = trimHref(href)
	if len(href) == 0 || hasPrefixFold(href, "data:") {
		return noLink
	}
	dropped := s.links.dropped
	link := s.links.add(href, Page, false)
	_, fragment, _ := bytes.Cut(href, []byte("#"))
	if use != UseLink {
		fragment = nil
	}
	ref := Reference{Use: use, NoFollow: hasWord(s.attrs.rel, "nofollow") && !s.in.IgnoreNofollow}
	switch {
	case s.links.dropped > dropped, link == noLink && len(fragment) == 0:
		return noLink
	case link != noLink:
		target := &s.links.links[link]
		if target.Rejected == RejectedScheme {
			return noLink
		}
		ref.URL = target.URL
		ref.Invalid = target.Rejected == RejectedInvalid
	}
	if i, seen := s.seen[referenceKey{link, string(fragment)}]; seen {
		s.found.Links[i].NoFollow = s.found.Links[i].NoFollow && ref.NoFollow
		return i
	}
	key := referenceKey{link, s.links.own(fragment)}
	ref.Fragment = strings.ToValidUTF8(key.fragment, "\uFFFD")
	s.seen[key] = len(s.found.Links)
	s.found.Links = append(s.found.Links, ref)
	return len(s.found.Links) - 1
}
