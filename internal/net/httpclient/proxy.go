package httpclient

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const proxySettings = "HTTP_PROXY and HTTPS_PROXY"

// Proxy is a proxy's URL, which may hold a password.
type Proxy struct {
	*url.URL
	// Setting says where the user named it.
	Setting string
}

// HostProxies returns the proxy that the settings name for a host. If they name
// one, but it is nil, the host is reached directly.
type HostProxies func(host string) (proxy *Proxy, named bool)

// SetHostProxies puts some hosts' own proxies before the environment's. Call it before any request.
func (c *Client) SetHostProxies(proxies HostProxies) { c.hostProxies = proxies }

// proxyFor returns nil for a site that is reached directly.
func (c *Client) proxyFor(site *url.URL) (*Proxy, error) {
	if c.hostProxies != nil {
		if proxy, named := c.hostProxies(site.Hostname()); named {
			return proxy, nil
		}
	}
	u, err := c.options.Proxy(site)
	if u == nil || err != nil {
		return nil, err
	}
	return &Proxy{URL: u, Setting: proxySettings}, nil
}

// bypass says how to reach a site without the proxy.
func (p *Proxy) bypass() string {
	if p.Setting == proxySettings {
		return "list the host in NO_PROXY"
	}
	return "change " + p.Setting
}

// checkAnswerer fails if a response was made by a proxy, which may be nil, and not by
// the site. A proxy's 403 or 404 says nothing about a page, and for robots.txt it
// would count as permission to fetch everything.
func checkAnswerer(via *Proxy, in *http.Response) error {
	// Only proxies send these two, so they also reveal one that we were not told of.
	wantsLogin := in.StatusCode == http.StatusProxyAuthRequired || in.StatusCode == http.StatusNetworkAuthenticationRequired
	switch {
	case via == nil && wantsLogin:
		message := fmt.Sprintf("proxy: a proxy on the way answered with status %d in place of the site; log in to the network, or name the proxy in %s",
			in.StatusCode, proxySettings)
		return &Error{Kind: Connect, Message: message, lasting: true}
	case via != nil && (wantsLogin || bearsProxyMark(in)):
		return proxyRefusal(via, "answered in place of the site", in.StatusCode)
	}
	return nil
}

// bearsProxyMark looks for what proxies put on their own answers. Via and
// X-Cache are no such marks: they are also on the answers that a proxy passes on.
func bearsProxyMark(in *http.Response) bool {
	h := in.Header
	if h["X-Squid-Error"] != nil || h["X-Smokescreen-Error"] != nil || reportsError(h["Proxy-Status"]) {
		return true
	}
	if in.StatusCode/100 == 2 || in.StatusCode == http.StatusNotModified {
		return false
	}
	if h["Proxy-Authenticate"] != nil {
		return true
	}
	server := strings.ToLower(h.Get("Server"))
	for _, product := range [...]string{"squid", "tinyproxy", "privoxy", "mitmproxy", "zscaler", "ccproxy", "mikrotik httpproxy"} {
		if strings.HasPrefix(server, product) {
			return true
		}
	}
	return false
}

// reportsError reports whether a proxy in Proxy-Status (RFC 9209) has an error parameter.
func reportsError(lines []string) bool {
	for _, line := range lines {
		for _, member := range splitList(line, ',') {
			for _, parameter := range splitList(member, ';')[1:] {
				if strings.HasPrefix(parameter, "error=") {
					return true
				}
			}
		}
	}
	return false
}

// proxyRefusal is the failure when a proxy gave an answer of its own.
func proxyRefusal(via *Proxy, what string, status int) *Error {
	address := proxyAddress(via)
	passing := status >= 500 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
	var remedy string
	switch {
	case status == http.StatusProxyAuthRequired && via.User == nil:
		remedy = fmt.Sprintf("%s wants a login: put %s://USER:PASSWORD@%s in %s", address, via.Scheme, address, via.Setting)
	case status == http.StatusProxyAuthRequired:
		remedy = address + " refused the login: check the user and password in " + via.Setting
	case passing:
		remedy = "check that " + address + " can reach the site, or " + via.bypass()
	default:
		remedy = "have " + address + " allow the site, or " + via.bypass()
	}
	return &Error{Kind: Connect, Message: fmt.Sprintf("proxy: %s with status %d; %s", what, status, remedy), lasting: !passing}
}

// proxyFailure is the failure when a proxy could not be reached or understood.
func proxyFailure(via *Proxy, problem string) *Error {
	return &Error{Kind: Connect, Message: "proxy: " + problem + "; check " + proxyAddress(via) + ", which is set in " + via.Setting}
}
