package login

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"

	"example.com/trawl/conf"
)

var reference = regexp.MustCompile(`\$\{(env|file):([^}]*)\}`)

// blankLines matches the lines around a secret's own, whose spaces may be part of it.
var blankLines = regexp.MustCompile(`^\s*[\r\n]|[\r\n]\s*$`)

// secrets are a host's settings with their references filled in.
type secrets struct {
	user, password string
	fields         map[string]string
	// headers are those that hold a credential.
	headers map[string]string
}

// pathOf finds a file that the settings name.
func pathOf(env Env, name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok && env.Getenv("HOME") != "" {
		return filepath.Join(env.Getenv("HOME"), rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	inConf := filepath.Join(env.Settings.Dir, name)
	if _, err := os.Stat(inConf); err != nil {
		if _, err := os.Stat(name); err == nil {
			return name
		}
	}
	return inConf
}

func expand(env Env, text string) (_ string, err error) {
	return reference.ReplaceAllStringFunc(text, func(ref string) string {
		parts := reference.FindStringSubmatch(ref)
		if parts[1] == "env" {
			value := strings.TrimRight(env.Getenv(parts[2]), "\r\n")
			if value == "" {
				err = fmt.Errorf("the environment variable %s is not set; export it and run this again", parts[2])
			}
			return value
		}
		path := pathOf(env, parts[2])
		value, failure := readText(path)
		value = blankLines.ReplaceAllString(value, "")
		switch {
		case failure != nil:
			err = fmt.Errorf("%w; check the path, which counts from the conf folder", failure)
		case value == "" || strings.ContainsAny(value, "\r\n"):
			err = fmt.Errorf("%s must hold the secret alone, on one line", path)
		}
		return value
	}), err
}

// isCredential reports whether a header's value makes its site one with a login.
// One that is written out is sent as it is, whatever its name.
func isCredential(value string) bool {
	return reference.MatchString(value)
}

func readSecrets(env Env, key string, h conf.Host) (s secrets, err error) {
	fill := func(name, text string) string {
		value, failure := expand(env, text)
		if failure != nil && err == nil {
			err = fmt.Errorf("hosts.%q.%s: %w", key, name, failure)
		}
		return value
	}
	s = secrets{fields: map[string]string{}, headers: map[string]string{}}
	for name, value := range h.Headers {
		if isCredential(value) {
			s.headers[name] = fill("headers."+name, value)
		}
	}
	for name, value := range h.LoginFields {
		s.fields[name] = fill("login_fields."+name, value)
	}
	if h.Login == "bearer" {
		s.headers["Authorization"] = "Bearer " + strings.TrimPrefix(strings.TrimSpace(fill("token", h.Token)), "Bearer ")
	} else {
		s.user, s.password = fill("user", h.User), fill("password", h.Password)
	}
	if h.Login == "basic" {
		s.headers["Authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(s.user+":"+s.password))
	}
	for name, value := range s.headers {
		if err == nil && !httpguts.ValidHeaderFieldValue(value) {
			err = fmt.Errorf("hosts.%q: the secret for the %s header has a line break or another control character; remove it", key, name)
		}
	}
	return s, err
}

// mark returns a hash that tells one set of credentials and login settings from
// another. It is saved to disk, so it is kept too short to confirm a guessed password.
func (s secrets) mark(h conf.Host) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		s.user, s.password, fmt.Sprint(s.fields, s.headers), h.Login + h.LoginButton + h.LoginBody + h.TokenPath + h.TokenHeader + strings.Join(h.LoginHosts, " "),
		h.LoginURL, h.LoginForm, h.UserField, h.PasswordField, h.LoggedIn, h.LoggedOut,
	}))
	return fmt.Sprintf("%x", sum[:2])
}
