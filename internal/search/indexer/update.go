package indexer

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/parallel"
	"example.com/trawl/internal/search/indexstore"
	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/text/display"
)

const (
	// maxText is how much of a page's text is indexed.
	maxText = 4 << 20
	// maxWorkers bounds the batches in memory.
	maxWorkers = 4
)

// update makes the next version of an index.
type update struct {
	Options
	dir indexstore.Folder
	// base is nil when there is nothing to start from.
	base   *indexstore.Version
	report Report
	// asOf is when the version of the CrawlDB was made that is being indexed.
	asOf time.Time

	tasks   *scratch.Sorter[task]
	waiting int
	// stale says that the ledger has changed.
	stale bool
	// send hands a change to the workers.
	send func(change) error

	mu     sync.Mutex
	ledger *scratch.Sorter[entry]
	totals indexstore.Totals
}

// change puts a page into the index or, if there is none, deletes the entry's.
type change struct {
	entry entry
	page  *indexstore.Page
}

func (u *update) run(ctx context.Context) (m indexstore.Manifest, err error) {
	tmp, err := scratch.New()
	if err != nil {
		return m, err
	}
	defer tmp.Remove()
	u.tasks = scratch.NewSorter(tmp, taskSchema())
	u.ledger = scratch.NewSorter(tmp, ledgerSchema())
	draft, err := u.dir.Begin(u.base)
	if err != nil {
		return m, err
	}
	defer draft.Close()
	if err := u.fill(ctx, draft); err != nil {
		return m, err
	}
	if u.base != nil && !u.stale {
		return u.base.Manifest, u.dir.Confirm(u.base.Manifest, u.asOf)
	}
	if err := u.writeLedger(ctx, draft.Ledger()); err != nil {
		return m, err
	}
	return draft.Publish(ctx, u.totals, u.asOf)
}

func (u *update) fill(ctx context.Context, draft *indexstore.Draft) error {
	crawlDB, err := u.Dir.Open(u.Store)
	if err != nil {
		return err
	}
	u.asOf = crawlDB.Created
	group, ctx := errgroup.WithContext(ctx)
	changes := make(chan change, maxWorkers)
	u.send = func(c change) error {
		select {
		case changes <- c:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for range min(parallel.Workers(), maxWorkers) {
		group.Go(func() error { return u.work(ctx, draft, changes) })
	}
	group.Go(func() error {
		err := pages.Overtaken(u.Store, crawlDB, u.compare(ctx, crawlDB))
		if err == nil && u.waiting > 0 {
			err = u.read(ctx)
		}
		if err == nil {
			close(changes)
		}
		return err
	})
	return group.Wait()
}

func (u *update) work(ctx context.Context, draft *indexstore.Draft, changes <-chan change) (err error) {
	batch := indexstore.NewBatch()
	for err == nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case c, more := <-changes:
			switch {
			case !more:
				return draft.Apply(batch)
			case c.page == nil:
				batch.Delete(c.entry.URL)
			default:
				c.entry.Lengths = batch.Put(*c.page)
				err = u.record(c.entry)
			}
		}
		if err == nil && batch.Full() {
			err = draft.Apply(batch)
		}
	}
	return err
}

// read carries out the tasks.
func (u *update) read(ctx context.Context) error {
	wanted, err := u.tasks.Sorted(ctx)
	if err != nil {
		return err
	}
	defer wanted.Close()
	tasks, err := u.tasks.Sorted(ctx)
	if err != nil {
		return err
	}
	defer tasks.Close()
	records := func(yield func(*crawldb.Record, error) bool) {
		for ; wanted.Row() != nil; wanted.Advance() {
			if !yield(&crawldb.Record{URL: strings.Clone(wanted.Row().Old.URL), Segment: wanted.Row().Segment}, nil) {
				return
			}
		}
		if wanted.Err() != nil {
			yield(nil, wanted.Err())
		}
	}
	done := 0
	missing, err := pages.Reader{Store: u.Store, Segments: u.Dir.Segments()}.EachOf(ctx, records, func(p *pages.Page) error {
		if done++; done%100 == 0 && u.Progress != nil {
			u.Progress(fmt.Sprintf("indexing: %s of %s", display.Number(done), display.Plural(u.waiting, "page")))
		}
		if err := u.dropUntil(tasks, p.Record.URL); err != nil {
			return err
		}
		defer tasks.Advance()
		return u.take(*tasks.Row(), p)
	})
	if err != nil {
		return err
	}
	if missing.Total() > 0 {
		u.Note(missing.String())
		u.report.LeftOut.Add("content deleted", missing.Total())
	}
	return u.dropUntil(tasks, "")
}

// dropUntil removes the pages that were not found in their segments, up to the next one that was.
func (u *update) dropUntil(tasks *extsort.Merge[task], url string) error {
	for ; tasks.Row() != nil && tasks.Row().Old.URL != url; tasks.Advance() {
		if old := tasks.Row().Old; old.indexed() {
			if err := u.drop(old); err != nil {
				return err
			}
		}
	}
	return tasks.Err()
}

func (u *update) take(t task, p *pages.Page) error {
	u.stale = true
	t.Old.URL = strings.Clone(t.Old.URL)
	reason := ""
	if p.Data.NoIndex {
		reason = "noindex"
	} else if p.Data.Title == "" && p.Text == "" {
		reason = "no text"
	}
	if reason == "" {
		return u.put(t, indexstore.Content{
			Title: strings.Clone(p.Data.Title), Headline: strings.Clone(p.Data.Headline), Text: prefix(p.Text, maxText), Main: p.Main,
		})
	}
	if err := u.drop(t.Old); err != nil {
		return err
	}
	return u.record(entry{URL: t.Old.URL, Source: t.Source, LeftOut: reason})
}

func (u *update) put(t task, content indexstore.Content) error {
	u.stale = true
	e := entry{URL: t.Old.URL, Source: t.Source, Content: contentDigest(content), Anchors: digest(t.Anchors), Boost: t.Boost, Lengths: t.Old.Lengths}
	switch {
	case e.Content == t.Old.Content && e.Anchors == t.Old.Anchors && e.Boost == t.Old.Boost:
		return u.record(e)
	case t.Old.indexed():
		u.report.Updated++
	default:
		u.report.Added++
	}
	return u.send(change{e, &indexstore.Page{URL: e.URL, Content: content, Anchors: t.Anchors, Boost: t.Boost}})
}

// drop takes a page out of the ledger and the index.
func (u *update) drop(old entry) error {
	u.stale = true
	if !old.indexed() {
		return nil
	}
	u.report.Removed++
	return u.send(change{entry: entry{URL: strings.Clone(old.URL)}})
}

// record adds a row to the next ledger. It is safe for concurrent use.
func (u *update) record(e entry) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if e.indexed() {
		u.totals.Pages++
	} else { // never from a worker
		u.report.LeftOut.Add(e.LeftOut, 1)
	}
	for field, n := range e.Lengths {
		u.totals.Lengths[field] += n
	}
	return u.ledger.Add(e)
}

func (u *update) writeLedger(ctx context.Context, name string) error {
	rows, err := u.ledger.Sorted(ctx)
	if err != nil {
		return err
	}
	defer rows.Close()
	w, err := table.Create(storage.Disk{}, name, ledgerSchema(), table.Snappy)
	if err != nil {
		return err
	}
	defer w.Abort()
	for ; rows.Row() != nil; rows.Advance() {
		if err := w.Add(rows.Row()); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return w.Commit()
}
