package polite

import (
	"time"

	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/segments"
)

// refuseForLogin ends a task that Job.Refuses rejects, and reports whether it did. A
// harvest's own request is never taken for a logout link, even if its keyword
// makes it look like one.
func (f *Fetcher) refuseForLogin(t *task, now time.Time) bool {
	if f.job.Refuses == nil {
		return false
	}
	switch err := f.job.Refuses(t.url); {
	case err == nil:
		return false
	case err.Kind == httpclient.Login:
		f.lockOut(t, err.Error(), now)
	case t.Session != nil && t.hops == 0:
		return false
	default:
		f.refuse(t, refusal{outcome: segments.Denied, why: err.Error()}, now)
	}
	return true
}

// lockOut puts a task off for want of a login. The redirects that it has been
// through are forgotten: they were the way to the login page.
func (f *Fetcher) lockOut(t *task, why string, now time.Time) {
	r := refusal{segments.Deferred, why, now.Add(f.job.LoginWait)}
	if t.robotsFor != nil {
		f.bar(t.robotsFor, r, now)
		return
	}
	t.url = t.entry.URL
	t.owned = true
	t.rows = nil
	f.refuse(t, r, now)
}

// drainIfStopped empties a host's lanes if its login has failed.
func (f *Fetcher) drainIfStopped(h *host, url string, now time.Time) {
	if f.job.Refuses == nil || f.stopped() {
		return
	}
	if err := f.job.Refuses(url); err != nil && err.Kind == httpclient.Login {
		for _, l := range h.lanes {
			for l.tasks.len() > 0 {
				f.lockOut(f.dequeue(l), err.Error(), now)
			}
		}
	}
}
