package login

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"example.com/trawl/internal/net/httpclient"
)

// noProxy is the value of a host's proxy that overrides the environment's.
const noProxy = "none"

// Proxies reads the proxies of the [hosts] tables. It is here because their passwords are secrets like any other.
func Proxies(env Env) (httpclient.HostProxies, error) {
	byKey := map[string]*httpclient.Proxy{}
	for _, key := range slices.Sorted(maps.Keys(env.Settings.Hosts)) {
		setting, text := fmt.Sprintf("hosts.%q.proxy", key), env.Settings.Hosts[key].Proxy
		if text == "" {
			continue
		}
		byKey[key] = nil
		if text == noProxy {
			continue
		}
		u, err := proxyURL(env, text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting, err)
		}
		byKey[key] = &httpclient.Proxy{URL: u, Setting: setting}
	}
	if len(byKey) == 0 {
		return nil, nil
	}
	return func(host string) (*httpclient.Proxy, bool) {
		proxy, named := byKey[env.Settings.HostKey(host)]
		return proxy, named
	}, nil
}

// proxyURL escapes a user or a password that a reference stands for. No error quotes the URL.
func proxyURL(env Env, text string) (*url.URL, error) {
	var err error
	at := strings.LastIndexByte(reference.ReplaceAllStringFunc(text, blanked), '@') + 1
	login := reference.ReplaceAllStringFunc(text[:at], func(ref string) string {
		value, failure := expand(env, ref)
		if failure != nil {
			err = failure
		}
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
	if err != nil {
		return nil, err
	}
	place, err := expand(env, text[at:])
	if err != nil {
		return nil, err
	}
	// A path or a query would be the rest of a password that has / or ? in it.
	u, err := url.Parse(login + place)
	if err != nil || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) ||
		u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		const examples = `"http://proxy.test:3128" or "socks5://USER:${env:NAME}@proxy.test:1080"`
		return nil, fmt.Errorf("expected a URL such as %s, or %q", examples, noProxy)
	}
	return u, nil
}

func blanked(text string) string { return strings.Repeat(" ", len(text)) }
