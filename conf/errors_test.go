package conf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v\nwant %s", err, want)
	} else if strings.ContainsAny(err.Error(), "\n\x1b") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error is not one line free of secrets: %q", err)
	}
}

func TestFileErrors(t *testing.T) {
	const host = "[hosts.'a.example']\n"
	for doc, want := range map[string]string{
		"[fetch]\ndely = '1s'":                 "2: unknown key fetch.dely; did you mean fetch.delay?",
		"\n[fecth]\ndelay = '1s'":              "2: unknown key fecth; did you mean fetch?",
		"threads = 1":                          "1: unknown key threads; did you mean fetch.threads?",
		"[agent]\nfetch.delay = '1s'":          "2: unknown key agent.fetch.delay; write it as delay under [fetch]",
		"[robots]\nzzzzzzzzzz = 1":             "2: unknown key robots.zzzzzzzzzz; the keys here are obey",
		"[fetch]\nfetcher.server.delay = 5":    "2: unknown key fetch.fetcher.server.delay; that is Nutch's name, and Trawl's is fetch.delay",
		"[fetch]\ndelay = 5":                   "2: fetch.delay: 5 has no unit; add",
		"[fetch]\ndelay = 5s":                  "2: not valid TOML: strings must be quoted; write key = value",
		"[fetch]\nthreads = 1\nthreads = 2":    "3: not valid TOML: key threads is already defined; keep one",
		"[traps]\nallow = [\"\\d\"]":           "2: not valid TOML: invalid escape character; put text",
		"[fetch]\nthreads = '8'":               "2: fetch.threads: expected a whole number",
		"[fetch]\nthreads = 0":                 "2: fetch.threads: 0 is too small; use 1 or more",
		"[fetch]\nmax_bytes = '2GiB'":          "2: fetch.max_bytes: 2GiB is too large; use 1GiB or less",
		"[fetch]\ntimeout = 'none'":            `2: fetch.timeout: "none" is not a duration`,
		"\nthreads\u00a0= 1":                   "2: not valid TOML: expected '=' after key; the line has a no-break",
		"# a\r[fetch]\r":                       "1: not valid TOML: carriage returns are not allowed in comments; save the file with LF",
		"agent.contact = 'Zo\xeb'":             "1: agent.contact: the value is not UTF-8",
		"[fetch.delay]":                        "1: fetch.delay: expected a duration",
		"fetch = 1":                            "1: fetch: this is a [table]",
		"[robots]\nobey = 'no'":                "2: robots.obey: expected true or false",
		"[scope]\nmode = 'domian'":             `2: scope.mode: unknown value "domian" (did you mean domain?); use one of host,`,
		"[schedule]\ndec_rate = nan":           "2: schedule.dec_rate: expected a number",
		"[schedule]\nmax = '1s'":               "2: schedule.min (1m) is above schedule.max (1s)",
		"[traps]\nallow = 'a'":                 "2: traps.allow: expected a list",
		"[traps]\nallow = ['a', '(']":          "2: traps.allow: item 2: error parsing regexp",
		"[schedule.patterns]\nmatch = 'a'":     "1: schedule.patterns: this is a list of tables; start each with [[schedule.patterns]]",
		"\n[[schedule.patterns]]\nmatch = 'a'": "2: schedule.patterns: this table has no interval",
		"[[schedule.patterns]]\nmach = 'a'":    "2: unknown key schedule.patterns.mach; did you mean schedule.patterns.match?",
		"[hosts.'a.example:80']":               "1: hosts.a.example...: expected a host",
		"[hosts]\ndelay = '1s'":                "2: hosts.delay: name a host and a key",
		host + "dely = '1s'":                   "2: unknown key hosts.a.example.dely; did you mean hosts.a.example.delay?",
		host + "encoding = 'klingon'":          `2: hosts.a.example.encoding: unknown encoding "klingon"`,
		host + `headers.A = "hunter2\r\nB: c"`: "2: hosts.a.example.headers.A: header: the value has a line break",
		host + `headers."A: hunter2" = ""`:     "2: hosts.a.example.headers.A...: not a header name",
		host + `headers."\u001b" = "hunter2"`:  "2: hosts.a.example.headers....: not a header name",
		host + "headers = ['A: hunter2']":      "2: hosts.a.example.headers: expected a table",
		host + "headers.A = hunter2":           "2: not valid TOML",
	} {
		_, err := Load(folder(t, settingsFile, doc), nil)
		wantError(t, err, "trawl.toml:"+want)
	}
}

func TestOverrideErrors(t *testing.T) {
	for arg, want := range map[string]string{
		"fetch.delay":                          "-D fetch.delay: expected key=value",
		"fetch..delay=1s":                      "-D fetch..delay: expected key=value",
		"fecth.delay=1s":                       "did you mean fetch.delay?",
		"fetch.delay.max=1s":                   "unknown key fetch.delay.max",
		"host.example.com.delay=1s":            "did you mean hosts.example.com.delay?",
		"http.agent.name=x":                    "Nutch's name, and Trawl's is agent.name",
		"generate.max_per_host=0":              `-D generate.max_per_host: 0 is too small; use 1 or more, or "none"`,
		"scope.max_depth=-1":                   `-1 is too small; use 0 or more, or "none"`,
		"storage.keep_versions=1":              "use 2 or more",
		"agent.name=bot/1.0":                   "put the rest in agent.contact",
		`traps.allow=["a"]`:                    "write a list as a,b",
		"schedule.patterns.match=a":            "list of tables",
		"schedule.min=91d":                     "-D schedule.min: schedule.min (91d) is above schedule.max (90d)",
		"hosts.a.example.headers.A: hunter2":   "-D hosts.a.example.headers.A...: expected key=value",
		"hosts.a.example.headers.A:hunter2==":  "not a header name",
		"hosts.a.example.headers=A: hunter2":   "expected a table",
		"hosts.a.example.header.A=hunter2":     "unknown key",
		"hosts.a.example.headers.A=hunter2\nb": "control character",
	} {
		_, err := Load("", []string{arg})
		wantError(t, err, want)
	}
}

func TestFolderErrors(t *testing.T) {
	dir := folder(t, settingsFile, "")
	_, err := Load(filepath.Join(dir, "missing"), nil)
	wantError(t, err, "missing does not exist")
	_, err = Load(filepath.Join(dir, settingsFile), nil)
	wantError(t, err, "is a file; name the folder")
	if err := os.Symlink("nowhere", filepath.Join(dir, filterFile)); err != nil {
		t.Fatal(err)
	}
	_, err = Load(dir, nil)
	wantError(t, err, filterFile)
}
