// Package conf holds Trawl's typed settings and the commented default files,
// which are also the reference for every key.
//
// A new key takes a field here and a line in trawl.toml. The field's tags say
// what it accepts:
//
//	min, max  bounds, written as a user writes the value
//	oneof     the words allowed
//	none      what the word "none" stands for
//	is        size, regexp, regexp-or-empty, encoding, token, url, host, selector, headers, fields,
//	          private or secret; or pluggable, if "plugin:NAME" is a word too
//	required  must be set in each [[table]] of a list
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
	Auth     Auth     `toml:"auth"`
	Render   Render   `toml:"render"`
	Robots   Robots   `toml:"robots"`
	Sitemaps Sitemaps `toml:"sitemaps"`
	Parse    Parse    `toml:"parse"`
	Content  Content  `toml:"content"`
	Topic    Topic    `toml:"topic"`
	Schedule Schedule `toml:"schedule"`
	Plugins  Plugins  `toml:"plugins"`
	Storage  Storage  `toml:"storage"`
	// Hosts holds the [hosts."example.com"] tables, by lower-case ASCII name.
	Hosts map[string]Host `toml:"hosts"`

	// URLFilter and URLNormalize are regex-urlfilter.txt and
	// regex-normalize.xml: the user's, or else the defaults.
	URLFilter    File `toml:"-"`
	URLNormalize File `toml:"-"`
	// Own is the user's trawl.toml, or zero if there is none. Its [records] and
	// [[follow]] blocks are not settings: whoever applies them reads and checks them.
	Own File `toml:"-"`
	// Dir is the conf folder, or "" if there is none.
	Dir string `toml:"-"`
}

// File is a rule file as it was saved.
type File struct {
	Name string
	Text []byte
}

// Agent is how the crawler names itself.
type Agent struct {
	Name    string `toml:"name" is:"token"`
	Contact string `toml:"contact"`
}

// Scope says which discovered URLs belong to the crawl.
type Scope struct {
	Mode string `toml:"mode" oneof:"host domain prefix any"`
	// MaxDepth is negative for no limit.
	MaxDepth int `toml:"max_depth" min:"0" none:"-1"`
}

// Filter adjusts the URL filter.
type Filter struct {
	Assets bool `toml:"assets"`
}

// Traps configures the guards against endless URL spaces.
type Traps struct {
	Enabled        bool     `toml:"enabled"`
	MaxURLLength   int      `toml:"max_url_length" min:"0"`
	MaxRepeats     int      `toml:"max_repeats" min:"0"`
	MaxQueryParams int      `toml:"max_query_params" min:"0"`
	SessionParams  []string `toml:"session_params"`
	Allow          []string `toml:"allow" is:"regexp"`
}

// Generate says what goes into a segment.
type Generate struct {
	Order string `toml:"order" oneof:"score breadth depth topic freshness rank"`
	// MaxPerHost is 0 for no limit.
	MaxPerHost int `toml:"max_per_host" min:"1" none:"0"`
	// NewShare is the part of --top-n that the order "freshness" keeps for new URLs.
	NewShare float64 `toml:"new_share" min:"0" max:"1"`
	// Lean holds back the URL patterns that prove worthless, apart from the URLs that
	// match LeanExempt, unless that is empty.
	Lean       bool   `toml:"lean"`
	LeanExempt string `toml:"lean_exempt" is:"regexp-or-empty"`
}

// Queue says how URLs are spread over fetch queues.
type Queue struct {
	Policy string `toml:"policy" oneof:"host domain surt ip bucket elfhash" is:"pluggable"`
	Count  int    `toml:"count" min:"1" max:"1000000"`
}

// Fetch holds the pace and the limits of fetching.
type Fetch struct {
	Threads  int           `toml:"threads" min:"1" max:"100000"`
	PerQueue int           `toml:"per_queue" min:"1" max:"100000"`
	Delay    time.Duration `toml:"delay"`
	MaxDelay time.Duration `toml:"max_delay"`
	MaxWait  time.Duration `toml:"max_wait"`
	Timeout  time.Duration `toml:"timeout" min:"1ms"`
	MaxBytes int64         `toml:"max_bytes" is:"size" min:"1B" max:"1GiB"`
	// TimeLimit is 0 for no limit.
	TimeLimit    time.Duration `toml:"time_limit" min:"1ms" none:"0"`
	Checkpoint   time.Duration `toml:"checkpoint" min:"1ms"`
	Retries      int           `toml:"retries" min:"0" max:"20"`
	Backoff      time.Duration `toml:"backoff"`
	MaxRedirects int           `toml:"max_redirects" min:"0" max:"100"`
	AllowPrivate bool          `toml:"allow_private"`
}

