// Package plugin defines the points at which Trawl can be extended. A custom
// build passes its plugins to trawl.Main.
//
// Every function is called from many goroutines at once, and should give the
// same answer to the same question. An error or a panic is reported under the
// plugin's name, and costs the one URL or page. Fields are only ever added to
// these structs, so write their literals with keys.
package plugin

import (
	"context"
	"time"
)

// Plugin is a name and the points that it takes. The others stay nil.
type Plugin struct {
	// Name is made of letters, digits, "-" and "_".
	Name string

	Normalizer  Normalizer
	Filter      Filter
	QueuePolicy QueuePolicy
	Protocol    *Protocol
	Parser      *Parser
	Extractor   *Extractor
	Scorer      Scorer
	Schedule    Schedule
	Sink        *Sink
}

// Normalizer returns the spelling under which a URL is crawled. It runs after
// regex-normalize.xml, and must leave its own results unchanged.
type Normalizer func(url string) (string, error)

// Filter returns the reason for keeping a URL out of the crawl, or "" to let it
// pass. It sees the URLs that have passed regex-urlfilter.txt.
type Filter func(url string) (reason string, err error)

// QueuePolicy names the group of hosts that a host shares its queue and delay
// with. The setting queue.policy = "plugin:NAME" chooses it.
type QueuePolicy func(ctx context.Context, host string) (group string, err error)

// Schedule returns the time until a URL is fetched again, which is then kept
// within schedule.min and schedule.max. The setting schedule.kind =
// "plugin:NAME" chooses it. It is not asked about a URL with a fixed interval.
type Schedule func(Visit) (time.Duration, error)

// Visit is what a fetch has shown of a URL.
type Visit struct {
	URL string
	// Interval is the URL's present one. At its first fetch, it is the one that
	// the settings give.
	Interval time.Duration
	// Changed and Unchanged are both false if there was nothing to compare with.
	Changed, Unchanged bool
	// Fetches counts the times that the page was seen, and Changes those at which
	// it had changed. Both include this visit.
	Fetches, Changes int
	// Depth is the number of links from a seed.
	Depth int
}
