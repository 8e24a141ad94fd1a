package polite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/robots"
	"example.com/trawl/segments"
)

// flight is one request of a task. If lane is nil, the task has ended without a
// request, and only has to be emitted.
type flight struct {
	task  *task
	lane  *lane
	trust trust
	start time.Time
	ctx   context.Context
	abort context.CancelFunc
	trace *httpclient.Trace
	// bucketTimer ends the request's hold on its bucket. It is nil if there is no hold.
	bucketTimer *time.Timer
}

// class is what a reply says about its host.
type class int

const (
	answered   class = iota
	faulty           // it answered, but with a server error
	busy             // 429 or 503
	challenged       // a firewall asked for proof of a human
	blank            // it answered with nothing, in place of a page with text
	unanswered       // nothing came back
	guarded          // the address guard or a logout rule forbade the request
	aborted          // we cancelled the request
	noRoom           // we could not keep its body
	lockedOut        // it wants a login that we lack
)

// pausesHost says that the whole host must wait, and not just the URL.
func (c class) pausesHost() bool { return c == busy || c == challenged }

// reply is the result of a request, worked out before the lock is taken.
type reply struct {
	response httpclient.Response
	end      time.Time
	class    class
	// problem is the row's error, and transient says that a retry may help.
	problem   string
	transient bool
	// hop is the redirect to follow, if any.
	hop   *hop
	rules *robots.Rules
}

// startFlight acquires a lane's gates for a request.
func (f *Fetcher) startFlight(t *task, l *lane, now time.Time) *flight {
	fl := &flight{task: t, lane: l, trust: l.host.trust(), start: now}
	fl.ctx, fl.trace = httpclient.WithTrace(f.ctx)
	for _, g := range l.gates() {
		if g != nil {
			g.active++
		}
	}
	f.pace(l, now)
	f.recount(l.host)
	f.pool.active[fl.trust]++
	if fl.trust == unproven {
		f.pool.watch(fl)
	}
	if l.host.crawlDelay > 0 {
		fl.ctx = httpclient.WithCrawlDelay(fl.ctx, l.host.crawlDelay)
	}
	if l.host.bucket != nil {
		// Hosts share a bucket by chance, so one that hangs must not keep it.
		fl.bucketTimer = time.AfterFunc(f.pool.bucketHold, func() {
			f.update(func(now time.Time) {
				fl.leaveBucket()
				f.wake(l.host.bucket, now)
			})
		})
	}
	f.ending.flights[fl] = struct{}{}
	f.progress.Requests++
	f.progress.Active++
	f.progress.PeakActive = max(f.progress.PeakActive, f.progress.Active)
	return fl
}

func (fl *flight) leaveBucket() {
	if fl.bucketTimer != nil {
		fl.bucketTimer.Stop()
		fl.bucketTimer = nil
		fl.lane.host.bucket.active--
	}
}

// release undoes startFlight.
func (f *Fetcher) release(fl *flight, r *reply) {
	l := fl.lane
	l.gate.active--
	l.host.gate.active--
	if l.host.group != nil {
		l.host.group.active--
	}
	fl.leaveBucket()
	f.pool.active[fl.trust]--
	if fl.trust == unproven {
		f.pool.unwatch(fl)
	}
	delete(f.ending.flights, fl)
	l.host.latency = r.end.Sub(fl.start)
	f.progress.Active--
	f.progress.Bytes += int64(len(r.response.Body))
	f.inFlight += r.end.Sub(fl.start)
}

// runFlight makes the request, without the lock, and returns what there is to emit, which may be nothing.
func (f *Fetcher) runFlight(fl *flight) Visit {
	t := fl.task
	r := f.ask(fl)
	hasBody := false
	switch {
	case r.class == aborted, r.class == lockedOut:
	case r.class == noRoom:
		f.job.Note(r.problem)
	case t.robotsFor != nil:
		f.readRobots(t, r)
	default:
		f.readPage(fl, r)
		hasBody = r.worthStoring(t)
	}

	f.mu.Lock()
	visit := f.endFlight(fl, r)
	f.mu.Unlock()

	if hasBody && visit.Rows != nil {
		visit.Body = &r.response
	} else {
		r.response.Release()
	}
	return visit
}

