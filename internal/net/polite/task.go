package polite

import (
	"maps"
	"net/http"
	"time"

	"example.com/trawl/internal/net/robots"
	"example.com/trawl/segments"
)

// task is a listed URL or a robots.txt, followed through redirects and retries.
// During a request only its worker may touch it. At other times the lock guards it.
type task struct {
	entry segments.Entry
	// robotsFor is set instead of entry if this fetches an origin's rules.
	robotsFor *origin

	// url is what to ask for next.
	url string
	Prepared
	origin  *origin
	laneKey int
	// owned says that url's row is ours to write.
	owned bool
	// attempts counts the requests for url that failed.
	attempts, hops int
	// denial caches why the robots.txt rules checkedBy forbid url. It is "" if they allow it.
	checkedBy *robots.Rules
	denial    string

	rows []segments.Fetch
	// trail has the URLs asked for since a redirect last set a cookie.
	trail     []string
	setCookie bool
}

// refusal is the outcome of a URL that gets no request, with its reason.
type refusal struct {
	outcome segments.Outcome
	why     string
	until   time.Time
}

func (t *task) headers() map[string]string {
	if len(t.Header) == 0 {
		return t.origin.host.headers
	}
	all := maps.Clone(t.Header)
	for name, value := range t.origin.host.headers {
		if _, given := all[http.CanonicalHeaderKey(name)]; !given {
			all[name] = value
		}
	}
	return all
}

// row returns the row that the task has for a URL, or nil.
func (t *task) row(url string) *segments.Fetch {
	for i := range t.rows {
		if t.rows[i].URL == url {
			return &t.rows[i]
		}
	}
	return nil
}

// record makes row the outcome of the task's present URL, if that is ours.
func (t *task) record(row segments.Fetch) {
	if !t.owned {
		return
	}
	row.URL, row.Depth, row.Score = t.url, t.entry.Depth, t.entry.Score
	if t.url != t.entry.URL {
		row.RedirectedFrom = t.entry.URL
	}
	if old := t.row(t.url); old != nil {
		*old = row
	} else {
		t.rows = append(t.rows, row)
	}
}

// place sends a task to wherever it has to wait next. first puts it at the head
// of its lane.
func (f *Fetcher) place(t *task, first bool, now time.Time) {
	switch h := t.origin.host; {
	case f.refuseForLogin(t, now):
	case f.isDeferred(h, now):
		f.refuse(t, h.refusal(), now)
	case h.resolving:
		h.parked = append(h.parked, t)
	case f.hasRules(t, now):
		f.enqueue(t, first, now)
	}
}

// unpark empties a list of parked tasks by placing them again.
func (f *Fetcher) unpark(parked *[]*task, now time.Time) {
	tasks := *parked
	*parked = nil
	for _, t := range tasks {
		f.place(t, false, now)
	}
}

// refuse ends a task without a further request.
func (f *Fetcher) refuse(t *task, r refusal, now time.Time) {
	if t.robotsFor != nil {
		f.bar(t.robotsFor, refusal{r.outcome, robotsUnreachable + r.why, r.until}, now)
		return
	}
	if row := t.row(t.url); row != nil && t.attempts > 0 && r.outcome == segments.Deferred {
		// It was tried, and its row says how that went.
		row.NotBefore = r.until
	} else {
		t.record(segments.Fetch{Outcome: r.outcome, Error: r.why, NotBefore: r.until, FetchedAt: now})
	}
	f.settled.pushBack(t)
}
