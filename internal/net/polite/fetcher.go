// Package polite fetches one partition's list politely. It touches no file of the crawl.
//
// The terms used here:
//
//   - A task is a listed URL, or a robots.txt, on its way through redirects and
//     retries. A flight is one request of a task.
//   - A lane is a first-in, first-out queue of one host's tasks. A host has one
//     lane, unless the queue policy splits it into several.
//   - A gate is a semaphore that also has an earliest time for the next request.
//
// A lane may start a request only when all its gates are open: its own, its host's,
// and those of the group that the queue policy puts the host in. A lane that cannot
// start is queued at the closed gate, so no goroutine sleeps on a host's behalf.
//
// One mutex guards all scheduling state. Requests, Emit and Claim run outside it.
package polite

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/internal/crawldir/fetchstatus"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/queuepolicy"
	"example.com/trawl/internal/store/shelf"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlrules"
	"example.com/trawl/plugin"
	"example.com/trawl/segments"
)

// Job is a list to fetch, with everything that is needed to fetch it.
type Job struct {
	Settings *conf.Settings
	Client   *httpclient.Client
	// Web makes the requests, if Client does not make them itself.
	Web   httpclient.Doer
	Rules *urlrules.Rules
	// QueuePolicy is set if queue.policy names a plugin.
	QueuePolicy plugin.QueuePolicy
	// Now is the wall clock. It may be shifted, but must run at the speed of time.Now.
	Now func() time.Time
	// List makes one pass over the list, with hosts interleaved and the best
	// URLs first. It may be called again, and must then yield the same entries
	// in the same order, those that this Run has emitted included.
	List func(yield func(segments.Entry) bool) error
	// Claim asks for the right to write the row of a redirect's target. It returns
	// true only once for a URL, and never for one that is on the list or has a row
	// already. It is called concurrently.
	Claim func(url string) bool
	// Alias, if set, lets a redirect within a host be followed even though Claim has
	// refused it. It returns a unique URL for the target's row: the target itself,
	// with a fragment added if it has a row already.
	Alias func(url string) string
	// Prepare, if set, says how to ask for a listed URL. It is called under the fetcher's lock.
	Prepare func(url string) Prepared
	// Refuses, if set, returns the error that Web would give for a URL without
	// making a request, or nil. It is called under the fetcher's lock.
	Refuses func(url string) *httpclient.Error
	// LoginWait is how long a URL is put off for want of a login; 0 leaves that to updatedb.
	LoginWait time.Duration
	// Hosts, if set, is what is known of origins. An origin may be absent.
	Hosts *hosts.Book
	// Resumed says that an earlier process may have died in mid-request, so
	// every host's last request counts as now.
	Resumed bool
	// PartialHosts says that Hosts may lack some hosts of a queue, so every shared
	// queue's last request counts as now.
	PartialHosts bool
	// Persist, if set, stores a state so that it outlives a crash, and then calls
	// stored from another goroutine. The host gets no request in between. Persist is
	// called under the fetcher's lock, and must not block.
	Persist func(state hosts.State, stored func())
	// Deadline is zero for none. Past it no request starts, those in flight run
	// to their end, and nothing is emitted for the rest of the list.
	Deadline time.Time
	// MayEnd, if set, says whether the Run should end early, with the rest of the list
	// not emitted. It is called under the fetcher's lock, and may change its mind.
	MayEnd func() bool
	// Emit is called from many goroutines, and never after Run returns. While
	// it blocks it holds one of the threads.
	Emit func(Visit)
	// Note takes one-line notices for the user.
	Note func(string)
}

// Prepared is how to ask for a URL. The zero value is a plain GET.
type Prepared struct {
	Post    httpclient.Post
	Session *httpclient.Session
	// Header is added to the host's own, and outranks them.
	Header map[string]string
	// Web, if set, takes the place of Job.Web.
	Web httpclient.Doer
	// Urgent puts the URL ahead of the others of its host.
	Urgent bool
}

// Visit is the result of one listed URL, or changed host states that should
// survive a crash, or both.
type Visit struct {
	// Rows has the listed URL's row, then one for each claimed redirect hop.
	Rows []segments.Fetch
	// Listed is the entry that they are for.
	Listed *segments.Entry
	// Body is the page to store, if there is one, and BodyRow finds its row.
	// The receiver releases it.
	Body  *httpclient.Response
	Hosts []hosts.State
}

