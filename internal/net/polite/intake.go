package polite

import (
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

const (
	bufferEntries = 100_000
	// maxShare bounds one host's part of the buffer's reserve.
	maxShare = 256
	// maxBacklog is how many lanes may wait for a thread before the reader waits too.
	// More would keep no more threads busy, and each holds its host's robots.txt.
	maxBacklog = 5000
)

// intake is the state of reading the list into a bounded buffer.
//
// Any host may fill three quarters of the buffer. The rest is a reserve for
// hosts that have few entries in it. While threads are idle, the reader skips the
// entries of hosts that have had their share, in order to reach those of other
// hosts. A later pass over the list comes back for the skipped ones.
type intake struct {
	capacity, maxBacklog int
	// buffered counts the entries that are taken and not yet emitted.
	buffered       int
	total, emitted int
	// added counts those of the total that came through Add.
	added int
	pass  int
	// taken has a bit for each position in the list.
	taken []uint64
	// unread counts the skipped entries.
	unread int
	// blocked is the host of the entry that the reader is waiting to take.
	blocked *host
}

// choice is what the reader does with the next entry of the list.
type choice int

const (
	take choice = iota
	skip
	wait
	quit
)

func (f *Fetcher) readList() error {
	for more := true; more; {
		position := 0
		err := f.job.List(func(e segments.Entry) bool {
			position++
			return f.offer(position-1, e)
		})
		if err != nil {
			return err
		}
		more = f.endPass()
	}
	return nil
}

func (f *Fetcher) endPass() (more bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.intake.pass++
	return f.intake.unread > 0 && !f.stopped()
}

// offer takes or skips one entry, and reports whether the pass should go on.
func (f *Fetcher) offer(position int, e segments.Entry) bool {
	// Only the reader writes pass and taken, so it needs no lock to read them.
	first := f.intake.pass == 0
	word, bit := position/64, uint64(1)<<(position%64)
	if word == len(f.intake.taken) {
		f.intake.taken = append(f.intake.taken, 0)
	}
	if f.intake.taken[word]&bit != 0 {
		return true
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	if first {
		f.intake.total++
		if !spendQuota(f.ctx) {
			f.intake.taken[word] |= bit // so that no later pass comes back for it
			return f.ctx.Err() == nil
		}
	}
	c := quit
	var h *host
	if !f.stopped() {
		f.restIdle()
		h = f.host(urlkey.Host(e.URL))
		c = f.awaitChoice(h)
	}
	switch {
	case c == quit:
		// Past the deadline, the first pass goes on to count what is left.
		return first && f.ctx.Err() == nil
	case c == take:
		f.intake.taken[word] |= bit
		if !first {
			h.unread--
			f.intake.unread--
		}
		f.accept(h, e)
	case first:
		h.unread++
		f.intake.unread++
		f.recount(h)
	}
	return first || f.intake.unread > 0
}

func (f *Fetcher) awaitChoice(h *host) choice {
	for {
		if c := f.choose(h); c != wait {
			f.intake.blocked = nil
			return c
		}
		f.intake.blocked = h
		f.changed.Wait()
	}
}

func (f *Fetcher) choose(h *host) choice {
	in := &f.intake
	reserve := in.capacity / 4
	share := min(max(reserve/max(f.pool.hosts.working, 1), 2), maxShare)
	switch {
	case f.stopped():
		return quit
	case in.buffered >= in.capacity || f.pool.backlog() >= in.maxBacklog:
		return wait
	case in.buffered < in.capacity-reserve || h.buffered < share:
		return take
	case f.pool.busy < f.pool.threads && f.pool.backlog() == 0 && (in.pass == 0 || f.pool.hosts.starved > 0):
		// Threads are idle. Skipping helps if another host has entries further down
		// the list, which the first pass has to assume.
		return skip
	}
	return wait
}

func (f *Fetcher) accept(h *host, e segments.Entry) {
	f.intake.buffered++
	h.buffered++
	f.recount(h)
	now := f.job.Now()
	t := &task{entry: e, url: e.URL, origin: h.origin(urlkey.Origin(e.URL)), owned: true}
	if f.job.Prepare != nil {
		t.Prepared = f.job.Prepare(e.URL)
	}
	f.place(t, t.Urgent, now)
	f.dispatch(now)
}

// emitted frees a listed task's place in the buffer.
func (f *Fetcher) emitted(t *task) {
	h := t.origin.host
	f.intake.emitted++
	if len(t.rows) > 0 {
		f.putOff.note(h.name, &t.rows[len(t.rows)-1])
	}
	f.intake.buffered--
	h.buffered--
	f.recount(h)
}

// wakeRun wakes Run only if what it waits for has happened, which saves a
// goroutine switch on most requests.
func (f *Fetcher) wakeRun() {
	if h := f.intake.blocked; (h != nil && f.choose(h) != wait) || (h == nil && f.finished()) {
		f.changed.Signal()
	}
}
