package web

import (
	"math/bits"
	"sync"
)

const (
	sharedBytes    = 48 << 20 // for large bodies and decoder windows
	allowanceBytes = 16 << 20 // divided among the threads, and used without asking

	minBufferBits = 12
	maxPooledBits = 20
)

// budget bounds the memory of all bodies together.
//
// A body grows as it arrives, so it waits for memory while holding some, and
// all could end up waiting for each other. To rule that out, one lease at a time
// may overdraw. It never waits, so it finishes, and its memory comes back.
type budget struct {
	limit     int
	allowance int // a power of two; a buffer up to this size is not counted
	buffers   [maxPooledBits + 1]sync.Pool

	mu        sync.Mutex
	used      int
	overdrawn *lease
	freed     chan struct{} // closed when memory comes back; nil if nobody waits
}

func newBudget(limit, threads int) *budget {
	share := min(max(allowanceBytes/threads, 64<<10), 1<<maxPooledBits)
	return &budget{limit: limit, allowance: 1 << (bits.Len(uint(share)) - 1)}
}

// roomy reports whether n more bytes would leave half of the budget free.
func (b *budget) roomy(n int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used+n <= b.limit/2
}

// lease is one body's buffer and its share of the budget.
type lease struct {
	budget *budget
	buffer *[]byte
	held   int
}

// waiter blocks until ready is closed, or says why it gave up.
type waiter func(ready <-chan struct{}) error

func (l *lease) take(n int, wait waiter) error {
	b := l.budget
	for {
		b.mu.Lock()
		fits := b.used+n <= b.limit
		if !fits && b.overdrawn == nil {
			b.overdrawn = l
		}
		if fits || b.overdrawn == l {
			b.used += n
			l.held += n
			b.mu.Unlock()
			return nil
		}
		if b.freed == nil {
			b.freed = make(chan struct{})
		}
		freed := b.freed
		b.mu.Unlock()
		if err := wait(freed); err != nil {
			return err
		}
	}
}

// keep gives back all but n bytes.
func (l *lease) keep(n int) {
	if l.held == n {
		return
	}
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used -= l.held - n
	l.held = n
	if b.overdrawn == l && b.used <= b.limit {
		b.overdrawn = nil
	}
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}

// cost is how much of the budget the present buffer takes.
func (l *lease) cost() int {
	if l.buffer == nil || len(*l.buffer) <= l.budget.allowance {
		return 0
	}
	return len(*l.buffer)
}

// grow moves body to a buffer of at least size bytes.
func (l *lease) grow(body []byte, size int, wait waiter) ([]byte, error) {
	class := max(bits.Len(uint(size-1)), minBufferBits)
	if class <= maxPooledBits {
		size = 1 << class
	}
	old := l.cost()
	if size > l.budget.allowance {
		if err := l.take(size, wait); err != nil {
			return body, err
		}
	}
	var next *[]byte
	if size <= l.budget.allowance {
		next, _ = l.budget.buffers[class].Get().(*[]byte)
	}
	if next == nil {
		next = new(make([]byte, size))
	}
	body = append((*next)[:0], body...)
	l.recycle()
	l.buffer = next
	l.keep(l.held - old)
	return body, nil
}

// recycle pools only uncounted buffers: a pool of large ones would be memory outside the budget.
func (l *lease) recycle() {
	if l.buffer != nil && l.cost() == 0 {
		l.budget.buffers[bits.Len(uint(len(*l.buffer)))-1].Put(l.buffer)
	}
	l.buffer = nil
}

func (l *lease) release() {
	l.recycle()
	l.keep(0)
}
