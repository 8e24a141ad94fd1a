package segments

import (
	"time"

	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/text/textrange"
	"example.com/trawl/internal/url/urlkey"
)

// Schema is for Trawl's own use.
func (Entry) Schema(table.Seal) table.Schema[Entry] {
	return table.Schema[Entry]{Columns: []table.Column[Entry]{
		table.RequiredText("url", table.Free, func(r *Entry) *string { return &r.URL }),
		table.Int("partition", func(r *Entry) *int { return &r.Partition }),
		table.Int("depth", func(r *Entry) *int { return &r.Depth }),
		table.Float("score", func(r *Entry) *float64 { return &r.Score }),
		table.Text("etag", table.Free, func(r *Entry) *string { return &r.ETag }),
		table.Text("last_modified", table.Free, func(r *Entry) *string { return &r.LastModified }),
		table.OptionalFloat("priority", func(r *Entry) **float64 { return &r.Priority }),
		table.OptionalInt("detour", func(r *Entry) *int { return &r.Detour }),
		table.Text("signature", table.Free, func(r *Entry) *string { return &r.Signature }),
		table.Bool("truncated", func(r *Entry) *bool { return &r.Truncated }),
		table.Bool("has_text", func(r *Entry) *bool { return &r.HasText }),
		table.Bool("held", func(r *Entry) *bool { return &r.Held }),
		table.Text("kind", table.Few, func(r *Entry) *string { return &r.Kind }),
		table.Bool("unlisted", func(r *Entry) *bool { return &r.Unlisted }),
	}}
}

// Schema is for Trawl's own use.
func (Fetch) Schema(table.Seal) table.Schema[Fetch] {
	return table.Schema[Fetch]{Columns: []table.Column[Fetch]{
		table.RequiredText("url", table.Free, func(r *Fetch) *string { return &r.URL }),
		table.RequiredText("outcome", table.Few, func(r *Fetch) *Outcome { return &r.Outcome }),
		table.OptionalInt("http_status", func(r *Fetch) *int { return &r.HTTPStatus }),
		table.Time("fetched_at", func(r *Fetch) *time.Time { return &r.FetchedAt }),
		table.Measured("elapsed_ms", time.Millisecond, func(r *Fetch) *time.Duration { return &r.Elapsed }),
		table.Text("location", table.Free, func(r *Fetch) *string { return &r.Location }),
		table.Text("error", table.Free, func(r *Fetch) *string { return &r.Error }),
		table.Map("headers", func(r *Fetch) *map[string]string { return &r.Headers }),
		table.Time("not_before", func(r *Fetch) *time.Time { return &r.NotBefore }),
		table.Text("redirected_from", table.Free, func(r *Fetch) *string { return &r.RedirectedFrom }),
		table.Int("depth", func(r *Fetch) *int { return &r.Depth }),
		table.Float("score", func(r *Fetch) *float64 { return &r.Score }),
		table.Bool("truncated", func(r *Fetch) *bool { return &r.Truncated }),
		table.Text("note", table.Few, func(r *Fetch) *string { return &r.Note }),
		table.Text("linked_from", table.Free, func(r *Fetch) *string { return &r.LinkedFrom }),
	}}
}

// Schema is for Trawl's own use.
func (Content) Schema(table.Seal) table.Schema[Content] {
	return table.Schema[Content]{Bulky: true, Columns: []table.Column[Content]{
		table.RequiredText("url", table.Free, func(r *Content) *string { return &r.URL }),
		table.RequiredText("segment", table.Few, func(r *Content) *string { return &r.Segment }),
		table.Time("fetched_at", func(r *Content) *time.Time { return &r.FetchedAt }),
		table.Text("content_type", table.Few, func(r *Content) *string { return &r.ContentType }),
		table.Blob("body", func(r *Content) *[]byte { return &r.Body }),
		table.Bool("truncated", func(r *Content) *bool { return &r.Truncated }),
		table.Map("hints", func(r *Content) *map[string]string { return &r.Hints }),
		table.Int("depth", func(r *Content) *int { return &r.Depth }),
		table.Float("score", func(r *Content) *float64 { return &r.Score }),
		table.Text("requested", table.Free, func(r *Content) *string { return &r.Requested }),
		table.Text("keyword", table.Free, func(r *Content) *string { return &r.Keyword }),
		table.OptionalInt("page", func(r *Content) *int { return &r.Page }),
		table.Bool("no_records", func(r *Content) *bool { return &r.NoRecords }),
		table.Map("variables", func(r *Content) *map[string]string { return &r.Variables }),
		table.Text("saved_as", table.Free, func(r *Content) *string { return &r.SavedAs }),
	}}
}

