package trawltest

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"

	"example.com/trawl/internal/cli"
)

// Serve runs trawl serve on a free port of loopback until the test ends. It returns
// the address without a final slash, and a function that stops it and returns its stderr.
func (c *Crawl) Serve(args ...string) (url string, stop func() string) {
	c.tb.Helper()
	ctx, cancel := context.WithCancel(c.tb.Context())
	world, ended := c.World, make(chan struct{})
	var stderr bytes.Buffer
	stdout, w := io.Pipe()
	world.Stdout, world.Stderr = w, &stderr
	go func() {
		defer close(ended)
		cli.Run(ctx, world, c.Program, append([]string{"serve", c.Dir, "--addr", "127.0.0.1:0"}, args...))
		w.Close()
	}()
	stop = sync.OnceValue(func() string {
		cancel()
		<-ended
		return stderr.String()
	})
	c.tb.Cleanup(func() { stop() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		c.tb.Fatal(stop())
	}
	return strings.TrimSuffix(line, "/\n"), stop
}

// Get returns the body of a page that must answer with status 200.
func (c *Crawl) Get(url string) string {
	c.tb.Helper()
	response, err := http.Get(url)
	if err != nil {
		c.tb.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		c.tb.Fatalf("%s: %s, %v\n%s", url, response.Status, err, body)
	}
	return string(body)
}
