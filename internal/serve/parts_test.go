package serve

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/text/display"
)

func TestScansAreSharedAndTakeTurns(t *testing.T) {
	var shift, scans, running atomic.Int64
	s := &server{scans: make(turns, 1)}
	s.Now = func() time.Time { return time.Unix(shift.Load(), 0) }
	var c cache[int, int]
	get := func(key int) {
		got, err := c.get(t.Context(), s, key, time.Minute, func() (int, error) {
			defer running.Add(-1)
			if scans.Add(1); running.Add(1) > 1 {
				t.Error("two scans at once")
			}
			time.Sleep(time.Millisecond)
			return key, nil
		})
		if got != key || err != nil {
			t.Errorf("key %d gave %d, %v", key, got, err)
		}
	}
	var group sync.WaitGroup
	for i := range 30 {
		group.Go(func() { get(i % 3) })
	}
	group.Wait()
	shift.Store(61)
	if get(0); scans.Load() != 4 {
		t.Errorf("%d scans for three keys and one that expired", scans.Load())
	}
	s.scans <- struct{}{}
	get(0) // does not wait for the scan under way
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.get(gone, s, 9, time.Minute, nil); err == nil {
		t.Error("a request that has gone still waits for its turn")
	}
}

func TestGrowthKeepsItsSumInBoundedSpace(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		var g growth
		want, at, gap := 0, int64(1_700_000_000_000), rapid.Int64Range(1, 1e8).Draw(t, "gap")
		for i := range rapid.IntRange(1, 1500).Draw(t, "changes") {
			net := []int{1, 1, 0, -1}[i%4]
			g.add(step{at + gap*int64(i*7%1000), at + gap*int64(i*7%1000), net})
			want += net
		}
		for _, s := range g.steps {
			want -= s.net
		}
		if want != 0 || len(g.steps) > maxMoments {
			t.Fatalf("%d steps, off by %d", len(g.steps), want)
		}
	})
}

func TestReadableURLs(t *testing.T) {
	for escaped, want := range map[string]string{
		"http://a/%E6%BD%AE%E6%B1%90?q=%3Cb%3E%20": "http://a/潮汐?q=%3Cb%3E%20",
		"http://a/%B3%B1%CF%AB":                    "http://a/%B3%B1%CF%AB",              // GBK
		"http://a/%CD%A8%D6%AA/%C4%BF%C2%BC":       "http://a/%CD%A8%D6%AA/%C4%BF%C2%BC", // GBK that is valid UTF-8
		"http://a/%D0%B4%D0%B0/%C3%A9t%C3%A9":      "http://a/да/été",
		"http://a/%E2%80%AEfdp.exe":                "http://a/%E2%80%AEfdp.exe",
		"http://a/é%zz%E":                          "http://a/é%zz%E",
	} {
		if got := readable(escaped); got != want {
			t.Errorf("%s reads %s", escaped, got)
		}
	}
}

func TestMetricLabelsAreEscapedAndBounded(t *testing.T) {
	var o overview
	o.Reasons = display.Counts{"a\"b\\c\nd\xff": 1000, "other": 500}
	for i := range 100 {
		o.Reasons[fmt.Sprint("http ", 500+i)] = 1
	}
	text := string(o.metrics())
	if n := strings.Count(text, "trawl_problem_urls{"); n != maxReasons ||
		!strings.Contains(text, `trawl_problem_urls{reason="a\"b\\c\nd`+"\uFFFD\"} 1000\n") || !strings.Contains(text, `{reason="other"} 582`) {
		t.Errorf("%d reasons in\n%s", n, text)
	}
}

func TestPagerStaysWithinTheList(t *testing.T) {
	f := frame{page: page{Name: "hosts"}, Query: url.Values{"filter": {"a&b"}}}
	for p, want := range map[paging]pager{
		{120, 1, 50, 9}: {"1–50 of 120", "", "", "/hosts?filter=a%26b&page=2"},
		{120, 3, 50, 9}: {"101–120 of 120", "/hosts?filter=a%26b", "/hosts?filter=a%26b&page=2", ""},
		{120, 9, 50, 9}: {"", "/hosts?filter=a%26b", "/hosts?filter=a%26b&page=3", ""},
		{120, 1, 50, 1}: {"1–50 of 120", "", "", ""},
	} {
		if got := f.Pages(p, "page", ""); got != want {
			t.Errorf("%+v: %+v", p, got)
		}
	}
}
