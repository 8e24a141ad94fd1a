package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/trawl/internal/crawldir/lookup"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/segments"
)

// maxReparsed bounds the pages that are parsed again for their unread links,
// and linksReparsed the links read of each.
const (
	maxReparsed   = 100
	linksReparsed = 2_000_000
)

// findUnread parses again, without the limit, the pages that had more links
// than parse.max_links: the rest of their links are in no table.
func (t *teller) findUnread(ctx context.Context) error {
	var cut []Inlink
	schema := table.Of[segments.ParseData]().Only("url", "unread_links")
	err := eachRow(ctx, t, segdir.ParseData, schema, func(name string, row *segments.ParseData) {
		if row.UnreadLinks == 0 {
			return
		}
		t.cutPages++
		if len(cut) < maxReparsed {
			cut = append(cut, Inlink{From: strings.Clone(row.URL), Segment: name, Rejected: string(MaxLinks)})
		}
	})
	if err != nil || len(cut) == 0 {
		return err
	}
	env := t.Env
	env.Settings = new(*t.Settings)
	env.Settings.Parse.MaxLinks = linksReparsed
	tools, err := parse.NewTools(env, stage.RuleFlags{})
	if err != nil {
		return err
	}
	defer tools.Close()
	parser := tools.NewParser()
	defer parser.Close()
	for _, l := range cut {
		files, err := t.files(l.Segment, segdir.Content)
		if err != nil {
			return err
		}
		content, err := lookup.Find(t.Store, table.Of[segments.Content](), files, l.From)
		if err != nil {
			return err
		}
		if content == nil {
			continue
		}
		t.cutPages--
		links := parser.Parse(ctx, content).Links
		if i := slices.IndexFunc(links, func(o segments.Outlink) bool { return o.To == t.story.URL }); i >= 0 {
			l.Anchor = links[i].Anchor
			t.candidates = append(t.candidates, l)
		}
	}
	return cmp.Or(ctx.Err(), t.sift())
}
