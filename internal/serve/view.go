package serve

import (
	"fmt"
	"html/template"
	"maps"
	"net/url"
	"strconv"
	"strings"
	"time"

	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
	"example.com/trawl/internal/text/units"
)

// view is what a template is given.
type view[T any] struct {
	frame
	Data T
}

// frame is what every page knows of its request.
type frame struct {
	page
	// Dir is the crawl folder, and Crawl its last element.
	Dir, Crawl string
	Now        time.Time
	Query      url.Values
}

// With returns the page's address with some parameters set, or removed where the value is "".
func (f frame) With(pairs ...string) string {
	return address(f.Path(), maps.Clone(f.Query), pairs)
}

// JSON returns the address of the same as JSON.
func (f frame) JSON() string { return address("/api/"+f.Name, f.Query, nil) }

func address(path string, query url.Values, pairs []string) string {
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
		if pairs[i+1] == "" {
			query.Del(pairs[i])
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// Menu returns the pages in the header.
func (frame) Menu() []page {
	var menu []page
	titles := []string{
		"Overview", "Queues", "Hosts", "URLs", "Patterns", "Segments", "Changes", "Audit", "Records", "Keywords", "Search",
	}
	for _, title := range titles {
		menu = append(menu, page{Name: strings.ToLower(title), Title: title})
	}
	return menu
}

// when is a time, as it is shown and in full.
type when struct {
	Text, Exact string
}

// When tells how far off a time is.
func (f frame) When(t time.Time) when {
	switch d := t.Sub(f.Now); {
	case t.IsZero():
		return when{}
	case d.Abs() < time.Second:
		return when{"now", display.Time(t)}
	case d > 0:
		return when{"in " + roughly(d), display.Time(t)}
	default:
		return when{roughly(-d) + " ago", display.Time(t)}
	}
}

// Until is When for something awaited, which is due now once its time has passed.
func (f frame) Until(t time.Time) when {
	if !t.IsZero() && t.Before(f.Now) {
		return when{"now", display.Time(t)}
	}
	return f.When(t)
}

// roughly writes a length of time in one unit.
func roughly(d time.Duration) string {
	unit, name := time.Second, "second"
	switch {
	case d >= 47*time.Hour || d > 0 && d%(24*time.Hour) == 0:
		unit, name = 24*time.Hour, "day"
	case d >= 90*time.Minute || d == time.Hour:
		unit, name = time.Hour, "hour"
	case d >= 90*time.Second:
		unit, name = time.Minute, "minute"
	}
	return display.Plural(int(d.Round(unit)/unit), name)
}

// pager is the foot of a paged list. An address is empty if there is no such page.
type pager struct {
	Range, First, Previous, Next string
}

// Pages returns the pager for a list whose page number is in a parameter.
func (f frame) Pages(list interface{ position() paging }, parameter, fragment string) pager {
	p := list.position()
	var out pager
	if p.offset() < p.Total {
		out.Range = rowRange(p.offset(), min(p.offset()+p.PerPage, p.Total), p.Total)
	}
	if last := (p.Total + p.PerPage - 1) / p.PerPage; p.Page > 1 {
		out.First = f.With(parameter, "") + fragment
		out.Previous = f.With(parameter, strconv.Itoa(max(1, min(p.Page-1, last)))) + fragment
	}
	if p.offset()+p.PerPage < p.Total && p.Page < p.most {
		out.Next = f.With(parameter, strconv.Itoa(p.Page+1)) + fragment
	}
	return out
}

// rowRange names the rows after one number and up to another.
func rowRange(after, upTo, total int) string {
	return fmt.Sprintf("%s–%s of %s", display.Number(after+1), display.Number(upTo), display.Number(total))
}

func (p paging) position() paging { return p }

// heading is that of a column that a table can be sorted by.
type heading struct {
	Label, Address string
	// Sorted is the value of aria-sort, if the table is sorted by it.
	Sorted string
	Number bool
}

// Sortable returns a column's heading. Numbers are first sorted downwards.
func (f frame) Sortable(list interface{ sorted() sorting }, column, label string, number bool) heading {
	h, down := heading{Label: label, Number: number}, number
	if s := list.sorted(); s.Sort == column {
		h.Sorted, down = s.Order+"ending", s.Order == "asc"
	}
	order := "asc"
	if down {
		order = "desc"
	}
	h.Address = f.With("sort", column, "order", order, "page", "")
	return h
}

func (s sorting) sorted() sorting { return s }

func functions() template.FuncMap {
	return template.FuncMap{
		"number": display.Number, "plural": display.Plural, "size": units.FormatSize, "command": shell.Command,
		"seconds":  func(n int64) string { return roughly(time.Duration(n) * time.Second) },
		"exactly":  func(t time.Time) string { return t.UTC().Format(units.Spoken) },
		"sum":      func(a, b int) int { return a + b },
		"to":       func(path string, pairs ...string) string { return address(path, url.Values{}, pairs) },
		"plain":    display.Readable, // a site's control characters could reorder our words
		"readable": readable, "isWeb": isWeb, "tone": tone, "statuses": statuses, "share": share, "remedy": splitRemedy,
	}
}

// isWeb reports whether a URL may become a link.
func isWeb(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

// tone returns the class that colours a status, an outcome, a verdict or a state.
func tone(word string) string {
	switch word {
	case "fetched", "success", "notmodified", "added", "merged", "fetching":
		return "good"
	case "failed", "gone", "removed", "back-off":
		return "bad"
	case "denied", "deferred", "robots", "address_guard", "crawl-delay", "delay", "group", "filter", "trap", "scope", "max_depth":
		return "warn"
	case "redir_perm", "redir_temp", "redirect", "changed", "generated", "parsed", "duplicate", "unfinished_segment":
		return "info"
	}
	return "quiet"
}

// remedy is advice, and the command that it ends in, if any.
type remedy struct {
	Words, Command string
}

func splitRemedy(text string) remedy {
	if strings.HasPrefix(text, "trawl ") {
		return remedy{Command: text}
	} else if words, rest, found := strings.Cut(text, ": trawl "); found {
		return remedy{words + ":", "trawl " + rest}
	}
	return remedy{Words: text}
}
