package httpclient

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/proxy"
)

func isSOCKS(via *Proxy) bool { return strings.HasPrefix(via.Scheme, "socks") }

// forwards reports whether a proxy, which may be nil, is handed the requests of
// a scheme to make itself. Otherwise it only carries their bytes.
func forwards(via *Proxy, scheme string) bool {
	return via != nil && scheme == "http" && !isSOCKS(via)
}

// forwardingProxy returns the proxy as net/http is to see it: only if it
// forwards, and without its TLS, which dialProxy adds.
func forwardingProxy(via *Proxy, scheme string) *url.URL {
	if !forwards(via, scheme) {
		return nil
	}
	return &url.URL{Scheme: "http", User: via.User, Host: proxyAddress(via)}
}

// proxyAddress returns a proxy's host and port, and so never its password.
func proxyAddress(via *Proxy) string {
	port := "80"
	switch {
	case isSOCKS(via):
		port = "1080"
	case via.Scheme == "https":
		port = "443"
	}
	return net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), port))
}

// dialProxy connects to the exchange's proxy, which may have a private address.
func (c *Client) dialProxy(x *exchange, p pool) (net.Conn, error) {
	conn, err := c.dial(x, proxyAddress(x.proxy), true)
	if err == nil && x.proxy.Scheme == "https" {
		conn, err = handshake(x.ctx, conn, c.tlsConfig(x.proxy.Hostname(), p.insecure))
	}
	if err != nil {
		return nil, proxyFailure(x.proxy, classify(err).Message)
	}
	return conn, nil
}

// tunnel connects to an address through the exchange's proxy.
func (c *Client) tunnel(x *exchange, address string, p pool) (net.Conn, error) {
	conn, err := c.dialProxy(x, p)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(x.ctx, func() { conn.Close() })
	defer stop()
	if isSOCKS(x.proxy) {
		err = askSOCKS(conn, x.proxy, address)
	} else {
		err = askConnect(conn, x.proxy, address, c.options.UserAgent)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func askConnect(conn net.Conn, via *Proxy, address, userAgent string) error {
	request := http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	request.Header.Set("User-Agent", userAgent)
	if via.User != nil {
		password, _ := via.User.Password()
		login := base64.StdEncoding.EncodeToString([]byte(via.User.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+login)
	}
	if err := request.Write(conn); err != nil {
		return proxyFailure(via, classify(err).Message)
	}
	// The buffer can be thrown away: in TLS the server sends nothing until we have.
	answer, err := readHead(bufio.NewReader(conn))
	if err != nil {
		return proxyFailure(via, classify(err).Message)
	}
	if answer.status/100 != 2 {
		return proxyRefusal(via, "CONNECT answered", answer.status)
	}
	return nil
}

func askSOCKS(conn net.Conn, via *Proxy, address string) error {
	var login *proxy.Auth
	if via.User != nil {
		password, _ := via.User.Password()
		login = &proxy.Auth{User: via.User.Username(), Password: password}
	}
	dialer, err := proxy.SOCKS5("tcp", proxyAddress(via), login, connected{conn})
	if err == nil {
		_, err = dialer.Dial("tcp", address)
	}
	if err != nil {
		return proxyFailure(via, classify(err).Message)
	}
	return nil
}

// connected is a dialer whose connection is already open.
type connected struct{ conn net.Conn }

func (c connected) Dial(_, _ string) (net.Conn, error) { return c.conn, nil }
