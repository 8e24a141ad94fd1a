package document

import "example.com/trawl/internal/content/document/markup"

// This file says which attributes of which elements are references.

func (s *referenceScanner) useAttributes(e *element) {
	a := &s.attrs
	switch e.name {
	case "a":
		s.anchorElement()
	case "area":
		s.addWritten(a.href, UseLink, a.alt)
	case "frame", "iframe":
		s.addWritten(a.src, UseLink, nil)
	case "link":
		if use := useOfRelation(a); use != "" {
			s.addWritten(a.href, use, a.rel)
		}
	case "base":
		if a.href != nil && !s.hasBase {
			s.hasBase = true
			s.lateBase = len(s.links.byHref) > 0
			s.links.rebase(markup.Unescape(a.href))
		}
	case "meta":
		s.metaElement()
	case "script":
		s.found.HasScripts = true
		s.addWritten(a.src, UseScript, nil)
	case "img", "image", "input":
		if s.open != noLink && len(trimHref(s.alt)) == 0 {
			s.alt = a.alt
		}
		s.addWritten(either(a.src, either(a.href, a.xlinkHref)), UseImage, a.alt)
		s.addSrcset()
	case "audio", "embed", "object", "source", "track", "video":
		s.addWritten(either(a.src, a.data), UseFile, nil)
		s.addWritten(a.poster, UseImage, nil)
		s.addSrcset()
	}
}

// addWritten adds a URL and its label as they stand in attributes.
func (s *referenceScanner) addWritten(href []byte, use Use, label []byte) {
	s.setAnchor(s.add(markup.Unescape(href), use), markup.Unescape(label))
}

func (s *referenceScanner) anchorElement() {
	a := &s.attrs
	s.closeAnchor()
	s.addPlace(a.name)
	i := s.add(markup.Unescape(either(a.href, a.xlinkHref)), UseLink)
	if i != noLink && s.found.Links[i].Anchor == "" {
		s.open = i
		s.text.Reset(0)
	}
}

func (s *referenceScanner) addSrcset() {
	eachInSrcset(markup.Unescape(s.attrs.srcset), func(href []byte) {
		s.setAnchor(s.add(href, UseImage), markup.Unescape(s.attrs.alt))
	})
}

func (s *referenceScanner) metaElement() {
	a := &s.attrs
	switch {
	case markup.Is(a.equiv, "refresh"):
		s.addRefresh(string(markup.Unescape(a.content)))
	case markup.Is(a.name, "robots"), len(a.name) > 0 && markup.Is(a.name, s.opts.Agent):
		s.robots.add(string(markup.Unescape(a.content)))
	}
}

// addRefresh takes the value of a Refresh header, or of its meta element.
func (s *referenceScanner) addRefresh(value string) {
	if i := s.add([]byte(refreshTarget(value)), UseLink); i != noLink {
		s.found.Refreshes = true
		s.setAnchor(i, []byte("refresh"))
	}
}

// useOfRelation returns "" for a link element that names nothing to fetch, such as
// a preconnect, or an interface for other programs.
func useOfRelation(a *attributes) Use {
	has := func(words ...string) bool {
		for _, word := range words {
			if hasWord(a.rel, word) {
				return true
			}
		}
		return false
	}
	switch {
	case has("stylesheet"):
		return UseStyle
	case has("icon", "apple-touch-icon", "mask-icon"):
		return UseImage
	case has("modulepreload"):
		return UseScript
	case has("preload", "manifest"):
		return UseFile
	case has("canonical", "next", "prev", "previous"):
		return UseLink
	case has("alternate") && (len(a.hreflang) > 0 || isFeedType(string(a.kind))):
		return UseLink
	}
	return ""
}
