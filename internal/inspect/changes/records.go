package changes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

// gone is the change of a record that its keywords no longer list.
const gone = "gone"

// RecordChange is all that a period did to the record of one key.
type RecordChange struct {
	Table string `json:"table"`
	// Key has the fields of the key, as in "isbn=9787020002207".
	Key    string    `json:"key"`
	Change string    `json:"change"`
	At     time.Time `json:"changed_at"`
	// Fields has those that differ, for a record that has changed.
	Fields []FieldChange `json:"fields,omitempty"`
}

// FieldChange has a field's values as a person reads them.
type FieldChange struct {
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// RecordReport counts the changes to one table.
type RecordReport struct {
	Table                string
	Period               Period
	Added, Changed, Gone int
}

func (r RecordReport) String() string {
	return fmt.Sprintf("%s of %s added, %s changed, %s gone %s",
		display.Plural(r.Added, "record"), r.Table, display.Number(r.Changed), display.Number(r.Gone), r.Period)
}

// Records lists the changes to the tables that harvests have filled, and with ofCrawls to the others too.
func Records(ctx context.Context, opts Options, ofCrawls bool, each func(RecordChange) error) (reports []RecordReport, _ error) {
	crawlDB, err := opts.Dir.Open(opts.Store)
	if err != nil {
		return nil, err
	}
	harvests, err := readHarvests(opts.Store, crawlDB)
	if err != nil || len(harvests.latest) == 0 && !ofCrawls {
		return nil, err
	}
	all, err := segdir.List(opts.Store, opts.Dir.Segments())
	if err != nil {
		return nil, err
	}
	names, err := recordset.Names(all)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		set, err := recordset.In(opts.Store, all, name)
		_, hasNoRecords := errors.AsType[*recordset.UnknownError](err)
		switch {
		case hasNoRecords:
			continue
		case err != nil && !ofCrawls: // the pages were asked for too, and their list stands
			opts.Note(fmt.Sprintf("the changes to records.%s are not listed: %v", name, err))
			continue
		case err != nil:
			return nil, err
		case !ofCrawls && slices.Equal(set.Jobs(), []string{""}): // no harvest has filled it
			continue
		}
		report := RecordReport{Table: name}
		if report.Period, err = harvests.period(opts, crawlDB, set.Jobs()); err != nil {
			return nil, err
		}
		err = set.Changes(ctx, report.Period.Start, report.Period.End, harvests.wholes, func(c recordset.Change) error {
			return each(report.describe(set, c))
		})
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// describe also counts the change.
func (r *RecordReport) describe(set *recordset.Set, c recordset.Change) RecordChange {
	change, row := RecordChange{Table: r.Table, At: c.At}, c.After
	switch {
	case c.Before == nil:
		change.Change = dbtables.Added
		r.Added++
	case c.After == nil:
		change.Change, row = gone, c.Before
		r.Gone++
	default:
		change.Change = dbtables.Changed
		r.Changed++
	}
	columns := set.Table.Columns
	var key []string
	for i, column := range columns {
		if slices.Contains(set.Table.Key, column.Name) {
			key = append(key, column.Name+"="+recordset.Format(row[i], column.Type))
		}
	}
	change.Key = strings.Join(key, ", ")
	for _, i := range set.Differences(c) {
		kind := columns[i].Type
		change.Fields = append(change.Fields, FieldChange{
			Name:   columns[i].Name,
			Before: recordset.Format(c.Before[i], kind),
			After:  recordset.Format(c.After[i], kind),
		})
	}
	return change
}

// harvests is what the CrawlDB knows of the passes of a crawl's jobs.
type harvests struct {
	wholes recordset.Passes
	// latest has the last pass of each job, by the job's id.
	latest map[string]pass
}

type pass struct {
	number int
	began  time.Time
}

func readHarvests(store storage.Store, crawlDB *versioned.Snapshot) (harvests, error) {
	h := harvests{wholes: recordset.Passes{}, latest: map[string]pass{}}
	for s, err := range harveststate.All(store, crawlDB) {
		if err != nil {
			return h, err
		}
		if s.Kind != harveststate.Keyword {
			continue
		}
		last, isKnown := h.latest[s.Job]
		isEarlier := !s.Began.IsZero() && (last.began.IsZero() || s.Began.Before(last.began))
		if !isKnown || s.Pass > last.number || s.Pass == last.number && isEarlier {
			h.latest[strings.Clone(s.Job)] = pass{s.Pass, s.Began}
		}
		chain := recordset.Chain{Job: strings.Clone(harveststate.JobName(s.Job)), Name: strings.Clone(s.Name)}
		for _, text := range s.WholePasses() {
			began, _ := time.Parse(time.RFC3339Nano, text) // one that is not a time is before every row
			h.wholes[chain] = append(h.wholes[chain], began)
		}
		slices.SortFunc(h.wholes[chain], time.Time.Compare)
	}
	return h, nil
}

// period returns the one that was asked for, or else that of the latest pass of some jobs.
func (h harvests) period(opts Options, crawlDB *versioned.Snapshot, jobs []string) (Period, error) {
	if opts.Since != nil {
		return *opts.Since, nil
	}
	period := Period{origin: " (the latest pass of the harvest)"}
	for id, last := range h.latest {
		if slices.Contains(jobs, harveststate.JobName(id)) && last.began.After(period.Start) {
			period.Start = last.began
		}
	}
	if period.Start.IsZero() {
		return DefaultPeriod(opts.Store, opts.Dir, crawlDB, opts.Now(), 0)
	}
	return period, nil
}
