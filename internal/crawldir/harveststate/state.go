// Package harveststate defines how far a harvest has come. A chain is the result pages
// of one keyword, or one detail page or file. Its state goes out with the segment, and
// what fetch makes of it comes back with updatedb.
package harveststate

import (
	"cmp"
	"slices"
	"time"

	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
)

// The kinds of chain. Details and files sort first, so a round takes those of earlier
// rounds before new keywords.
const (
	Detail  = "detail"
	File    = "file"
	Keyword = "keyword"
)

// State is how far a chain has come. In an update, Seen holds only the new marks.
type State struct {
	Job, Kind string
	// Name is a keyword's Query, or the URL of the detail page or the file.
	Name string
	// Pass grows with each --refresh. A later pass starts the chain afresh. Within a
	// pass, a later Revision replaces the state: that is how a chain is reopened.
	Pass, Revision int
	// Pages counts the pages done, and Records what they held.
	Pages, Records int
	// Rows counts the distinct rows of the job's first table, and Repeats those that came again.
	Rows, Repeats int
	// Total is the site's own count of rows, if it gives one.
	Total *int
	// Next is the link or the cursor that the last page gave, or Replay.
	Next string
	// Seen has marks for the records of each page so far.
	Seen []string
	// End says why there are no more pages, and AtLimit that paging.max_pages allows none.
	End     string
	AtLimit bool
	// Retried says that the keyword was begun again in this pass, as it ended short of its total.
	Retried bool
	// OnlyNew says that the pass may stop at the rows of Head.
	OnlyNew bool
	// Cookies says that the site has set one, so the next page may need a session.
	Cookies bool
	// Rules is a hash of the rules that the latest round used, and Checks one of
	// paging.expect and paging.total.
	Rules, Checks string
	// Saved is the path of a file.
	Saved string

	// Began is the time of the pass's first request, and TriedAt that of its latest.
	Began, TriedAt time.Time
	Failure
	Memory
}

// Replay is the Next of a chain that can be taken up only by going through its pages again.
const Replay = "replay"

// Failure says why a chain's next page could not be had.
type Failure struct {
	Error string
	// Lasting says that asking again at once would not help, and Refused that the
	// site seemed to turn the harvest away.
	Lasting, Refused bool
	// FailedAt is when this page first failed.
	FailedAt time.Time
}

// Memory is what a keyword keeps from pass to pass.
type Memory struct {
	// Wholes has the Began of each earlier pass that saw all the keyword's rows, in RFC 3339.
	Wholes []string
	// Head has hashes of the first rows of the latest pass that missed none.
	Head string
	// ResultLook and EmptyLook describe a page with rows and a page without. Only a
	// few keywords of a job have them.
	ResultLook, EmptyLook string
}

// maxWholes bounds Memory.Wholes.
const maxWholes = 100

// Key returns the state's sort key.
func (s *State) Key() urlkey.Key {
	return urlkey.Key{URL: s.Job, Then: s.Kind + " " + s.Name}
}

// Done reports whether the chain needs no more pages, under a limit that is 0
// for none.
func (s *State) Done(maxPages int) bool {
	return s.End != "" || maxPages > 0 && s.Pages >= maxPages
}

// Restarted returns the state that takes a chain back to its first page, within its pass.
func (s *State) Restarted() State {
	fresh := State{Job: s.Job, Kind: s.Kind, Name: s.Name, Pass: s.Pass, Revision: s.Revision + 1, Memory: s.Memory}
	fresh.Head = "" // the pass that left it may have missed rows
	return fresh
}

