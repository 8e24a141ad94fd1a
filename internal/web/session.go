package web

// Session is the cookies of one visitor. A request that has one is sent its
// cookies alone, though the client's own jar also learns those that it is given.
// The zero value has none.
type Session struct {
	cookies jar
}

// HasCookies reports whether a site has given the session a cookie that it still holds.
func (s *Session) HasCookies() bool {
	s.cookies.mu.Lock()
	defer s.cookies.mu.Unlock()
	return s.cookies.sites.len() > 0
}

func (c *Client) cookiesFor(req *Request, address string) string {
	if req.Session != nil {
		return req.Session.cookies.header(address)
	}
	return c.cookies.header(address)
}

// keepCookies reports whether Set-Cookie lines change what the request would be sent.
func (c *Client) keepCookies(req *Request, lines []string) bool {
	changed := c.cookies.store(req.URL, lines)
	if req.Session != nil {
		return req.Session.cookies.store(req.URL, lines)
	}
	return changed
}
