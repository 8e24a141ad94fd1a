package explain

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/trawl/internal/crawldir/scope"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
	"example.com/trawl/internal/url/urlkey"
)

// whyAbsent says why a URL is not in the CrawlDB.
func (t *teller) whyAbsent() (Verdict, error) {
	s := &t.story
	if s.Listed != "" {
		return t.unfinished("it is in segment " + s.Listed), nil
	}
	passed := slices.DeleteFunc(slices.Clone(s.Inlinks.Links), func(l Inlink) bool { return l.Rejected != "" })
	if !t.removed.IsZero() || len(s.Fetches) > 0 || t.wentWithSource && s.Checks.Rejected != "" {
		return t.wasRemoved(), nil
	}
	if len(passed) > 0 {
		return t.whyNotAdmitted(passed)
	}
	if s.Checks.Rejected != "" {
		return t.rejection(), nil
	}
	if len(s.Inlinks.Links) > 0 {
		return t.whyNotFollowed(s.Inlinks.Links[0]), nil
	}
	v := verdict(Unlinked, "it is no seed, and no page that the crawl has kept links to it", t.seedIt())
	if t.dropped > 0 {
		v.Why += " any longer"
	}
	if !t.Settings.Filter.Assets && t.dropped == 0 {
		v.Remedies = append(v.Remedies, "if it is an image, a style sheet or a script that pages load, set filter.assets")
	}
	if t.cutPages > 0 {
		v.Why += fmt.Sprintf(", unless past parse.max_links (%s not checked)", display.Plural(t.cutPages, "page"))
	}
	return v, nil
}

// command writes a command line with the settings that explain was given. A -D
// among args comes after those, and so wins.
func (t *teller) command(args ...string) string {
	at := slices.Index(args, "-D")
	if at < 0 {
		at = len(args)
	}
	return shell.Command(slices.Concat(args[:at], t.SettingsFlags, args[at:])...)
}

// seedIt returns the advice to crawl from the URL, with any flags.
func (t *teller) seedIt(flags ...string) string {
	args := append([]string{"crawl", t.story.URL, "--dir", string(t.Dir)}, flags...)
	if t.isForbidden() {
		return t.ifOwnSite(t.command(append(args, "-D", "robots.obey=false")...))
	}
	return "make it a seed: " + t.command(args...)
}

// isForbidden reports whether the stored robots.txt would keep the URL from being fetched.
func (t *teller) isForbidden() bool {
	stored := t.story.Checks.Robots
	return stored != nil && !stored.Allowed && t.Settings.Robots.Obey
}

func (t *teller) robotsForbids() string {
	stored := t.story.Checks.Robots
	return fmt.Sprintf("robots.txt forbids it (line %d: %s)", stored.Line, stored.Rule)
}

func (t *teller) ifOwnSite(command string) string { return "if the site is your own: " + command }

func (t *teller) unfinished(where string) Verdict {
	return verdict(Unfinished, where+", which is not merged yet", "unless a crawl is running: "+t.command("resume", string(t.Dir)))
}

// rejection is the verdict of the present URL rules. A trap guard's message already names its remedy.
func (t *teller) rejection() Verdict {
	rule := t.story.Checks.Rule
	switch reason := Reason(t.story.Checks.Rejected); {
	case reason == Filter && t.isAsset():
		return verdict(reason,
			"images, media, archives, style sheets and scripts are left out while filter.assets is off: it is rejected by "+rule,
			t.seedIt("-D", "filter.assets=true"),
			"to crawl all such files, set filter.assets in trawl.toml",
			"to check them, and find the pages that load them: "+t.command("audit", string(t.Dir)))
	case reason == Filter:
		return verdict(reason, "it is rejected by "+rule, "change that file; trawl init writes the default one for editing")
	case reason == Trap:
		return verdict(reason, "it is taken for a crawler trap: "+rule)
	default:
		return verdict(reason, "it cannot be crawled: "+rule)
	}
}

// isAsset reports whether filter.assets is all that the URL needs to pass the rules.
func (t *teller) isAsset() bool {
	env := t.Env
	env.Settings = new(*t.Settings)
	env.Settings.Filter.Assets = true
	rules, err := env.Rules(stage.RuleFlags{})
	return err == nil && rules.Check(t.story.URL).Rejected == ""
}

func (t *teller) wasRemoved() Verdict {
	when := display.If(!t.removed.IsZero(), " at "+display.Time(t.removed))
	if c := t.story.Checks; c.Rejected != "" {
		return verdict(Removed, "updatedb --filter removed it"+when+", as it is rejected by "+c.Rule, "change that rule, and "+t.seedIt())
	}
	if t.removed.IsZero() {
		return verdict(Removed, "it was tried but is not in the CrawlDB: updatedb --filter, --normalize or --no-additions ran, under other rules than these", t.seedIt())
	}
	return verdict(Removed, "updatedb --filter or --normalize removed it"+when+", under other rules than these", t.seedIt())
}

