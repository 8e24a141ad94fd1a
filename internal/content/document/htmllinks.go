package document

import (
	"bytes"

	"example.com/trawl/internal/content/document/markup"
)

// openAnchor is an a element whose end is still to come.
type openAnchor struct {
	link  int    // noLink if none is open, or it needs no text
	start int    // of its text in the page's
	alt   []byte // of its first image that has one
}

func (s *htmlScanner) useAttributes(e *element) {
	a := &s.attrs
	switch e.name {
	case "a":
		s.closeAnchor()
		i := s.addLink(either(a.href, a.xlinkHref), Page)
		if i != noLink {
			s.placedLinks = append(s.placedLinks, placedLink{link: int32(i), offset: int32(s.text.Len())})
		}
		if s.links.wantsAnchor(i) {
			s.anchor = openAnchor{link: i, start: s.text.Len()}
		}
		s.scriptedHref(e)
	case "area":
		s.links.setAnchor(s.addLink(a.href, Page), s.attrText(a.alt, maxAnchorBytes))
		s.scriptedHref(e)
	case "frame", "iframe":
		s.frameElement()
	case "link":
		s.linkElement()
	case "base":
		if a.href != nil && !s.hasBase {
			s.hasBase, s.lateBase = true, len(s.links.byHref) > 0
			s.links.rebase(markup.Unescape(a.href))
		}
	case "meta":
		s.metaElement()
	case "option":
		s.optionElement()
	case "template":
	case "html":
		if lang := languageTag(string(either(a.lang, a.xmlLang))); lang != "" && s.doc.Lang == "" {
			s.doc.Lang = lang
		}
	default:
		if e.name == "img" && s.anchor.link != noLink && len(trimHref(s.anchor.alt)) == 0 {
			s.anchor.alt = a.alt
		}
		if s.opts.Assets {
			s.assetElement()
		}
	}
}

func (s *htmlScanner) frameElement() {
	if s.addLink(s.attrs.src, Page) != noLink && s.doc.Frame == "" {
		s.doc.Frame = s.links.resolve(trimHref(markup.Unescape(s.attrs.src)))
	}
}

// addLink adds an attribute of the current tag, if it is present.
func (s *htmlScanner) addLink(href []byte, kind LinkKind) int {
	if href == nil {
		return noLink
	}
	return s.links.add(markup.Unescape(href), kind, hasWord(s.attrs.rel, "nofollow"))
}

func (s *htmlScanner) endAnchorAt(e *element) {
	if s.anchor.link != noLink && e.name == "a" {
		s.closeAnchor()
	}
}

func (s *htmlScanner) closeAnchor() {
	if s.anchor.link == noLink {
		return
	}
	text := s.text.Since(s.anchor.start)
	if len(text) == 0 {
		text = s.attrText(s.anchor.alt, maxAnchorBytes)
	}
	if s.opts.Context {
		s.spans = append(s.spans, anchorSpan{s.anchor.link, s.anchor.start, s.text.Len()})
	}
	s.links.setAnchor(s.anchor.link, text)
	s.anchor = openAnchor{link: noLink}
}

func (s *htmlScanner) attrText(value []byte, limit int) []byte {
	return s.line(markup.Unescape(value), limit)
}

func (s *htmlScanner) linkElement() {
	if a := &s.attrs; a.href != nil {
		s.addRelation(relation{href: markup.Unescape(a.href), rel: a.rel, mediaType: a.kind, hreflang: a.hreflang})
	}
}

func (s *htmlScanner) assetElement() {
	a := &s.attrs
	for _, href := range [...][]byte{a.src, a.poster, a.data, either(a.href, a.xlinkHref)} {
		s.addAsset(markup.Unescape(href))
	}
	eachInSrcset(markup.Unescape(a.srcset), s.addAsset)
}

// eachInSrcset visits the URLs of a srcset. A URL may hold commas, so only one at
// its end or after its size parts two.
func eachInSrcset(srcset []byte, visit func(href []byte)) {
	const space = " \t\n\f\r"
	for rest := srcset; len(rest) > 0; {
		url := bytes.TrimLeft(rest, space+",")
		rest = nil
		if end := bytes.IndexAny(url, space); end >= 0 {
			url, rest = url[:end], url[end:]
		}
		if !bytes.HasSuffix(url, []byte(",")) {
			_, rest, _ = bytes.Cut(rest, []byte(","))
		}
		visit(bytes.TrimRight(url, ","))
	}
}

// addAsset leaves out data URLs: they are content, not links.
func (j *job) addAsset(href []byte) {
	if href = trimHref(href); j.opts.Assets && len(href) > 0 && !hasPrefixFold(href, "data:") {
		j.links.add(href, Asset, false)
	}
}

func hasPrefixFold(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && markup.Is(b[:len(prefix)], prefix)
}

// hasWord looks in a list such as a rel attribute, which some write with commas.
func hasWord(list []byte, word string) bool {
	for start, i := 0, 0; i <= len(list); i++ {
		if i == len(list) || list[i] <= ' ' || list[i] == ',' {
			if markup.Is(list[start:i], word) {
				return true
			}
			start = i + 1
		}
	}
	return false
}