// Schema is for Trawl's own use.
func (ParseData) Schema(table.Seal) table.Schema[ParseData] {
	return table.Schema[ParseData]{Columns: []table.Column[ParseData]{
		table.RequiredText("url", table.Free, func(r *ParseData) *string { return &r.URL }),
		table.RequiredText("segment", table.Few, func(r *ParseData) *string { return &r.Segment }),
		table.Time("fetched_at", func(r *ParseData) *time.Time { return &r.FetchedAt }),
		table.Text("kind", table.Few, func(r *ParseData) *string { return &r.Kind }),
		table.Text("title", table.Free, func(r *ParseData) *string { return &r.Title }),
		table.Text("charset", table.Few, func(r *ParseData) *string { return &r.Charset }),
		table.Bool("charset_guessed", func(r *ParseData) *bool { return &r.CharsetGuessed }),
		table.Text("lang", table.Few, func(r *ParseData) *string { return &r.Lang }),
		table.Time("published", func(r *ParseData) *time.Time { return &r.Published }),
		table.Text("canonical", table.Free, func(r *ParseData) *string { return &r.Canonical }),
		table.Text("signature", table.Free, func(r *ParseData) *string { return &r.Signature }),
		table.OptionalFloat("relevance", func(r *ParseData) **float64 { return &r.Relevance }),
		table.Text("error", table.Free, func(r *ParseData) *string { return &r.Error }),
		table.Bool("noindex", func(r *ParseData) *bool { return &r.NoIndex }),
		table.Int("links", func(r *ParseData) *int { return &r.Links }),
		table.Map("metadata", func(r *ParseData) *map[string]string { return &r.Metadata }),
		table.Int("unread_links", func(r *ParseData) *int { return &r.UnreadLinks }),
		table.OptionalInt("off_topic", func(r *ParseData) *int { return &r.OffTopic }),
		table.Text("headline", table.Free, func(r *ParseData) *string { return &r.Headline }),
		table.Text("author", table.Free, func(r *ParseData) *string { return &r.Author }),
		table.Text("main_signature", table.Free, func(r *ParseData) *string { return &r.MainSignature }),
		table.Bool("has_main_text", func(r *ParseData) *bool { return &r.HasMainText }),
		table.Text("markup_signature", table.Free, func(r *ParseData) *string { return &r.MarkupSignature }),
	}}
}

// Schema is for Trawl's own use.
func (ParseText) Schema(table.Seal) table.Schema[ParseText] {
	return table.Schema[ParseText]{Bulky: true, Columns: []table.Column[ParseText]{
		table.RequiredText("url", table.Free, func(r *ParseText) *string { return &r.URL }),
		table.RequiredText("segment", table.Few, func(r *ParseText) *string { return &r.Segment }),
		table.Time("fetched_at", func(r *ParseText) *time.Time { return &r.FetchedAt }),
		table.RequiredText("text", table.Free, func(r *ParseText) *string { return &r.Text }),
		table.Ranges("main_ranges", func(r *ParseText) *textrange.Set { return &r.MainRanges }),
	}}
}

// Schema is for Trawl's own use.
func (Outlink) Schema(table.Seal) table.Schema[Outlink] {
	return table.Schema[Outlink]{
		Key: func(r *Outlink) urlkey.Key { return urlkey.Key{URL: r.To, Then: r.From} },
		Columns: []table.Column[Outlink]{
			table.RequiredText("from_url", table.Few, func(r *Outlink) *string { return &r.From }),
			table.RequiredText("to_url", table.Sorted, func(r *Outlink) *string { return &r.To }),
			table.Text("anchor", table.Free, func(r *Outlink) *string { return &r.Anchor }),
			table.Text("rejected", table.Few, func(r *Outlink) *string { return &r.Rejected }),
			table.Text("rule", table.Few, func(r *Outlink) *string { return &r.Rule }),
			table.RequiredText("segment", table.Few, func(r *Outlink) *string { return &r.Segment }),
			table.Text("kind", table.Few, func(r *Outlink) *string { return &r.Kind }),
			table.Int("depth", func(r *Outlink) *int { return &r.Depth }),
			table.Float("score", func(r *Outlink) *float64 { return &r.Score }),
			table.Time("modified", func(r *Outlink) *time.Time { return &r.Modified }),
			table.Duration("changefreq_s", time.Second, func(r *Outlink) *time.Duration { return &r.ChangeFreq }),
			table.OptionalFloat("priority", func(r *Outlink) **float64 { return &r.Priority }),
			table.OptionalInt("detour", func(r *Outlink) *int { return &r.Detour }),
		},
	}
}
