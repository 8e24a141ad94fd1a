// Package httpclient makes single HTTP exchanges for a crawler: it never follows a
// redirect, retries or waits for politeness. It bounds what an exchange can cost in
// time, memory and sockets, and keeps requests away from private addresses.
package httpclient

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"example.com/trawl/plugin"
)

const (
	defaultTimeout  = 30 * time.Second
	defaultThreads  = 128
	defaultMaxBytes = 32 << 20
	maxHeaderBytes  = 256 << 10
	idleTimeout     = 90 * time.Second
)

// Resolver finds a host's addresses, as *net.Resolver does.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Dialer opens a connection, as *net.Dialer does. It is given addresses, never names.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Doer makes exchanges as Client.Do does. Logins, rendering and other protocols
// are each a Doer around another.
type Doer interface {
	Do(ctx context.Context, req Request) (Response, error)
}

// Options configures a Client.
type Options struct {
	UserAgent string
	Timeout   time.Duration                    // for a whole response; 0 means 30 s
	Threads   int                              // most requests in flight; 0 means 128
	Resolver  Resolver                         // nil: the system's
	Dialer    Dialer                           // nil: the system's
	Proxy     func(*url.URL) (*url.URL, error) // nil: from the environment
	Protocols map[string]*plugin.Protocol      // by scheme; they come before HTTP
	RootCAs   *x509.CertPool                   // nil: the system's
	// AllowPrivate turns the address guard off for what the client fetches of its own accord: missing certificates.
	AllowPrivate bool
}

// Client is safe for concurrent use.
type Client struct {
	options     Options
	transports  map[pool]*http.Transport
	http1Hosts  hostSet // those that cannot be asked over HTTP/2
	issuers     *issuerCache
	names       *nameCache
	sockets     *socketPool
	inFlight    chan struct{}
	memory      *budget
	decoders    decoders
	cookies     *jar
	hostProxies HostProxies // nil if no host has its own
}

// NewClient returns a client, which the caller must Close.
func NewClient(o Options) *Client { return newClient(o, descriptorLimit()) }

func newClient(o Options, descriptors int) *Client {
	o.Timeout = cmp.Or(o.Timeout, defaultTimeout)
	o.Threads = cmp.Or(o.Threads, defaultThreads)
	if o.Resolver == nil {
		o.Resolver = net.DefaultResolver
	}
	if o.Dialer == nil {
		o.Dialer = &net.Dialer{KeepAlive: -1} // idleTimeout already ends unused connections
	}
	if o.Proxy == nil {
		o.Proxy = httpproxy.FromEnvironment().ProxyFunc()
	}
	sockets, lookups := shareDescriptors(descriptors, o.Threads)
	c := &Client{
		options:  o,
		names:    newNameCache(o.Resolver, lookups, o.Timeout),
		sockets:  &socketPool{limit: sockets},
		inFlight: make(chan struct{}, sockets),
		memory:   newBudget(sharedBytes, o.Threads),
		cookies:  &jar{},
	}
	c.transports = c.newTransports()
	c.issuers = newIssuerCache(c)
	return c
}

// Close ends lookups and closes idle connections. Call it after the last Do has returned.
func (c *Client) Close() {
	c.names.stop()
	c.issuers.stop()
	for _, t := range c.transports {
		t.CloseIdleConnections()
	}
	c.sockets.closeIdle()
}

// Lookup returns a host's addresses in order, IPv4 first. It shares its cache with Do.
func (c *Client) Lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	addrs, err := c.names.lookup(ctx, host)
	return slices.Clone(addrs), err
}

// Do sends one GET. Any status of the site's is a Response; an error is an *Error, or
// ctx.Err() if ctx ended. The caller must Release the response soon, and without
// waiting for another Do: large bodies wait for the memory that it holds.
func (c *Client) Do(ctx context.Context, req Request) (Response, error) {
	select {
	case c.inFlight <- struct{}{}:
		defer func() { <-c.inFlight }()
	case <-ctx.Done():
		return Response{}, ctx.Err()
	}
	return c.exchange(ctx, req)
}

// exchange is Do without the limit on requests in flight.
func (c *Client) exchange(ctx context.Context, req Request) (Response, error) {
	x := c.begin(ctx)
	x.largerLimit = req.LargerLimit
	defer x.end()
	resp, err := c.do(x, &req)
	switch {
	case err == nil:
		return resp, nil
	case ctx.Err() != nil:
		return Response{}, ctx.Err()
	case errors.Is(context.Cause(x.ctx), errTimeLimit) && !errors.Is(err, errAlwaysResets):
		return Response{}, &Error{Kind: Timeout, Message: "no complete response within " + c.options.Timeout.String()}
	}
	return Response{}, classify(err)
}

func (c *Client) do(x *exchange, req *Request) (Response, error) {
	if scheme, _, _ := strings.Cut(req.URL, ":"); c.options.Protocols[scheme] != nil {
		return c.doBy(c.options.Protocols[scheme], x, req)
	}
	out, err := c.prepare(x, req)
	if err != nil {
		return Response{}, err
	}
	in, err := c.send(x, req, out)
	if err != nil {
		return Response{}, err
	}
	defer in.Body.Close()
	if err := checkAnswerer(x.proxy, in); err != nil {
		return Response{}, err
	}

	resp := describe(in)
	resp.SetCookie = c.keepCookies(req, in.Header["Set-Cookie"])
	wire := &source{ctx: x.ctx, r: in.Body}
	if req.Verbatim {
		resp.Verbatim = in.Header
	}
	if resp.Status/100 == 2 || req.Verbatim && resp.Status >= 400 {
		err = c.readBody(x, in, wire, cmp.Or(req.MaxBytes, defaultMaxBytes), &resp)
	}
	// After a 101 the body is the bare connection, which no deadline would end.
	if err == nil && !resp.Truncated && resp.Status >= 200 && in.Body != http.NoBody {
		x.drain(wire)
	}
	resp.WireBytes = wire.count
	return resp, err
}
