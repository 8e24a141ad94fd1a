package httpclient

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"example.com/trawl/internal/url/urlkey"
)

const (
	accept         = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
	acceptEncoding = "gzip, deflate, br, zstd"
)

// Post is the body of a POST. Without a ContentType there is none.
type Post struct {
	ContentType, Body string
}

// Request is one GET, or one POST that is as safe to repeat, unless it names a Method.
type Request struct {
	URL          string            // in WHATWG normal form; path and query are sent byte for byte
	Header       map[string]string // added to the usual headers, or replacing them
	ETag         string            // sent as If-None-Match
	LastModified string            // sent as If-Modified-Since
	MaxBytes     int64             // of the decoded body; 0 means 32 MiB
	LargerLimit  LargerLimit       // may raise MaxBytes; nil for never
	AllowPrivate bool              // turns the address guard off
	Insecure     bool              // accepts any TLS certificate, version and cipher suite
	Page         bool              // a page of the crawl, not robots.txt or something that a page loads
	Method       string            // of a request that a browser made; Post may hold its body
	Verbatim     bool              // fill in Response.Verbatim, and read the body of a 4xx or 5xx too
	Post         Post
	Session      *Session // nil for the client's cookies
}

// prepare builds the request and chooses the exchange's proxy.
func (c *Client) prepare(x *exchange, req *Request) (*http.Request, error) {
	address, _, _ := strings.Cut(req.URL, "#")
	scheme, host, _ := strings.Cut(strings.TrimSuffix(urlkey.Origin(address), "/"), "://")
	if scheme != "http" && scheme != "https" || host == "" || !httpguts.ValidHostHeader(host) {
		return nil, &Error{Kind: Protocol, Message: "not an http or https URL with a valid host"}
	}
	u := &url.URL{Scheme: scheme, Host: host}
	var err error
	if x.proxy, err = c.proxyFor(u); err != nil {
		// err may quote the proxy's password.
		return nil, &Error{Kind: Connect, Message: "the proxy setting is not usable; check HTTP_PROXY and HTTPS_PROXY", lasting: true}
	}
	if x.proxy != nil && !req.AllowPrivate {
		if addr, ok := literal(u.Hostname()); ok && !isPublic(addr) {
			return nil, refusal(addr)
		}
	}
	setTarget(u, urlkey.Path(address), forwards(x.proxy, scheme))

	out := http.Request{Method: http.MethodGet, URL: u, Header: c.header(req, address)}
	out.Host = out.Header.Get("Host")
	if post := req.Post; post.ContentType != "" || post.Body != "" && req.Method != "" {
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(post.Body)), nil }
		out.Method, out.ContentLength = http.MethodPost, int64(len(post.Body))
		if post.Body != "" {
			out.Body, _ = out.GetBody()
		}
		if post.ContentType != "" {
			out.Header.Set("Content-Type", post.ContentType)
		}
		if _, given := out.Header["Idempotency-Key"]; !given {
			// With no value it is not sent, but lets net/http retry on a stale connection.
			out.Header["Idempotency-Key"] = nil
		}
	}
	out.Method = cmp.Or(req.Method, out.Method)
	return out.WithContext(x.ctx), nil
}

// setTarget makes u put target on the wire unchanged. net/url re-escapes a
// Path but not an Opaque, and reads an Opaque that starts with // as having a host.
func setTarget(u *url.URL, target string, absolute bool) {
	var path string
	path, u.RawQuery, u.ForceQuery = strings.Cut(target, "?")
	if !absolute {
		if !strings.HasPrefix(path, "//") {
			u.Opaque = path
			return
		}
		u.RawPath = path
		u.Path, _ = url.PathUnescape(path)
		if u.EscapedPath() == path {
			return
		}
	}
	u.Opaque = "//" + u.Host + path
}

func (c *Client) header(req *Request, address string) http.Header {
	h := make(http.Header, 8)
	values := make([]string, 0, 6) // one allocation for all of them
	set := func(name, value string) {
		values = append(values, value)
		h[name] = values[len(values)-1 : len(values) : len(values)]
	}
	set("User-Agent", c.options.UserAgent)
	set("Accept", accept)
	set("Accept-Encoding", acceptEncoding)
	// A damaged validator must not make the page unfetchable for good.
	if req.ETag != "" && httpguts.ValidHeaderFieldValue(req.ETag) {
		set("If-None-Match", req.ETag)
	}
	if req.LastModified != "" && httpguts.ValidHeaderFieldValue(req.LastModified) {
		set("If-Modified-Since", firstDate(req.LastModified))
	}
	for name, value := range req.Header {
		set(http.CanonicalHeaderKey(name), value)
	}
	if cookies := c.cookiesFor(req, address); cookies != "" {
		if given := h.Get("Cookie"); given != "" {
			cookies = given + "; " + cookies
		}
		set("Cookie", cookies)
	}
	return h
}
