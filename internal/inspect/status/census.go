package status

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/parallel"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

// Census counts the URLs of one version of a CrawlDB.
type Census struct {
	Version  int            `json:"version"`
	URLs     int            `json:"urls"`
	Statuses display.Counts `json:"statuses"`
	// Reasons counts the URLs whose latest try went wrong, by what did.
	Reasons display.Counts `json:"reasons"`
	// Truncated counts the pages whose stored copy is not whole.
	Truncated int `json:"truncated"`
	// Depths and Retries count the URLs that have each value.
	Depths  map[int]int `json:"depths"`
	Retries map[int]int `json:"retries"`
	Score   Score       `json:"score"`
	Due     Due         `json:"due"`
	Hosts   int         `json:"hosts"`
	// TopHosts are those with the most URLs, the largest first.
	TopHosts []Host `json:"top_hosts"`
	// Intervals counts the pages by their refetch interval, and Waits the URLs
	// that are not due yet by how long that will take.
	Intervals Spread `json:"-"`
	Waits     Spread `json:"-"`
}

// Score is the spread of the URLs' scores.
type Score struct {
	Min  float64 `json:"min"`
	Mean float64 `json:"mean"`
	Max  float64 `json:"max"`
}

// Due counts the URLs that a crawl would fetch, by how soon they are due. Each is counted
// once, in the earliest span that it fits.
type Due struct {
	Now   int `json:"now"`
	Hour  int `json:"hour"`
	Day   int `json:"day"`
	Week  int `json:"week"`
	Later int `json:"later"`
	// Next is when the first URL falls due that is not due now.
	Next time.Time `json:"next,omitzero"`
}

func (d *Due) count(at, now time.Time) {
	wait := at.Unix() - now.Unix()
	switch {
	case !at.After(now):
		d.Now++
		return
	case wait <= 3600:
		d.Hour++
	case wait <= 24*3600:
		d.Day++
	case wait <= 7*24*3600:
		d.Week++
	default:
		d.Later++
	}
	d.expect(at)
}

func (d *Due) expect(at time.Time) {
	if !at.IsZero() && (d.Next.IsZero() || at.Before(d.Next)) {
		d.Next = at
	}
}

// Host counts the URLs of a host.
type Host struct {
	Host string `json:"host"`
	URLs int    `json:"urls"`
	// Pages counts those that are fetched and still there, and Problems those
	// whose latest try went wrong.
	Pages     int `json:"pages"`
	Unfetched int `json:"unfetched"`
	Problems  int `json:"problems"`
}

// largest keeps the first n hosts by size, in memory for 2n.
type largest struct {
	n     int
	hosts []Host
	floor int
}

func (l *largest) add(h Host) {
	if h.URLs < l.floor {
		return
	}
	l.hosts = append(l.hosts, h)
	if len(l.hosts)/2 >= l.n {
		l.floor = l.take()[l.n-1].URLs
	}
}

func (l *largest) take() []Host {
	slices.SortFunc(l.hosts, func(a, b Host) int { return cmp.Or(b.URLs-a.URLs, strings.Compare(a.Host, b.Host)) })
	l.hosts = l.hosts[:min(l.n, len(l.hosts))]
	return l.hosts
}

// row is what is read of a crawldb.Record. It leaves out the URL, which would
// cost more than all the rest.
type row struct {
	host, problem                 string
	status                        crawldb.Status
	depth, retries, httpStatus    int
	score                         float64
	nextFetch, notBefore, lastTry time.Time
	interval                      time.Duration
	truncated                     bool
}

func rowSchema() table.Schema[row] {
	return table.Schema[row]{Columns: []table.Column[row]{
		table.RequiredText("host", table.Few, func(r *row) *string { return &r.host }),
		table.RequiredText("status", table.Few, func(r *row) *crawldb.Status { return &r.status }),
		table.Text("error", table.Free, func(r *row) *string { return &r.problem }),
		table.Int("depth", func(r *row) *int { return &r.depth }),
		table.Int("retries", func(r *row) *int { return &r.retries }),
		table.OptionalInt("http_status", func(r *row) *int { return &r.httpStatus }),
		table.Float("score", func(r *row) *float64 { return &r.score }),
		table.Time("next_fetch", func(r *row) *time.Time { return &r.nextFetch }),
		table.Duration("interval_s", time.Second, func(r *row) *time.Duration { return &r.interval }),
		table.Time("not_before", func(r *row) *time.Time { return &r.notBefore }),
		table.Time("last_try", func(r *row) *time.Time { return &r.lastTry }),
		table.Bool("truncated", func(r *row) *bool { return &r.truncated }),
	}}
}

// Reason names what went wrong with a URL's latest try, or is "" if nothing did.
func Reason(status crawldb.Status, problem string, httpStatus int) string {
	if problem == "" && status != crawldb.Gone {
		return ""
	}
	if reason := display.Reason(problem); reason != "" && reason != "status" {
		return strings.Clone(reason)
	}
	return "http " + strconv.Itoa(httpStatus)
}

func (r *row) due() time.Time { return DueAt(r.lastTry, r.notBefore, r.nextFetch) }

// DueAt follows generate: a URL that was never tried is always due.
func DueAt(lastTry, notBefore, nextFetch time.Time) time.Time {
	switch {
	case lastTry.IsZero():
		return time.Time{}
	case notBefore.After(nextFetch):
		return notBefore
	}
	return nextFetch
}

