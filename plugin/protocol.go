package plugin

import (
	"context"
	"io"
	"net"
)

// Protocol fetches the URLs of some schemes, which must have the form
// scheme://host/path. They are queued and paced like any others, and
// /robots.txt is asked for first.
type Protocol struct {
	// Schemes are in lower case. Naming http or https replaces the built-in client.
	Schemes []string
	// Fetch makes one request, and follows no redirect. ctx ends at fetch.timeout.
	Fetch func(ctx context.Context, request Request) (Response, error)
}

// Request asks for one URL.
type Request struct {
	URL, UserAgent string
	// ETag and LastModified are those of the stored copy, if any.
	ETag, LastModified string
	// Dial opens a TCP connection to host:port, through the address guard. The
	// connection is closed when the request ends.
	Dial func(address string) (net.Conn, error)
}

// Response is an answer, in the terms of HTTP.
type Response struct {
	// Status is 200, 304, 301, 404 and so on.
	Status                          int
	ContentType, ETag, LastModified string
	// Location is a redirect's target.
	Location string
	// Body may be nil. Trawl reads it up to fetch.max_bytes, and closes it.
	Body io.ReadCloser
}