// BodyRow returns the row that Body belongs to, or nil if there is no Body. Its
// outcome is success, or failed if the body was cut short.
func (v Visit) BodyRow() *segments.Fetch {
	if v.Body == nil {
		return nil
	}
	for i := range v.Rows {
		if row := &v.Rows[i]; row.Outcome == segments.Success || row.Truncated {
			return row
		}
	}
	return nil
}

// Release releases Body, if there is one.
func (v Visit) Release() {
	if v.Body != nil {
		v.Body.Release()
	}
}

// Result sums up a Run.
type Result struct {
	// Hosts is the final state of every origin touched. In a Run over thousands of
	// hosts, it lacks those that were at rest, whose states went to Emit.
	Hosts []hosts.State
	// Left counts the listed URLs that were not emitted. After an error it
	// covers only the part of the list that had been read.
	Left int
	// EndedEarly says that MayEnd left them.
	EndedEarly bool
	// MeanActive is the mean number of requests in flight.
	MeanActive float64
}

// Progress is a snapshot of a Run.
type Progress struct {
	// Active is the number of requests in flight.
	Active, PeakActive int
	// Queued counts the URLs that are read from the list and wait their turn.
	Queued int
	// Queues counts the queues that are not empty.
	Queues, LongestQueue int
	// Requests includes robots.txt, hops and retries. Bytes are decoded bytes.
	Requests, Bytes int64
	// WaitingFor is the host with the longest pause under way, if any.
	WaitingFor   string
	WaitingUntil time.Time
	// Slowest is the host whose queued URLs will take longest, which is TimeLeft.
	Slowest  string
	TimeLeft time.Duration
}

// Fetcher runs one Job, once.
type Fetcher struct {
	job      Job
	settings *conf.Fetch

	mu sync.Mutex
	// changed wakes Run, which waits for room in the buffer and then for the end.
	changed sync.Cond
	// ctx is Run's, kept for the timers that start requests.
	ctx context.Context
	// fail ends the Run with an error.
	fail   context.CancelCauseFunc
	closed bool

	hosts  map[string]*host
	groups map[string]*gate
	// awake has the same hosts, in the order in which they are offered a rest.
	awake     deque[*host]
	resting   shelf.Shelf[restingHost]
	idleLimit int
	// working holds the hosts that have entries in the buffer.
	working map[*host]struct{}
	// began is when Run was called, and lastKnown the latest request to any
	// host before then.
	began, lastKnown time.Time

	intake intake
	pool   pool
	// settled holds tasks that ended with no request and wait to be emitted.
	settled deque[*task]
	// unresolved holds hosts that wait for their turn to be looked up.
	unresolved deque[*host]
	lookups    int

	// expected counts the calls of Expect that are not done.
	expected int
	ending   ending

	slowest  *host
	putOff   putOff
	lengths  lengths
	progress Progress
	inFlight time.Duration
}

// New prepares a job.
func New(job Job) *Fetcher {
	if job.Web == nil {
		job.Web = job.Client
	}
	if job.Hosts == nil {
		job.Hosts = &hosts.Book{}
	}
	if job.QueuePolicy == nil {
		// The ip and bucket policies both group by address. The domain policy needs no
		// lookup, so joinGroup applies it directly.
		job.QueuePolicy = queuepolicy.Grouping(queuepolicy.IP, job.Client.Lookup, job.Settings.Queue.Count)
	}
	f := &Fetcher{
		job:       job,
		settings:  &job.Settings.Fetch,
		hosts:     map[string]*host{},
		groups:    map[string]*gate{},
		working:   map[*host]struct{}{},
		intake:    intake{capacity: bufferEntries, maxBacklog: maxBacklog},
		pool:      newPool(&job.Settings.Fetch),
		idleLimit: maxIdleHosts,
		putOff:    putOff{hosts: map[string]fetchstatus.Queue{}},
		ending:    ending{flights: map[*flight]struct{}{}},
	}
	f.changed.L = &f.mu
	return f
}

