package status

import (
	"fmt"
	"maps"
	"slices"

	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/units"
)

// maxValues is how many depths fit on a line.
const maxValues = 10

func (s Status) String() string {
	var out display.Sheet
	var bytes int64
	for _, g := range s.Segments {
		bytes += g.Bytes
	}
	out.Line(fmt.Sprintf("%s holds %s on %s, %s and %s (%s).", s.Dir, display.Plural(s.URLs, "URL"), display.Plural(s.Hosts, "host"),
		display.Plural(s.Links, "link"), display.Plural(len(s.Segments), "segment"), units.FormatSize(bytes)))
	out.Line("")
	out.Field("State", s.State.Name+": "+s.State.Detail)
	out.Field("Damage", s.Damage...)
	out.Field("Alarms", s.Alarms.Lines()...)
	out.Field("Unfinished", display.Join(", ", display.If(s.Untried > 0, display.Number(s.Untried)+" not tried yet"), s.Backlog.String()))
	out.Field("Held back", s.HeldBack.String())
	s.Write(&out)
	if len(s.Segments) > 0 {
		shown := slices.Clone(s.Segments[max(0, len(s.Segments)-s.limit):])
		older := s.Segments[:len(s.Segments)-len(shown)]
		unfinished := slices.DeleteFunc(slices.Clone(older), func(g Segment) bool { return g.Stage == Merged })
		out.Table("Segments", SegmentRows(append(unfinished, shown...)))
		if n := len(older) - len(unfinished); n > 0 {
			out.Field("", fmt.Sprintf("and %s older, all merged", display.Number(n)))
		}
	}
	out.Field("Last crawl", display.When(s.CrawlStarted, s.At))
	out.Field("Next", s.Next.Command, s.Next.Why)
	return out.String()
}

// Write adds the counts to a report.
func (c Census) Write(out *display.Sheet) {
	out.Field("Status", c.Statuses.String())
	out.Field("Problems", c.Reasons.String())
	out.Field("Truncated", display.If(c.Truncated > 0, display.Plural(c.Truncated, "page")+" stored only in part"))
	out.Field("Depth", ByValue(c.Depths))
	due := func(n int, when string) string { return display.If(n > 0, display.Number(n)+" "+when) }
	out.Field("Due", display.Join(", ", due(c.Due.Now, "now"), due(c.Due.Hour, "within an hour"), due(c.Due.Day, "within a day"),
		due(c.Due.Week, "within a week"), due(c.Due.Later, "in over a week")))
	var rows [][]string
	for _, h := range c.TopHosts {
		rows = append(rows, []string{h.Host, display.Plural(h.URLs, "URL"), display.Plural(h.Pages, "page"),
			display.Number(h.Unfetched) + " unfetched", display.Plural(h.Problems, "problem")})
	}
	out.Table("Hosts", rows)
	if n := c.Hosts - len(c.TopHosts); n > 0 {
		out.Field("", fmt.Sprintf("and %s more", display.Number(n)))
	}
}

// ByValue reads "1 at 0, 25 at 1", with the highest values counted together.
func ByValue(counts map[int]int) string {
	var parts []string
	rest := 0
	for i, value := range slices.Sorted(maps.Keys(counts)) {
		if i < maxValues {
			parts = append(parts, fmt.Sprintf("%s at %d", display.Number(counts[value]), value))
		} else {
			rest += counts[value]
		}
	}
	return display.Join(", ", append(parts, display.If(rest > 0, display.Number(rest)+" beyond"))...)
}

// SegmentRows returns a table of segments.
func SegmentRows(segments []Segment) [][]string {
	var rows [][]string
	for _, g := range segments {
		rows = append(rows, []string{g.Name, g.Stage, display.Plural(g.URLs, "URL"), units.FormatSize(g.Bytes)})
	}
	return rows
}
