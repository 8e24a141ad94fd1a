package harvest

import (
	"context"
	"errors"
	"slices"

	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/harvest/walk"
	"example.com/trawl/internal/stage/parse"
	"example.com/trawl/internal/stage/parse/preview"
	"example.com/trawl/internal/text/display"
)

// A dry run takes this many keywords, pages of each, and detail pages.
const sampleKeywords, samplePages, sampleDetails = 2, 2, 2

// Sample is what a dry run found.
type Sample struct {
	Pages   []SamplePage   `json:"pages"`
	Records preview.Tables `json:"records"`
	// Misses explains the rules of paging that match nothing.
	Misses preview.Misses `json:"misses,omitempty"`
}

// SamplePage is a request of a dry run.
type SamplePage struct {
	URL     string `json:"url"`
	Keyword string `json:"keyword,omitempty"`
	Records int    `json:"records"`
	// Ended says why the keyword has no further page.
	Ended string `json:"ended,omitempty"`
	// Total is the site's own count of the keyword's rows.
	Total *int   `json:"total,omitempty"`
	Error string `json:"error,omitempty"`
}

// DryRun fetches a few pages and writes nothing.
func DryRun(ctx context.Context, opts Options) (Sample, error) {
	var sample Sample
	d, err := begin(opts)
	if err != nil {
		return sample, err
	}
	defer d.session.Close()
	if err := d.session.Logins.Borrow(string(d.Dir)); err != nil {
		return sample, err
	}
	sampler := walk.Sampler{Env: d.Env, Session: d.session, Job: d.spec, Hosts: d.seeds()}
	if sampler.Tools, err = d.session.Tools.ForJob(d.spec); err != nil {
		return sample, err
	}
	var keywords, details []harveststate.State
	add := func(to *[]harveststate.State, most int, s harveststate.State) {
		if len(*to) < most && !slices.ContainsFunc(*to, func(other harveststate.State) bool { return other.Name == s.Name }) {
			*to = append(*to, s)
		}
	}
	// All are read, so that a mistake in any shows now.
	err = d.eachKeyword(ctx, func(s harveststate.State) error {
		add(&keywords, max(sampleKeywords, len(d.Keywords)), s)
		return nil
	})
	if err != nil {
		return sample, err
	}
	show := func(url string, s harveststate.State, page *parse.Page) {
		p := SamplePage{URL: url, Error: s.Error}
		if s.Kind == harveststate.Keyword {
			p.Keyword, p.Ended, p.Total = s.Name, s.End, s.Total
		}
		if page != nil && s.Kind == harveststate.Keyword && s.Pages <= 1 {
			sample.Misses.AddPaging(d.spec.Request.Paging, page.Source)
		}
		if page != nil {
			p.Records = sample.Records.Add(page.Records)
			for _, link := range page.Links {
				if link.Rejected == "" && link.Kind == "" && s.Kind == harveststate.Keyword {
					add(&details, sampleDetails, harveststate.State{Job: d.id, Kind: harveststate.Detail, Name: link.To})
				}
			}
		}
		sample.Pages = append(sample.Pages, p)
	}
	if err = sampler.Walk(ctx, keywords, samplePages, show); err == nil && len(details) > 0 {
		err = sampler.Walk(ctx, details, 1, show)
	}
	if err == nil && slices.ContainsFunc(sample.Pages, func(p SamplePage) bool { return p.Error != "" }) {
		err = errSample
	}
	return sample, err
}

var errSample = errors.New("a page of the sample failed, as listed above")

func (s Sample) String() string {
	var out display.Sheet
	var rows [][]string
	for _, p := range s.Pages {
		result := display.Plural(p.Records, "record")
		if p.Total != nil {
			result += " of " + display.Number(*p.Total)
		}
		result += display.If(p.Ended != "", "; the end: "+p.Ended)
		if p.Error != "" {
			result = "failed: " + p.Error
		}
		rows = append(rows, []string{p.URL, result})
	}
	out.Table("Pages", rows)
	s.Records.Write(&out)
	s.Misses.Write(&out)
	return out.String()
}
