package crawl_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/trawl/internal/crawl"
	"example.com/trawl/internal/crawldir/alarm"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/test/testsite"
	"example.com/trawl/internal/test/trawltest"
)

const (
	pages = 41
	day   = 24 * time.Hour
	// refuse stands for a status: the site takes no connection.
	refuse = -1
	// challenge stands for a status: the site shows a bot challenge.
	challenge = -2
)

// night is a crawl of a site that goes wrong after some pages.
type night struct {
	*trawltest.Crawl
	t    *testing.T
	site *testsite.Site
	// chained says that each page links only to the next. Else the first links to all.
	chained bool
	// Once healthy pages have been served, every answer is fault, unless that is 0.
	fault, healthy atomic.Int64
	// waits are the pauses that the commands have made, each of which calls onWait.
	waits  []time.Duration
	onWait func()
}

func newNight(t *testing.T, fault, healthy int) *night {
	n := &night{Crawl: trawltest.New(t), t: t, site: testsite.New(t), onWait: func() {}}
	n.fail(fault, healthy)
	n.site.Otherwise(n)
	n.World.Dialer = n
	n.World.Sleep = func(d time.Duration) {
		n.waits = append(n.waits, d)
		n.Advance(d)
		n.onWait()
	}
	return n
}

func (n *night) fail(fault, healthy int) {
	n.fault.Store(int64(fault))
	n.healthy.Store(int64(healthy))
}

func (n *night) mend() { n.fail(0, 0) }

func (n *night) faultNow() int {
	if n.healthy.Load() > 0 {
		return 0
	}
	return int(n.fault.Load())
}

func (n *night) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if n.faultNow() == refuse {
		return nil, &net.OpError{Op: "dial", Net: network, Err: syscall.ECONNREFUSED}
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func (n *night) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Connection", "close")
	switch fault := n.faultNow(); {
	case fault == challenge:
		w.Header().Set("cf-mitigated", "challenge")
		w.WriteHeader(http.StatusForbidden)
		return
	case fault > 0:
		w.WriteHeader(fault)
		return
	case r.URL.Path == "/robots.txt":
		http.NotFound(w, r)
		return
	}
	n.healthy.Add(-1)
	page, _ := strconv.Atoi(r.URL.Path[1:]) // the front page is 0
	fmt.Fprintf(w, "<!doctype html><p>Page %d", page)
	for next := 1; next < pages; next++ {
		if n.chained && next == page+1 || !n.chained && page == 0 {
			fmt.Fprintf(w, `<a href="/%d">on</a>`, next)
		}
	}
}

// crawl runs trawl crawl --strict, and checks that the exit status agrees with the alarms.
func (n *night) crawl(args ...string) crawl.Report {
	n.t.Helper()
	r := n.Try(append([]string{"crawl", "--dir", n.Dir, "--strict", "--json"}, args...)...)
	var report crawl.Report
	n.decode(r, &report, &report.Alarms)
	return report
}

func (n *night) status() status.Status {
	n.t.Helper()
	var s status.Status
	n.decode(n.Try("status", n.Dir, "--strict", "--json"), &s, &s.Alarms)
	return s
}

func (n *night) decode(r trawltest.Result, into any, alarms *alarm.List) {
	n.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), into); err != nil || *alarms == nil {
		n.t.Fatalf("%v in %+v", err, r)
	}
	want := 0
	if len(*alarms) > 0 {
		want = 3
	}
	if r.Status != want {
		n.t.Fatalf("want exit %d: %+v", want, r)
	}
}

func (n *night) wantPages(want int) {
	n.t.Helper()
	got := 0
	for _, r := range n.Records() {
		if r.Status.Live() {
			got++
		}
	}
	if got != want {
		n.t.Errorf("the crawl has %d pages, want %d", got, want)
	}
}

func (n *night) wantWaits(want int) {
	n.t.Helper()
	if len(n.waits) != want {
		n.t.Errorf("waited %v, want %d waits", n.waits, want)
	}
}

// wantAlarm checks that there is just one alarm, or none if kind is "".
func wantAlarm(t *testing.T, got alarm.List, kind alarm.Kind) {
	t.Helper()
	var kinds []string
	for _, a := range got {
		kinds = append(kinds, string(a.Kind))
	}
	if strings.Join(kinds, " ") != string(kind) {
		t.Errorf("the alarms are %v, want %q", got, kind)
	}
}