// whyNotAdmitted goes through updatedb's reasons for keeping out a URL whose links passed.
func (t *teller) whyNotAdmitted(passed []Inlink) (Verdict, error) {
	s, check, depth := &t.story, t.scope.Check, unknownDepth
	for _, l := range passed {
		if l.Kind == kindSitemap {
			check = t.scope.CheckSitemap
		}
		if l.depth != unknownDepth && (depth == unknownDepth || l.depth < depth) {
			depth = l.depth
		}
	}
	fits, err := check(s.URL, max(depth, 0))
	if err != nil {
		return Verdict{}, err
	}
	widen := func(setting string) string {
		return "widen the scope with " + t.command("inject", "--update", t.Dir.CrawlDB(), "SEEDS", "-D", setting) + ", and take up its links: " + t.reparse(passed[0])
	}
	switch pending, err := t.pendingLink(passed); {
	case err != nil:
		return Verdict{}, err
	case fits == scope.Outside:
		return verdict(Scope, "it is outside the scope that the seeds were injected with (scope.mode)", t.seedIt(), widen("scope.mode=MODE")), nil
	case fits == scope.TooDeep:
		return verdict(MaxDepth, fmt.Sprintf("it is %s from a seed, which is past scope.max_depth", display.Plural(depth, "link")),
			t.seedIt(), widen(fmt.Sprintf("scope.max_depth=%d", depth))), nil
	case pending != "":
		return t.unfinished("a link to it is in segment " + pending), nil
	case s.Checks.Rejected != "" && isRobots(passed[0]) && len(passed) == 1:
		return t.rejection(), nil
	case s.Checks.Rejected != "":
		return t.wasRemoved(), nil
	case isRobots(passed[0]) && len(passed) == 1 && !t.followsSitemaps():
		return verdict(SitemapsOff, "robots.txt names it as a sitemap, but sitemaps.follow is off", t.seedIt()), nil
	}
	return verdict(NotAdded, "it is linked and passes now, but updatedb ran with --no-additions or --filter, or under a narrower scope",
		t.seedIt(), "take up its links: "+t.reparse(passed[0])), nil
}

func isRobots(l Inlink) bool { return l.Kind == kindSitemap && l.Segment == "" }

// followsSitemaps also asks the latest trawl crawl, which may have been given -D.
func (t *teller) followsSitemaps() bool {
	run, _ := t.Dir.LastRun(t.Store) // without it, the present settings answer
	return t.Settings.Sitemaps.Follow && run.Settings["sitemaps.follow"] != "false"
}

// pendingLink returns a segment that holds one of the links and whose latest
// parse is not merged, or "".
func (t *teller) pendingLink(links []Inlink) (string, error) {
	seen := map[string]bool{"": true}
	for _, l := range links {
		if seen[l.Segment] {
			continue
		}
		seen[l.Segment] = true
		if s, err := t.open(l.Segment); err != nil || s != nil && t.crawlDB.Merged[s.Name] < s.Revision {
			return l.Segment, err
		}
	}
	return "", nil
}

// reparse returns the commands that take a link up again.
func (t *teller) reparse(l Inlink) string {
	return t.command("parse", "--force", t.dir(cmp.Or(l.Segment, "SEGMENT"))) + " && " + t.command("crawl", "--dir", string(t.Dir))
}

// whyNotFollowed speaks of a link that parse rejected, to a URL that the present rules accept.
func (t *teller) whyNotFollowed(l Inlink) Verdict {
	if l.Rule == parse.OffTopicRule {
		return verdict(Filter, l.From+" links to it, but is off the topic and past topic.tunnel",
			t.seedIt(), "lower topic.threshold or raise topic.tunnel, then: "+t.reparse(l))
	}
	switch Reason(l.Rejected) {
	case NoFollow:
		return verdict(NoFollow, fmt.Sprintf("%s asks that its link not be followed%s", l.From, display.If(l.Rule != "", ", by "+l.Rule)), t.seedIt(),
			fmt.Sprintf("if the site is your own, set ignore_nofollow in [hosts.%q], then: %s", urlkey.Host(l.From), t.reparse(l)))
	case MaxLinks:
		return verdict(MaxLinks, fmt.Sprintf("the link to it on %s comes past parse.max_links", l.From), "raise parse.max_links, then: "+t.reparse(l))
	}
	return verdict(Reason(l.Rejected),
		"the present rules accept it, but its link was read under earlier ones, and rejected by "+l.Rule,
		"take up its links: "+t.reparse(l))
}
