package serve

import (
	"context"
	"strings"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/url/urlkey"
)

// urlList is paged by key, so that a page far into a large crawl costs a seek.
type urlList struct {
	form
	paging
	URLs []listedURL `json:"urls"`
	// Previous and Next are the "from" of the neighbouring pages, where there are any.
	Previous string `json:"previous,omitempty"`
	Next     string `json:"next,omitempty"`
	// Reasons are those of the whole crawl, which the form suggests.
	Reasons []string `json:"-"`

	// before counts the URLs ahead of the first one shown.
	before int
}

type listedURL struct {
	URL       string         `json:"url"`
	Status    crawldb.Status `json:"status"`
	Reason    string         `json:"reason,omitempty"`
	Error     string         `json:"error,omitempty"`
	Depth     int            `json:"depth"`
	Retries   int            `json:"retries"`
	LastTry   time.Time      `json:"last_try,omitzero"`
	NextFetch time.Time      `json:"next_fetch,omitzero"`
}

func listed(r *crawldb.Record) listedURL {
	return listedURL{
		URL: strings.Clone(r.URL), Status: crawldb.Status(strings.Clone(string(r.Status))),
		Reason: status.Reason(r.Status, r.Error, r.HTTPStatus), Error: strings.Clone(r.Error),
		Depth: r.Depth, Retries: r.Retries, LastTry: r.LastTry, NextFetch: r.NextFetch,
	}
}

// urlCaches keep the reasons of a version, the index of each filter, and pages.
type urlCaches struct {
	reasons cache[version, display.Counts]
	indexes cache[urlsKey, *urlIndex]
	pages   cache[urlPageKey, urlList]
}

type urlsKey struct {
	version
	urlFilter
}

// urlPageKey names a page by its first URL, or else by the number of URLs ahead of it.
type urlPageKey struct {
	index  *urlIndex
	from   string
	offset int
}

func (s *server) readURLs(ctx context.Context, r request) (list urlList, err error) {
	reasons, err := s.urls.reasons.get(ctx, s, r.version, untilReplaced, func() (display.Counts, error) {
		return status.CountReasons(ctx, s.Store, r.crawlDB)
	})
	if err != nil {
		return list, err
	}
	filter, err := r.urlFilter(reasons)
	if err != nil {
		return urlList{form: form{err.Error()}}, err
	}
	if filter.pattern, err = s.patternFilter(ctx, r); err != nil {
		return list, err
	}
	asked, err := r.paging("page", maxPage)
	if err != nil {
		return list, err
	}
	age := untilReplaced
	if filter.dependsOnTime() {
		age = dueAge
	}
	index, err := s.urls.indexes.get(ctx, s, urlsKey{r.version, filter}, age, func() (*urlIndex, error) {
		return s.indexURLs(ctx, r.crawlDB, filter)
	})
	if err != nil {
		return list, err
	}
	key := urlPageKey{index, r.Get("from"), asked.offset()}
	list, err = s.urls.pages.get(ctx, s, key, untilReplaced, func() (urlList, error) { return s.pageOfURLs(ctx, key) })
	list.paging = paging{Total: index.total, Page: list.before/pageRows + 1, PerPage: pageRows}
	list.Reasons = reasons.Reasons()
	return list, err
}

func (s *server) pageOfURLs(ctx context.Context, key urlPageKey) (urlList, error) {
	start, before := key.index.markAhead(key.from, key.offset)
	list := urlList{URLs: []listedURL{}, before: before}
	var earlier []string
	err := s.eachURL(ctx, key.index.urlSelection, start, func(r *crawldb.Record) bool {
		switch {
		case key.from == "" && list.before < key.offset, key.from != "" && urlkey.Compare(r.URL, key.from) < 0:
			list.before++
			earlier = append(earlier[max(0, len(earlier)+1-pageRows):], strings.Clone(r.URL))
		case len(list.URLs) < pageRows:
			list.URLs = append(list.URLs, listed(r))
		default:
			list.Next = strings.Clone(r.URL)
		}
		return list.Next == "" && list.before+len(list.URLs) < key.index.total
	})
	if len(earlier) > 0 {
		list.Previous = earlier[0]
	}
	return list, err
}

// URLPages returns the foot of the list.
func (f frame) URLPages(l urlList) pager {
	var p pager
	if len(l.URLs) > 0 {
		p.Range = rowRange(l.before, l.before+len(l.URLs), l.Total)
	}
	if l.Previous != "" {
		p.First, p.Previous = f.With("from", "", "page", ""), f.With("from", l.Previous, "page", "")
	}
	if l.Next != "" {
		p.Next = f.With("from", l.Next, "page", "")
	}
	return p
}
