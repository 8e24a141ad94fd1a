package lists

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/store/dynrow"
)

// attributes returns the values that a slot's elements have for an attribute.
func (s *slot) attributes(name string) []string {
	return s.values(func(n *html.Node) string { return tree.Attr(n, name) })
}

// addAttribute adds the exact time that an attribute has, where the text says "2 hours ago", and reports whether there is one.
func (t *template) addAttribute(s *slot, title string) bool {
	for _, name := range []string{"datetime", "title"} {
		values := s.attributes(name)
		if len(values) < len(s.present()) || name == "title" && (s.tag == "a" || !columns.IsDate(values[0])) {
			continue
		}
		if css, ok := t.address(s, false); ok {
			t.columns = append(t.columns, draft.Column{Field: extract.Field{CSS: css, Attr: name}, Label: title, Hint: "date"})
			return true
		}
	}
	return false
}

// addImage adds a picture, whose real address a page that loads it late keeps in another attribute.
func (t *template) addImage(s *slot, title string) {
	if s != s.twins()[0] {
		return
	}
	for _, name := range []string{"data-src", "data-original", "data-lazy-src", "src"} {
		values := slices.DeleteFunc(s.attributes(name), func(v string) bool { return strings.HasPrefix(v, "data:") })
		if len(values)*2 <= len(t.items) || variety(values) < 0.5 || isConstant(values) {
			continue
		}
		if css, ok := t.address(s, false); ok {
			source := extract.Field{CSS: css, Attr: name, Type: dynrow.URL}
			t.columns = append(t.columns, draft.Column{Field: source, Hint: cmp.Or(title, "image")})
		}
		return
	}
}

var (
	actionWords = tree.Pattern(`(?i)^\W*(view|details?|(read |learn )?more|edit|delete|reply|quote|talk|` +
		`contribs|share|download|pdf|` +
		`full ?text|查看.{0,2}|详[情细]|下载|全文|附件|编辑|删除|回复|收藏|操作|actions?)\W*$`)
	fileWords   = tree.Pattern(`(?i)download|pdf|full ?text|下载|全文|附件`)
	personWords = tree.Pattern(`(?i)user|author|member|profile|avatar|/u/|uid|categor|/tags?/`)
)

// addLinks adds the link to each record's own page, after its title, and the links to files.
func (t *template) addLinks() {
	var main *slot
	best := 0.0
	for _, s := range t.links {
		if merit := t.meritOf(s); merit > best && !t.wholePages {
			main, best = s, merit
		}
	}
	for _, s := range t.links {
		texts := s.values(tree.Text)
		isFile := len(texts) > 0 && len(texts[0]) <= 24 && fileWords().MatchString(texts[0])
		if s == main || !isFile || variety(s.values(tree.Href)) < 0.8 {
			continue
		}
		if css, ok := t.address(s, false); ok {
			t.columns = append(t.columns, draft.Column{Field: extract.Field{CSS: css, Type: dynrow.URL}, Hint: texts[0] + " link"})
		}
	}
	if main == nil {
		t.addScriptedLink()
		return
	}
	css, ok := t.address(main, false)
	if !ok {
		return
	}
	at := len(t.columns)
	if i := t.titleFor(main); i >= 0 {
		t.columns[i].Role, at = draft.Title, i+1
	}
	t.columns = slices.Insert(t.columns, at, draft.Column{Field: extract.Field{CSS: css, Type: dynrow.URL}, Role: draft.Link})
	t.addLinkID(css, main.values(tree.Href)[0])
}

var idParameter = tree.Pattern(`(?i)[?&](t|id|\w{2,}id|[^\Ws]id)=\d+\b`)

// addLinkID adds the id in each record's link, which is the key where the rest of the link changes.
func (t *template) addLinkID(css, href string) {
	for _, m := range idParameter().FindAllStringSubmatch(href, -1) {
		id := extract.Field{CSS: css, Param: m[1]}
		t.columns = append(t.columns, draft.Column{Field: id, Hint: "link id", Role: draft.MarkupID})
	}
}

