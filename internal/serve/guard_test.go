package serve

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// These tests open no socket: the guard is given addresses as text.

const secret = "0123456789abcdef"

func TestOnlyLoopbackMayDoWithoutAToken(t *testing.T) {
	for addr, local := range map[string]bool{
		"127.0.0.1:8080": true, "127.8.9.10:0": true, "[::1]:80": true, "LocalHost:80": true,
		":8080": false, "0.0.0.0:8080": false, "[::]:8080": false, "192.0.2.1:80": false, "localhost.example:80": false,
	} {
		if _, err := newGuard(addr, ""); local != (err == nil) || !local && !strings.Contains(err.Error(), tokenVariable) {
			t.Errorf("%s without a token: %v", addr, err)
		}
		if g, err := newGuard(addr, secret); err != nil || g.local != local {
			t.Errorf("%s with a token: %+v, %v", addr, g, err)
		}
	}
}

func TestWhoIsAnswered(t *testing.T) {
	basic := httptest.NewRequest("GET", "/", nil)
	basic.SetBasicAuth("anyone", secret)
	local, open := guard{local: true}, guard{token: secret}
	for _, c := range []struct {
		guard
		method, host, authorization string
		want                        int
	}{
		{local, "GET", "127.0.0.1:8080", "", 200},
		{local, "HEAD", "localhost", "", 200},
		{local, "GET", "[::1]:9000", "", 200},
		{local, "GET", "site.example:8080", "", 403},
		{local, "GET", "127.0.0.1.example", "", 403},
		{local, "GET", "", "", 403},
		{local, "POST", "localhost", "", 405},
		{guard{true, secret}, "GET", "site.example", "Bearer " + secret, 403},
		{guard{true, secret}, "GET", "localhost", "", 401},
		{open, "GET", "crawler.example", "bearer " + secret, 200},
		{open, "GET", "crawler.example", basic.Header.Get("Authorization"), 200},
		{open, "GET", "localhost", "", 401},
		{open, "GET", "crawler.example", "Bearer ", 401},
		{open, "GET", "crawler.example", "Bearer " + secret + "0", 401},
		{open, "GET", "crawler.example", secret, 401},
	} {
		r, w, reached := httptest.NewRequest(c.method, "/", nil), httptest.NewRecorder(), false
		r.Host, r.Header = c.host, http.Header{"Authorization": {c.authorization}}
		c.wrap(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached = true })).ServeHTTP(w, r)
		if w.Code != c.want || reached != (c.want == 200) || !strings.HasPrefix(w.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%+v: %d, %v", c, w.Code, w.Header())
		}
	}
}
