package conf

import (
	"fmt"
	"strings"
	"testing"
)

func TestCredentialsAreNeverShown(t *testing.T) {
	defines := []string{
		"hosts.a.example.login=form", "hosts.a.example.login_url=https://a.example/in", "hosts.a.example.user=hunter2",
		"hosts.a.example.password=hunter2${env:P}", "hosts.a.example.login_fields.pin=hunter2", `hosts."a.example".headers.X-Key=hunter2`,
	}
	s := load(t, "", defines...)
	same(t, map[string]string{"pin": "hunter2"}, s.Host("a.example").LoginFields)
	shown := fmt.Sprint(s.Values())
	for _, define := range defines {
		shown += Redact(define)
	}
	if strings.Contains(shown, "hunter2") {
		t.Error(shown)
	}
	for _, plain := range []string{"--conf", "fetch.delay=1s", defines[0], "hosts.a.example.password=${env:P}"} {
		same(t, plain, Redact(plain))
	}
}

func TestIncompleteLogins(t *testing.T) {
	for keys, want := range map[string]string{
		"password=hunter2":                "a secret is not written in the settings",
		"login_url=https://u:hunter2@a/":  "no user or password in it",
		"password=${env:P}":               "say how to log in",
		"login=bearer":                    "needs token",
		"login=basic user=hunter2":        "needs password",
		"login=form password=${env:P}":    "needs login_url",
		"login_hosts=https://sso.example": "expected a host",
	} {
		_, err := Load("", strings.Fields("hosts.a.example."+strings.ReplaceAll(keys, " ", " hosts.a.example.")))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", keys, err)
		}
	}
}
