package preview

import (
	"slices"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/text/display"
)

// Misses has at most one explanation for each rule.
type Misses []extract.Miss

func (ms *Misses) add(m extract.Miss) {
	if m.Why != "" && !slices.ContainsFunc(*ms, func(other extract.Miss) bool { return other.Rule == m.Rule }) {
		*ms = append(*ms, m)
	}
}

// noteMisses keeps the explanations of the rules that no page so far has a match for.
// That one page has none is usual: the last is often empty.
func (t *Table) noteMisses(found parse.Found) {
	t.matched["each"] = t.matched["each"] || found.Seen > 0
	for i, n := range found.Filled {
		name := found.Fields[i].Name
		t.matched[name] = t.matched[name] || n > 0
	}
	for _, m := range found.Misses() {
		t.Misses.add(m)
	}
	t.Misses = slices.DeleteFunc(t.Misses, func(m extract.Miss) bool { return t.matched[m.Rule] })
}

// AddPaging explains the rules of [paging] that match nothing on a keyword's first page.
// Any of the arguments may be nil.
func (ms *Misses) AddPaging(g *paging.Paging, page *extract.Page) {
	if g == nil || page == nil {
		return
	}
	for _, f := range []*extract.Field{g.Expect, g.Next, g.Cursor, g.More, g.Total} {
		if f == nil {
			continue
		}
		if s, err := extract.CompileField(*f); err == nil { // the job has been checked
			ms.add(extract.Miss{Rule: "paging." + f.Name, Why: s.Explain(page)})
		}
	}
}

// Write adds the explanations to a sheet.
func (ms Misses) Write(out *display.Sheet) {
	for _, m := range ms {
		out.Line("")
		out.Line(m.Rule + ": " + m.Why)
	}
}
