// Package e2e tests Trawl from the outside: its programs, examples and manual.
package e2e

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/app/full"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

const (
	day = 24 * time.Hour
	// clockShift is read by the test binary when it stands in for trawl.
	clockShift = "E2E_CLOCK_SHIFT"
)

var built struct {
	once sync.Once
	dir  string
	err  error
}

func TestMain(m *testing.M) {
	if shift, err := time.ParseDuration(os.Getenv(clockShift)); err == nil {
		world := cli.System()
		world.Now = func() time.Time { return time.Now().Add(shift) }
		os.Exit(cli.Main(world, full.Command))
	}
	os.Setenv("NO_PROXY", ".test,"+os.Getenv("NO_PROXY")+","+os.Getenv("no_proxy"))
	testenv.BuildProgramsAlike()
	m.Run()
	os.RemoveAll(built.dir)
}

// programs returns the folder of the programs, which make builds once.
func programs(t *testing.T) string {
	t.Helper()
	program, root := testenv.Program(t, "make"), testenv.Root(t)
	built.once.Do(func() {
		if built.dir, built.err = os.MkdirTemp("", "trawl-bin-"); built.err != nil {
			return
		}
		if out, err := exec.Command(program, "-C", root, "BIN="+built.dir).CombinedOutput(); err != nil {
			built.err = fmt.Errorf("make: %w\n%s", err, out)
		}
	})
	if built.err != nil {
		t.Fatal(built.err)
	}
	return built.dir
}

// shell runs scripts in the folder that holds a crawl.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

// newShell puts bin first on PATH. A request for any host but loopback goes to a
// proxy that forwards nothing and fails the test.
func newShell(t *testing.T, c *trawltest.Crawl, bin string) *shell {
	proxy := testsite.New(t)
	t.Cleanup(func() {
		for _, r := range proxy.Log() {
			t.Errorf("a request left the site: %s", r.Path)
		}
	})
	env := append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "TRAWL_CONF=", "MAKEFLAGS=", "no_proxy=127.0.0.1", "NO_PROXY=127.0.0.1")
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		env = append(env, name+"="+proxy.URL)
	}
	return &shell{t: t, dir: filepath.Dir(c.Dir), env: env}
}

// try runs a script. The end of ctx kills it and all that it started.
func (s *shell) try(ctx context.Context, script string) trawltest.Result {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", script)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, s.env, &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	return trawltest.Result{Status: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// run runs a script that must succeed, and returns its output.
func (s *shell) run(script string) string {
	s.t.Helper()
	r := s.try(s.t.Context(), script)
	if r.Status != 0 {
		s.t.Fatalf("%s\nexit %d\n%s%s", script, r.Status, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

// source returns the text of a file of the repository.
func source(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// demoSite serves the site of make demo.
func demoSite(t *testing.T) *testsite.Site {
	site := testsite.New(t)
	site.Otherwise(http.FileServer(http.Dir(filepath.Join(testenv.Root(t), "examples/demo/site"))))
	return site
}

// star serves a front page that links to n pages, /0 and on.
func star(t *testing.T, n int) *testsite.Site {
	site := testsite.New(t)
	var links []string
	for i := range n {
		links = append(links, fmt.Sprintf("/%d", i))
		site.Page(links[i], "page "+links[i])
	}
	site.Page("/", "front", links...)
	return site
}

// inject puts seed lines into the crawl.
func inject(c *trawltest.Crawl, lines ...string) {
	c.Run("inject", c.CrawlDB, c.Write("seeds.txt", strings.Join(lines, "\n")))
}

// round runs generate with some flags, then fetch, parse and updatedb.
func round(c *trawltest.Crawl, flags ...string) string {
	segment := generate(c, flags...)
	c.Run("fetch", segment)
	c.Run("parse", segment)
	c.Run("updatedb", c.CrawlDB, segment)
	return segment
}

func generate(c *trawltest.Crawl, flags ...string) string {
	return c.Run(append([]string{"generate", c.CrawlDB, c.Segments}, flags...)...)
}

// statuses returns the status of each URL, by its path if it is the site's.
func statuses(c *trawltest.Crawl, site *testsite.Site) map[string]crawldb.Status {
	all := map[string]crawldb.Status{}
	for url, r := range c.Records() {
		all[strings.TrimPrefix(url, site.URL)] = r.Status
	}
	return all
}

// timeless returns the CrawlDB without what depends on when the crawl ran.
func timeless(c *trawltest.Crawl) map[string]crawldb.Record {
	records := c.Records()
	for url, r := range records {
		for _, at := range []*time.Time{&r.NextFetch, &r.LastFetch, &r.LastChange, &r.LastTry, &r.NotBefore, &r.FirstFetch} {
			if !at.IsZero() {
				*at = time.Unix(0, 0)
			}
		}
		if r.Segment != "" {
			r.Segment = "some"
		}
		records[url] = r
	}
	return records
}

// asked returns the paths of some requests in order of name, without robots.txt.
func asked(log []testsite.Request) []string {
	var paths []string
	for _, r := range log {
		if r.Path != "/robots.txt" {
			paths = append(paths, r.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

func keys[V any](m map[string]V) []string {
	return slices.Sorted(maps.Keys(m))
}
