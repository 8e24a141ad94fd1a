// Package linkdb inverts the links of segments into a LinkDB.
//
// It works in two passes. The first compares each page with the LinkDB's record
// of it, and writes a tombstone for every link of a version that has been
// superseded. The second merges the segments' sorted outlinks and the
// tombstones into the table of links.
package linkdb

import (
	"context"
	"fmt"
	"strings"

	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/crawldir/duckviews"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/linkrules"
	"example.com/trawl/internal/stage/repair"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

// Options says what to invert.
type Options struct {
	stage.Env
	LinkDB   string
	Segments segdir.Choice
	// Filter and Normalize apply the present rules to both ends of every stored link.
	Filter, Normalize bool
}

// Report says what changed.
type Report struct {
	Segments []string `json:"segments"`
	Added    int      `json:"added"`
	Removed  int      `json:"removed"`
	// Purged counts the stored links that --filter or --normalize removed, and
	// Renamed those that they changed.
	Purged  int `json:"purged,omitempty"`
	Renamed int `json:"renamed,omitempty"`
	Total   int `json:"total"`
}

func (r Report) String() string {
	text := "no segment to invert"
	if len(r.Segments) > 0 {
		text = fmt.Sprintf("inverted %s: %s added, %s removed", display.Plural(len(r.Segments), "segment"), display.Plural(r.Added, "link"), display.Number(r.Removed))
	}
	if r.Renamed > 0 {
		text += "; renamed " + display.Plural(r.Renamed, "link")
	}
	if r.Purged > 0 {
		text += "; removed " + display.Plural(r.Purged, "stored link")
	}
	return text + "; the LinkDB holds " + display.Plural(r.Total, "link")
}

// Run inverts the segments that the LinkDB has not seen, creating it if need be.
func Run(ctx context.Context, opts Options) (Report, error) {
	opts.Pulse.Enter("linkdb", "")
	// A mistake in the arguments should not leave a folder behind.
	if _, err := versioned.Open(opts.Store, opts.LinkDB, versioned.LinkDB); versioned.IsMissing(err) {
		if len(opts.Segments.Paths) == 0 && opts.Segments.Dir == "" {
			return Report{}, err
		}
		picked, err := opts.Segments.Pick(opts.Store, nil)
		if err != nil {
			return Report{}, err
		}
		picked.Close()
	}
	tx, err := versioned.BeginOrCreate(opts.Store, opts.LinkDB, dbtables.LinkDB())
	if err != nil {
		return Report{}, err
	}
	defer tx.Close()
	picked, err := opts.Segments.Pick(opts.Store, tx.Base.Merged)
	if err != nil {
		return Report{}, err
	}
	defer picked.Close()
	if len(picked.Unfinished) > 0 {
		opts.Note("left out, as not fetched and parsed yet: " + strings.Join(picked.Unfinished, ", "))
	}

	report := Report{Segments: picked.Names()}
	if err := repair.LinkDB(ctx, repair.Options{Env: opts.Env, Segments: opts.Segments.Folder(), Unmerged: picked.Segments}, tx); err != nil {
		return report, err
	}
	if len(picked.Segments) > 0 {
		if err := invert(ctx, opts, tx, picked.Segments, &report); err != nil {
			return report, err
		}
	}
	if opts.Filter || opts.Normalize {
		if err := revise(ctx, opts, tx, &report); err != nil {
			return report, err
		}
	}
	if report.Purged+report.Renamed > 0 {
		linkrules.MarkAllStale(&tx.Next)
	}
	report.Total = versioned.Rows(tx.Next.Tables[versioned.Main])
	if err := tx.Commit("linkdb", opts.Now(), opts.Settings.Storage.KeepVersions); err != nil {
		return report, err
	}
	return report, duckviews.Follow(opts.Store, opts.LinkDB)
}

// invert runs both passes over some segments.
func invert(ctx context.Context, opts Options, tx *versioned.Tx, segs []*segdir.Segment, report *Report) error {
	outlinks, tombstones, err := updateSources(ctx, opts.Env, tx, segs)
	if err != nil {
		return err
	}
	if err := updateLinks(ctx, opts.Env, tx, outlinks, tombstones, report); err != nil {
		return err
	}
	var reparsed []*segdir.Segment
	for _, s := range segs {
		if tx.Base.Merged[s.Name] > 0 {
			reparsed = append(reparsed, s)
		}
		tx.Next.Merged[s.Name] = s.Revision
	}
	if len(reparsed) == 0 {
		return nil
	}
	takenOut, err := purgeAgain(ctx, opts, tx, reparsed)
	report.Added -= takenOut
	return err
}
