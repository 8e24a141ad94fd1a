package web

import (
	"net/http"
	"strings"
)

// UserAgent returns what the client calls itself.
func (c *Client) UserAgent() string { return c.options.UserAgent }

// ScriptCookies returns the cookies that the scripts of a page may read. A
// Domain is empty for a cookie of the page's host alone.
func (c *Client) ScriptCookies(page Request) []http.Cookie {
	var cookies []http.Cookie
	for pair := range strings.SplitSeq(c.cookiesFor(&page, page.URL), "; ") {
		if name, value, named := strings.Cut(pair, "="); named {
			cookies = append(cookies, http.Cookie{Name: name, Value: value, Path: "/"})
		}
	}
	return cookies
}

// SetScriptCookie takes in what a page's script set, as a Set-Cookie line, and
// reports whether that changed anything.
func (c *Client) SetScriptCookie(page Request, line string) bool {
	return c.keepCookies(&page, []string{line})
}
