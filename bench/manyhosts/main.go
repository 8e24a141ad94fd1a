// Command manyhosts is trawl crawl over many made-up hosts, with a resolver that
// sends them all to 127.0.0.1. It prints the most sockets that were open, the
// number of DNS lookups, and the most lookups that ran at once.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"
	"time"

	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/crawl"
)

// gauge counts things that begin and end.
type gauge struct {
	mu               sync.Mutex
	now, peak, total int
}

func (g *gauge) begin() (end func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now, g.total = g.now+1, g.total+1
	g.peak = max(g.peak, g.now)
	return sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.now--
	})
}

type network struct {
	sockets, lookups gauge
}

func (n *network) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	defer n.lookups.begin()()
	time.Sleep(2 * time.Millisecond) // a resolver nearby
	return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
}

type conn struct {
	*net.TCPConn
	end func()
}

func (c conn) Close() error {
	defer c.end()
	_ = c.SetLinger(0) // every connection is to one address, whose ports would run out in TIME_WAIT
	return c.TCPConn.Close()
}

func (n *network) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	end := n.sockets.begin()
	c, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		end()
		return nil, err
	}
	return conn{c.(*net.TCPConn), end}, nil
}

func main() {
	hosts := flag.Int("hosts", 50_000, "number of hosts")
	port := flag.Int("port", 0, "port of the server")
	dir := flag.String("dir", "", "crawl folder")
	flag.Parse()
	var seeds strings.Builder
	for i := range *hosts {
		fmt.Fprintf(&seeds, "http://host%d.test:%d/\n", i, *port)
	}
	var n network
	world := cli.System()
	world.Stdin, world.Stdout, world.Resolver, world.Dialer = strings.NewReader(seeds.String()), io.Discard, &n, &n
	os.Args = []string{"crawl", "--seeds", "-", "--dir", *dir, "--depth", "1", "-D", "fetch.delay=0"}
	status := cli.Main(world, crawl.Command)
	fmt.Println(n.sockets.peak, n.lookups.total, n.lookups.peak)
	os.Exit(status)
}
