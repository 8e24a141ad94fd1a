package serve

import (
	"context"
	"time"

	"example.com/trawl/internal/store/lru"
)

const (
	cacheEntries = 4
	// A result is kept for at least restFactor times as long as its scan took, so
	// that a page which refreshes itself cannot keep the disk busy.
	restFactor = 20
	// untilReplaced is the age for a result that depends on its key alone.
	untilReplaced = 24 * time.Hour
)

// turns is a semaphore, which bounds how many requests do something at once.
type turns chan struct{}

func inTurn[T any](ctx context.Context, t turns, do func() (T, error)) (result T, err error) {
	select {
	case t <- struct{}{}:
		defer func() { <-t }()
		return do()
	case <-ctx.Done():
		return result, ctx.Err()
	}
}

// cache keeps the latest few results of one kind of scan. Callers share them,
// and must not change them.
type cache[K comparable, V any] struct {
	entries lru.Cache[K, cached[V]]
}

type cached[V any] struct {
	value   V
	expires time.Time
}

// get returns the cached result for key. If there is none, or it has expired, get
// waits for the server's semaphore, scans, and keeps the result for at least age.
func (c *cache[K, V]) get(ctx context.Context, s *server, key K, age time.Duration, scan func() (V, error)) (V, error) {
	return c.getInTurn(ctx, s, s.scans, key, age, scan)
}

// getInTurn is get with another semaphore.
func (c *cache[K, V]) getInTurn(ctx context.Context, s *server, t turns, key K, age time.Duration, scan func() (V, error)) (V, error) {
	if value, ok := c.find(key, s.Now()); ok {
		return value, nil
	}
	return inTurn(ctx, t, func() (V, error) {
		began := s.Now()
		if value, ok := c.find(key, began); ok {
			return value, nil
		}
		value, err := scan()
		now := s.Now()
		if err == nil {
			c.entries.Put(key, cached[V]{value, now.Add(max(age, restFactor*now.Sub(began)))})
			c.entries.Trim(cacheEntries)
		}
		return value, err
	})
}

func (c *cache[K, V]) find(key K, now time.Time) (value V, ok bool) {
	entry, found := c.entries.Get(key)
	if !found || !now.Before(entry.expires) {
		return value, false
	}
	return entry.value, true
}
