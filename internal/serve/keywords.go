package serve

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/text/display"
)

// keywordList is a harvest's report by keyword.
type keywordList struct {
	// Statuses counts all the keywords, whatever the filter.
	Statuses display.Counts `json:"statuses"`
	paging
	sorting
	Keywords []harveststate.Report `json:"keywords"`
}

// keywordStatuses are in the order of their need for attention, the least first.
func keywordStatuses() []string {
	return []string{harveststate.Finished, harveststate.Doubtful, harveststate.Short, harveststate.Unfinished}
}

func (s *server) readKeywords(ctx context.Context, r request) (list keywordList, err error) {
	if list.paging, err = r.paging("page", maxPage); err != nil {
		return list, err
	}
	var query scratch.Query
	if list.sorting, query, err = r.query([]string{"job", "keyword", "status", "pages", "rows", "total"}, "status"); err != nil {
		return list, err
	}
	if query.Group = r.Get("status"); query.Group != "" && !slices.Contains(keywordStatuses(), query.Group) {
		return list, badQuery("status must be one of %s", strings.Join(keywordStatuses(), ", "))
	}
	all, err := s.keywords.get(ctx, s, r.version, untilReplaced, func() (*listing[display.Counts], error) {
		return newListing(func(add func(scratch.Entry) error) (display.Counts, error) {
			counts := display.Counts{}
			return counts, pages.Drain(ctx, harveststate.Reports(s.Store, r.crawlDB), func(k *harveststate.Report) error {
				counts.Add(k.Status, 1)
				return add(keywordEntry(k))
			})
		})
	})
	if err != nil {
		return list, err
	}
	list.Statuses = all.about
	list.Keywords, err = pageOf[harveststate.Report](ctx, s, all, query, &list.paging)
	return list, err
}

// keywordEntry has a key for each column that readKeywords names.
func keywordEntry(k *harveststate.Report) scratch.Entry {
	value, _ := json.Marshal(k) // texts, numbers and a time of our own, which cannot fail
	total := ""
	if k.Total != nil {
		total = intKey(int64(*k.Total))
	}
	return scratch.Entry{
		Values: []string{string(value)},
		Group:  k.Status,
		Text:   strings.ToLower(strings.Join([]string{k.Job, k.Keyword, k.Status, k.Ended, k.Problem}, itemStart)),
		Keys: []string{
			strings.ToLower(k.Job), strings.ToLower(k.Keyword),
			intKey(urgency(k)), intKey(int64(k.Pages)), intKey(int64(k.Rows)), total,
		},
	}
}

// urgency puts the keywords that only wait for their turn after all that are in trouble.
func urgency(k *harveststate.Report) int64 {
	if k.IsWaiting() {
		return 1
	}
	return 2 * int64(slices.Index(keywordStatuses(), k.Status))
}

// Tabs returns the statuses that some keyword has, the worst first.
func (l keywordList) Tabs() []string {
	tabs := slices.DeleteFunc(keywordStatuses(), func(status string) bool { return l.Statuses[status] == 0 })
	slices.Reverse(tabs)
	return tabs
}

// variableStart matches the start of a variable in a keyword such as "tea [year=2024]".
var variableStart = regexp.MustCompile(`\[([^ =\[]+)=`)

// variablesIn returns the names of a keyword's variables, parted by spaces.
func variablesIn(keyword string) string {
	var names []string
	for _, match := range variableStart.FindAllStringSubmatch(keyword, -1) {
		names = append(names, match[1])
	}
	return strings.Join(names, " ")
}

// keywordReader returns a function that gives the keyword of a record as the report has it.
// A variable that names no column was only a part of the keyword's text.
func keywordReader(columns []dynrow.Column, variables []string) func(dynrow.Row) string {
	layout := recordset.Layout{Table: dynrow.Table{Columns: columns}}
	return func(row dynrow.Row) string {
		q := harveststate.Query{Keyword: row[layout.Index(dynrow.Keyword)].Text}
		for _, name := range variables {
			if i := layout.Index(name); i >= 0 {
				q.Variables = append(q.Variables, harveststate.Variable{Name: name, Value: row[i].Text})
			}
		}
		return q.String()
	}
}
