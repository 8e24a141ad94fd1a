package patterns

import (
	"example.com/trawl/internal/crawldir/worth"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlshape"
)

// Members tells the URLs that a pattern counts. A URL may fit several patterns of its origin, but counts for only one.
// Those of one Report are not safe for concurrent use.
type Members struct {
	pattern string
	site    *sitePatterns
}

// sitePatterns are all the patterns of one origin.
type sitePatterns struct {
	origin  string
	texts   []string
	matcher *urlshape.Matcher
}

// Has reports whether the pattern counts a URL.
func (m Members) Has(url string) bool {
	if urlkey.Origin(url) != m.site.origin {
		return false
	}
	i, found := m.site.matcher.Match(url)
	return found && m.site.texts[i] == m.pattern
}

// MembersOf returns the Members of a pattern, if the report lists one of its origin.
func (r Report) MembersOf(pattern string) (_ Members, isKnown bool) {
	site := r.sites[urlkey.Origin(pattern)]
	return Members{pattern, site}, site != nil
}

// readSites returns the patterns of each origin that has a listed one.
func readSites(store storage.Store, tables worth.Tables, listed []Pattern) (map[string]*sitePatterns, error) {
	sites := map[string]*sitePatterns{}
	for _, p := range listed {
		site := &sitePatterns{origin: urlkey.Origin(p.Pattern)}
		if sites[site.origin] != nil {
			continue
		}
		all, err := worth.PatternsOf(versioned.NewIndex(store, worth.Patterns().Schema.Only("pattern"), tables.Patterns), site.origin)
		if err != nil {
			return nil, err
		}
		for i := range all {
			site.texts = append(site.texts, all[i].Text)
		}
		site.matcher = urlshape.NewMatcher(site.texts)
		sites[site.origin] = site
	}
	return sites, nil
}
