package walk

import (
	"context"
	"sync"

	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/fetch"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/url/urlkey"
)

// Sampler fetches a few pages of a harvest as a round would, and stores nothing.
type Sampler struct {
	Env     stage.Env
	Session *fetch.Session
	Tools   *parse.Tools
	Job     parse.Job
	// Hosts is what is known of origins, and is kept up to date.
	Hosts []hosts.State
}

// Walk takes some chains, in order, up to a number of pages. show is given each
// request's URL, what the chain became, and the page if one came.
func (s *Sampler) Walk(ctx context.Context, chains []harveststate.State, pages int, show func(string, harveststate.State, *parse.Page)) error {
	job := s.Session.Job(s.Env)
	with, err := newSetup(s.Job, s.Session, &job)
	if err != nil {
		return err
	}
	if with.width = 1; with.maxPages == 0 || pages < with.maxPages {
		with.maxPages = pages
	}
	w := newWalker(with, chains, &urlkey.Set{})
	defer w.close()
	job.Rules, job.Hosts = s.Tools.Rules, &hosts.Book{}
	defer job.Hosts.Close()
	for _, state := range s.Hosts {
		if err := job.Hosts.Add(state); err != nil {
			return err
		}
	}
	if err := w.drive(&job); err != nil {
		return err
	}
	parser := s.Tools.NewParser()
	defer parser.Close()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	var f *polite.Fetcher
	var mu sync.Mutex
	job.Emit = func(v polite.Visit) {
		if len(v.Rows) == 0 {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		defer v.Release()
		c := w.chainOf(v)
		isForPage := c.route.Purpose() == paging.ForPage
		_, page := w.visit(ctx, parser, c, v, "")
		if !isForPage {
			page = nil
		}
		if !c.isProbe && (isForPage || c.state.Error != "") {
			show(c.call.URL, c.state, page)
		}
		c.refusal.Apply(f)
		if entry, err := w.next(c); err != nil {
			fail(err)
		} else if entry.URL != "" {
			f.Add(entry)
		}
	}
	f = polite.New(job)
	result, err := f.Run(ctx)
	s.Hosts = append(result.Hosts, s.Hosts...)
	if err != nil {
		return context.Cause(ctx)
	}
	return nil
}
