package polite

import "time"

// maxInspected bounds the hosts that slowestHost looks at while it holds the lock.
const maxInspected = 5000

// slowestHost returns the host whose known URLs will take longest, and how long. Among
// thousands, it compares a sample with the last winner, and so finds it within a few calls.
func (f *Fetcher) slowestHost(now time.Time) (name string, left time.Duration) {
	if f.slowest != nil {
		left = f.timeLeft(f.slowest, now)
	}
	inspected := 0
	for h := range f.working {
		if own := f.timeLeft(h, now); own > left {
			f.slowest, left = h, own
		}
		if inspected++; inspected == maxInspected {
			break
		}
	}
	if left == 0 {
		return "", 0
	}
	return f.slowest.name, left
}

// timeLeft is how long a host's URLs will take at its present pace.
func (f *Fetcher) timeLeft(h *host, now time.Time) time.Duration {
	urls := h.buffered + h.unread
	if urls == 0 {
		return 0
	}
	pause := f.pause(h, h.slowdown)
	each := max(pause, (pause+h.latency)/time.Duration(h.perQueue)) / time.Duration(max(len(h.lanes), 1))
	each = max(each, h.crawlDelay+h.latency/time.Duration(h.limit()))
	return max(h.gate.next.Sub(now), 0) + time.Duration(urls-1)*each + h.latency
}
