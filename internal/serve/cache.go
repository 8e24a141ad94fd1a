package serve

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	cacheEntries = 4
	// restFactor is how much longer than its scan a result that ages is kept.
	restFactor = 20
	// untilReplaced is the age for a result that depends on its key alone.
	untilReplaced = 24 * time.Hour
)

// turns bounds how many do something at once.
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
	mu      sync.Mutex
	entries []cached[K, V]
}

type cached[K comparable, V any] struct {
	key     K
	value   V
	expires time.Time
}

// get scans, in its turn, unless it has a result younger than age.
func (c *cache[K, V]) get(ctx context.Context, s *server, key K, age time.Duration, scan func() (V, error)) (V, error) {
	if value, ok := c.find(key, s.Now()); ok {
		return value, nil
	}
	return inTurn(ctx, s.scans, func() (V, error) {
		began := s.Now()
		if value, ok := c.find(key, began); ok {
			return value, nil
		}
		value, err := scan()
		if now := s.Now(); err == nil {
			c.put(cached[K, V]{key, value, now.Add(max(age, restFactor*now.Sub(began)))})
		}
		return value, err
	})
}

func (c *cache[K, V]) find(key K, now time.Time) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if e.key == key && now.Before(e.expires) {
			return e.value, true
		}
	}
	return value, false
}

func (c *cache[K, V]) put(entry cached[K, V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	others := slices.DeleteFunc(c.entries, func(e cached[K, V]) bool { return e.key == entry.key })
	c.entries = append([]cached[K, V]{entry}, others[:min(len(others), cacheEntries-1)]...)
}
