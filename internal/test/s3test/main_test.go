package s3test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/trawl/internal/app/full"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

var shared struct {
	once   sync.Once
	server *testenv.S3Server
	err    error
}

// programs are what this binary stands in for, by the name that it is run under.
var programs = map[string]func(args []string) error{
	"trawl": func([]string) error {
		os.Exit(cli.Main(cli.System(), full.Command))
		return nil
	},
	"reader": func(args []string) error { return reader(args[0]) },
	"duckdb": duckDB,
}

func TestMain(m *testing.M) {
	if program := programs[filepath.Base(os.Args[0])]; program != nil {
		if err := program(os.Args[1:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	// The tests wait for the server far more than they compute.
	_ = flag.Set("test.parallel", "16")
	status := m.Run()
	if shared.server != nil {
		shared.server.Close()
	}
	if _, err := os.Stat("s3:"); err == nil {
		fmt.Println("a test left a local folder called s3:")
		status = 1
	}
	os.Exit(status)
}

func server(t *testing.T) *testenv.S3Server {
	t.Helper()
	program := testenv.Program(t, "weed")
	shared.once.Do(func() { shared.server, shared.err = testenv.NewS3(program) })
	must(t, shared.err)
	return shared.server
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

// wire is the network of one process. It records requests, and lets a test
// stand between them and the server.
type wire struct {
	mu        sync.Mutex
	requests  []string
	intercept func(*http.Request) (*http.Response, error)
	// passing is held by each request that nothing intercepts.
	passing sync.RWMutex
}

var network = &http.Transport{MaxIdleConnsPerHost: 32, DisableCompression: true}

var errCut = errors.New("the wire is cut")

func (w *wire) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Hostname() != "127.0.0.1" {
		return nil, fmt.Errorf("%s is not on loopback", r.URL.Host)
	}
	w.mu.Lock()
	w.requests = append(w.requests, r.Method+" "+r.URL.Path+" "+r.URL.Query().Get("prefix")+r.Header.Get("X-Amz-Copy-Source"))
	if intercept := w.intercept; intercept != nil {
		w.mu.Unlock()
		return intercept(r)
	}
	w.passing.RLock()
	defer w.passing.RUnlock()
	w.mu.Unlock()
	return network.RoundTrip(r)
}

func (w *wire) set(intercept func(*http.Request) (*http.Response, error)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.intercept = intercept
}

// cut waits for the requests under way: a renewal that landed later would be a sign of life.
func (w *wire) cut() {
	w.set(func(*http.Request) (*http.Response, error) { return nil, errCut })
	w.passing.Lock()
	defer w.passing.Unlock()
}

// loseReplies lets the first attempt at each write take effect unheard.
func (w *wire) loseReplies() {
	var seen sync.Map
	w.set(func(r *http.Request) (*http.Response, error) {
		reply, err := network.RoundTrip(r)
		if _, again := seen.LoadOrStore(r.Method+r.URL.String()+r.Header.Get("Content-Md5"), true); err != nil || again || !writes(r) {
			return reply, err
		}
		_, _ = io.Copy(io.Discard, reply.Body)
		reply.Body.Close()
		return nil, errCut
	})
}

func writes(r *http.Request) bool {
	return r.Method != http.MethodGet && r.Method != http.MethodHead
}

// during returns the requests that work makes.
func (w *wire) during(work func()) []string {
	w.mu.Lock()
	w.requests = nil
	w.mu.Unlock()
	work()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.requests
}

// process returns the Store of a new process.
func process(t *testing.T, patience time.Duration) (storage.Store, *wire) {
	w := &wire{}
	return storage.New(storage.Options{Getenv: server(t).Getenv, Transport: w, Patience: patience}), w
}

// newCrawl returns a crawl folder on S3 that does not exist yet.
func newCrawl(t *testing.T) (*trawltest.Crawl, *wire) {
	return crawlAt(t, server(t).Dir()+"/crawl")
}

func crawlAt(t *testing.T, dir string) (c *trawltest.Crawl, w *wire) {
	c = trawltest.New(t)
	c.Dir, c.CrawlDB, c.LinkDB, c.Segments = dir, dir+"/crawldb", dir+"/linkdb", dir+"/segments"
	c.World.Store, w = process(t, 0)
	c.World.Getenv = server(t).Getenv
	return c, w
}

func read(t *testing.T, store storage.Store, name string) string {
	t.Helper()
	data, err := storage.ReadFile(store, name)
	must(t, err)
	return string(data)
}

func write(t *testing.T, store storage.Store, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		must(t, storage.WriteFile(store, storage.Join(dir, name), []byte(name)))
	}
}

// tree returns the names of the files below a folder, with spaces between.
func tree(t *testing.T, store storage.Store, dir string) string {
	t.Helper()
	files, err := store.ListAll(dir)
	must(t, err)
	return strings.Join(storage.Names(files), " ")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
