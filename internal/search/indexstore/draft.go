package indexstore

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleve "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"

	"example.com/trawl/internal/store/storage"
)

// Draft is the next version, which only its writer sees.
type Draft struct {
	folder    Folder
	version   string
	index     bleve.Index
	queue     *bleve.AnalysisQueue
	published bool
}

// mergePlan is the part of Bleve's mergeplan.MergePlanOptions that we set. Sizes are in pages.
type mergePlan struct {
	MaxSegmentsPerTier, FloorSegmentSize, MaxSegmentSize int
}

// Begin starts a Draft from base, or from nothing if that is nil. The caller
// holds the lock, and closes the Draft.
func (f Folder) Begin(base *Version) (d *Draft, err error) {
	d = &Draft{folder: f, version: versionPrefix + storage.Unique(), queue: bleve.NewAnalysisQueue(1)}
	if err := d.open(base); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Draft) path(name string) string { return d.folder.path(d.version, name) }

func (d *Draft) open(base *Version) error {
	if err := os.Mkdir(d.path(""), 0o777); err != nil {
		return err
	}
	// The largest segment bounds the memory of a merge.
	plan := mergePlan{MaxSegmentsPerTier: 10, FloorSegmentSize: 500, MaxSegmentSize: 12_000}
	if base != nil {
		plan.MaxSegmentsPerTier *= 2 // room for small segments, so that an update does not rewrite large ones
		plan.FloorSegmentSize /= 2
		if err := d.inherit(base); err != nil {
			return err
		}
	}
	index, err := scorch.NewScorch(scorch.Name, map[string]any{"path": d.path(""), "scorchMergePlanOptions": plan}, d.queue)
	if err == nil {
		err = index.Open()
	}
	if err == nil {
		d.index = index
	}
	return err
}

func (d *Draft) inherit(base *Version) error {
	for _, file := range base.Files {
		from := d.folder.path(base.Name, file.Name)
		switch file.Name {
		case ledgerName:
		case boltName:
			data, err := os.ReadFile(from)
			if err == nil {
				err = os.WriteFile(d.path(boltName), data, 0o666)
			}
			if err != nil {
				return err
			}
		default:
			if err := os.Link(from, d.path(file.Name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Ledger returns where the writer puts its record of what it indexed.
func (d *Draft) Ledger() string { return d.path(ledgerName) }

// Apply writes a batch and empties it. Several may be applied at once.
func (d *Draft) Apply(b *Batch) error {
	if b.bytes == 0 {
		return nil
	}
	batch := b.batch
	b.batch, b.bytes = bleve.NewBatch(), 0
	return d.folder.guard(func() error { return d.index.Batch(batch) })
}

// Publish makes the draft the current version.
func (d *Draft) Publish(ctx context.Context, totals Totals, asOf time.Time) (Manifest, error) {
	m := Manifest{Format: Format, Name: d.version, AsOf: asOf, Totals: totals}
	if err := d.settle(ctx); err != nil {
		return m, err
	}
	live, err := d.liveFiles(totals.Pages)
	if err != nil {
		return m, err
	}
	err, d.index = d.index.Close(), nil
	if err != nil {
		return m, err
	}
	if m.Files, err = d.seal(live); err != nil {
		return m, err
	}
	d.published = true // even a write that fails may have taken effect
	if err := storage.WriteJSON(storage.Disk{}, d.folder.path(manifestName), m); err != nil {
		return m, err
	}
	return m, d.folder.Sweep(d.version)
}

// settle waits until Bleve has nothing left to merge or to write. Closing would
// abandon a merge, and ForceMerge never returns from one that keeps failing.
func (d *Draft) settle(ctx context.Context) error {
	if err := d.index.Batch(bleve.NewBatch()); err != nil { // so that there is an epoch
		return err
	}
	for {
		stats := d.index.StatsMap()
		count := func(name string) uint64 { n, _ := stats[name].(uint64); return n }
		if count("TotOnErrors") > 0 {
			return fmt.Errorf("the files of %s could not be merged; free some space and run this again, or if there is enough, add --rebuild to trawl index", d.folder)
		}
		if epoch := count("CurRootEpoch"); count("LastMergedEpoch") == epoch && count("LastPersistedEpoch") == epoch {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// liveFiles names the files that the version needs.
func (d *Draft) liveFiles(pages int) (map[string]bool, error) {
	reader, err := d.index.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	if n, err := reader.DocCount(); err != nil || int(n) != pages {
		return nil, &UnusableError{d.folder, fmt.Sprintf("it holds %d pages, and lists %d", n, pages)}
	}
	live := map[string]bool{boltName: true, ledgerName: true}
	for _, s := range reader.(*scorch.IndexSnapshot).Segments() {
		live[filepath.Base(s.Segment().(segment.PersistedSegment).Path())] = true
	}
	return live, nil
}

// seal deletes what a merge left behind, and makes the rest durable and as
// readable as the crawl's other files: Bleve writes for the owner alone.
func (d *Draft) seal(live map[string]bool) (files []File, err error) {
	disk := storage.Disk{}
	if err := storage.RemoveWhere(disk, d.path(""), func(name string) bool { return !live[name] }); err != nil {
		return nil, err
	}
	ledger, err := os.Stat(d.Ledger())
	if err != nil {
		return nil, err
	}
	for name := range live {
		info, err := os.Stat(d.path(name))
		if err == nil && info.Mode() != ledger.Mode() {
			err = os.Chmod(d.path(name), ledger.Mode())
		}
		if err != nil {
			return nil, err
		}
		files = append(files, File{name, info.Size()})
	}
	dir, err := os.Open(d.path(""))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return files, dir.Sync()
}

// Close discards the draft, unless it was published.
func (d *Draft) Close() {
	if d.index != nil {
		_ = d.index.Close()
	}
	d.queue.Close()
	if !d.published {
		_ = os.RemoveAll(d.path(""))
	}
}
