package jobfile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/sink"
	"example.com/trawl/internal/text/tomlfile"
)

// Keywords is where a job's keywords come from.
type Keywords struct {
	source    source // nil if the request has no {keyword}
	at        tomlfile.Entry
	pager     *paging.Pager
	variables []variable
}

type source interface {
	each(ctx context.Context, yield func(keyword string, at place) error) error
}

// place is a line of a keyword file. It is zero for other sources.
type place struct {
	file string
	line int
}

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", p.file, p.line, fmt.Errorf(format, args...))
}

// Each streams the names of the job's chains: each keyword, trimmed and without the blank ones,
// with each value of each variable. It may repeat one. A job with no {keyword} has the one keyword "".
// Each stops at a keyword that cannot be sent, and at the first error from visit, which it returns as it is.
//
// A query's database stays open meanwhile, so visit must not write to it.
func (k Keywords) Each(ctx context.Context, visit func(name string) error) error {
	if k.source == nil {
		return k.Cross("", visit)
	}
	return k.source.each(ctx, func(keyword string, at place) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if keyword = trim(keyword); keyword == "" {
			return nil
		}
		_, err := k.pager.Call(k.firstName(keyword), 1, "")
		if strings.ContainsRune(keyword, 0) {
			err = fmt.Errorf("the keyword %.60q has a NUL, which no table can store; remove it", keyword)
		}
		switch {
		case err == nil:
			return k.Cross(keyword, visit)
		case at.file != "":
			return at.errorf("%w", err)
		}
		return k.at.Errorf("%w", err)
	})
}

// trim also removes the invisible marks that pasting text and joining files leave.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}

// check finds a bad keyword before the first request rather than hours in.
func (k *Keywords) check() error {
	if q, ok := k.source.(query); ok {
		return q.check()
	}
	_, isRange := k.source.(series)
	enough, found := errors.New("enough"), false
	err := k.Each(context.Background(), func(string) error {
		found = true
		if isRange {
			return enough // the rest are alike, and may be billions
		}
		return nil
	})
	switch {
	case err != nil && !errors.Is(err, enough):
		return err
	case !found:
		return k.at.Errorf("there are no keywords; write at least one, or check the file and the column")
	}
	return nil
}

type list []string

func (l list) each(_ context.Context, yield func(string, place) error) error {
	for _, keyword := range l {
		if err := yield(keyword, place{}); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) readKeywords(entries []tomlfile.Entry, depth int) (err error) {
	k := &l.job.Keywords
	k.at = l.top["keywords"]
	k.source, err = l.readValues(k.at, entries, depth)
	return err
}

// readValues reads the keywords, or the values of a variable.
func (l *loader) readValues(at tomlfile.Entry, entries []tomlfile.Entry, depth int) (source, error) {
	e := entries[0]
	switch {
	case len(e.Path) > depth || e.Value.Kind == tomlfile.Table:
		return l.readSource(at, entries, depth)
	case e.Value.Kind == tomlfile.Text:
		f := &file{at: at, workbooks: l.workbooks}
		return f, l.filePath(&f.path)(entries, depth)
	case e.Value.Kind == tomlfile.List && len(entries) == 1:
		return readList(e)
	}
	return nil, e.Errorf(`expected a file's name in quotes, a list such as ["a", "b"], or a table such as { from = 1, to = 99 }`)
}

func readList(e tomlfile.Entry) (list, error) {
	var keywords list
	for i, item := range e.Value.Items {
		switch {
		case !item.Is(tomlfile.Text, tomlfile.Integer, tomlfile.Float, tomlfile.Date):
			return nil, e.Errorf("item %d is no keyword; put it in quotes", i+1)
		case strings.ContainsRune(item.Text, unicode.ReplacementChar):
			return nil, e.Errorf("item %d is not UTF-8; save the file as UTF-8", i+1)
		}
		keywords = append(keywords, item.Text)
	}
	return keywords, nil
}

// readSource reads keywords given as a table, whose keys say which kind they are.
func (l *loader) readSource(at tomlfile.Entry, entries []tomlfile.Entry, depth int) (source, error) {
	f := &file{at: at, workbooks: l.workbooks}
	var r rangeKeys
	var database string
	var q query
	kinds := []tomlfile.Keys{
		l.fileKeys(f),
		r.keys(),
		{"database": l.database(&database, sink.Set{SQL: l.sinks.SQL}), "query": tomlfile.String(&q.sql)},
	}
	all, chosen, firstKey := tomlfile.Keys{}, -1, ""
	for kind, keys := range kinds {
		for name, set := range keys {
			all[name] = func(own []tomlfile.Entry, depth int) error {
				if chosen < 0 {
					chosen, firstKey = kind, name
				} else if chosen != kind {
					return own[0].Errorf("%s and %s belong to different sources of keywords; keep one", firstKey, name)
				}
				return set(own, depth)
			}
		}
	}
	if err := tomlfile.Bind(entries, depth, all); err != nil {
		return nil, err
	}
	switch {
	case f.path != "":
		return f, nil
	case r.from.Place != "" && r.to.Place != "":
		return r.series()
	case database != "" && strings.TrimSpace(q.sql) != "":
		q.at = entries[slices.IndexFunc(entries, func(e tomlfile.Entry) bool { return e.Key() == at.Key()+".query" })]
		var err error
		q.database, err = l.sinks.Database(database)
		return q, err
	}
	return nil, at.Errorf("the source is not complete; give file, or from and to, or database and query")
}
