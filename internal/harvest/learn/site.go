package learn

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/harvest/jobfile"
	"example.com/trawl/internal/harvest/learn/draft"
	"example.com/trawl/internal/harvest/walk"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/fetch"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/url/urlkey"
)

// site asks for pages by running draft jobs as a harvest would, so what works here works there.
type site struct {
	sampler walk.Sampler
	// linksOn has the pages whose Link header names a next one.
	linksOn map[*extract.Page]bool
}

// reply is what one request of a job brought.
type reply struct {
	// page is nil if none came.
	page    *extract.Page
	records []parse.Found
	state   harveststate.State
}

func openSite(env stage.Env, dir, url string) (*site, error) {
	session, err := fetch.NewSession(env)
	if err != nil {
		return nil, err
	}
	if err := session.Logins.Borrow(dir); err != nil {
		session.Close()
		return nil, err
	}
	// Only the origin that the user typed is exempt from the address guard.
	sampler := walk.Sampler{Env: env, Session: session, Hosts: hosts.Seeds(urlkey.Origin(url))}
	return &site{sampler: sampler, linksOn: map[*extract.Page]bool{}}, nil
}

func (s *site) close() { s.sampler.Session.Close() }

// fileName stands in messages for the file that the user has yet to save.
const fileName = "job.toml"

// load reads a draft as trawl harvest would read its file.
func (s *site) load(job draft.Job) (*jobfile.Job, error) {
	env := s.sampler.Env
	return jobfile.Read(fileName, []byte(job.TOML()), env.Getenv, env.Sinks(), env.Workbooks())
}

// run takes a job through its first pages. There is a reply for each page that it asked for.
func (s *site) run(ctx context.Context, job draft.Job, pages int) (replies []reply, err error) {
	loaded, err := s.load(job)
	if err != nil {
		return nil, err
	}
	s.sampler.Job = parse.Job{File: fileName, Request: loaded.Request, Rules: loaded.Rules}
	if s.sampler.Tools, err = s.sampler.Session.Tools.ForJob(s.sampler.Job); err != nil {
		return nil, err
	}
	chain := harveststate.State{Job: loaded.Name, Kind: harveststate.Keyword, Name: job.Keyword}
	err = s.sampler.Walk(ctx, []harveststate.State{chain}, pages, func(_ string, state harveststate.State, page *parse.Page) {
		r := reply{state: state}
		if page != nil && page.Source != nil {
			r.page, r.records = page.Source.Copy(), page.Records
		}
		replies = append(replies, r)
	})
	if err == nil && len(replies) == 0 {
		err = errors.New("the settings let no request be made; see: trawl try " + job.URL)
	}
	return replies, err
}

// get returns the page that a request leads to.
func (s *site) get(ctx context.Context, request draft.Request) (*extract.Page, error) {
	anything := draft.Table{Name: "page", Columns: []draft.Column{{Field: extract.Field{Name: "url", From: "url"}}}}
	replies, err := s.run(ctx, draft.Job{Request: request, Paging: draft.Paging{LinkHeader: true}, Table: anything}, 1)
	if err != nil {
		return nil, err
	}
	last := replies[len(replies)-1]
	if last.page == nil || last.state.Error != "" && display.Reason(last.state.Error) != "next page" {
		return nil, &noPageError{request.URL, last.state.Error}
	}
	s.linksOn[last.page] = last.state.Next != ""
	return last.page, nil
}

// noPageError says that the site gave no page.
type noPageError struct{ url, why string }

func (e *noPageError) Error() string { return fmt.Sprintf("%s gave no page: %s", e.url, e.why) }

// advice adds what to do next.
func (e *noPageError) advice() string {
	why, _, _ := strings.Cut(e.Error(), "; ") // the rest is advice on a job file
	if strings.HasPrefix(e.why, "redirect") {
		return why + "; give that URL instead"
	}
	return why + "; check the URL in a browser, or see more with trawl try"
}
