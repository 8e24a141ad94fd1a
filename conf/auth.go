package conf

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/text/tomlfile"
)

// Auth holds what the logins of all sites share. Each site's own is in its Host.
type Auth struct {
	CookiesFile string        `toml:"cookies_file"`
	KeepCookies bool          `toml:"keep_cookies"`
	Retry       time.Duration `toml:"retry"`
	// Logout and NotLogout hold regular expressions for URLs.
	Logout    []string `toml:"logout" is:"regexp"`
	NotLogout []string `toml:"not_logout" is:"regexp"`
}

const hidden = "(hidden)"

func isHidden(f reflect.StructField) bool {
	return slices.Contains([]string{"headers", "fields", "private", "proxy", "secret"}, f.Tag.Get("is"))
}

// Redact returns the argument of a -D as it may be printed: without its value,
// if that may hold a secret. Any other text is returned as it is.
func Redact(override string) string {
	key, text, _ := strings.Cut(override, "=")
	path, ok := splitKey(strings.TrimSpace(key))
	if !ok || len(path) < 3 || path[0] != "hosts" || strings.HasPrefix(text, "${") && strings.Index(text, "}") == len(text)-1 {
		return override
	}
	rest := path[1+hostLabels(path[1:]):]
	if slices.ContainsFunc(fields(reflect.TypeFor[Host]()), func(f reflect.StructField) bool { return name(f) == rest[0] && isHidden(f) }) {
		return key + "=" + hidden
	}
	return override
}

func setField(into *map[string]string, path []string, in value) error {
	switch {
	case len(path) == 0 && in.Kind == tomlfile.Table:
		return nil
	case len(path) == 0:
		return errors.New(`expected a table, as in login_fields = { remember = "1" }, or with -D login_fields.remember=1`)
	}
	s, err := readText("", in)
	if err != nil {
		return err
	}
	if *into == nil {
		*into = map[string]string{}
	}
	(*into)[strings.Join(path, ".")] = s
	return nil
}

// checkLogins runs last, since a -D may add what a file leaves out.
func (l *loader) checkLogins() error {
	for _, key := range slices.Sorted(maps.Keys(l.settings.Hosts)) {
		if err := l.settings.Hosts[key].checkLogin(); err != nil {
			return fmt.Errorf("hosts.%q: %w", key, err)
		}
	}
	return nil
}

func (h Host) checkLogin() error {
	lacks := func(key, example string) error {
		return fmt.Errorf("login = %q needs %s; add it, as in %[2]s = %q", h.Login, key, example)
	}
	switch byForm := h.Login == "form" || h.Login == "browser" || h.Login == "json"; {
	case h.Login == "" && h.User+h.Password+h.Token != "":
		return errors.New(`say how to log in; add login = "basic", "bearer", "form", "browser" or "json"`)
	case h.Login != "json" && h.LoginBody+h.TokenPath+h.TokenHeader != "":
		return errors.New(`login_body, token_path and token_header are for login = "json"; set that, or remove them`)
	case h.TokenHeader != "" && h.TokenPath == "":
		return lacks("token_path", "$.token")
	case h.Login == "bearer" && h.Token == "":
		return lacks("token", "${env:NAME}")
	case h.Login == "basic" && h.User == "":
		return lacks("user", "ada")
	case byForm && h.Password == "", h.Login == "basic" && h.Password == "" && !strings.Contains(h.User, "${"):
		return lacks("password", "${env:NAME}")
	case byForm && h.LoginURL == "":
		return lacks("login_url", "https://example.com/login")
	}
	for i, host := range h.LoginHosts {
		if h.LoginHosts[i] = normalHost(host); !hostName.MatchString(h.LoginHosts[i]) || strings.HasPrefix(host, "*") {
			return fmt.Errorf(`login_hosts: item %d: expected a host such as "sso.example.com", with no scheme, port or path`, i+1)
		}
	}
	return nil
}
