package explain

import (
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/segments"
)

// Story is all that a crawl can say of a URL.
type Story struct {
	// URL is the spelling that the crawl uses, or the text given if that is no
	// http or https URL. Rewrites are the steps of normalising that text.
	URL      string    `json:"url"`
	Rewrites []Rewrite `json:"rewrites"`
	At       time.Time `json:"at"`
	// Known says that the crawl has the URL, or has met it.
	Known   bool    `json:"known"`
	Verdict Verdict `json:"verdict"`
	// Checks is what would happen to it now.
	Checks Checks `json:"checks"`

	// Record is nil for a URL that is not in the CrawlDB.
	Record *Record `json:"record,omitempty"`
	// Interval says why the record's interval is what it is.
	Interval string `json:"interval_why,omitempty"`
	Page     *Page  `json:"page,omitempty"`
	// Worth is nil unless a lean round has learnt something of the URL.
	Worth *Worth `json:"worth,omitempty"`
	// Outage is nil unless answers of the URL's site are being held back.
	Outage *Outage `json:"outage,omitempty"`
	// Fetches are the latest first.
	Fetches []Fetch `json:"fetches"`
	Inlinks Inlinks `json:"inlinks"`
	// Listed is the unfinished segment that holds the URL, if any.
	Listed string `json:"listed_in,omitempty"`
	// Similar are stored URLs that differ from it in scheme, www. or final slash.
	Similar []string `json:"similar,omitempty"`
	// Damage names what is left out because it cannot be opened: segments, or the LinkDB.
	Damage status.Damage `json:"damage,omitempty"`
	// Unsearched counts the segments that a quick search left out.
	Unsearched int `json:"unsearched_segments"`

	all bool
}

// Rewrite is a step that changed the URL, and its result.
type Rewrite struct {
	Rule string `json:"rule"`
	URL  string `json:"url"`
}

// Verdict is where the URL stands, and what would move it on.
type Verdict struct {
	Reason Reason `json:"reason"`
	Why    string `json:"why"`
	// Remedies are alternatives.
	Remedies []string `json:"remedies,omitempty"`
}

func verdict(reason Reason, why string, remedies ...string) Verdict {
	return Verdict{reason, why, remedies}
}

// Reason names where a URL stands.
type Reason string

// The reasons for a URL that is not in the CrawlDB. Filter and Trap also hold
// back one that is.
const (
	Invalid     Reason = "invalid"
	Scheme      Reason = "scheme"
	Filter      Reason = "filter"
	Trap        Reason = "trap"
	NoFollow    Reason = "nofollow"
	MaxLinks    Reason = "max_links"
	Scope       Reason = "scope"
	MaxDepth    Reason = "max_depth"
	SitemapsOff Reason = "sitemaps_off"
	NotAdded    Reason = "not_added"
	Removed     Reason = "removed"
	Unlinked    Reason = "unlinked"
)

// The reasons for a URL that is in the CrawlDB, or on its way there.
const (
	Unfinished   Reason = "unfinished_segment"
	Due          Reason = "due"
	TopN         Reason = "top_n"
	MaxPerHost   Reason = "max_per_host"
	Lean         Reason = "lean"
	TimeLimit    Reason = "time_limit"
	Robots       Reason = "robots"
	AddressGuard Reason = "address_guard"
	Deferred     Reason = "deferred"
	Failed       Reason = "failed"
	Redirect     Reason = "redirect"
	Gone         Reason = "gone"
	Duplicate    Reason = "duplicate"
	Fetched      Reason = "fetched"
)

// Checks is what the present rules, the stored scope and the stored robots.txt
// make of a URL.
type Checks struct {
	// Rejected is invalid, scheme, filter or trap, and Rule says why.
	Rejected string `json:"rejected,omitempty"`
	Rule     string `json:"rule,omitempty"`
	InScope  bool   `json:"in_scope"`
	// Robots is nil if the site's robots.txt has not been read.
	Robots *RobotsCheck `json:"robots,omitempty"`
}

// RobotsCheck is what a robots.txt said when it was last read.
type RobotsCheck struct {
	ReadAt  time.Time `json:"read_at"`
	Allowed bool      `json:"allowed"`
	Line    int       `json:"line,omitempty"`
	Rule    string    `json:"rule,omitempty"`
}

// Record is a row of the CrawlDB, under its columns' names.
type Record struct {
	URL         string            `json:"url"`
	Status      crawldb.Status    `json:"status"`
	Depth       int               `json:"depth"`
	Score       float64           `json:"score"`
	NextFetch   time.Time         `json:"next_fetch,omitzero"`
	LastFetch   time.Time         `json:"last_fetch,omitzero"`
	LastChange  time.Time         `json:"last_change,omitzero"`
	LastTry     time.Time         `json:"last_try,omitzero"`
	IntervalS   int64             `json:"interval_s,omitempty"`
	Retries     int               `json:"retries"`
	HTTPStatus  int               `json:"http_status,omitempty"`
	Error       string            `json:"error,omitempty"`
	Location    string            `json:"location,omitempty"`
	DuplicateOf string            `json:"duplicate_of,omitempty"`
	Signature   string            `json:"signature,omitempty"`
	Via         string            `json:"via,omitempty"`
	Segment     string            `json:"segment,omitempty"`
	Fetches     int               `json:"fetches"`
	Changes     int               `json:"changes"`
	Scope       string            `json:"scope,omitempty"`
	MaxDepth    *int              `json:"max_depth,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty"`
	Truncated   bool              `json:"truncated"`
	Note        string            `json:"note,omitempty"`

	MainSignature string `json:"main_signature,omitempty"`
	NoIndex       bool   `json:"noindex,omitempty"`
	Forbidden     int    `json:"forbidden,omitempty"`
	Unlisted      bool   `json:"unlisted,omitempty"`
}