// Run fetches the list. When ctx ends it aborts the requests in flight, emits
// nothing for them and returns ctx's error. The Result holds even then.
func (f *Fetcher) Run(ctx context.Context) (Result, error) {
	f.giveNotice()
	defer f.resting.Close()
	inner, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	f.begin(inner, fail)
	defer context.AfterFunc(inner, f.wakeUp)()
	if !f.job.Deadline.IsZero() {
		defer time.AfterFunc(f.job.Deadline.Sub(f.job.Now()), f.expire).Stop()
	}
	if f.job.MayEnd != nil {
		defer f.watchForEnd()()
	}

	if err := f.readList(); err != nil {
		fail(err)
	}
	result, err := f.awaitEnd()
	restingErr := f.emitResting()
	return result, cmp.Or(ctx.Err(), err, restingErr)
}

// awaitEnd waits for the work under way, and closes the fetcher.
func (f *Fetcher) awaitEnd() (Result, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !f.finished() {
		f.changed.Wait()
	}
	f.closed = true
	err := context.Cause(f.ctx)
	f.fail(nil)
	for f.lookups > 0 {
		f.changed.Wait()
	}
	return f.result(), err
}

// Expect keeps the Run going until done is called, since entries may yet be added.
// It may be called only from Emit.
func (f *Fetcher) Expect() (done func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.expected++
	return func() { f.update(func(time.Time) { f.expected-- }) }
}

// Add appends an entry to the list. It may be called only from Emit, or under an Expect.
func (f *Fetcher) Add(e segments.Entry) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.intake.total++
	f.intake.added++
	if !f.stopped() {
		f.accept(f.host(urlkey.Host(e.URL)), e)
	}
}

// Pause leaves a URL's host alone for a while, as after a 429. It is for a refusal that
// only the reader of a page can see.
func (f *Fetcher) Pause(url string, wait time.Duration, why string) {
	f.update(func(now time.Time) {
		h := f.host(urlkey.Host(url))
		o := h.origin(urlkey.Origin(url))
		o.touched = true
		o.backOff(now.Add(wait), why)
		f.deferIfPaused(h, now)
	})
}

// Stop has the effect of Job.Deadline passing now.
func (f *Fetcher) Stop() { f.expire() }

// Progress may be called from any goroutine.
func (f *Fetcher) Progress() Progress {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := f.progress
	p.Queued = f.intake.buffered - f.pool.listed
	p.Queues, p.LongestQueue = f.lengths.queues, f.lengths.longest
	p.Slowest, p.TimeLeft = f.slowestHost(f.job.Now())
	if f.closed || !p.WaitingUntil.After(f.job.Now()) {
		p.WaitingFor, p.WaitingUntil = "", time.Time{}
	}
	return p
}

func (f *Fetcher) giveNotice() {
	s := f.job.Settings
	if s.Queue.Policy == queuepolicy.ELFHash {
		f.job.Note(fmt.Sprintf("queue.policy is elfhash: fetch.delay holds per queue, not per site, so a site gets up to %d requests at once; use it only on sites that allow this",
			min(s.Fetch.Threads, s.Queue.Count*s.Fetch.PerQueue)))
	}
	if !s.Robots.Obey {
		f.job.Note("robots.obey is off: robots.txt is not read; use this only on your own sites")
	}
}

func (f *Fetcher) begin(ctx context.Context, fail context.CancelCauseFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ctx, f.fail, f.began = ctx, fail, f.job.Now()
	f.findLastKnown()
}

// wakeUp starts whatever can start, after a timer or a cancellation.
func (f *Fetcher) wakeUp() {
	f.update(func(time.Time) {})
}

func (f *Fetcher) expire() {
	f.update(func(time.Time) { f.pool.expired = true })
}

// update lets a timer or a callback change the state under the lock, and then starts
// whatever the change has made ready.
func (f *Fetcher) update(change func(now time.Time)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.closed {
		now := f.job.Now()
		change(now)
		f.dispatch(now)
	}
}

// stopped says that no more requests will start.
func (f *Fetcher) stopped() bool {
	return f.pool.expired || f.ctx.Err() != nil
}

func (f *Fetcher) finished() bool {
	return f.pool.busy == 0 && (f.intake.buffered+f.expected == 0 || f.stopped())
}

func (f *Fetcher) result() Result {
	r := Result{Hosts: f.touchedStates(), Left: f.intake.total - f.intake.emitted}
	r.EndedEarly = f.ending.done && r.Left > 0
	if took := f.job.Now().Sub(f.began); took > 0 {
		r.MeanActive = float64(f.inFlight) / float64(took)
	}
	return r
}
