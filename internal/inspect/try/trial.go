// Package try fetches and parses one page as a crawl would, and stores nothing.
package try

import (
	"context"
	"strings"
	"sync"

	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/crawldir/scope"
	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/fetch"
	"example.com/trawl/internal/stage/parse/preview"
	"example.com/trawl/internal/text/textrange"
	"example.com/trawl/internal/url/seeds"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/segments"
)

// Options says what to try.
type Options struct {
	stage.Env
	URL string
	// Dir is the crawl folder whose cookies are used, if it has any.
	Dir string
	// All prints every link and the whole text.
	All bool
	// CSS or XPath is a selector whose matches are shown.
	CSS, XPath string
}

// Trial is what a crawl would make of a URL as its seed.
type Trial struct {
	URL      string            `json:"url"`
	Rewrites []explain.Rewrite `json:"rewrites"`
	// Rejected and Rule say why the URL rules keep it from being fetched.
	Rejected string `json:"rejected,omitempty"`
	Rule     string `json:"rule,omitempty"`
	// Fetches has the URL's outcome, then that of each redirect hop.
	Fetches []explain.Fetch `json:"fetches"`

	// Page is nil unless the last fetch gave one.
	Page        *explain.Page `json:"page,omitempty"`
	ContentType string        `json:"content_type,omitempty"`
	Bytes       int           `json:"bytes"`
	Truncated   bool          `json:"truncated"`
	Text        string        `json:"text"`
	MainText    string        `json:"main_text"`
	// IncludeMissed says that content.rules has selectors to include, and none matched.
	IncludeMissed bool   `json:"include_missed,omitempty"`
	Links         []Link `json:"links"`
	// Records is what the [records] blocks of trawl.toml make of the page.
	Records preview.Tables `json:"records,omitempty"`
	// Selection is nil without a selector.
	Selection *Selection `json:"selection,omitempty"`

	all  bool
	main textrange.Set
}

// Link is a distinct link of the page.
type Link struct {
	URL    string `json:"url"`
	Anchor string `json:"anchor,omitempty"`
	// Dropped is empty for a link that a crawl would follow.
	Dropped explain.Reason `json:"dropped,omitempty"`
	Rule    string         `json:"rule,omitempty"`
}

// runner is a trial under way.
type runner struct {
	Options
	session *fetch.Session
	trial   Trial
	hosts   map[string]hosts.State
	asked   map[string]bool
	content *segments.Content
	mu      sync.Mutex
}

// Run tries a URL. It obeys robots.txt and the address guard as fetch does.
func Run(ctx context.Context, opts Options) (Trial, error) {
	seed, err := seeds.FromArg(opts.URL, opts.Plugins.Schemes()...)
	if err != nil {
		return Trial{}, err
	}
	selector, err := opts.selector()
	if err != nil {
		return Trial{}, err
	}
	session, err := fetch.NewSession(opts.Env)
	if err != nil {
		return Trial{}, err
	}
	defer session.Close()
	if err := session.Logins.Borrow(opts.Dir); err != nil {
		return Trial{}, err
	}
	seed.URL = session.Tools.Rules.WithView(seed.URL, seed.View)
	verdict := session.Tools.Rules.Check(seed.URL)
	r := &runner{Options: opts, session: session, hosts: map[string]hosts.State{}, asked: map[string]bool{}, trial: Trial{
		URL: verdict.URL, Rewrites: explain.Rewrites(session.Tools.Rules, opts.URL, seed.URL),
		Rejected: verdict.Rejected, Rule: verdict.Why, Fetches: []explain.Fetch{}, Links: []Link{}, all: opts.All,
	}}
	if verdict.Rejected != "" {
		return r.trial, nil
	}
	for _, state := range hosts.Seeds(urlkey.Origin(verdict.URL)) {
		r.hosts[state.Origin] = state
	}
	// The fetcher leaves a redirect to another host for the next round.
	for url := verdict.URL; url != "" && len(r.trial.Fetches) <= opts.Settings.Fetch.MaxRedirects && r.claim(url); url = r.onward() {
		if err := r.round(ctx, url); err != nil {
			return r.trial, err
		}
	}
	if r.content != nil {
		r.parse(ctx)
	}
	if r.content != nil && selector != nil {
		page := session.Tools.Source(r.content)
		r.trial.Selection = &Selection{Matches: selector.Matches(page), Why: selector.Explain(page)}
	}
	return r.trial, ctx.Err()
}

func (r *runner) claim(url string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := r.asked[url]
	r.asked[url] = true
	return !taken
}

// onward returns the target of a redirect that is still to be followed, or "".
func (r *runner) onward() string {
	if n := len(r.trial.Fetches); n > 0 && r.trial.Fetches[n-1].Error == "" {
		return r.trial.Fetches[n-1].Location
	}
	return ""
}

func (r *runner) round(ctx context.Context, url string) error {
	job := r.session.Job(r.Env)
	job.Claim, job.Emit = r.claim, r.take
	job.List = func(yield func(segments.Entry) bool) error {
		yield(segments.Entry{URL: url, Score: 1})
		return nil
	}
	job.Hosts = &hosts.Book{}
	for _, state := range r.hosts {
		if err := job.Hosts.Add(state); err != nil {
			return err
		}
	}
	result, err := polite.New(job).Run(ctx)
	for _, state := range result.Hosts {
		r.hosts[state.Origin] = state
	}
	return err
}

func (r *runner) take(v polite.Visit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range v.Rows {
		r.trial.Fetches = append(r.trial.Fetches, explain.FetchOf("", &v.Rows[i]))
		if v.Rows[i].Outcome == segments.Success {
			r.content = new(fetch.Content(&v.Rows[i], v.Body))
			r.content.Body = append([]byte{}, v.Body.Body...)
		}
	}
	if v.Body != nil {
		v.Body.Release()
	}
}

func (r *runner) parse(ctx context.Context) {
	parser := r.session.Tools.NewParser()
	defer parser.Close()
	page, t := parser.Parse(ctx, r.content), &r.trial
	t.Page, t.Text = explain.PageOf(&page.Data), page.Text
	t.main = page.Main
	t.MainText = page.Main.Of(page.Text)
	t.IncludeMissed = page.IncludeMissed
	t.Records.Add(page.Records)
	t.ContentType = r.content.ContentType
	t.Bytes = len(r.content.Body)
	t.Truncated = r.content.Truncated
	for _, l := range page.Links {
		link := Link{URL: l.To, Anchor: l.Anchor, Dropped: explain.Reason(l.Rejected), Rule: l.Rule}
		switch refusal := r.session.Logins.Refuses(l.To); {
		case l.Rejected != "":
		case refusal != nil && refusal.Kind == httpclient.Logout:
			link.Dropped, link.Rule = explain.Filter, refusal.Error()
		case !r.inScope(l):
			link.Dropped, link.Rule = explain.Scope, "scope.mode is "+r.Settings.Scope.Mode
		case r.Settings.Scope.MaxDepth == 0:
			link.Dropped, link.Rule = explain.MaxDepth, "scope.max_depth is 0"
		}
		t.Links = append(t.Links, link)
	}
}

// inScope applies the scope that the seed and its redirects would bring.
func (r *runner) inScope(l segments.Outlink) bool {
	mode := r.Settings.Scope.Mode
	if mode == scope.Prefix && l.Kind == "sitemap" {
		mode = scope.Host // a sitemap speaks for its whole host
	}
	for _, f := range r.trial.Fetches {
		if strings.HasPrefix(scope.Pattern(mode, l.To), scope.Pattern(mode, f.URL)) {
			return true
		}
	}
	return false
}