// RecordOf returns a record as it is reported.
func RecordOf(r *crawldb.Record) *Record {
	return &Record{
		URL: r.URL, Status: r.Status, Depth: r.Depth, Score: r.Score,
		NextFetch: r.NextFetch, LastFetch: r.LastFetch, LastChange: r.LastChange, LastTry: r.LastTry,
		IntervalS: int64(r.Interval / time.Second), Retries: r.Retries, HTTPStatus: r.HTTPStatus, Error: r.Error,
		Location: r.Location, DuplicateOf: r.DuplicateOf, Signature: r.Signature, Via: r.Via, Segment: r.Segment,
		Fetches: r.Fetches, Changes: r.Changes, Scope: r.Scope, MaxDepth: r.MaxDepth, Metadata: r.Metadata,
		Truncated: r.Truncated, Note: r.Note,
		MainSignature: r.MainSignature, NoIndex: r.NoIndex, Forbidden: r.Forbidden, Unlisted: r.Unlisted,
	}
}

// Fetch is a row of crawl_fetch.
type Fetch struct {
	URL            string           `json:"url"`
	Segment        string           `json:"segment,omitempty"`
	Outcome        segments.Outcome `json:"outcome"`
	HTTPStatus     int              `json:"http_status,omitempty"`
	FetchedAt      time.Time        `json:"fetched_at"`
	ElapsedMS      int64            `json:"elapsed_ms"`
	Location       string           `json:"location,omitempty"`
	Error          string           `json:"error,omitempty"`
	RedirectedFrom string           `json:"redirected_from,omitempty"`
	LinkedFrom     string           `json:"linked_from,omitempty"`
	Truncated      bool             `json:"truncated,omitempty"`
	Note           string           `json:"note,omitempty"`
}

// FetchOf returns a segment's row as it is reported.
func FetchOf(segment string, f *segments.Fetch) Fetch {
	return Fetch{
		URL: f.URL, Segment: segment, Outcome: f.Outcome, HTTPStatus: f.HTTPStatus, FetchedAt: f.FetchedAt.UTC(),
		ElapsedMS: f.Elapsed.Milliseconds(), Location: f.Location, Error: f.Error, RedirectedFrom: f.RedirectedFrom, LinkedFrom: f.LinkedFrom,
		Truncated: f.Truncated, Note: f.Note,
	}
}

// Page is a row of parse_data.
type Page struct {
	Kind        string            `json:"kind"`
	Title       string            `json:"title,omitempty"`
	Headline    string            `json:"headline,omitempty"`
	Author      string            `json:"author,omitempty"`
	Charset     string            `json:"charset,omitempty"`
	Lang        string            `json:"lang,omitempty"`
	Published   time.Time         `json:"published,omitzero"`
	Canonical   string            `json:"canonical,omitempty"`
	NoIndex     bool              `json:"noindex"`
	Links       int               `json:"links"`
	UnreadLinks int               `json:"unread_links"`
	Error       string            `json:"error,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty"`
}

// PageOf returns a parsed page as it is reported, or nil for none.
func PageOf(d *segments.ParseData) *Page {
	if d == nil {
		return nil
	}
	return &Page{
		Kind: d.Kind, Title: d.Title, Charset: d.Charset, Lang: d.Lang, Published: d.Published, Canonical: d.Canonical,
		NoIndex: d.NoIndex, Links: d.Links, UnreadLinks: d.UnreadLinks, Error: d.Error, Metadata: d.Metadata,
		Headline: d.Headline, Author: d.Author,
	}
}

// Inlinks is who links to a URL in the latest version of their page, each source once.
type Inlinks struct {
	Links []Inlink `json:"links"`
	// More says that the search stopped with others left.
	More bool `json:"more"`
	// Redirects are the URLs that lead to it, the nearest first. MoreRedirects says that there may be others.
	Redirects     []string `json:"redirects,omitempty"`
	MoreRedirects bool     `json:"more_redirects,omitempty"`
}

// Inlink is a link to the URL, or a redirect.
type Inlink struct {
	From   string `json:"from_url"`
	Anchor string `json:"anchor,omitempty"`
	// Through is the URL that the page links to, if that is one of the Redirects.
	Through string `json:"through,omitempty"`
	// Kind is redirect, sitemap, feed or asset, or empty for a link to a page.
	Kind string `json:"kind,omitempty"`
	// Segment is empty for a link that the LinkDB or a robots.txt holds.
	Segment string `json:"segment,omitempty"`
	// Rejected and Rule are as in outlinks. Rejected may also be max_links.
	Rejected string `json:"rejected,omitempty"`
	Rule     string `json:"rule,omitempty"`

	depth int
}
