// Package conf holds Trawl's typed settings and the commented default files,
// which are also the reference for every key.
package conf

import "time"

// Settings has a field for each key of trawl.toml. Start from Default or Load:
// the zero value is not usable.
type Settings struct {
	Agent    Agent    `toml:"agent"`
	Scope    Scope    `toml:"scope"`
	Filter   Filter   `toml:"filter"`
	Traps    Traps    `toml:"traps"`
	Generate Generate `toml:"generate"`
	Queue    Queue    `toml:"queue"`
	Fetch    Fetch    `toml:"fetch"`
	Robots   Robots   `toml:"robots"`
	Sitemaps Sitemaps `toml:"sitemaps"`
	Parse    Parse    `toml:"parse"`
	Schedule Schedule `toml:"schedule"`
	Storage  Storage  `toml:"storage"`
	// Hosts holds the [hosts."example.com"] tables.
	Hosts map[string]Host `toml:"hosts"`

	// URLFilter and URLNormalize are regex-urlfilter.txt and
	// regex-normalize.xml: the user's, or else the defaults.
	URLFilter    File `toml:"-"`
	URLNormalize File `toml:"-"`
}

// File is a rule file as it was saved.
type File struct {
	Name string
	Text []byte
}

// Agent is how the crawler names itself.
type Agent struct {
	Name    string `toml:"name"`
	Contact string `toml:"contact"`
}

// Scope says which discovered URLs belong to the crawl.
type Scope struct {
	Mode string `toml:"mode"`
	// MaxDepth is negative for no limit.
	MaxDepth int `toml:"max_depth"`
}

// Filter adjusts the URL filter.
type Filter struct {
	Assets bool `toml:"assets"`
}

// Traps configures the guards against endless URL spaces.
type Traps struct {
	Enabled        bool     `toml:"enabled"`
	MaxURLLength   int      `toml:"max_url_length"`
	MaxRepeats     int      `toml:"max_repeats"`
	MaxQueryParams int      `toml:"max_query_params"`
	SessionParams  []string `toml:"session_params"`
	Allow          []string `toml:"allow"`
}

// Generate says what goes into a segment.
type Generate struct {
	Order string `toml:"order"`
	// MaxPerHost is 0 for no limit.
	MaxPerHost int `toml:"max_per_host"`
}

// Queue says how URLs are spread over fetch queues.
type Queue struct {
	Policy string `toml:"policy"`
	Count  int    `toml:"count"`
}

// Fetch holds the pace and the limits of fetching.
type Fetch struct {
	Threads  int           `toml:"threads"`
	PerQueue int           `toml:"per_queue"`
	Delay    time.Duration `toml:"delay"`
	MaxDelay time.Duration `toml:"max_delay"`
	MaxWait  time.Duration `toml:"max_wait"`
	Timeout  time.Duration `toml:"timeout"`
	MaxBytes int64         `toml:"max_bytes"`
	// TimeLimit is 0 for no limit.
	TimeLimit    time.Duration `toml:"time_limit"`
	Checkpoint   time.Duration `toml:"checkpoint"`
	Retries      int           `toml:"retries"`
	Backoff      time.Duration `toml:"backoff"`
	MaxRedirects int           `toml:"max_redirects"`
	AllowPrivate bool          `toml:"allow_private"`
}

// Robots says whether robots.txt binds the crawl.
type Robots struct {
	Obey bool `toml:"obey"`
}

// Sitemaps configures discovery through sitemaps.
type Sitemaps struct {
	Follow   bool  `toml:"follow"`
	MaxBytes int64 `toml:"max_bytes"`
}

// Parse holds the limits of parsing.
type Parse struct {
	MaxLinks int `toml:"max_links"`
}

// Schedule says when a page is fetched again.
type Schedule struct {
	Kind        string        `toml:"kind"`
	Initial     time.Duration `toml:"initial"`
	SeedInitial time.Duration `toml:"seed_initial"`
	Min         time.Duration `toml:"min"`
	Max         time.Duration `toml:"max"`
	IncRate     float64       `toml:"inc_rate"`
	DecRate     float64       `toml:"dec_rate"`
	Retry       time.Duration `toml:"retry"`
	Patterns    []Pattern     `toml:"patterns"`
}

// Pattern gives the URLs that match a regular expression an interval of their
// own.
type Pattern struct {
	Match    string        `toml:"match"`
	Interval time.Duration `toml:"interval"`
	Fixed    bool          `toml:"fixed"`
}

// Storage says how the crawl is kept.
type Storage struct {
	Compression  string `toml:"compression"`
	KeepVersions int    `toml:"keep_versions"`
}

// Host overrides settings for one host. Nil and empty fields override nothing.
type Host struct {
	Delay       *time.Duration    `toml:"delay"`
	PerQueue    *int              `toml:"per_queue"`
	Headers     map[string]string `toml:"headers"`
	Encoding    string            `toml:"encoding"`
	InsecureTLS bool              `toml:"insecure_tls"`
}