// Schema returns the schema of the tables that hold States.
func Schema() table.Schema[State] {
	return table.Schema[State]{
		Key: (*State).Key,
		Columns: []table.Column[State]{
			table.RequiredText("job", table.Few, func(s *State) *string { return &s.Job }),
			table.RequiredText("kind", table.Few, func(s *State) *string { return &s.Kind }),
			table.RequiredText("name", table.Sorted, func(s *State) *string { return &s.Name }),
			table.Int("pass", func(s *State) *int { return &s.Pass }),
			table.Int("pages", func(s *State) *int { return &s.Pages }),
			table.Int("records", func(s *State) *int { return &s.Records }),
			table.Text("next", table.Free, func(s *State) *string { return &s.Next }),
			table.List("seen", table.Free, func(s *State) *[]string { return &s.Seen }),
			table.Text("ended", table.Few, func(s *State) *string { return &s.End }),
			table.Bool("cookies", func(s *State) *bool { return &s.Cookies }),
			table.Text("rules", table.Few, func(s *State) *string { return &s.Rules }),
			table.Time("tried_at", func(s *State) *time.Time { return &s.TriedAt }),
			table.Text("error", table.Free, func(s *State) *string { return &s.Error }),
			table.Bool("lasting", func(s *State) *bool { return &s.Lasting }),
			table.Bool("refused", func(s *State) *bool { return &s.Refused }),
			table.Time("failed_at", func(s *State) *time.Time { return &s.FailedAt }),
			table.Int("revision", func(s *State) *int { return &s.Revision }),
			table.Time("began", func(s *State) *time.Time { return &s.Began }),
			table.Int("rows", func(s *State) *int { return &s.Rows }),
			table.Int("repeats", func(s *State) *int { return &s.Repeats }),
			table.Limit("total", func(s *State) **int { return &s.Total }),
			table.Bool("at_limit", func(s *State) *bool { return &s.AtLimit }),
			table.Bool("retried", func(s *State) *bool { return &s.Retried }),
			table.Bool("only_new", func(s *State) *bool { return &s.OnlyNew }),
			table.Text("checks", table.Few, func(s *State) *string { return &s.Checks }),
			table.Text("saved", table.Free, func(s *State) *string { return &s.Saved }),
			table.List("wholes", table.Free, func(s *State) *[]string { return &s.Wholes }),
			table.Text("head", table.Free, func(s *State) *string { return &s.Head }),
			table.Text("result_look", table.Few, func(s *State) *string { return &s.ResultLook }),
			table.Text("empty_look", table.Few, func(s *State) *string { return &s.EmptyLook }),
		},
	}
}

// Table is the CrawlDB's table of chains. A crawl with no harvest has none.
func Table() versioned.Table[State] {
	return versioned.Table[State]{Folder: "harvest", Schema: Schema(), PartRows: 16 << 10}
}

// Combine folds an update into a state, which is zero for a new chain. Updates
// may come in any order, and more than once.
func Combine(s, update *State) versioned.Action {
	order := cmp.Or(update.Pass-s.Pass, update.Revision-s.Revision)
	switch {
	case s.Job == "" || update.Pass == s.Pass && order > 0:
		*s = *update
		s.Seen, s.Wholes = slices.Clone(s.Seen), slices.Clone(s.Wholes)
	case order > 0:
		s.Wholes = s.WholePasses()
		s.Seen = nil
		s.advance(update)
	case order < 0 || s.End != "":
		return versioned.Keep
	case cmp.Or(update.Pages-s.Pages, update.TriedAt.Compare(s.TriedAt)) > 0 || update.End != "":
		s.advance(update)
	case len(update.Seen) == 0:
		return versioned.Keep
	default:
		s.Seen = append(s.Seen, update.Seen...)
	}
	if s.End != "" && s.End != Unlike {
		s.Seen, s.Next = nil, ""
	}
	return versioned.Put
}

// advance takes on a later state, but keeps the marks so far and what the update does not say of the Memory.
func (s *State) advance(update *State) {
	before := *s
	*s = *update
	s.Seen = append(before.Seen, update.Seen...)
	s.Wholes = before.Wholes
	s.Head = cmp.Or(s.Head, before.Head)
	s.ResultLook = cmp.Or(s.ResultLook, before.ResultLook)
	s.EmptyLook = cmp.Or(s.EmptyLook, before.EmptyLook)
}

// WholePasses is Wholes, with the present pass if that is whole too.
func (s *State) WholePasses() []string {
	if !s.IsWhole() || s.Began.IsZero() {
		return s.Wholes
	}
	recent := s.Wholes[max(0, len(s.Wholes)-maxWholes+1):]
	return append(slices.Clip(recent), s.Began.UTC().Format(time.RFC3339Nano))
}
