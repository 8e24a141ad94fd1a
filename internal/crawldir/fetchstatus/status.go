// Package fetchstatus defines the status files in which running fetches describe
// themselves, one file for each partition. fetch writes them; serve and a
// cluster's progress line read them.
package fetchstatus

import (
	"cmp"
	"strings"
	"time"

	"example.com/trawl/internal/text/display"
)

// Worker is the status of the fetch of one partition.
type Worker struct {
	Segment   string    `json:"segment"`
	Partition int       `json:"partition"`
	Machine   string    `json:"machine"`
	PID       int       `json:"pid"`
	Started   time.Time `json:"started"`
	Updated   time.Time `json:"updated"`
	// Stale is set by the reader if the worker has stopped writing without having ended.
	Stale bool `json:"stale"`
	// Ended says that the partition is done. Its status stays until the others are too.
	Ended   bool `json:"ended"`
	Threads int  `json:"threads"`
	Active  int  `json:"active"`
	// Listed is the length of the partition's list, and SegmentURLs that of all the lists.
	Listed      int `json:"listed"`
	SegmentURLs int `json:"segment_urls"`
	// Done includes what earlier runs committed. Errors and Bytes do not. Deferred
	// counts the URLs that are put off to a later round, which are neither done nor left.
	Done     int   `json:"done"`
	Deferred int   `json:"deferred"`
	Left     int   `json:"left"`
	Errors   int   `json:"errors"`
	Bytes    int64 `json:"bytes"`
	// Slowest is the host whose known URLs will take longest, which is SecondsLeft.
	Slowest     string  `json:"slowest,omitempty"`
	SecondsLeft float64 `json:"seconds_left,omitempty"`
	// Rates are URLs per second, one for each recent second, the latest last.
	Rates []float64 `json:"rates"`
	// Hosts counts the hosts with URLs left. States counts them by state, together with
	// the hosts that are put off, and Queues describes the first few of all those.
	Hosts  int            `json:"hosts"`
	States display.Counts `json:"states"`
	Queues []Queue        `json:"queues"`
}

// Queue is what a host's URLs are doing or waiting for.
type Queue struct {
	Host string `json:"host"`
	// Active counts the host's requests in flight, and Left its URLs that have
	// been read from the list and have no outcome yet.
	Active int `json:"active"`
	Left   int `json:"left"`
	// Deferred counts its URLs that are put off to a later round.
	Deferred int `json:"deferred"`
	// State is one of States.
	State string `json:"state"`
	// Detail is the length of a Crawl-delay, or the cause of a back-off or of being put off.
	Detail string `json:"detail,omitempty"`
	// Until is the end of a pause.
	Until time.Time `json:"until,omitzero"`
}

// The states that mean trouble.
const (
	// Deferred is a host with nothing left in this round, since its URLs are put off to a later one.
	Deferred = "deferred"
	// BackOff is a host that is paused as a whole, for a time that fits into this round.
	BackOff = "back-off"
	// Retry is a host whose URLs have failed, and wait for another try.
	Retry = "retry"
)

// States returns every state of a Queue, those of trouble first.
func States() []string {
	return []string{Deferred, BackOff, Retry, "fetching", "robots", "lookup", "crawl-delay", "delay", "group", "ready"}
}

func (q Queue) inTrouble() bool {
	return q.Deferred > 0 || q.State == BackOff || q.State == Retry
}

// TroubleFirst orders queues: those in trouble before the others, and then the longest first.
func TroubleFirst(a, b Queue) int {
	switch {
	case a.inTrouble() == b.inTrouble():
		return cmp.Or(b.Left+b.Deferred-a.Left-a.Deferred, strings.Compare(a.Host, b.Host))
	case a.inTrouble():
		return -1
	}
	return 1
}
