package generate

import (
	"context"
	"path"
	"strings"

	"github.com/zeebo/xxh3"

	"example.com/trawl/internal/queues"
	"example.com/trawl/internal/runs"
	"example.com/trawl/internal/segment"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/storage"
	"example.com/trawl/internal/table"
	"example.com/trawl/internal/urlkey"
	"example.com/trawl/internal/versioned"
	"example.com/trawl/segments"
)

// lookups is how many hosts are resolved at once to find their partition.
const lookups = 64

// list turns the tasks' candidates into a segment.
type list struct {
	opts      Options
	tx        *versioned.Tx
	segment   *segment.Segment
	hosts     map[string]*host
	overLimit int
}

// host is a host that has URLs on the list.
type host struct {
	name, origin    string
	urls, partition int
}

func (l *list) write(ctx context.Context, picked []string) error {
	interleaved, err := l.interleave(ctx, picked)
	if err != nil {
		return err
	}
	if err := l.partition(ctx); err != nil {
		return err
	}
	if err := l.writeHosts(); err != nil {
		return err
	}
	if err := l.writeEntries(ctx, interleaved); err != nil {
		return err
	}
	return l.segment.Save()
}

// each visits the candidates of some runs in order, until visit returns false.
func (l *list) each(ctx context.Context, names []string, visit func(*candidate) (bool, error)) error {
	names, err := runs.Narrow(ctx, l.opts.Store, l.tx.Scratch, candidateSchema(), names)
	if err != nil {
		return err
	}
	merge, err := runs.Open(l.opts.Store, candidateSchema(), names, urlkey.Range{})
	if err != nil {
		return err
	}
	defer merge.Close()
	for ; merge.Row() != nil && ctx.Err() == nil; merge.Advance() {
		if more, err := visit(merge.Row()); !more || err != nil {
			return err
		}
	}
	if merge.Err() != nil {
		return merge.Err()
	}
	return ctx.Err()
}

// interleave applies the limits across the tasks' picks, and sorts what is left
// into every host's best, then every host's second best, and so on.
func (l *list) interleave(ctx context.Context, picked []string) ([]string, error) {
	l.hosts = map[string]*host{}
	sorter := runs.NewSorter(l.opts.Store, l.tx.Scratch, candidateSchema())
	perHost := l.opts.Settings.Generate.MaxPerHost
	err := l.each(ctx, picked, func(c *candidate) (bool, error) {
		h := l.hosts[urlkey.Host(c.URL)]
		if h == nil {
			origin := strings.Clone(urlkey.Origin(c.URL))
			h = &host{name: urlkey.Host(origin), origin: origin}
			l.hosts[h.name] = h
		}
		if perHost > 0 && h.urls == perHost {
			l.overLimit++
			return true, nil
		}
		next := *c
		next.Sort = sortable(uint64(h.urls)) // the sort is stable
		h.urls++
		l.segment.URLs++
		return l.segment.URLs != l.opts.TopN, sorter.Add(next, next.size())
	})
	if err != nil {
		return nil, err
	}
	return sorter.Finish()
}

// partition puts each group of hosts that is paced together in one partition.
func (l *list) partition(ctx context.Context) error {
	if l.segment.Partitions == 1 {
		return nil
	}
	client := l.opts.Client()
	defer client.Close()
	queue := l.opts.Settings.Queue
	_, err := stage.RunAtMost(ctx, lookups, l.sortedHosts(), func(ctx context.Context, h *host) (struct{}, error) {
		group := queues.Group(ctx, queue.Policy, h.name, client.Lookup, queue.Count)
		h.partition = int(xxh3.HashString(group) % uint64(l.segment.Partitions))
		return struct{}{}, nil
	})
	return err
}

// partitioned is a table of the segment with a file for each partition.
type partitioned[T any] struct {
	store  storage.Store
	dir    string
	schema table.Schema[T]
	files  []*table.Writer[T]
}

func createPartitioned[T any](s *segment.Segment, folder string, schema table.Schema[T]) (*partitioned[T], error) {
	p := &partitioned[T]{store: s.Store, dir: s.Path(folder), schema: schema}
	for i := range s.Partitions {
		w, err := table.Create(s.Store, path.Join(p.dir, segment.NewChunk(i).File()), schema, table.Zstd)
		if err != nil {
			p.abort()
			return nil, err
		}
		p.files = append(p.files, w)
	}
	return p, nil
}

func (p *partitioned[T]) commit() error {
	for _, w := range p.files {
		if err := w.Commit(); err != nil {
			return err
		}
	}
	return table.Finish(p.store, p.dir, p.schema)
}

func (p *partitioned[T]) abort() {
	for _, w := range p.files {
		w.Abort()
	}
}

func (l *list) writeEntries(ctx context.Context, interleaved []string) error {
	out, err := createPartitioned(l.segment, segment.Generate, table.Of[segments.Entry]())
	if err != nil {
		return err
	}
	defer out.abort()
	stored := map[string]bool{"": false}
	err = l.each(ctx, interleaved, func(c *candidate) (_ bool, err error) {
		there, known := stored[c.Content]
		if !known {
			if there, err = storage.Exists(l.opts.Store, path.Join(l.opts.Segments, c.Content, segment.Content, table.Success)); err != nil {
				return false, err
			}
			stored[c.Content] = there
		}
		if !there { // a 304 would leave us with no copy
			c.ETag, c.LastModified = "", ""
		}
		c.Partition = l.hosts[urlkey.Host(c.URL)].partition
		return true, out.files[c.Partition].Add(&c.Entry)
	})
	if err != nil {
		return err
	}
	return out.commit()
}