// tally is the census of one part. A host's URLs lie together, so only its
// first and last hosts can go on in other parts: those are its edges, and Hosts
// and TopHosts cover the rest.
type tally struct {
	Census
	scores float64
	edges  []Host
}

// streak counts a column whose neighbouring rows tend to agree, with one map
// update for each run of equal values.
type streak[K comparable] struct {
	counts map[K]int
	key    K
	n      int
}

func (s *streak[K]) add(key K) {
	if key != s.key {
		s.flush()
		s.key = key
	}
	s.n++
}

func (s *streak[K]) flush() map[K]int {
	if s.counts == nil {
		s.counts = map[K]int{}
	}
	if s.n > 0 {
		s.counts[s.key] += s.n
	}
	s.n = 0
	return s.counts
}

// Counter takes a census. Parts never change, so when a commit makes it start
// again it reads only those that are new.
type Counter struct {
	store storage.Store
	now   time.Time
	hosts int

	mu     sync.Mutex
	byPart map[string]*tally
}

// NewCounter returns a Counter that names so many of the largest hosts.
func NewCounter(store storage.Store, now time.Time, hosts int) *Counter {
	return &Counter{store: store, now: now, hosts: hosts, byPart: map[string]*tally{}}
}

// Count reads the parts of a CrawlDB side by side.
func (c *Counter) Count(ctx context.Context, crawlDB *versioned.Snapshot) (Census, error) {
	tallies, err := parallel.Run(ctx, crawlDB.Tables[versioned.Main], func(_ context.Context, part versioned.Part) (t *tally, err error) {
		c.mu.Lock()
		t = c.byPart[part.Name]
		c.mu.Unlock()
		if t != nil {
			return t, nil
		}
		if t, err = c.scan(part.Path); err == nil {
			c.mu.Lock()
			c.byPart[part.Name] = t
			c.mu.Unlock()
		}
		return t, err
	})
	if err != nil {
		return Census{}, err
	}
	census := c.sum(tallies)
	census.Version = crawlDB.Version
	return census, nil
}

func (c *Counter) scan(file string) (*tally, error) {
	t, top := &tally{}, largest{n: c.hosts}
	var statuses streak[string]
	var depths, retries streak[int]
	var host Host
	for r, err := range table.Scan(c.store, rowSchema(), file) {
		if err != nil {
			return nil, err
		}
		if t.URLs == 0 {
			host.Host = r.host
			t.Score.Min = r.score
			t.Score.Max = r.score
		} else if r.host != host.Host {
			if len(t.edges) == 0 {
				t.edges = append(t.edges, host)
			} else {
				t.Hosts++
				top.add(host)
			}
			host = Host{Host: r.host}
		}
		t.URLs++
		if reason := host.count(r); reason != "" {
			t.Reasons.Add(reason, 1)
		}
		if r.truncated {
			t.Truncated++
		}
		statuses.add(string(r.status))
		depths.add(r.depth)
		retries.add(r.retries)
		if !r.nextFetch.IsZero() { // else only a harvest fetches it
			t.Due.count(r.due(), c.now)
			t.spread(r, c.now)
		}
		t.scores += r.score
		t.Score.Min = min(t.Score.Min, r.score)
		t.Score.Max = max(t.Score.Max, r.score)
	}
	if t.URLs > 0 {
		t.edges = append(t.edges, host)
	}
	t.Statuses = statuses.flush()
	t.Depths = depths.flush()
	t.Retries = retries.flush()
	t.TopHosts = slices.Clone(top.take())
	return t, nil
}

func (c *Counter) sum(tallies []*tally) Census {
	all := Census{Statuses: display.Counts{}, Reasons: display.Counts{}, Depths: map[int]int{}, Retries: map[int]int{}}
	top, edges := largest{n: c.hosts, hosts: []Host{}}, map[string]Host{}
	var scores float64
	for _, t := range tallies {
		if t.URLs == 0 {
			continue
		}
		if all.URLs == 0 {
			all.Score = t.Score
		}
		all.URLs += t.URLs
		all.Hosts += t.Hosts
		scores += t.scores
		all.Score = Score{min(all.Score.Min, t.Score.Min), scores / float64(all.URLs), max(all.Score.Max, t.Score.Max)}
		all.Statuses.Merge(t.Statuses)
		all.Reasons.Merge(t.Reasons)
		all.Truncated += t.Truncated
		all.Intervals.merge(t.Intervals)
		all.Waits.merge(t.Waits)
		addAll(all.Depths, t.Depths)
		addAll(all.Retries, t.Retries)
		d := all.Due
		all.Due = Due{d.Now + t.Due.Now, d.Hour + t.Due.Hour, d.Day + t.Due.Day, d.Week + t.Due.Week, d.Later + t.Due.Later, d.Next}
		all.Due.expect(t.Due.Next)
		for _, h := range t.TopHosts {
			top.add(h)
		}
		for _, h := range t.edges {
			e := edges[h.Host]
			edges[h.Host] = Host{h.Host, e.URLs + h.URLs, e.Pages + h.Pages, e.Unfetched + h.Unfetched, e.Problems + h.Problems}
		}
	}
	for h := range maps.Values(edges) {
		top.add(h)
	}
	all.Hosts, all.TopHosts = all.Hosts+len(edges), top.take()
	return all
}

func addAll(to, from map[int]int) {
	for key, n := range from {
		to[key] += n
	}
}
