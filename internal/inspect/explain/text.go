package explain

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/trawl/internal/text/display"
)

// shown is how many fetches and links are printed without --all.
const shown = 5

func (s Story) String() string {
	var out display.Sheet
	out.Line(s.URL)
	out.Line(fmt.Sprintf("%s: %s", s.Verdict.Reason, s.Verdict.Why))
	out.Line("")
	WriteRewrites(&out, s.Rewrites)
	out.Field("Checks", s.checks()...)
	if s.Record != nil {
		s.Record.Write(&out, s.At, s.Interval)
	}
	s.Page.Write(&out)
	s.Worth.write(&out)

	limit := shown
	if s.all {
		limit = len(s.Fetches) + len(s.Inlinks.Links) + len(s.Inlinks.Redirects)
	}
	var rows [][]string
	for _, f := range s.Fetches[:min(limit, len(s.Fetches))] {
		rows = append(rows, []string{display.Time(f.FetchedAt), f.Summary(), f.Segment, f.Detail()})
	}
	out.Table("Fetches", rows)
	if n := len(s.Fetches) - limit; n > 0 {
		out.Field("", fmt.Sprintf("and %s earlier", display.Number(n)))
	}
	rows = nil
	for _, l := range s.Inlinks.Links[:min(limit, len(s.Inlinks.Links))] {
		through := display.If(l.Through != "", "through "+l.Through)
		how := display.Join(" ", Quote(l.Anchor), display.If(l.Kind != "", "("+l.Kind+")"), through)
		rows = append(rows, []string{l.From, how, l.Rejected})
	}
	out.Table("Linked from", rows)
	if n := len(s.Inlinks.Links) - len(rows); n > 0 {
		out.Field("", fmt.Sprintf("and %s%s more", display.If(s.Inlinks.More, "over "), display.Number(n)))
	} else if s.Inlinks.More {
		out.Field("", "and more")
	}
	s.Inlinks.writeRedirects(&out, limit)
	out.Field("Similar", s.Similar...)
	out.Field("Damage", s.Damage...)
	if s.Unsearched > 0 {
		out.Field("Left out", display.Plural(s.Unsearched, "segment")+", to answer quickly; --all searches every one")
	}
	label := "Next"
	for _, remedy := range s.Verdict.Remedies {
		out.Field(label, remedy)
		label = "Or"
	}
	return out.String()
}

func (in Inlinks) writeRedirects(out *display.Sheet, limit int) {
	lines := slices.Clone(in.Redirects[:min(limit, len(in.Redirects))])
	if n := len(in.Redirects) - len(lines); n > 0 {
		lines = append(lines, fmt.Sprintf("and %s more", display.Number(n)))
	}
	out.Field("Reached via", append(lines, display.If(in.MoreRedirects, "there may be other redirects to it"))...)
}

func (s Story) checks() []string {
	c := s.Checks
	if c.Rejected == string(Invalid) || c.Rejected == string(Scheme) {
		return nil
	}
	rules, scope, robots := "passes the URL rules", "in scope", "robots.txt not read yet"
	if c.Rejected != "" {
		rules = "fails the URL rules"
	}
	if !c.InScope {
		scope = "out of scope"
	}
	if r := c.Robots; r != nil {
		robots = "robots.txt forbids it"
		if r.Allowed {
			robots = "robots.txt allows it"
		}
		robots += display.If(r.Line > 0, fmt.Sprintf(" (line %d: %s)", r.Line, r.Rule))
	}
	return []string{display.Join("; ", rules, scope, robots)}
}

// Quote sets a site's words apart from ours. It keeps the unseen characters that scripts such
// as Hebrew and Persian are written with, and leaves it to display.Printable to escape any that do harm.
func Quote(text string) string {
	const most = 80
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace(fmt.Sprintf("%.*s", most, text))
	return display.If(text != "", `"`+display.Printable(escaped)+`"`) + display.If(utf8.RuneCountInString(text) > most, "...")
}

// WriteRewrites adds the steps of normalising to a report.
func WriteRewrites(out *display.Sheet, steps []Rewrite) {
	var lines []string
	for _, step := range steps {
		lines = append(lines, step.Rule+" gives "+step.URL)
	}
	out.Field("Normalised", lines...)
}

// Write adds the record to a report, with any reason for its interval.
func (r *Record) Write(out *display.Sheet, now time.Time, whyInterval string) {
	out.Field("Status", fmt.Sprintf("%s, depth %d, score %.3g", r.Status, r.Depth, r.Score))
	if r.Scope != "" {
		seed := "scope.mode " + r.Scope
		if r.MaxDepth != nil {
			seed += ", scope.max_depth " + strconv.Itoa(*r.MaxDepth)
		}
		out.Field("Seed", seed)
	}
	out.Field("Stored copy", r.CopyRemarks())
	out.Field("Found via", r.Via)
	out.Field("Last try", display.When(r.LastTry, now))
	out.Field("Last change", display.If(!r.LastChange.Equal(r.LastTry), display.When(r.LastChange, now)))
	out.Field("Forbidden", display.If(r.Forbidden > 0, "in "+display.Plural(r.Forbidden, "round")+"; the stored page is removed if that goes on"))
	out.Field("Sitemap", display.If(r.Unlisted, "it is no longer listed"))
	out.Field("Interval", display.If(r.IntervalS > 0, display.Join(": ", formatSeconds(r.IntervalS), whyInterval)))
	if r.LastTry.IsZero() {
		out.Field("Due", "now")
	} else {
		out.Field("Due", display.When(r.NextFetch, now))
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(r.Metadata)) {
		pairs = append(pairs, key+"="+r.Metadata[key])
	}
	out.Field("Metadata", pairs...)
}

// CopyRemarks says what is odd about the stored copy, or returns "".
func (r *Record) CopyRemarks() string {
	return display.Join("; ", display.If(r.Truncated, "truncated"), r.Note)
}

// Write adds the page, if there is one, to a report.
func (p *Page) Write(out *display.Sheet) {
	if p == nil {
		return
	}
	out.Field("Page", display.Join(", ", Quote(p.Title), p.Kind, p.Charset, p.Lang, display.If(p.NoIndex, "noindex"), display.Plural(p.Links, "link"),
		display.If(p.UnreadLinks > 0, display.Number(p.UnreadLinks)+" more past parse.max_links")))
	out.Field("Headline", display.If(p.Headline != p.Title, p.Headline))
	out.Field("Author", p.Author)
	out.Field("Published", display.Time(p.Published))
	out.Field("Canonical", p.Canonical)
	out.Field("Parse error", p.Error)
}

// Summary reads "success 200, 12ms".
func (f Fetch) Summary() string {
	return string(f.Outcome) + display.If(f.HTTPStatus > 0, fmt.Sprintf(" %d, %dms", f.HTTPStatus, f.ElapsedMS))
}

// Detail says where the fetch came from and led, and what went wrong.
func (f Fetch) Detail() string {
	return display.Join("; ",
		display.If(f.RedirectedFrom != "", "by a redirect from "+f.RedirectedFrom),
		display.If(f.LinkedFrom != "", "by a link from "+f.LinkedFrom),
		display.If(f.Location != "", "to "+f.Location),
		f.Error,
		display.If(!strings.Contains(f.Error, f.Note), f.Note))
}
