package search

import (
	"net/url"
	"strings"

	"example.com/trawl/internal/urlkey"
	"example.com/trawl/internal/urls"
)

// site is the value of a site: item. Its port and path may be empty.
type site struct {
	host, port, path string
}

func parseSite(text string) (s site) {
	if _, rest, ok := strings.Cut(text, "://"); ok {
		text = rest
	}
	host, path, _ := strings.Cut(text, "/")
	if i := strings.LastIndexByte(host, ':'); i > strings.LastIndexByte(host, ']') {
		host, s.port = host[:i], host[i:]
	}
	s.host = urls.TypedHost(strings.Trim(host, "*."))
	if path != "" {
		s.path = unescape("/" + path)
	}
	return s
}

func unescape(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return plain
	}
	return path
}

// narrow reports whether the site is less than all of its host.
func (s site) narrow() bool { return s.port != "" || s.path != "" }

// has reports whether a URL on the site's host has its port and path.
func (s site) has(link string) bool {
	return strings.HasSuffix(strings.TrimSuffix(urlkey.Origin(link), "/"), s.port) && strings.HasPrefix(unescape(urlkey.Path(link)), s.path)
}
