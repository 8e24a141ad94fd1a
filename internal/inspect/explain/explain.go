// Package explain tells the story of one URL, stored or not.
//
// A stored URL's record answers most questions, so its segments are searched
// only within a budget. For any other URL the segments are the only evidence,
// and all are searched.
package explain

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/lookup"
	"example.com/trawl/internal/crawldir/scope"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/crawldir/worth"
	"example.com/trawl/internal/net/robots"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/seeds"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlnorm"
	"example.com/trawl/internal/url/urlrules"
)

// Options says what to explain.
type Options struct {
	stage.Env
	Dir crawldir.Folder
	URL string
	// All searches every segment, and lists every fetch and link that was found.
	All bool
}

// teller gathers a Story from one version of the CrawlDB.
type teller struct {
	Options
	rules   *urlrules.Rules
	crawlDB *versioned.Snapshot
	scope   *scope.Checker
	catalog *segdir.Catalog
	// segments are the latest first.
	segments []string
	// budget and extraBudget share their list of skipped segments.
	budget, extraBudget budget
	// linkDB is empty if there is none. sources finds the records of the pages that link.
	linkDB  *versioned.Snapshot
	sources *versioned.Index[crawldb.Record]

	story  Story
	record *crawldb.Record
	ruling worth.Ruling
	linked map[string]bool
	// candidates are links that may be in an earlier version of their page, and dropped counts those that were.
	candidates []Inlink
	dropped    int
	// wentWithSource says that a link to it passed, on a page that has left the CrawlDB.
	wentWithSource bool
	// removed is when updatedb took the page out of the CrawlDB.
	removed time.Time
	// cutPages counts the pages with unread links whose content is gone.
	cutPages int
}

// Tell returns the story of a URL. It takes no lock and asks no server.
func Tell(ctx context.Context, opts Options) (Story, error) {
	r, err := opts.Rules(stage.RuleFlags{})
	if err != nil {
		return Story{}, err
	}
	return lookup.Steady(ctx, func() (Story, error) {
		t := &teller{Options: opts, rules: r, linked: map[string]bool{}, story: Story{
			At: opts.Now().UTC(), Rewrites: []Rewrite{}, Fetches: []Fetch{}, Inlinks: Inlinks{Links: []Inlink{}}, all: opts.All,
		}}
		err := t.tell(ctx)
		return t.story, err
	})
}

func (t *teller) tell(ctx context.Context) (err error) {
	// The segments are listed before the CrawlDB is opened, so that one which is merged
	// in between is not taken for unfinished.
	t.catalog = segdir.NewCatalog(t.Store, t.Dir.Segments())
	if t.segments, err = t.catalog.Names(); err != nil {
		return err
	}
	slices.Reverse(t.segments)
	if t.crawlDB, err = t.Dir.Open(t.Store); err != nil {
		return err
	}
	if t.scope, err = scope.NewChecker(t.Store, t.crawlDB.Tables[dbtables.Scope().Folder]); err != nil {
		return err
	}
	if err := t.identify(); err != nil {
		return err
	}
	if err := t.openLinks(); err != nil {
		return err
	}
	skipped := map[string]bool{}
	t.budget = budget{left: quickSearch, unlimited: t.All || t.record == nil, skipped: skipped}
	t.extraBudget = budget{left: extraSearch, unlimited: t.All, skipped: skipped}
	search := t.searchStored
	if t.record == nil {
		search = t.searchUnstored
	}
	if err := search(ctx); err != nil {
		return err
	}
	if err := t.judge(); err != nil {
		return err
	}
	err = t.findLinksThroughRedirects(ctx)
	t.story.Unsearched = len(skipped)
	return err
}

// judge gives the verdict, from the links that lead straight to the URL.
func (t *teller) judge() (err error) {
	s := &t.story
	s.Known = t.record != nil || len(s.Fetches)+len(s.Inlinks.Links)+t.dropped > 0 || !t.removed.IsZero()
	if t.record == nil {
		s.Verdict, err = t.whyAbsent()
		if t.isForbidden() {
			s.Verdict.Why += "; besides, " + t.robotsForbids()
		}
		return err
	}
	s.Record, s.Interval = RecordOf(t.record), whyInterval(t.record, t.Settings.Schedule)
	if err := t.readWorth(); err != nil {
		return err
	}
	s.Verdict, err = t.whereItStands()
	s.Verdict = t.withCutCopy(s.Verdict)
	return err
}

