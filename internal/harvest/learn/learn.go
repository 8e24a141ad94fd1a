// Package learn writes a harvest's job file from one page of a list. Its sub-packages only
// look at pages; this one fetches them, and tries on the site what those propose.
package learn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/harvest/learn/columns"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/learn/lists"
	"example.com/trawl/internal/harvest/learn/ways"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/url/seeds"
)

// Options says what to learn.
type Options struct {
	stage.Env
	URL string
	// Dir is the crawl folder whose cookies are used, if it has any.
	Dir string
	// Examples are values that the list shows.
	Examples []string
	Keyword  string
	// Detail learns the pages that the rows link to as well.
	Detail bool
}

// learner is a job being learnt.
type learner struct {
	Options
	site  *site
	job   draft.Job
	start ways.Start
	// pages are those with rows, from the first. ended says that there are no others.
	pages []*extract.Page
	ended bool
	total int
	// changedList says that the list which looked best has been given up for another.
	changedList bool
}

// Run learns a job. A page that has no list gives a stage.NothingError.
func Run(ctx context.Context, opts Options) (Report, error) {
	seed, err := seeds.FromArg(opts.URL)
	if err != nil {
		return Report{}, err
	}
	l := &learner{Options: opts}
	if l.site, err = openSite(opts.Env, opts.Dir, seed.URL); err != nil {
		return Report{}, err
	}
	defer l.site.close()
	page, err := l.firstPage(ctx, seed.URL)
	if missed, ok := errors.AsType[*noPageError](err); ok {
		return Report{}, &stage.NothingError{Why: missed.advice()}
	} else if err != nil {
		return Report{}, err
	}
	if err := l.findList(page); err != nil {
		return Report{}, err
	}
	for _, step := range []func(context.Context){l.findFirstPage, l.findPaging, l.findEnd, l.findDetails} {
		if step(ctx); ctx.Err() != nil {
			return Report{}, ctx.Err()
		}
	}
	return l.check(ctx)
}

// firstPage settles the job's request, and returns its first page.
func (l *learner) firstPage(ctx context.Context, url string) (*extract.Page, error) {
	url, _, _ = strings.Cut(url, "#")
	request, hasKeyword := draft.Request{URL: draft.Literal(url)}, false
	if l.Keyword != "" {
		request, hasKeyword = draft.WithKeyword(url, l.Keyword, "gbk", "big5", "shift_jis", "euc-kr", "windows-1252")
	}
	l.job.Request = request
	page, err := l.site.get(ctx, request)
	switch {
	case err != nil || l.Keyword == "":
		return page, err
	case hasKeyword:
		return l.inOwnCharset(ctx, page), nil
	}
	if l.job.Request, err = ways.Search(page, request, l.Keyword); err != nil {
		const remedy = "search for it in a browser, and give the URL of the results"
		return nil, fmt.Errorf("--keyword: %q is not in the URL, and %w; %s", l.Keyword, err, remedy)
	}
	return l.site.get(ctx, l.job.Request)
}

// inOwnCharset has the job send keywords in the page's encoding, unless the site has just understood one in UTF-8.
func (l *learner) inOwnCharset(ctx context.Context, page *extract.Page) *extract.Page {
	request := l.job.Request
	if request.Charset != "" || ways.CharsetOf(page) == "" {
		return page
	}
	request.Charset = ways.CharsetOf(page)
	if len(l.Keyword) > utf8.RuneCountInString(l.Keyword) {
		other, err := l.site.get(ctx, request)
		if err != nil || l.mentions(other) <= l.mentions(page) {
			return page
		}
		page = other
	}
	l.job.Request = request
	return page
}

// mentions counts the keyword in a page's text.
func (l *learner) mentions(page *extract.Page) int {
	return strings.Count(strings.Join(columns.Sample{Pages: []*extract.Page{page}}.Texts(extract.Field{CSS: "body"}), ""), l.Keyword)
}

func (l *learner) findList(page *extract.Page) error {
	list := lists.Find(page, l.Examples)
	if list != nil {
		l.takeList(page, list)
	}
	if l.start.Rows > 0 && !l.isLayout() {
		return nil
	}
	why := "has no list of records; give a page that shows several, or name a value in one with --example"
	switch {
	case lists.NeedsScripts(page):
		why = "has no list until its scripts have run; give the URL of the JSON that they load, which a browser's network tab " +
			"shows, or have Trawl run them with -D render.mode=always"
	case len(l.Examples) > 0:
		why = "has no list that shows every --example; copy each from a single field, and all from one list"
	case l.Keyword != "":
		why = fmt.Sprintf("has no list of records for %q; give a keyword that has several results", l.Keyword)
	}
	return &stage.NothingError{Why: page.Address() + " " + why}
}

// isLayout reports whether the rows are just parts of the page, which share no field.
// Nothing else holds examples from two lists.
func (l *learner) isLayout() bool {
	isShared := func(c draft.Column) bool { return countNew(l.textsOf(c, l.start.Page), []string{""}) > 1 }
	return len(l.Examples) > 1 && len(l.start.List.Items) > 1 && !slices.ContainsFunc(l.job.Table.Columns, isShared)
}

func (l *learner) takeList(page *extract.Page, list *lists.List) {
	l.pages = []*extract.Page{page}
	l.start = ways.Start{Request: l.job.Request, Page: page, List: list, LinkHeader: l.site.linksOn[page]}
	l.settleTable()
	l.start.Rows = len(l.rowsOf(page))
}

// settleTable chooses types and a key that hold on all the pages so far.
func (l *learner) settleTable() {
	l.job.Table = columns.Sample{Pages: l.pages, Each: &l.start.List.Each}.Settle(l.start.List.Columns, l.Examples)
}

func (l *learner) doubt(format string, args ...any) {
	l.job.Doubts = append(l.job.Doubts, fmt.Sprintf(format, args...))
}
