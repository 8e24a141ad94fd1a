// Package auditstore keeps what trawl audit writes into a crawl folder: the report
// of the latest audit, and the answers that it got from servers.
//
// A report is a file of findings, and the summary that names it, which comes last.
// All of it can be made again, so deleting the folder loses nothing but time.
package auditstore

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
)

const (
	summaryName    = "_audit.json"
	findingsPrefix = "findings-"
)

// Folder is the audit folder of a crawl.
type Folder struct {
	store storage.Store
	dir   string
}

// Of returns a crawl's audit folder, which need not exist.
func Of(store storage.Store, crawl crawldir.Folder) Folder { return Folder{store, crawl.Audit()} }

func (f Folder) path(name string) string { return storage.Join(f.dir, name) }

// Lock keeps a second audit out.
func (f Folder) Lock() (unlock func(), err error) {
	unlock, err = f.store.Lock(f.path(".lock"), storage.Exclusive)
	if errors.Is(err, storage.ErrLocked) {
		err = fmt.Errorf("another audit is writing to %s; run this one again when it has ended", f.dir)
	}
	return unlock, err
}

// Summary says what an audit covered and found.
type Summary struct {
	At time.Time `json:"at"`
	// Version is that of the CrawlDB.
	Version int `json:"version"`
	Pages   int `json:"pages"`
	Links   int `json:"links"`
	// Asked counts the targets that this audit tried to ask for.
	Asked int `json:"asked"`
	// Faults counts the faults of each kind, however many pages have them.
	Faults map[Problem]int `json:"problems"`
	// Redirected counts the links that work by way of one redirect.
	Redirected int `json:"redirected_links"`

	// The others count what was left out: links to outside hosts, URLs that the crawl has yet
	// to try, pages whose bodies are deleted, and links past parse.max_links.
	Outside     int `json:"outside_links"`
	Unfetched   int `json:"unfetched_urls"`
	Bodiless    int `json:"pages_without_body"`
	UnreadLinks int `json:"unread_links"`
}

// Report is a finished audit.
type Report struct {
	Format int `json:"format"`
	Summary
	Findings table.File `json:"findings"`
}

// Latest returns the report of the latest audit, or nil if none has finished.
func (f Folder) Latest() (*Report, error) {
	r, err := storage.ReadJSON[Report](f.store, f.path(summaryName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &r, table.CheckFormat(f.dir, r.Format)
}

// FindingsPath returns the file that holds a report's findings.
func (f Folder) FindingsPath(r *Report) string { return f.path(path.Base(r.Findings.Name)) }

// Findings yields some columns of a report's findings, or all if none is named.
func (f Folder) Findings(r *Report, columns ...string) iter.Seq2[*Finding, error] {
	schema := FindingSchema()
	if len(columns) > 0 {
		schema = schema.Only(columns...)
	}
	return table.Scan(f.store, schema, f.FindingsPath(r))
}

// Publish replaces the report. It counts the faults among the findings, which must come in order.
func (f Folder) Publish(summary Summary, findings iter.Seq2[*Finding, error]) (*Report, error) {
	r := &Report{Format: table.Format, Summary: summary, Findings: table.File{Name: newName(findingsPrefix)}}
	r.Faults = map[Problem]int{}
	w, err := table.Create(f.store, f.FindingsPath(r), FindingSchema(), table.Zstd)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	var last Fault
	for finding, err := range findings {
		if err != nil {
			return nil, err
		}
		if !last.Same(&finding.Fault) {
			last = finding.Fault
			r.Faults[last.Problem]++
		}
		if err := w.Add(finding); err != nil {
			return nil, err
		}
	}
	if err := w.Commit(); err != nil {
		return nil, err
	}
	r.Findings.Bytes = w.Size()
	if err := storage.WriteJSON(f.store, f.path(summaryName), r); err != nil {
		return nil, err
	}
	return r, f.sweep(r.Findings.Name, findingsPrefix)
}

func newName(prefix string) string { return prefix + storage.Unique() + ".parquet" }

// sweep deletes all files with some prefixes but one, and the unfinished files of such names.
func (f Folder) sweep(keep string, prefixes ...string) error {
	return storage.RemoveWhere(f.store, f.dir, func(name string) bool {
		isOurs := func(prefix string) bool { return strings.HasPrefix(strings.TrimPrefix(name, "."), prefix) }
		return name != keep && strings.Contains(name, ".parquet") && slices.ContainsFunc(prefixes, isOurs)
	})
}
