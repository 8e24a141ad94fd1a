package copydir

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/trawl/internal/crawldir/duckviews"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
)

const lastRun = "_last_crawl.json"

func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.Contains(name, "/.")
}

func (c *copier) visible(dir string) ([]storage.Info, error) {
	files, err := c.store.ListAll(dir)
	return slices.DeleteFunc(files, func(f storage.Info) bool { return isHidden(f.Name) }), err
}

// copyFiles copies all that lies outside the two stores.
func (c *copier) copyFiles(ctx context.Context) error {
	if err := c.copySegments(ctx); err != nil {
		return err
	}
	infos, err := c.store.List(c.From)
	if err != nil {
		return err
	}
	for _, info := range infos {
		switch name := storage.Join(c.From, info.Name); {
		case name == c.from.Undone() || name == c.from.Sync() || name == c.from.Audit() || info.Name == "sinks":
			err = c.copyFolder(ctx, name, storage.Join(c.To, info.Name))
		case info.Name == lastRun && c.state == begun:
			err = c.transfer(ctx, []versioned.Transfer{{From: name, To: storage.Join(c.To, lastRun), Bytes: info.Size}})
		case isHidden(info.Name) || info.Name == lastRun || info.Name == duckviews.Name:
		case name != c.from.Segments() && name != c.from.CrawlDB() && name != c.from.LinkDB():
			c.LeftOut = append(c.LeftOut, info.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) copySegments(ctx context.Context) error {
	release, err := segdir.HoldStill(c.store, c.from.Segments())
	if err != nil {
		return err
	}
	defer release()
	all, err := segdir.List(c.store, c.from.Segments())
	if err != nil {
		return err
	}
	names := map[string]bool{}
	for _, s := range all {
		from := cmp.Or(s.Bundle, s.Dir)
		name := path.Base(from)
		if names[name] {
			continue
		}
		names[name] = true
		unlock, err := s.Lock(storage.Shared) // against a parse
		if err != nil {
			return err
		}
		err = c.copyFolder(ctx, from, storage.Join(c.to.Segments(), name))
		unlock()
		if err != nil {
			return err
		}
	}
	if c.state != begun {
		return nil
	}
	return storage.RemoveWhere(c.store, c.to.Segments(), func(name string) bool {
		return (segdir.IsName(name) || segdir.IsBundle(name)) && !names[name]
	})
}

func (c *copier) copyFolder(ctx context.Context, from, to string) error {
	files, err := c.visible(from)
	if err != nil {
		return err
	}
	var all []versioned.Transfer
	for _, f := range files {
		all = append(all, versioned.Transfer{From: storage.Join(from, f.Name), To: storage.Join(to, f.Name), Bytes: f.Size})
	}
	return c.mirror(ctx, to, all)
}

// mirror makes a folder hold these files and no others. Once the destination
// is a crawl, it only makes sure that they are there.
func (c *copier) mirror(ctx context.Context, dir string, wanted []versioned.Transfer) error {
	files, err := c.visible(dir)
	if err != nil {
		return err
	}
	sizes := map[string]int64{}
	for _, f := range files {
		sizes[f.Name] = f.Size
	}
	var missing []versioned.Transfer
	for _, t := range wanted {
		name := strings.TrimPrefix(t.To, dir+"/")
		size, there := sizes[name]
		delete(sizes, name)
		// A Parquet file never changes under its name, but others do.
		if there && size == t.Bytes && (path.Ext(name) == ".parquet" || c.state != begun) {
			c.Present++
		} else {
			missing = append(missing, t)
		}
	}
	if c.state != begun {
		if len(missing) > 0 {
			return c.taken()
		}
		return nil
	}
	if err := c.store.RemoveFiles(dir, slices.Collect(maps.Keys(sizes))); err != nil {
		return err
	}
	return c.transfer(ctx, missing)
}

func (c *copier) transfer(ctx context.Context, files []versioned.Transfer) error {
	copies, ctx := errgroup.WithContext(ctx)
	copies.SetLimit(storage.Transfers)
	for _, f := range files {
		c.Files++
		c.Bytes += f.Bytes
		copies.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			} else if storage.IsS3(f.From) && storage.IsS3(f.To) {
				return c.store.Share(f.From, f.To)
			}
			return storage.CopyFile(ctx, c.store, f.From, f.To)
		})
	}
	return copies.Wait()
}
