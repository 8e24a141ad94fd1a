// Package segments defines the tables of a segment, the files that one round
// of a crawl leaves behind, and reads them.
//
// In every row type, an empty string, a zero time and a zero status code stand
// for NULL. Fields are only ever added.
package segments

import (
	"strings"
	"time"

	"example.com/trawl/internal/text/textrange"
)

// Outcome is what came of trying a URL.
type Outcome string

// The values of the outcome column.
const (
	Success     Outcome = "success"
	NotModified Outcome = "notmodified"
	RedirTemp   Outcome = "redir_temp"
	RedirPerm   Outcome = "redir_perm"
	Gone        Outcome = "gone"
	Denied      Outcome = "denied"
	Failed      Outcome = "failed"
	Deferred    Outcome = "deferred"
)

// Entry is a row of crawl_generate: a URL to fetch.
type Entry struct {
	URL       string
	Partition int
	// Depth is the number of links from a seed.
	Depth int
	// Score is what the page has to give to its links: its score before its
	// first fetch, and 0 afterwards.
	Score float64
	// ETag and LastModified are the validators to send.
	ETag         string
	LastModified string
	// Priority and Detour are as in the CrawlDB.
	Priority *float64
	Detour   int
	// Signature is that of the stored page, or empty if there is none.
	// Truncated says that this copy is not whole, and HasText that it is not blank.
	Signature string
	Truncated bool
	HasText   bool
	// Held says that its latest answer was disregarded, as its site seemed to
	// have an outage.
	Held bool
	// Kind is sitemap or feed, or empty for any other document.
	Kind string
	// Unlisted says that it has dropped out of a sitemap since it last answered.
	Unlisted bool
}

// Fetch is a row of crawl_fetch: the outcome for a URL.
type Fetch struct {
	URL        string
	Outcome    Outcome
	HTTPStatus int
	FetchedAt  time.Time
	Elapsed    time.Duration
	// Location is a redirect's target, normalised.
	Location string
	// Error starts with a short reason, then ": " and any detail.
	Error   string
	Headers map[string]string
	// NotBefore is when a host that asked us to wait may be asked again.
	NotBefore time.Time
	// RedirectedFrom is set for a URL that is not on the fetch list: it is the
	// listed URL whose redirects led here.
	RedirectedFrom string
	// Depth and Score are those of the listed URL.
	Depth int
	Score float64
	// Truncated says that only the start of the body came. That is a Success if
	// the size limit cut it, and Failed otherwise.
	Truncated bool
	// Note says what was odd about the body.
	Note string
	// LinkedFrom is set for a new URL that is not on the fetch list, and was fetched in
	// the round that found it: it is a page that links to it. The URL counts as listed
	// for RedirectedFrom, Depth and Score.
	LinkedFrom string
}

// IsForbidden reports whether the site refused the URL, by a 401, a 403 or its
// robots.txt. A bot challenge is not such a refusal, whatever its status.
func (f *Fetch) IsForbidden() bool {
	if f.Outcome == Denied {
		return strings.HasPrefix(f.Error, "robots.txt")
	}
	const unauthorized, forbidden = 401, 403
	isRefusal := f.HTTPStatus == unauthorized || f.HTTPStatus == forbidden
	return f.Outcome == Failed && isRefusal && strings.HasPrefix(f.Error, "status: ")
}

// Content is a row of content: the body of a 2xx page.
type Content struct {
	URL         string
	Segment     string
	FetchedAt   time.Time
	ContentType string
	Body        []byte
	Truncated   bool
	// Hints holds the response headers, besides Content-Type, that bear on
	// parsing. With Depth and Score, it lets a row be parsed on its own.
	Hints map[string]string
	Depth int
	Score float64
	// Requested is the link that was followed, if a redirect or a harvest's
	// record led here.
	Requested string
	// Keyword and Page, from 1, are those of a harvest's result page.
	Keyword string
	Page    int
	// NoRecords marks a page from which a harvest took no records, because it
	// repeats an earlier page or is not the kind of page that the job expects.
	NoRecords bool
	// Variables has the values of a harvest's variables for a result page.
	Variables map[string]string
	// SavedAs is the path of a file that a harvest has downloaded. Body is then empty.
	SavedAs string
}

// ParseData is a row of parse_data: what is known of a parsed page.
type ParseData struct {
	URL       string
	Segment   string
	FetchedAt time.Time
	// Kind is html, text, sitemap, feed, json, xml, pdf or other.
	Kind           string
	Title          string
	Charset        string
	CharsetGuessed bool
	Lang           string
	Published      time.Time
	Canonical      string
	Signature      string
	// Relevance is nil unless the crawl has a topic.
	Relevance *float64
	Error     string
	NoIndex   bool
	// Links counts the page's distinct links that passed the filters.
	Links    int
	Metadata map[string]string
	// UnreadLinks counts the links past parse.max_links, which are in no table.
	UnreadLinks int
	// OffTopic counts the off-topic pages in a row that end with this one. It is
	// 0 for a page on the topic.
	OffTopic int
	// Headline is the page's own title, without the site's name.
	Headline string
	Author   string
	// MainSignature changes when the main content does. It is empty for a page
	// that was parsed before Trawl looked for main content.
	MainSignature string
	// HasMainText says that the main content has some text.
	HasMainText bool
	// MarkupSignature also changes with the main content's layout, the page's
	// images, and fields such as Title. It is empty if it is not known.
	MarkupSignature string
}

// ParseText is a row of parse_text: a page's visible text.
type ParseText struct {
	URL       string
	Segment   string
	FetchedAt time.Time
	Text      string
	// MainRanges says where MainText lies in Text.
	MainRanges textrange.Set
}

// MainText returns the page's main content: its text without menus, sidebars
// and the like. It is all of Text if the page has no MainSignature.
func (t *ParseText) MainText() string { return t.MainRanges.Of(t.Text) }

// Outlink is a row of outlinks: a distinct link of a page.
type Outlink struct {
	From    string
	To      string
	Anchor  string
	Segment string
	// Rejected is invalid, scheme, filter, trap or nofollow, or empty if the
	// link passed. Rule is the filter line, trap guard, setting or form of
	// nofollow that rejected it.
	Rejected string
	Rule     string
	// Kind is sitemap, feed or asset, or empty for a page.
	Kind string
	// Depth and Score are what the link gives to its target.
	Depth int
	Score float64
	// Modified and ChangeFreq are the hints of a sitemap or a feed.
	Modified   time.Time
	ChangeFreq time.Duration
	// Priority is nil unless the crawl has a topic. Detour counts the off-topic
	// pages in a row that lead to the target this way.
	Priority *float64
	Detour   int
}
