package audit

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/scope"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
)

// sites knows the hosts: which are the crawl's own, and how each must be treated.
type sites struct {
	audit *auditor

	mu      sync.Mutex
	scope   *scope.Checker
	crawled *versioned.Index[hosts.State]
	// lastHost is the host that isInside was last asked about, and wasInside its answer.
	lastHost  string
	wasInside bool

	// book has what audits have learnt, once isLoaded.
	book     hosts.Book
	isLoaded bool
}

func newSites(a *auditor) (*sites, error) {
	checker, err := scope.NewChecker(a.Store, a.crawlDB.Tables[dbtables.Scope().Folder])
	crawled := versioned.NewIndex(a.Store, hosts.Schema(), a.crawlDB.Tables[dbtables.Hosts().Folder])
	return &sites{audit: a, scope: checker, crawled: crawled}, err
}

// isInside reports whether a URL is on a host that a seed has brought into scope, or that
// the crawl has been to. It is safe for concurrent use.
func (s *sites) isInside(url string) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if host := urlkey.Host(url); host != s.lastHost {
		named, err := s.scope.Names(host)
		if err != nil {
			return false, err
		}
		states, err := s.crawledStates(host)
		if err != nil {
			return false, err
		}
		s.lastHost = strings.Clone(host)
		s.wasInside = named || len(states) > 0
	}
	return s.wasInside, nil
}

// crawledStates returns what the CrawlDB knows of a host's origins.
func (s *sites) crawledStates(host string) (states []hosts.State, _ error) {
	for state, err := range s.crawled.From(urlkey.Key{URL: urlkey.First(host)}) {
		if err != nil || urlkey.Host(state.Origin) != host {
			return states, err
		}
		states = append(states, *state)
	}
	return states, nil
}

func (s *sites) loadHosts(ctx context.Context) error {
	if s.isLoaded {
		return nil
	}
	s.isLoaded = true
	log := s.audit.folder.Hosts()
	files, err := log.Files()
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := s.audit.unlessDamaged(pages.Drain(ctx, log.Rows(file), s.learn)); err != nil {
			return err
		}
	}
	return nil
}

// learn enters a state in the book. Only the CrawlDB may exempt an origin from the address guard.
func (s *sites) learn(state *hosts.State) error {
	host := urlkey.Host(state.Origin)
	states, _, err := s.book.Get(host)
	learnt := *state
	learnt.Seed = false
	s.book.Put(host, s.merged(states, learnt))
	return err
}

func (s *sites) merged(states []hosts.State, state hosts.State) []hosts.State {
	state = polite.Plausible(state, s.audit.Now())
	i := slices.IndexFunc(states, func(other hosts.State) bool { return other.Origin == state.Origin })
	if i < 0 {
		return append(states, state)
	}
	states[i] = hosts.Merge(polite.Plausible(states[i], s.audit.Now()), state)
	return states
}

// fillBook enters all that is known of the hosts of a list.
func (s *sites) fillBook(ctx context.Context, book *hosts.Book, list *wanted) error {
	last := ""
	return pages.Drain(ctx, inOrder(ctx, list.sorter), func(row *auditstore.Answer) error {
		host := urlkey.Host(row.URL)
		if host == last {
			return nil
		}
		last = strings.Clone(host)
		states, err := s.crawledStates(last)
		if err != nil {
			return err
		}
		learnt, _, err := s.book.Get(last)
		for _, state := range learnt {
			states = s.merged(states, state)
		}
		for i := range states {
			s.refresh(&states[i])
		}
		book.Put(last, states)
		return err
	})
}

// refresh drops what would keep a mended site from being seen. A back-off stays.
func (s *sites) refresh(state *hosts.State) {
	began := s.audit.summary.At
	if !state.NotBefore.After(s.audit.Now()) {
		// Or the fetcher would not try robots.txt, and so not learn what is wrong with the host.
		state.Failures = 0
	}
	if s.audit.Recheck && !state.RobotsAt.IsZero() && state.RobotsAt.Before(began) {
		state.RobotsAt = began.Add(-hosts.RobotsLifetime) // its Crawl-delay holds until the new copy comes
	}
}

// rememberHosts stores the states that may yet matter, in place of all that were stored.
func (s *sites) rememberHosts() error {
	if !s.isLoaded {
		return nil
	}
	now := s.audit.Now()
	return s.audit.folder.Hosts().Replace(func(yield func(*hosts.State, error) bool) {
		for states, err := range s.book.All() {
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range states {
				if matters(&states[i], now) && !yield(&states[i], nil) {
					return
				}
			}
		}
	})
}

func matters(state *hosts.State, now time.Time) bool {
	return state.NotBefore.After(now) || now.Sub(state.LastRequest) < hosts.RobotsLifetime
}
