package fetchstatus

import (
	"math"
	"slices"

	"example.com/trawl/internal/text/display"
)

// rateSeconds is how many seconds the current rate is taken over.
const rateSeconds = 5

// Round sums up the workers of the segment that is being fetched.
type Round struct {
	// Workers counts those that are alive. If there is none, only StaleWorkers is set.
	Workers      int    `json:"workers"`
	StaleWorkers int    `json:"stale_workers"`
	Segment      string `json:"segment,omitempty"`
	Threads      int    `json:"threads"`
	Active       int    `json:"active"`
	// Done, Deferred and Left cover every partition, also those that have ended or not begun.
	Done     int   `json:"done"`
	Deferred int   `json:"deferred"`
	Left     int   `json:"left"`
	Errors   int   `json:"errors"`
	Bytes    int64 `json:"bytes"`
	// Slowest and SecondsLeft are those of the worker that will take longest.
	Slowest     string  `json:"slowest,omitempty"`
	SecondsLeft float64 `json:"seconds_left,omitempty"`
	// Rate is the mean of the last few Rates.
	Rate   float64        `json:"rate"`
	Rates  []float64      `json:"rates"`
	Hosts  int            `json:"hosts"`
	States display.Counts `json:"states"`
	Queues []Queue        `json:"queues"`
}

// URLs is the size of the round, which grows as links are followed.
func (r Round) URLs() int { return r.Done + r.Deferred + r.Left }

// Sum adds up what Workers returned.
func Sum(workers []Worker) Round {
	r := Round{Rates: []float64{}, States: display.Counts{}, Queues: []Queue{}}
	for _, w := range workers {
		if w.Stale {
			r.StaleWorkers++
		} else if !w.Ended {
			r.addLive(w)
		}
	}
	listed, heardOf := 0, 0
	for _, w := range workers {
		if r.Workers > 0 && w.Segment == r.Segment {
			r.addProgress(w)
			listed, heardOf = w.SegmentURLs, heardOf+w.Listed
		}
	}
	r.Left += max(0, listed-heardOf)
	recent := r.Rates[max(0, len(r.Rates)-rateSeconds):]
	for _, rate := range recent {
		r.Rate += rate / float64(len(recent))
	}
	r.Rate = math.Round(10*r.Rate) / 10
	slices.SortFunc(r.Queues, TroubleFirst)
	return r
}

func (r *Round) addLive(w Worker) {
	r.Workers++
	r.Segment = w.Segment
	r.Threads += w.Threads
	r.Active += w.Active
	r.Hosts += w.Hosts
	if w.SecondsLeft > r.SecondsLeft {
		r.Slowest, r.SecondsLeft = w.Slowest, w.SecondsLeft
	}
	r.Rates = append(make([]float64, max(0, len(w.Rates)-len(r.Rates))), r.Rates...)
	for i, rate := range w.Rates {
		r.Rates[len(r.Rates)-len(w.Rates)+i] += rate
	}
}

func (r *Round) addProgress(w Worker) {
	r.Done += w.Done
	r.Deferred += w.Deferred
	r.Left += w.Left
	r.Errors += w.Errors
	r.Bytes += w.Bytes
	if !w.Stale {
		r.States.Merge(w.States)
		r.Queues = append(r.Queues, w.Queues...)
	}
}