// Normal returns the normal form of a URL as a person types it. An error is
// urlnorm.ErrScheme or urlnorm.ErrInvalid.
func Normal(text string, schemes urlnorm.Schemes) (string, error) {
	if seed, err := seeds.FromArg(text, schemes...); err == nil {
		return seed.URL, nil
	}
	return schemes.Parse(text)
}

// Rewrites lists the steps from a URL as it was typed, through its normal form,
// to what the rules make of it.
func Rewrites(r *urlrules.Rules, typed, normal string) []Rewrite {
	steps := []Rewrite{}
	if normal != typed {
		steps = append(steps, Rewrite{"normal form", normal})
	}
	for _, step := range r.Rewrites(normal) {
		steps = append(steps, Rewrite(step))
	}
	return steps
}

// withView adds the view that was typed, if the crawl holds it or would render it.
func (t *teller) withView(normal string) (string, error) {
	view := urlnorm.View(t.URL)
	if view == "" {
		return normal, nil
	}
	record, err := lookup.Get(t.Store, t.crawlDB, dbtables.URLs(), t.rules.Check(normal+view).URL)
	if record != nil {
		return normal + view, nil
	}
	return t.rules.WithView(normal, view), err
}

// identify finds the URL's spelling, its record and what the rules make of it.
func (t *teller) identify() error {
	s := &t.story
	normal, err := Normal(t.URL, t.rules.Schemes)
	if err != nil {
		s.URL, s.Checks = strings.TrimSpace(t.URL), Checks{Rejected: string(Invalid), Rule: err.Error()}
		if errors.Is(err, urlnorm.ErrScheme) {
			s.Checks.Rejected = string(Scheme)
		}
		return nil
	}
	if normal, err = t.withView(normal); err != nil {
		return err
	}
	s.Rewrites = Rewrites(t.rules, t.URL, normal)
	verdict := t.rules.Check(normal)
	s.URL, s.Checks = verdict.URL, Checks{Rejected: verdict.Rejected, Rule: verdict.Why}
	if t.record, err = lookup.Get(t.Store, t.crawlDB, dbtables.URLs(), s.URL); err != nil {
		return err
	}
	if t.record == nil && s.URL != normal {
		// It may have come in before the rule that now rewrites it.
		if t.record, err = lookup.Get(t.Store, t.crawlDB, dbtables.URLs(), normal); err != nil {
			return err
		} else if t.record != nil {
			s.URL = normal
		}
	}
	inScope, err := t.scope.Check(s.URL, 0)
	if err != nil {
		return err
	}
	s.Checks.InScope = inScope == scope.In
	if err := t.readOutage(); err != nil {
		return err
	}
	return t.readRobots()
}

// readRobots checks the URL against its site's stored robots.txt, which may
// also name it as a sitemap.
func (t *teller) readRobots() error {
	url := t.story.URL
	state, err := lookup.Get(t.Store, t.crawlDB, dbtables.Hosts(), urlkey.Origin(url))
	if err != nil || state == nil || state.RobotsAt.IsZero() {
		return err
	}
	file := robots.Parse([]byte(state.Robots), t.Settings.Agent.Name)
	verdict := file.Check(urlkey.Path(url))
	t.story.Checks.Robots = &RobotsCheck{state.RobotsAt, verdict.Allowed, verdict.Line, verdict.Rule}
	from := state.Origin + "robots.txt"
	base, err := t.rules.NewBase(from, nil)
	if err != nil {
		return err
	}
	for _, href := range file.Sitemaps() {
		if target, err := base.Resolve(href); err == nil && target == url {
			t.link(Inlink{From: from, Kind: kindSitemap, depth: 1})
		}
	}
	return nil
}

// findSimilar looks for the spellings that a person is likely to have meant.
func (t *teller) findSimilar() error {
	scheme, rest, _ := strings.Cut(t.story.URL, "://")
	other := map[string]string{"http": "https", "https": "http"}[scheme]
	if other == "" || t.story.Checks.Rejected == string(Invalid) {
		return nil
	}
	www, had := strings.CutPrefix(rest, "www.")
	if !had {
		www = "www." + rest
	}
	slash, had := strings.CutSuffix(rest, "/")
	if !had {
		slash += "/"
	}
	for _, url := range []string{other + "://" + rest, scheme + "://" + www, other + "://" + www, scheme + "://" + slash} {
		if r, err := lookup.Get(t.Store, t.crawlDB, dbtables.URLs(), url); err != nil {
			return err
		} else if r != nil {
			t.story.Similar = append(t.story.Similar, url)
		}
	}
	return nil
}