// Robots says whether robots.txt binds the crawl.
type Robots struct {
	Obey bool `toml:"obey"`
}

// Sitemaps configures discovery through sitemaps.
type Sitemaps struct {
	Follow   bool  `toml:"follow"`
	MaxBytes int64 `toml:"max_bytes" is:"size" min:"1B" max:"1GiB"`
}

// Parse holds the limits of parsing.
type Parse struct {
	MaxLinks int `toml:"max_links" min:"1"`
}

// Topic says what a topical crawl is about.
type Topic struct {
	Keywords  []string `toml:"keywords"`
	Examples  []string `toml:"examples"`
	Threshold float64  `toml:"threshold" min:"0" max:"1"`
	Tunnel    int      `toml:"tunnel" min:"0" max:"100"`
}

// Plugins configures the plugins that need no compiler.
type Plugins struct {
	MaxSteps int       `toml:"max_steps" min:"1"`
	Parsers  []Command `toml:"parsers"`
}

// Command is an external program that parses some types of document.
type Command struct {
	Name  string   `toml:"name" is:"token" required:"true"`
	Types []string `toml:"types" required:"true"`
	Run   []string `toml:"run" required:"true"`
	// Output is empty for text, and Timeout 0 for 30 seconds.
	Output  string        `toml:"output" oneof:"text html"`
	Timeout time.Duration `toml:"timeout" min:"1ms"`
}

// Schedule says when a page is fetched again.
type Schedule struct {
	Kind        string        `toml:"kind" oneof:"ratio fixed" is:"pluggable"`
	Initial     time.Duration `toml:"initial" min:"1s"`
	SeedInitial time.Duration `toml:"seed_initial" min:"1s"`
	Min         time.Duration `toml:"min" min:"1s"`
	Max         time.Duration `toml:"max" min:"1s"`
	IncRate     float64       `toml:"inc_rate" min:"0" max:"10"`
	DecRate     float64       `toml:"dec_rate" min:"0" max:"1"`
	Retry       time.Duration `toml:"retry" min:"1s"`
	Patterns    []Pattern     `toml:"patterns"`
	Outage      time.Duration `toml:"outage"`
	SeedMax     time.Duration `toml:"seed_max" min:"1s"`
	Compare     string        `toml:"compare" oneof:"main text"`
}

// Pattern gives the URLs that match a regular expression an interval of their
// own.
type Pattern struct {
	Match    string        `toml:"match" is:"regexp" required:"true"`
	Interval time.Duration `toml:"interval" min:"1s" required:"true"`
	Fixed    bool          `toml:"fixed"`
}

// Storage says how the crawl is kept.
type Storage struct {
	Compression  string `toml:"compression" oneof:"zstd snappy"`
	KeepVersions int    `toml:"keep_versions" min:"2"`
}

// Host overrides settings for one host. Nil and empty fields override nothing.
type Host struct {
	Delay       *time.Duration    `toml:"delay"`
	PerQueue    *int              `toml:"per_queue" min:"1" max:"100000"`
	Headers     map[string]string `toml:"headers" is:"headers"`
	Encoding    string            `toml:"encoding" is:"encoding"`
	InsecureTLS bool              `toml:"insecure_tls"`
	// IgnoreNofollow has the links on the host's pages followed, whatever the pages say.
	IgnoreNofollow bool `toml:"ignore_nofollow"`
	// Proxy is a URL, or "none" for no proxy whatever the environment says. It may hold references, as Password may.
	Proxy string `toml:"proxy" is:"proxy"`

	// User, Password, Token and the values of Headers and LoginFields may hold
	// ${env:NAME} and ${file:PATH}, which are left as written.
	Login         string            `toml:"login" oneof:"basic bearer form browser json"`
	User          string            `toml:"user" is:"private"`
	Password      string            `toml:"password" is:"secret"`
	Token         string            `toml:"token" is:"secret"`
	LoginURL      string            `toml:"login_url" is:"url"`
	LoginForm     string            `toml:"login_form"`
	UserField     string            `toml:"user_field"`
	PasswordField string            `toml:"password_field"`
	LoginButton   string            `toml:"login_button"`
	LoginFields   map[string]string `toml:"login_fields" is:"fields"`
	LoginHosts    []string          `toml:"login_hosts"`
	LoginBody     string            `toml:"login_body" is:"private"`
	TokenPath     string            `toml:"token_path"`
	TokenHeader   string            `toml:"token_header"`
	LoggedIn      string            `toml:"logged_in"`
	LoggedOut     string            `toml:"logged_out"`
	AllowHTTP     bool              `toml:"allow_http"`
}
