package try

import (
	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/units"
)

// shownLinks is how many links of each kind are printed without --all.
const shownLinks = 3

func (t Trial) String() string {
	var out display.Sheet
	out.Line(t.URL)
	out.Line("")
	explain.WriteRewrites(&out, t.Rewrites)
	out.Field("Rejected", display.Join(": ", t.Rejected, t.Rule))
	var rows [][]string
	for _, f := range t.Fetches {
		f.RedirectedFrom = "" // the line above says so
		rows = append(rows, []string{f.Summary(), f.Detail()})
	}
	out.Table("Fetch", rows)
	if t.Page == nil {
		return out.String()
	}
	out.Field("Content", display.Join(", ", t.ContentType, units.FormatSize(int64(t.Bytes)), display.If(t.Truncated, "truncated")))
	if t.Selection != nil {
		t.Selection.write(&out, t.all)
		return out.String()
	}
	t.Page.Write(&out)
	t.writeText(&out)
	t.writeLinks(&out)
	t.Records.Write(&out)
	return out.String()
}

// writeLinks lists the kept links, then the dropped ones under each rule.
func (t Trial) writeLinks(out *display.Sheet) {
	var counts display.Counts
	groups := map[string][]string{}
	for _, l := range t.Links {
		why := display.Join(": ", string(l.Dropped), l.Rule)
		counts.Add(why, 1)
		if t.all || counts[why] <= shownLinks {
			groups[why] = append(groups[why], "  "+l.URL)
		}
	}
	list := func(why string) []string {
		head := display.Plural(counts[why], "link") + display.If(why != "", " by "+why)
		return append(append([]string{head}, groups[why]...), display.If(counts[why] > len(groups[why]), "  ..."))
	}
	out.Field("Kept", list("")...)
	var dropped []string
	for _, why := range counts.Reasons() {
		if why != "" {
			dropped = append(dropped, list(why)...)
		}
	}
	out.Field("Dropped", dropped...)
}
