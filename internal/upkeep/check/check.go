// Package check verifies a crawl folder, and says what to do about each thing
// that it finds. It changes nothing and takes no lock.
package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/shell"
)

// Finding is something that needs attention.
type Finding struct {
	Path    string `json:"path"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
}

// Report says what was read and what was found.
type Report struct {
	Dir   string `json:"dir"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
	// Damage is what no command could have caused, even by crashing. Notes are
	// work that is left to do.
	Damage []Finding `json:"damage"`
	Notes  []Finding `json:"notes"`
}

func (r Report) String() string {
	var b strings.Builder
	list := func(label string, findings []Finding) {
		for _, f := range findings {
			fmt.Fprintf(&b, "%s: %s: %s\n  remedy: %s\n", label, display.Line(f.Path), display.Line(f.Problem), display.Line(f.Remedy))
		}
	}
	list("damaged", r.Damage)
	list("note", r.Notes)
	verdict := "no damage"
	if len(r.Damage) > 0 {
		verdict = display.Number(len(r.Damage)) + " damaged"
	}
	fmt.Fprintf(&b, "read %s (%s) in %s: %s", display.Plural(r.Files, "file"), humanize.IBytes(uint64(r.Bytes)), r.Dir, verdict)
	return b.String()
}

// checker is a check under way.
type checker struct {
	Report
	store storage.Store
	dir   crawldir.Folder
	now   func() time.Time
	// faults counts the findings that a writer at work could also explain.
	faults int
}

// Run checks a crawl folder. Damage is in the report, and is no error.
func Run(ctx context.Context, store storage.Store, dir crawldir.Folder, now func() time.Time) (Report, error) {
	c := &checker{Report: Report{Dir: string(dir), Damage: []Finding{}, Notes: []Finding{}}, store: store, dir: dir, now: now}
	var crawlDB *versioned.Snapshot
	err := steadily(ctx, c, dir.CrawlDB(), c.versionOf(dir.CrawlDB()), func() (err error) {
		crawlDB, err = c.crawlDB(ctx)
		return err
	})
	if err != nil {
		return c.Report, err
	}
	if err := steadily(ctx, c, dir.LinkDB(), c.versionOf(dir.LinkDB()), func() error { return c.linkDB(ctx) }); err != nil {
		return c.Report, err
	}
	if err := c.segments(ctx, crawlDB); err != nil {
		return c.Report, err
	}
	if err := c.cursors(ctx); err != nil {
		return c.Report, err
	}
	if err := c.audit(ctx); err != nil {
		return c.Report, err
	}
	if err := c.records(); err != nil {
		return c.Report, err
	}
	return c.Report, ctx.Err()
}

// records checks the small files at the top of the folder.
func (c *checker) records() error {
	if _, err := c.dir.LastRun(c.store); err != nil {
		f, ok := findingOf(err)
		if !ok {
			return err
		}
		c.damage("delete it; the next trawl crawl writes a new one", f)
	}
	unfinished, err := storage.Exists(c.store, c.dir.RollbackFile())
	if unfinished {
		c.note(c.dir.RollbackFile(), "a rollback was cut short", "run: "+shell.Command("rollback", c.Dir))
	}
	return err
}

func (c *checker) damage(remedy string, findings ...Finding) {
	c.faults += len(findings)
	for _, f := range findings {
		if f.Remedy == "" {
			f.Remedy = remedy
		}
		if !slices.Contains(c.Damage, f) {
			c.Damage = append(c.Damage, f)
		}
	}
}

func (c *checker) note(name, problem, remedy string) {
	c.Notes = append(c.Notes, Finding{name, problem, remedy})
}

// findingOf returns what an error says of a file, if it is about one.
func findingOf(err error) (Finding, bool) {
	if damaged, ok := errors.AsType[*storage.DamagedError](err); ok {
		return Finding{Path: damaged.Name, Problem: damaged.Cause.Error()}, true
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && !storage.IsS3(failed.Path) {
		return Finding{failed.Path, "it cannot be read: " + failed.Err.Error(), "check the disk and the file's permissions"}, true
	}
	return Finding{}, false
}