func (f *Fetcher) ask(fl *flight) *reply {
	t := fl.task
	request := httpclient.Request{
		URL:          t.url,
		Post:         t.Post,
		Session:      t.Session,
		Header:       t.headers(),
		MaxBytes:     f.settings.MaxBytes,
		AllowPrivate: f.settings.AllowPrivate || t.origin.state.Seed,
		Insecure:     t.origin.host.insecure,
		Page:         t.robotsFor == nil,
	}
	if t.robotsFor != nil {
		request.MaxBytes = robots.MaxBytes
	} else if t.hops == 0 {
		request.ETag, request.LastModified = t.entry.ETag, t.entry.LastModified
	}
	if request.Page {
		request.LargerLimit = f.sitemapLimit
	}
	response, err := cmp.Or(t.Web, f.job.Web).Do(fl.ctx, request)
	r := &reply{response: response, end: f.job.Now()}
	if err == nil {
		r.classifyStatus()
		r.failIfCut()
	} else if failure, ok := errors.AsType[*httpclient.Error](err); ok {
		r.classifyError(failure)
	} else {
		r.class = aborted
	}
	if r.class == challenged {
		r.response = fl.trace.Challenge()
	}
	return r
}

func (r *reply) classifyError(err *httpclient.Error) {
	r.problem, r.transient = err.Error(), err.Passing()
	switch err.Kind {
	case httpclient.Refused, httpclient.Logout:
		r.class = guarded
	case httpclient.Login:
		r.class = lockedOut
	case httpclient.Disk:
		r.class = noRoom
	case httpclient.Challenge:
		r.class = challenged
	case httpclient.Access:
		r.class, r.transient = answered, false
	case httpclient.Body, httpclient.Protocol:
		r.class = faulty
	default:
		r.class = unanswered
	}
}

func (r *reply) classifyStatus() {
	status := r.response.Status
	switch {
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		r.class, r.transient = busy, true
	case status == http.StatusRequestTimeout || status >= 500:
		r.class, r.transient = faulty, true
	}
	if outcomeOf(status) == segments.Failed {
		r.problem = strings.TrimSpace(fmt.Sprintf("status: %d %s", status, http.StatusText(status)))
	}
}

func outcomeOf(status int) segments.Outcome {
	switch status {
	case http.StatusNotModified:
		return segments.NotModified
	case http.StatusMovedPermanently, http.StatusPermanentRedirect:
		return segments.RedirPerm
	case http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect:
		return segments.RedirTemp
	case http.StatusNotFound, http.StatusGone:
		return segments.Gone
	}
	if status/100 == 2 {
		return segments.Success
	}
	return segments.Failed
}

// endFlight releases a flight's gates and moves its task on. It starts nothing:
// the worker does that after Emit.
func (f *Fetcher) endFlight(fl *flight, r *reply) (visit Visit) {
	t, l := fl.task, fl.lane
	o, h := t.origin, l.host
	f.release(fl, r)
	o.touched = true
	if r.class != guarded {
		o.state.LastRequest = later(o.state.LastRequest, r.end)
	}

	backedOff := false
	switch r.class {
	case guarded, lockedOut, noRoom:
	case aborted:
		h.failing = true
	default:
		backedOff = f.learn(fl, r)
	}
	f.pace(l, r.end)
	if t.robotsFor == nil {
		h.holdForCrawlDelay(r.end)
	} else {
		f.holdAfterRobots(h, r.end)
	}

	switch {
	case r.class == aborted:
		f.place(t, true, r.end)
	case r.class == noRoom:
		f.refuse(t, refusal{segments.Deferred, r.problem, r.end.Add(f.job.Settings.Schedule.Retry)}, r.end)
	case r.class == lockedOut:
		f.lockOut(t, r.problem, r.end)
		f.drainIfStopped(h, t.url, r.end)
	case t.robotsFor != nil:
		if f.advanceRobots(t, r) && (t.robotsFor != o || !backedOff) {
			visit.Hosts = []hosts.State{t.robotsFor.state}
		}
	case f.advancePage(t, r):
		visit.Rows = t.rows
	}
	if backedOff {
		visit.Hosts = append(visit.Hosts, o.state)
	}

	f.deferIfPaused(h, r.end)
	f.recount(h)
	f.wakeAll(l, r.end)
	l.dropIfIdle()
	return visit
}
