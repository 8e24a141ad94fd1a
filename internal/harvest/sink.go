package harvest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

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
	// Columns is how many the rows had. With another number, all are given again.
	Columns int `json:"columns"`
}

// tables names the records of a job: those of its rules, and those of plugins.
func (o *Options) tables() (names []string) {
	for _, block := range o.Job.Rules.Records {
		names = append(names, block.Name)
	}
	for _, p := range o.Plugins {
		if p.Extractor != nil {
			names = append(names, p.Extractor.Table.Name)
		}
	}
	return names
}

// fill brings the job's records in its sink up to date.
func (d *driver) fill(ctx context.Context) error { return d.fillWith(ctx, d.tables()) }

// fillAll also gives the sink each record's keywords. They take a sort of all rows, and so wait for the end of a run.
func (d *driver) fillAll(ctx context.Context) error {
	names := d.tables()
	for _, name := range d.tables() {
		isFree := !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name+"_keywords") })
		if d.hasQueries() && isFree && (dynrow.Names{}).AddTable(name+"_keywords") == nil {
			names = append(names, name+recordset.KeywordsSuffix)
		}
	}
	return d.fillWith(ctx, names)
}

// hasQueries reports whether the job has keywords or variables, and so may find a row more than once.
func (d *driver) hasQueries() bool {
	return d.pager.KeywordKey() != "" || len(d.Job.Request.Variables) > 0
}

// ownSegments returns those of the job, under any request that it has had.
func (d *driver) ownSegments() ([]*segdir.Segment, error) {
	all, err := segdir.List(d.Store, d.Dir.Segments())
	return slices.DeleteFunc(all, func(s *segdir.Segment) bool { return s.JobOwner() != d.Job.Name }), err
}

// eachSet visits those of some sets that the job has filled.
func (d *driver) eachSet(names []string, visit func(name string, set *recordset.Set) error) error {
	own, err := d.ownSegments()
	if err != nil {
		return err
	}
	for _, name := range names {
		set, err := recordset.In(d.Store, own, name)
		if _, none := errors.AsType[*recordset.UnknownError](err); none {
			continue
		}
		if err == nil {
			err = visit(name, set)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fillWith gives some sets to the job's sink. A sink that fails does not stop the
// harvest: a later round or run gives it what it missed.
func (d *driver) fillWith(ctx context.Context, names []string) error {
	if d.Job.Sink == "" {
		return nil
	}
	d.Pulse.Enter("sink", "")
	err := d.deliver(ctx, names)
	if ctx.Err() != nil || storage.IsDamaged(err) {
		return err
	}
	if err != nil && d.sinkErr == nil {
		d.Note(fmt.Sprintf("%v; the harvest goes on, and the sink can catch up later", err))
	}
	d.sinkErr = err
	return nil
}

func (d *driver) deliver(ctx context.Context, names []string) error {
	db, err := d.Sinks().Open(ctx, d.Job.Sink)
	if err != nil {
		return err
	}
	defer db.Close()
	return d.eachSet(names, func(name string, set *recordset.Set) error {
		written, err := d.deliverSet(ctx, db, set)
		if !strings.HasSuffix(name, recordset.KeywordsSuffix) {
			d.report.Written += written
		}
		return err
	})
}

// deliverSet returns how many rows the sink took.
func (d *driver) deliverSet(ctx context.Context, db *sink.DB, set *recordset.Set) (int, error) {
	// The name is made without the password, which a hash would let one guess at.
	name := storage.Join(string(d.Dir), "sinks", fmt.Sprintf("%s-%016x.json", set.Table.Name, xxh3.HashString(d.Job.Name+" "+db.String())))
	given, err := storage.ReadJSON[delivery](d.Store, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	w, created, err := db.Prepare(ctx, set.Table)
	if err != nil {
		return 0, err
	}
	if created || given.Segments != nil && given.Columns != len(set.Table.Columns) {
		given = delivery{}
		if err := d.Store.Remove(name); err != nil {
			return 0, err
		}
	}
	behind := func(name string) bool { return given.Segments[name] != set.Revisions[name] }
	missed := false
	for name := range set.Revisions {
		missed = missed || behind(name)
	}
	if !missed {
		return 0, nil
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
	if err == nil {
		err = storage.WriteJSON(d.Store, name, delivery{set.Revisions, len(set.Table.Columns)})
	}
	return w.Written(), err
}