// titleFor returns the column with the words of a link, or -1.
// Where the link is a whole card, it is the heading or the longest text.
func (t *template) titleFor(link *slot) int {
	title, most := -1, 0
	for s, i := range t.textOf {
		texts := s.values(tree.Text)
		if !link.isWithin(s) && !s.isWithin(link) || i >= len(t.columns) || variety(texts) <= 0.5 || t.columns[i].Regex != "" ||
			columns.HasDate(texts[0]) && tree.Weight(texts[0]) < 24 || variety(link.values(tree.Text)) <= 0.5 {
			continue
		}
		weight := tree.Weight(strings.Join(texts, ""))
		if hint := t.columns[i].Hint; hint == "title" || hint == "name" {
			weight *= 100
		}
		if weight > most || weight == most && i < title {
			title, most = i, weight
		}
	}
	return title
}

// meritOf says how likely a link is to lead to the record's own page.
func (t *template) meritOf(s *slot) float64 {
	hrefs, texts := s.values(tree.Href), s.values(tree.Text)
	for i := range hrefs {
		hrefs[i], _, _ = strings.Cut(hrefs[i], "#")
	}
	merit := variety(hrefs) * float64(len(hrefs)) / float64(len(t.items))
	if merit < 0.45 || isConstant(hrefs) {
		return 0
	}
	n := s.present()[0]
	merit *= merit * (2 + variety(texts)*size(min(tree.Weight(strings.Join(texts, ""))/len(hrefs), 60)))
	isHeading := tree.IsHeading(n.Parent) || tree.Find(n, "h1", "h2", "h3", "h4") != nil
	if isHeading || strings.Contains(tree.Hints(n)+tree.Hints(n.Parent), "title") {
		merit *= 2
	}
	if personWords().MatchString(tree.Hints(n)+hrefs[0]) && len(t.links) > 1 {
		// A few posts may happen to have an author each.
		if variety(hrefs) < 1 || len(hrefs) < 8 && !strings.Contains(hrefs[0], "categor") {
			return 0
		}
		merit /= 3
	}
	return merit
}

var idAttribute = tree.Pattern(`^(data-([a-z-]*id|sku|key|asin)|id)$`)

// addID adds an attribute that tells the items apart.
func (t *template) addID() {
	best := ""
	for _, a := range t.items[0].Attr {
		values := t.item.attributes(a.Key)
		if idAttribute().MatchString(a.Key) && len(values)*10 >= len(t.items)*8 && variety(values) == 1 && (best == "" || best == "id") {
			best = a.Key
		}
	}
	if best != "" {
		t.columns = append(t.columns, draft.Column{Field: extract.Field{Attr: best}, Hint: "id", Role: draft.MarkupID})
	}
}

var (
	quotedURL = tree.Pattern(`['"]([^'"\s]*[/?][^'"\s]*|[^'"\s]+\.s?html?)['"]`)
	argument  = tree.Pattern(`\(\s*['"]?([\w-]+)`)
)

// addScriptedLink adds the URL, or else the id, with which a script opens each record, as in onclick="show(17)".
func (t *template) addScriptedLink() {
	if t.wholePages {
		return
	}
	for _, pattern := range []*regexp.Regexp{quotedURL(), argument()} {
		for _, s := range append(slices.Clone(t.links), t.item) {
			for _, name := range []string{"onclick", "href", "data-href", "data-url"} {
				if t.addFromScript(s, name, pattern) {
					return
				}
			}
		}
	}
}

func (t *template) addFromScript(s *slot, attribute string, pattern *regexp.Regexp) bool {
	c := draft.Column{Field: extract.Field{Attr: attribute, Regex: pattern.String(), Type: dynrow.URL}, Role: draft.Link}
	values := s.attributes(attribute)
	if strings.HasPrefix(attribute, "data-") {
		c.Regex = ""
	} else {
		values = s.values(func(n *html.Node) string { return pattern.FindString(tree.Attr(n, attribute)) })
		if pattern == argument() {
			c.Type, c.Role, c.Hint = "", draft.MarkupID, "id"
		}
	}
	if len(values) < len(t.items) || variety(values) < 1 {
		return false
	}
	var ok bool
	if c.CSS, ok = t.address(s, false); ok {
		if i := t.titleFor(s); i >= 0 && s != t.item {
			t.columns[i].Role = draft.Title
		}
		t.columns = append(t.columns, c)
	}
	return ok
}
