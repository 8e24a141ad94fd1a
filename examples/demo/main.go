// Command demo serves a small site on loopback, crawls it, changes a page,
// crawls it again, and reads the result with Trawl's Go packages.
package main

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/segments"
)

//go:embed site
var bundled embed.FS

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(2)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("give the path of trawl, or run: make demo")
	}
	// The folder stays, so that the crawl can be queried afterwards.
	dir, err := os.MkdirTemp("", "trawl-demo-")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, bundled); err != nil {
		return err
	}
	site, crawl := filepath.Join(dir, "site"), filepath.Join(dir, "crawl")
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	defer server.Close()

	fmt.Println("1. Crawl a small site. It is our own, so there is no need for a delay.")
	if err := trawl(args[0], "crawl", server.URL+"/", "--dir", crawl, "-D", "fetch.delay=0"); err != nil {
		return err
	}
	fmt.Println("\n2. Change the time of high water in /tides.html.")
	if err := edit(filepath.Join(site, "tides.html"), "06:10", "06:55"); err != nil {
		return err
	}
	fmt.Println("\n3. Crawl again, as if a month had passed.")
	if err := trawl(args[0], "crawl", "--add-days", "31", "--dir", crawl, "-D", "fetch.delay=0"); err != nil {
		return err
	}
	fmt.Print("\n4. The changed page will be fetched sooner. The other pages cost a 304, and will be fetched later.\n\n")
	return show(crawl, server.URL)
}

func trawl(program string, args ...string) error {
	fmt.Println("\n$ trawl", strings.Join(args, " "))
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "TRAWL_CONF=")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

func edit(name, from, to string) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if err := os.WriteFile(name, bytes.Replace(text, []byte(from), []byte(to), 1), 0o644); err != nil {
		return err
	}
	// Last-Modified counts whole seconds, and the first crawl takes less than one.
	return os.Chtimes(name, time.Time{}, time.Now().Add(time.Second))
}

func show(crawl, origin string) error {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "page\tstatus\tinterval\ttext")
	for r, err := range crawldb.Read(filepath.Join(crawl, "crawldb")) {
		if err != nil {
			return err
		}
		text, err := latestText(crawl, r)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\t%s\t%.3g days\t%.32s\n", strings.TrimPrefix(r.URL, origin), r.Status, r.Interval.Hours()/24, text)
	}
	return out.Flush()
}

func latestText(crawl string, r crawldb.Record) (string, error) {
	if !r.Status.Live() {
		return "", nil
	}
	for page, err := range segments.Read[segments.ParseText](filepath.Join(crawl, "segments", r.Segment)) {
		if err != nil || page.URL == r.URL {
			return strings.Join(strings.Fields(page.Text), " "), err
		}
	}
	return "", nil
}
