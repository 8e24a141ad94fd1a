package paging

import (
	"errors"
	"regexp"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/crawldir/harveststate"
)

// This file is about a "next" that is no plain link: one that is disabled, runs a script or sends a form.

var (
	disabledClass = regexp.MustCompile(`(?i)disab|inactive|\bdis\b|no-?next|unavailable`)
	postBack      = regexp.MustCompile(`(?:__doPostBack|WebForm_PostBackOptions)\(\s*\\?['"](.*?)\\?['"]\s*,\s*\\?['"](.*?)\\?['"]`)
	goesTo        = regexp.MustCompile(`location(?:\.href\s*=|\s*=|\.(?:replace|assign)\()\s*['"]([^'"]+)['"]\s*(?:[;)]|$)`)
	// idleScript does nothing but keep the browser from following the link.
	idleScript = regexp.MustCompile(`^(?:void\s*\(?\s*0?\s*\)?|return\s+false|alert\([^)]*\)|[;\s])*$`)
)

// leadOfControl reads the element that paging.next selects. It leaves a plain link undecided.
func (p *Pager) leadOfControl(page *extract.Page, node *html.Node) (lead Lead, decided bool, err error) {
	control := goquery.NewDocumentFromNode(node).Selection
	href, hasHref := control.Attr("href")
	href = strings.TrimSpace(href)
	inHref, isScript := strings.CutPrefix(strings.ToLower(href), "javascript:")
	if href != "" && !isScript && href[0] != '#' {
		return Lead{}, false, nil
	}
	script := control.AttrOr("onclick", "")
	if isScript {
		script += ";" + href[len(href)-len(inHref):]
	}
	isButton := control.Is("button, input")
	switch back, target := postBack.FindStringSubmatch(script), goesTo.FindStringSubmatch(script); {
	case isDisabled(control):
		return Lead{}, true, nil
	case back != nil:
		lead, err = p.postBack(page, back[1], back[2])
	case target != nil:
		lead.Next, err = page.Resolve(target[1])
	case !idleScript.MatchString(script):
		return Lead{End: harveststate.ScriptLink}, true, nil
	case isButton && control.AttrOr("name", "") != "" && !control.Is("[type=button]"):
		lead, err = p.postBack(page, control.AttrOr("name", ""), control.AttrOr("value", ""))
	case hasHref || isButton:
		return Lead{End: harveststate.InertLink}, true, nil
	default:
		return Lead{}, false, nil
	}
	lead.More, lead.Promised = true, true
	return lead, true, err
}

// isDisabled looks at the control, and at the item of a list that may hold it.
func isDisabled(control *goquery.Selection) bool {
	for _, s := range control.AddSelection(control.ParentFiltered("li, span")).EachIter() {
		if s.Is("[disabled], [aria-disabled=true]") || disabledClass.MatchString(s.AttrOr("class", "")) {
			return true
		}
	}
	return false
}

func (p *Pager) postBack(page *extract.Page, target, argument string) (Lead, error) {
	if p.UsesBrowser() {
		return Lead{}, errors.New("the link sends a form; in the browser, name it with paging.click in place of paging.next")
	}
	for _, form := range formsOf(page) {
		if sent, ok := pressOrPostBack(form, target, argument); ok {
			call, err := callOf(sent)
			return Lead{Next: harveststate.Replay, postback: &call}, err
		}
	}
	return Lead{}, errors.New("the link posts back, but the page has no form for that; press it with paging.click")
}
