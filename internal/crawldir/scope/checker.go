package scope

import (
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
)

// Verdict is a Checker's answer. The text of a refusal is the reason for it.
type Verdict string

// The verdicts.
const (
	In      Verdict = ""
	Outside Verdict = "out of scope"
	TooDeep Verdict = "past scope.max_depth"
)

// none is the depth limit where no rule applies.
const none = -1

// Checker answers from a scope table without loading it. It is fastest when
// asked in key order, and is not safe for concurrent use.
type Checker struct {
	index    *versioned.Index[Rule]
	anywhere int

	// What the rules say about the host last asked for: the greatest depth
	// allowed on all of it, and within each of some folders.
	host    string
	whole   int
	folders map[string]int
	// named says that some rule is about that host or its domain.
	named bool
}

// NewChecker returns a Checker over the parts of a scope table.
func NewChecker(store storage.Store, parts []versioned.Part) (*Checker, error) {
	c := &Checker{index: versioned.NewIndex(store, Schema(), parts), anywhere: none, folders: map[string]int{}}
	return c, c.each("any://*/", func(_ string, limit int) { c.anywhere = max(c.anywhere, limit) })
}

// each calls visit with the rest of every pattern that has a prefix.
func (c *Checker) each(prefix string, visit func(rest string, limit int)) error {
	for rule, err := range c.index.From(urlkey.Key{URL: prefix}) {
		if err != nil || !strings.HasPrefix(rule.Pattern, prefix) {
			return err
		}
		limit := math.MaxInt
		if rule.MaxDepth != nil {
			limit = *rule.MaxDepth
		}
		visit(rule.Pattern[len(prefix):], limit)
	}
	return nil
}

func (c *Checker) load(host string) error {
	if host == c.host {
		return nil
	}
	c.host = ""
	c.whole = c.anywhere
	c.named = false
	clear(c.folders)
	widen := func(_ string, limit int) {
		c.whole = max(c.whole, limit)
		c.named = true
	}
	for _, prefix := range []string{"domain://" + urlkey.Domain(host) + "/", "host://" + bare(host) + "/"} {
		if err := c.each(prefix, widen); err != nil {
			return err
		}
	}
	err := c.each("prefix://"+bare(host)+"/", func(rest string, limit int) {
		c.folders["/"+rest] = max(c.folders["/"+rest], limit)
	})
	if err == nil {
		c.host = host
	}
	return err
}

// Check says whether a URL at some depth is in scope.
func (c *Checker) Check(url string, depth int) (Verdict, error) {
	if err := c.load(urlkey.Host(url)); err != nil {
		return Outside, err
	}
	limit := c.whole
	if len(c.folders) > 0 {
		for dir := folder(urlkey.Path(url)); dir != ""; dir = folder(dir[:len(dir)-1]) {
			if n, ok := c.folders[dir]; ok {
				limit = max(limit, n)
			}
		}
	}
	return verdict(limit, depth), nil
}

// CheckSitemap is Check for a sitemap, which can list any page of its host
// whatever folder it is in.
func (c *Checker) CheckSitemap(url string, depth int) (Verdict, error) {
	if err := c.load(urlkey.Host(url)); err != nil {
		return Outside, err
	}
	limit := c.whole
	for _, n := range c.folders {
		limit = max(limit, n)
	}
	return verdict(limit, depth), nil
}

func verdict(limit, depth int) Verdict {
	switch {
	case limit == none:
		return Outside
	case depth > limit:
		return TooDeep
	}
	return In
}

// Folders returns the folders to which a host is confined, or none if all of it
// is in scope.
func (c *Checker) Folders(host string) ([]string, error) {
	if err := c.load(host); err != nil || c.whole != none {
		return nil, err
	}
	return slices.Sorted(maps.Keys(c.folders)), nil
}

// Names reports whether a seed has brought some of a host into scope by its name or
// its domain, and not by admitting any host.
func (c *Checker) Names(host string) (bool, error) {
	err := c.load(host)
	return c.named || len(c.folders) > 0, err
}
