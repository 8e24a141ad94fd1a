package tree

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

var (
	menuWords = regexp.MustCompile(` (nav|navbar|navigation|menu|menubar|megamenu|submenu|subnav|topnav|` +
		`dropdown|breadcrumbs?|crumbs?|` +
		`footer|foot|contentinfo|pagination|pager|toolbar|cookies?|consent|modal|dialog|drawer|popup|toc|tablist|social|share|` +
		`onetrust|friendlinks?|yqlj|daohang|copyright|legend) `)
	asideWords = regexp.MustCompile(` (sidebar|side|aside|complementary|widget|related|recommended|recommendations?|similar|` +
		`filters?|facets?|refinements?|faqs?|accordion|carousel|slider|swiper|header|banner|hot|popular|trending|` +
		`ads?|references|footnotes) `)
	// A class such as "has-sidebar" speaks of something else.
	variant      = regexp.MustCompile(` (has|with|without|no|sticky|under|below) \w+ `)
	hiddenStyle  = regexp.MustCompile(`(?i)display:\s*none|visibility:\s*hidden`)
	controlClass = regexp.MustCompile(`(?i)sr-only|screen-?reader|visually-?hidden|show-for-sr|menu\b|dropdown|modal|tooltip`)
)

// AsideProminence is the Prominence of what is called a sidebar.
const AsideProminence = 0.35

// Prominence says how likely an element is to hold what the page is about, by its own tag and
// words alone: 1 if nothing speaks against it, and near 0 for a menu.
func Prominence(n *html.Node) float64 {
	if Is(n, "html", "body", "main") {
		return 1
	}
	hints := variant.ReplaceAllString(Hints(n), " ")
	switch {
	case Is(n, "nav", "footer", "dialog") || menuWords.MatchString(hints):
		return 0.02
	case Is(n, "aside", "header") || IsHidden(n):
		return 0.2
	case asideWords.MatchString(hints):
		return AsideProminence
	}
	return 1
}

var overlayWords = regexp.MustCompile(` (modal|dialog|popup|drawer|cookies?|consent|onetrust) `)

// IsOverlay reports whether an element is shown only over the page, as its terms of use may be.
func IsOverlay(n *html.Node) bool {
	hints := variant.ReplaceAllString(Hints(n), " ")
	return Is(n, "dialog") || overlayWords.MatchString(hints) && !strings.Contains(hints, " main ") && Find(n, "main") == nil
}

// IsHidden reports whether an element's own attributes hide it.
func IsHidden(n *html.Node) bool {
	return Has(n, "hidden") || Attr(n, "aria-hidden") == "true" || hiddenStyle.MatchString(Attr(n, "style"))
}

// IsControl reports whether an element is there to be pressed or read aloud, and holds no data.
func IsControl(n *html.Node) bool {
	return Is(n, "button", "input") || controlClass.MatchString(Attr(n, "class")) || strings.HasPrefix(Attr(n, "role"), "menu")
}
