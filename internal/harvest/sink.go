package harvest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/zeebo/xxh3"

	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/sink"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/display"
)

// delivery records what a sink's table has been given: the parse revision of
// each segment. It is saved after the rows, and giving them twice does no harm.
type delivery struct {
	Segments map[string]int `json:"segments"`
}

// fill brings the job's sink up to date. A sink that fails does not stop the
// harvest: a later round or run gives it what it missed.
func (d *driver) fill(ctx context.Context) error {
	if d.Job.Sink == "" {
		return nil
	}
	d.Pulse.Enter("sink", "")
	err := d.deliver(ctx)
	if ctx.Err() != nil || storage.IsDamaged(err) {
		return err
	}
	if err != nil && d.sinkErr == nil {
		d.Note(fmt.Sprintf("%v; the harvest goes on, and the sink can catch up later", err))
	}
	d.sinkErr = err
	return nil
}

func (d *driver) deliver(ctx context.Context) error {
	db, err := d.Sinks().Open(ctx, d.Job.Sink)
	if err != nil {
		return err
	}
	defer db.Close()
	all, err := segdir.List(d.Store, d.Dir.Segments())
	if err != nil {
		return err
	}
	own := slices.DeleteFunc(all, func(s *segdir.Segment) bool { return s.JobOwner() != d.Job.Name })
	for _, block := range d.Job.Rules.Records {
		set, err := recordset.In(d.Store, own, block.Name)
		if _, none := errors.AsType[*recordset.UnknownError](err); none {
			continue
		}
		if err == nil {
			err = d.deliverSet(ctx, db, set)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) deliverSet(ctx context.Context, db *sink.DB, set *recordset.Set) error {
	// The name is made without the password, which a hash would let one guess at.
	name := storage.Join(string(d.Dir), "sinks", fmt.Sprintf("%s-%016x.json", set.Table.Name, xxh3.HashString(d.Job.Name+" "+db.String())))
	given, err := storage.ReadJSON[delivery](d.Store, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	w, created, err := db.Prepare(ctx, set.Table)
	if err != nil {
		return err
	}
	if created {
		given = delivery{}
		if err := d.Store.Remove(name); err != nil {
			return err
		}
	}
	behind := func(name string) bool { return given.Segments[name] != set.Revisions[name] }
	missed := false
	for name := range set.Revisions {
		missed = missed || behind(name)
	}
	if !missed {
		return nil
	}
	rows := 0
	err = set.Each(ctx, behind, func(row dynrow.Row) error {
		rows++
		if rows%4096 == 0 {
			d.progress("writing to the sink: " + display.Plural(rows, "row"))
		}
		return w.Add(ctx, row)
	})
	if err == nil {
		err = w.Flush(ctx)
	}
	d.report.Written += w.Written()
	if err != nil {
		return err
	}
	return storage.WriteJSON(d.Store, name, delivery{set.Revisions})
}
