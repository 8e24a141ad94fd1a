package ways

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/tree"
	"example.com/trawl/internal/text/display"
)

var (
	nextWords = tree.Pattern(`(?i)^[^\pL\d]*(next( page| \d+| results| posts)?|older( posts| entries)?|` +
		`(load|show) more( \w+)?|` +
		`[下后後]一?[页頁]|加载更多|次へ|次のページ|다음|weiter|nächste( seite)?|(page )?suivante?|siguiente|próxim[ao]|successiva|` +
		`volgende|далее)[^\pL\d]*$`)
	nextArrow  = tree.Pattern(`^(>|›|»|>>|→|＞|❯)$`)
	nextClass  = tree.Pattern(`(?i)next|\bolder`)
	moreButton = tree.Pattern(`(?i)^(load more|next page|下一页|加载更多)`)
	otherNext  = tree.Pattern(`(?i)slick|swiper|carousel|slide|owl|gallery|calendar|month|read.next|` +
		`next.(post|article|story)`)
)

func isPostBack(n *html.Node) bool { return strings.Contains(tree.Attr(n, "href"), "__doPostBack") }

var followedScript = tree.Pattern(`__doPostBack|location`)

// canFollow reports whether paging.next can follow a link or press a button.
func canFollow(n *html.Node) bool {
	isSubmit := tree.Is(n, "input", "button") && tree.Has(n, "name") && typeOf(n) != "button"
	return tree.Href(n) != "" || isSubmit || followedScript().MatchString(tree.Attr(n, "href")+tree.Attr(n, "onclick"))
}

func isButton(n *html.Node) bool { return tree.Is(n, "input", "button") && !tree.Has(n, "disabled") }

// nextRank says how surely a link leads to the next page, from 0 for not at all.
func nextRank(n *html.Node) int {
	if isButton(n) && canFollow(n) && nextWords().MatchString(tree.Text(n)+tree.Attr(n, "value")) {
		return 4
	}
	if !tree.Is(n, "a") {
		return 0
	}
	text, hints := tree.Text(n), tree.Hints(n)+tree.Hints(n.Parent)
	switch {
	case otherNext().MatchString(hints) || strings.Contains(hints, "disabled"):
		return 0
	case slices.Contains(strings.Fields(tree.Attr(n, "rel")), "next"):
		return 6
	case nextWords().MatchString(text) && !strings.Contains(strings.ToLower(text), "more"):
		return 5
	case slices.ContainsFunc([]string{tree.Attr(n, "title"), tree.Attr(n, "aria-label"), altOf(n)}, nextWords().MatchString):
		return 4
	case nextClass().MatchString(hints) && tree.Weight(text) < 20 && !strings.Contains(tree.Hints(n), "prev"):
		return 3
	case nextArrow().MatchString(text) && text != "»" && text != ">>": // those two often lead to the last page
		return 2
	case nextArrow().MatchString(text) || nextWords().MatchString(text) && tree.Href(n) != "":
		return 1
	}
	return 0
}

func altOf(link *html.Node) string {
	if img := tree.Find(link, "img"); img != nil {
		return tree.Attr(img, "alt")
	}
	return ""
}

// nextLinks returns the links that may lead to the next page, the likeliest first.
func (s Start) nextLinks() []*html.Node {
	links := slices.DeleteFunc(s.outside(), func(n *html.Node) bool {
		return nextRank(n) == 0 || !canFollow(n) && !strings.ContainsAny(tree.Attr(n, "href")+tree.Attr(n, "onclick"), "2")
	})
	slices.SortStableFunc(links, func(a, b *html.Node) int { return nextRank(b) - nextRank(a) })
	return links
}

func (s Start) hasMoreButton() bool {
	return slices.ContainsFunc(s.outside(), func(n *html.Node) bool {
		return isButton(n) && !otherNext().MatchString(tree.Hints(n)) && moreButton().MatchString(tree.Text(n))
	})
}

func (s Start) byNextLink() (all []Way) {
	add := func(css string) {
		const maxLinks = 2
		if css != "" && len(all) < maxLinks && !slices.ContainsFunc(all, func(w Way) bool { return w.Paging.Next.CSS == css }) {
			all = append(all, Way{Request: s.Request, Paging: draft.Paging{Next: &extract.Field{CSS: css}}})
		}
	}
	// A double arrow beside numbered pages may skip some of them.
	second := s.pageLink("2")
	for _, link := range s.nextLinks() {
		if canFollow(link) && (nextRank(link) > 1 || second == nil || tree.Attr(link, "href") == tree.Attr(second, "href")) {
			add(selectorOfNext(link))
		}
	}
	if len(tree.Select("link[rel=next]", s.Page.Tree())) > 0 {
		add("link[rel=next]")
	}
	return all
}

// selectorOfNext finds a link by what makes it the next one, and never by its position, which changes from page to page.
func selectorOfNext(link *html.Node) string {
	own := []string{"a[rel=next]", "a[rel~=next]"}
	if tree.Is(link, "input") {
		return "input[value=" + tree.Quote(tree.Attr(link, "value")) + "]"
	} else if tree.Is(link, "button") {
		return "button:contains(" + tree.Quote(tree.Text(link)) + ")"
	}
	for _, n := range []*html.Node{link, link.Parent} {
		for _, o := range tree.Marked([]*html.Node{n}) {
			if nextClass().MatchString(o.CSS) {
				own = append(own, o.CSS+display.If(n != link, " > a"))
			}
		}
	}
	text := tree.Text(link)
	// On another page a record's title may have the word "Next", so that is looked for only in the pager.
	scope := scopeOf(link)
	words := strings.Trim(text, " >»›→[]")
	if isASCII := len(words) == utf8.RuneCountInString(words); nextWords().MatchString(text) && (scope != "" || !isASCII) {
		own = append(own, scope+"a:contains("+tree.Quote(words)+")")
	}
	if nextWords().MatchString(text) || nextArrow().MatchString(text) {
		own = append(own, `a:matches(^\s*`+strings.ReplaceAll(regexp.QuoteMeta(text), " ", `[\s\xa0]*`)+`\s*$)`)
	}
	for _, name := range []string{"title", "aria-label"} {
		if words := tree.Attr(link, name); nextWords().MatchString(words) {
			own = append(own, fmt.Sprintf("a[%s=%s]", name, tree.Quote(words)))
		}
	}
	if alt := altOf(link); alt != "" {
		own = append(own, "a:has(img[alt="+tree.Quote(alt)+"])")
	}
	for _, css := range own {
		for _, candidate := range []string{css, scope + css} {
			if leadsAlike(candidate, link) {
				return candidate
			}
		}
	}
	return ""
}

// scopeOf returns the start of a selector that keeps to the pager around a link, or "".
func scopeOf(link *html.Node) string {
	for n, i := link.Parent, 0; n != nil && i < 4 && !tree.Is(n, "body"); n, i = n.Parent, i+1 {
		const maxWeight = 300
		if marked := tree.Marked([]*html.Node{n}); len(marked) > 0 && tree.Weight(tree.Text(n)) < maxWeight {
			return marked[0].CSS + " "
		}
	}
	return ""
}

// leadsAlike reports whether a selector matches only links to where link leads.
func leadsAlike(css string, link *html.Node) bool {
	found := tree.Select(css, tree.Root(link))
	return len(found) > 0 && !slices.ContainsFunc(found, func(n *html.Node) bool {
		isOtherPager := isPostBack(n) && tree.Text(n) == tree.Text(link)
		return tree.Attr(n, "href") != tree.Attr(link, "href") && !isOtherPager
	})
}
