package document

import "strings"

// relation is a typed link, as a link element or a Link header declares it.
// Its href is unescaped.
type relation struct {
	href, rel, mediaType, hreflang []byte
}

// addRelation adds the link that r declares, if it is one that a crawl follows.
func (j *job) addRelation(r relation) {
	nofollow := hasWord(r.rel, "nofollow")
	alternate := hasWord(r.rel, "alternate")
	switch {
	case hasWord(r.rel, "canonical"):
		if j.doc.Canonical == "" {
			j.doc.Canonical = j.links.resolve(r.href)
		}
		j.links.add(r.href, Page, nofollow)
	case hasWord(r.rel, "next") || hasWord(r.rel, "prev") || hasWord(r.rel, "previous"):
		j.links.add(r.href, Page, nofollow)
	case alternate && isFeedType(string(r.mediaType)):
		j.links.add(r.href, Feed, nofollow)
	case alternate && len(r.hreflang) > 0:
		j.links.add(r.href, Page, nofollow)
	case hasWord(r.rel, "stylesheet") || hasWord(r.rel, "icon"):
		j.addAsset(r.href)
	}
}

func isFeedType(contentType string) bool {
	t := suppliedType(contentType)
	return t == "application/rss+xml" || t == "application/atom+xml"
}

// addLinkHeader reads a Link header (RFC 8288). Its targets are relative to the
// document's URL, whatever base the body sets.
func (j *job) addLinkHeader(header string) {
	if header == "" || j.links.setPageInUTF8(j.in.URL) != nil {
		return
	}
	for header != "" {
		var value linkValue
		value, header = cutLinkValue(header)
		// A link with an anchor may speak of another resource.
		isOwn := len(value.anchor) == 0 || j.links.resolve(value.anchor) == j.links.resolve(nil)
		if value.href != nil && isOwn {
			j.addRelation(value.relation)
		}
	}
}

// NextInLinkHeader returns the target, as it is written, of a Link header's rel=next, or "".
func NextInLinkHeader(header string) string {
	for header != "" {
		var value linkValue
		if value, header = cutLinkValue(header); hasWord(value.rel, "next") && len(value.anchor) == 0 {
			return string(value.href)
		}
	}
	return ""
}

// linkValue is one item of a Link header.
type linkValue struct {
	relation
	anchor []byte
}

// cutLinkValue reads a header up to the comma that ends its first item. An item
// that does not start with a target in angle brackets has no href.
func cutLinkValue(header string) (value linkValue, rest string) {
	rest = strings.TrimLeft(header, " \t")
	if inside, found := strings.CutPrefix(rest, "<"); found {
		var target string
		target, rest, _ = strings.Cut(inside, ">")
		value.href = []byte(target)
	}
	for rest != "" && rest[0] != ',' {
		var name, text string
		name, text, rest = cutParameter(strings.TrimPrefix(rest, ";"))
		if field := value.field(name); field != nil && *field == nil { // of two with one name, the first counts
			*field = []byte(text)
		}
	}
	return value, strings.TrimPrefix(rest, ",")
}

func (v *linkValue) field(name string) *[]byte {
	switch strings.ToLower(name) {
	case "rel":
		return &v.rel
	case "type":
		return &v.mediaType
	case "hreflang":
		return &v.hreflang
	case "anchor":
		return &v.anchor
	}
	return nil
}

// cutParameter reads name or name=value. The rest is empty, or starts with ";" or ",".
func cutParameter(s string) (name, value, rest string) {
	name, rest = cutBefore(s, "=;,")
	name = strings.TrimSpace(name)
	rest, hasValue := strings.CutPrefix(rest, "=")
	if !hasValue {
		return name, "", rest
	}
	rest, isQuoted := strings.CutPrefix(strings.TrimLeft(rest, " \t"), `"`)
	if !isQuoted {
		value, rest = cutBefore(rest, ";,")
		return name, strings.Trim(value, " \t'"), rest // some servers quote as HTML may
	}
	var text strings.Builder
	for rest != "" && rest[0] != '"' {
		if rest[0] == '\\' && len(rest) > 1 {
			rest = rest[1:]
		}
		text.WriteByte(rest[0])
		rest = rest[1:]
	}
	_, rest = cutBefore(rest, ";,")
	return name, text.String(), rest
}

// cutBefore splits s before the first of some characters, or else at its end.
func cutBefore(s, characters string) (before, rest string) {
	if i := strings.IndexAny(s, characters); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}
