package fetch

import (
	"context"
	"fmt"
	"time"

	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

// Source decides what one partition requests, and how each visit is stored. There
// are three: the fetch list, that list with the links that it leads to (anydepth.go),
// and the walk of a harvest (package harvest/walk).
type Source interface {
	// Start gives the job its requests. It returns how many of the listed URLs
	// earlier runs have dealt with.
	Start(ctx context.Context, p Partition, job *polite.Job) (done int, err error)
	// Visited is called, from many goroutines, with each visit that has rows. It
	// must pass the visit to deliver, which returns false if storing has failed.
	Visited(ctx context.Context, v polite.Visit, deliver func(Delivery) bool) (Next, error)
	// Commit writes the source's own files of a chunk. A recorder calls it just
	// before the crawl_fetch file, which makes the chunk count.
	Commit(chunk segdir.Chunk) error
}

// closing is a Source that holds something until its partition has ended.
type closing interface{ Close() }

// steering is a Source that also acts between visits.
type steering interface {
	// steer is given the fetcher before it runs. finish is called when all is stored.
	steer(*polite.Fetcher) (finish func() error)
	// noteHosts is given the host states that the fetcher emits.
	noteHosts([]hosts.State)
}

// Mode is a way to fetch a segment: the Source of each partition, and what applies
// to the segment as a whole.
type Mode struct {
	NewSource func() Source
	// Chained says that a page leads to the next request. Each page must then be
	// parsed as it arrives, and Delivery.Chain is honoured.
	Chained bool
	// Parses says that the Source needs each page parsed as it arrives, in any order.
	Parses bool
	// Finish, if set, finishes the tables that Source.Commit wrote, once every
	// partition is fetched.
	Finish func(*segdir.Segment) error
}

func (m Mode) needsParser() bool { return m.Chained || m.Parses }

// modeOf chooses how to fetch a segment. Nothing else in this package asks whether
// it belongs to a harvest.
func modeOf(s *segdir.Segment, harvest Mode) (Mode, error) {
	if s.AnyDepth != nil {
		return anyDepthMode(s), nil
	}
	if s.Job == "" {
		return Mode{NewSource: func() Source { return listSource{} }}, nil
	}
	if harvest.NewSource == nil {
		return Mode{}, fmt.Errorf("%s belongs to a harvest, which this program cannot fetch; use trawl fetch", s.Dir)
	}
	return harvest, nil
}

// Partition is what a Source starts from.
type Partition struct {
	Segment *segdir.Segment
	Session *Session
	// Stored holds the URLs to which earlier runs gave a row.
	Stored *urlkey.Set
	// Gained reports progress to Options.Gained. It is never nil.
	Gained func(Gain)

	task    task
	list    *list
	counter *counter
}

// Delivery is a visit on its way to a recorder.
type Delivery struct {
	Visit polite.Visit
	// Chain numbers a series of visits that must be committed in order. They all
	// go to the same recorder.
	Chain int
	// Store stores the visit's page, if it has one, on the recorder's goroutine. The
	// recorder then adds the rows of crawl_fetch, and releases the body.
	Store func(ctx context.Context, r *Recorder, v polite.Visit) error
}

// Next is what follows from a visit.
type Next struct {
	// Entry is added to the list, unless its URL is empty.
	Entry segments.Entry
	// Unfinished says that the listed URL behind the visit needs more requests,
	// so that it still counts as queued.
	Unfinished bool
	// Refusal is set if the page was one, whatever its status.
	Refusal *Refusal
}

// Refusal is what a fetch does about a site that turns it away with pages that look like successes.
type Refusal struct {
	URL, Why string
	// Pause is how long the host is left alone. With Stop, no more is requested in this round.
	Pause time.Duration
	Stop  bool
}

// Apply has a fetcher pause or stop. A nil Refusal does nothing.
func (r *Refusal) Apply(f *polite.Fetcher) {
	if r == nil {
		return
	}
	if r.Stop {
		f.Stop()
	}
	f.Pause(r.URL, r.Pause, r.Why)
}

// Gain is what some visits have added to a harvest.
type Gain struct {
	Pages, Records int
	// Keywords counts those that were finished. A cluster's tasks do not report it.
	Keywords int
}

// listSource requests each URL of the fetch list, and stores every body.
type listSource struct{}

func (listSource) Start(_ context.Context, p Partition, job *polite.Job) (int, error) {
	job.List = p.list.each
	job.Claim = p.list.claim
	return p.Stored.Len(), nil
}

func (listSource) Visited(_ context.Context, v polite.Visit, deliver func(Delivery) bool) (Next, error) {
	deliver(Delivery{Visit: v, Store: storeBody})
	return Next{}, nil
}

func (listSource) Commit(segdir.Chunk) error { return nil }

func storeBody(ctx context.Context, r *Recorder, v polite.Visit) error {
	row := v.BodyRow()
	if row == nil {
		return nil
	}
	return r.addBody(ctx, row, v.Body)
}
