package plugins

import (
	"context"
	"fmt"
	"io"
	"strings"

	"example.com/trawl/internal/web"
	"example.com/trawl/plugin"
)

// protocols gives each request to the protocol of its scheme.
type protocols struct {
	client   *web.Client
	byScheme map[string]*plugin.Protocol
}

// Protocols returns the client, with the plugins' protocols ahead of its own.
func (s Set) Protocols(client *web.Client) web.Doer {
	all := protocols{client, map[string]*plugin.Protocol{}}
	for _, p := range s {
		if p.Protocol == nil {
			continue
		}
		for _, scheme := range p.Protocol.Schemes {
			if all.byScheme[scheme] == nil {
				all.byScheme[scheme] = p.Protocol
			}
		}
	}
	if len(all.byScheme) == 0 {
		return client
	}
	return all
}

func (p protocols) Do(ctx context.Context, req web.Request) (web.Response, error) {
	scheme, _, _ := strings.Cut(req.URL, ":")
	if own := p.byScheme[scheme]; own != nil {
		return p.client.DoBy(ctx, own, req)
	}
	return p.client.Do(ctx, req)
}

// fetch makes no note: failed requests are counted and reported like those of HTTP.
func (g *guard) fetch(p *plugin.Protocol) func(context.Context, plugin.Request) (plugin.Response, error) {
	return func(ctx context.Context, request plugin.Request) (plugin.Response, error) {
		return try(ctx, g, "", func() (plugin.Response, error) {
			response, err := p.Fetch(ctx, request)
			if err == nil && (response.Status < 200 || response.Status > 599) {
				err = fmt.Errorf("it gave the status %d; give one of HTTP's", response.Status)
			}
			if response.Body != nil {
				if response.Body = (body{response.Body, g}); err != nil {
					response.Body.Close()
				}
			}
			return response, err
		})
	}
}

// body is a plugin's code too.
type body struct {
	inner io.ReadCloser
	guard *guard
}

func (b body) Read(p []byte) (n int, readErr error) {
	_, err := try(context.Background(), b.guard, "", func() (struct{}, error) {
		n, readErr = b.inner.Read(p)
		return struct{}{}, nil
	})
	if err != nil {
		return 0, err
	}
	return n, readErr
}

func (b body) Close() error {
	_, err := try(context.Background(), b.guard, "", func() (struct{}, error) { return struct{}{}, b.inner.Close() })
	return err
}
