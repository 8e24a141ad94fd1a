package login

import (
	"regexp"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/content/htmlform"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/url/urlnorm"
)

// page is an HTML page.
type page struct{ *htmlform.Page }

// readPage returns nil for what is not HTML. The page keeps nothing of the body.
func readPage(address string, resp *httpclient.Response, label string) *page {
	p := htmlform.Read(document.Input{URL: address, ContentType: resp.Header["content-type"], Charset: label, Body: resp.Body})
	if p == nil {
		return nil
	}
	return &page{p}
}

// resolve returns "" for a redirect that cannot be followed.
func resolve(from, location string) string {
	base, err := urlnorm.NewBase(from, nil)
	if err != nil || location == "" {
		return ""
	}
	address, err := base.Resolve(location)
	if err != nil {
		return ""
	}
	return address
}

func (p *page) linksToLogout() (found bool) {
	p.DOM.Find("a[href], form[action]").EachWithBreak(func(_ int, link *goquery.Selection) bool {
		target := p.Resolve(link.AttrOr("href", link.AttrOr("action", "")))
		found = target != "" && looksLikeLogout(target) || logoutPart.MatchString(strings.ToLower(strings.TrimSpace(link.Text())))
		return !found
	})
	return found
}

// textBytes measures the text of the page, white space aside.
func (p *page) textBytes() int {
	size := func(s *goquery.Selection) int { return len(strings.Join(strings.Fields(s.Text()), "")) }
	return size(p.DOM.Find("body")) - size(p.DOM.Find("body script, body style"))
}

// A page that only sends the browser on is at most this large, and has this much text.
const stubBytes, stubText = 4 << 10, 200

var (
	refreshTarget = regexp.MustCompile(`(?i)^\s*\d{1,2}\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)`)
	// scriptTarget matches a script that does nothing else, but for an alert.
	scriptTarget = regexp.MustCompile(`^\s*(?:(?:window\.)?alert\([^)]*\)[;\s]*)?(?:\w+\.)*location(?:\.href\s*=|\s*=|\.(?:replace|assign)\()\s*['"]([^'"]+)['"]`)
)

// onward returns where a page with nothing to show sends the browser, or "".
func (p *page) onward() (target string) {
	if p.textBytes() > stubText {
		return ""
	}
	p.DOM.Find("meta[http-equiv=refresh i], script").EachWithBreak(func(_ int, s *goquery.Selection) bool {
		match := scriptTarget.FindStringSubmatch(s.Text())
		if content, ok := s.Attr("content"); ok && s.ParentsFiltered("noscript").Length() == 0 {
			match = refreshTarget.FindStringSubmatch(content)
		}
		if match != nil {
			target = p.Resolve(match[1])
		}
		return target == ""
	})
	return target
}
