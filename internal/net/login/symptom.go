package login

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/url/urlkey"
)

// A symptom is something in an answer which suggests that the login has lapsed.
// The zero value means that there is none.
type symptom struct {
	// what finishes the sentence "The page ...".
	what string
	// weak marks an answer that pages also give for other reasons, such as a 403.
	weak bool
	// to is where a weak redirect leads, without the query.
	to string
}

const forbidden = "answers 403"

// symptomOf looks for a symptom in the answer for a URL. It reads the body only if isPage is set.
func (s *site) symptomOf(address string, resp *httpclient.Response, isPage bool) symptom {
	switch {
	case s.isLoginPage(address):
	case resp.Status == http.StatusUnauthorized:
		return symptom{what: "answers 401"}
	case resp.Status == http.StatusForbidden && s.usesCookies(address):
		return symptom{what: forbidden, weak: true}
	case isRedirect(resp.Status):
		return s.symptomInRedirect(address, resolve(address, resp.Location), resp.Status)
	case resp.Status/100 == 2 && s.jsonSigns.isSet() && isJSON(resp.Body) && isPage:
		return symptom{what: s.jsonSigns.symptom(resp)}
	case resp.Status/100 == 2 && isPage && s.worthReading(resp.Body):
		if p := readPage(address, resp, s.Encoding); p != nil {
			return symptom{what: s.symptomInPage(p, len(resp.Body))}
		}
	}
	return symptom{}
}

func isRedirect(status int) bool {
	return status >= http.StatusMovedPermanently && status <= http.StatusSeeOther ||
		status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}

// isLoginPage reports whether a URL shows a login form whether or not the login holds.
func (s *site) isLoginPage(address string) bool {
	return s.loginURL != "" && samePage(address, s.loginURL) && urlkey.Path(address) != "/" || endsInLogin(address)
}

func (s *site) leadsToLogin(from, to string) bool {
	host := urlkey.Host(to)
	return s.isLoginPage(to) || host != urlkey.Host(from) && (loginHost.MatchString(host) || looksLikeLogin(to))
}

func (s *site) symptomInRedirect(from, to string, status int) symptom {
	path := strings.TrimSuffix(urlkey.Path(bare(from)), "/")
	_, query, _ := strings.Cut(to, "?")
	switch {
	case to == "":
	case s.leadsToLogin(from, to):
		return symptom{what: "redirects to the login at " + bare(to)}
	case status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect:
	case urlkey.Host(to) != urlkey.Host(from), looksLikeLogin(to), path != "" && frontPage.MatchString(urlkey.Path(bare(to))),
		path != "" && strings.Contains(unescape(query), unescape(path)):
		return symptom{what: "redirects to " + bare(to), weak: true, to: bare(to)}
	}
	return symptom{}
}

var (
	frontPage     = regexp.MustCompile(`(?i)^/((index|default|home)(\.\w+)?)?$`)
	passwordInput = regexp.MustCompile(`(?i)^type\s*=\s*["']?password`)
)

// worthReading reports whether a body may hold a symptom. It is a quick test that
// saves building a DOM for most pages.
func (s *site) worthReading(body []byte) bool {
	if s.LoggedIn != "" || s.LoggedOut != "" || len(body) <= stubBytes {
		return true
	}
	for _, word := range []string{"type", "TYPE", "Type"} {
		for rest := body; ; rest = rest[len(word):] {
			at := bytes.Index(rest, []byte(word))
			if at < 0 {
				break
			}
			rest = rest[at:]
			if passwordInput.Match(rest[:min(len(rest), 32)]) {
				return true
			}
		}
	}
	return false
}

// loginText is the most bytes of text on a page that is a login form and little else.
const loginText = 500

const lacksLoggedIn = "does not match logged_in"

// symptomInPage returns the what of a symptom in a page of size bytes, or "".
func (s *site) symptomInPage(p *page, size int) string {
	if size <= stubBytes {
		if to := p.onward(); to != "" && s.leadsToLogin(p.URL, to) {
			return "sends the browser to the login at " + bare(to)
		}
	}
	switch {
	case s.LoggedOut != "" && p.DOM.Find(s.LoggedOut).Length() > 0:
		return "matches logged_out"
	case s.LoggedIn != "" && p.DOM.Find(s.LoggedIn).Length() == 0:
		return lacksLoggedIn
	case s.LoggedIn != "" || s.LoggedOut != "":
		return ""
	}
	f := p.loginForm(s.Host)
	if f == nil || f.action() != "" && signUp.MatchString(urlkey.Path(bare(f.action()))) {
		return ""
	}
	// A page that offers to log out may ask for the password for another reason.
	if !p.linksToLogout() || f.action() != "" && s.isLoginPage(f.action()) && p.textBytes() <= loginText {
		return "shows a login form"
	}
	return ""
}
