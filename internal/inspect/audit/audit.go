// Package audit finds what is wrong with a crawled site, and on which pages.
//
// It reads the latest version of each page for its links, and sorts those by target.
// A pass then joins them to what is known of the targets, from the CrawlDB and from
// earlier audits. A link is judged there, or else goes on to the next pass: because its
// target redirects, or because a server must first be asked. So no step holds more
// than a bounded run of rows in memory.
package audit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/reading"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlrules"
)

// Options says what to audit.
type Options struct {
	stage.Env
	Dir crawldir.Folder
	// Outside checks the links to other hosts too.
	Outside bool
	// Recheck takes no answer from an earlier audit, and no failure from the crawl.
	Recheck bool
	// Offline asks no server.
	Offline bool
	// TimeLimit ends the asking, unless it is 0.
	TimeLimit time.Duration
	// Progress may be nil.
	Progress func(line string)
}

// auditor is an audit under way.
type auditor struct {
	Options
	folder  auditstore.Folder
	crawlDB *versioned.Snapshot
	scratch scratch.Dir
	// rules spell URLs as the crawl does, and filter none.
	rules   *urlrules.Rules
	reading *reading.Setup

	summary  auditstore.Summary
	known    *knowledge
	asker    *asker
	landings *landings
	findings *findings
	titles   *titles
	orphans  *orphans
}

// Run audits a crawl, and stores the report in its folder. Once that is done it calls show,
// while no other audit can replace the report.
func Run(ctx context.Context, opts Options, show func(*auditstore.Report) error) error {
	a := &auditor{Options: opts, folder: auditstore.Of(opts.Store, opts.Dir)}
	if _, err := opts.Dir.Open(opts.Store); err != nil { // before a lock makes the folder
		return err
	}
	unlock, err := a.folder.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	report, err := a.run(ctx)
	if err != nil {
		return err
	}
	return show(report)
}

func (a *auditor) run(ctx context.Context) (_ *auditstore.Report, err error) {
	if !a.Offline {
		unlock, err := a.lockFetching()
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	if a.scratch, err = scratch.New(); err != nil {
		return nil, err
	}
	defer a.scratch.Remove()
	if err := a.prepare(); err != nil {
		return nil, err
	}
	defer a.asker.close()
	defer a.landings.byURL.Close()
	if err := a.examine(ctx); err != nil {
		return nil, pages.Overtaken(a.Store, a.crawlDB, err)
	}
	if a.summary.Pages+a.summary.Links == 0 {
		return nil, &stage.NothingError{Why: fmt.Sprintf("%s holds no pages yet; crawl the site first", a.Dir)}
	}
	return a.folder.Publish(a.summary, a.findings.sorted(ctx))
}

// lockFetching keeps crawls and fetches out, as two at once could not be polite.
func (a *auditor) lockFetching() (unlock func(), err error) {
	const orOffline = "%w, or now with --offline"
	unlockFolder, err := a.Dir.Lock(a.Store)
	if err != nil {
		return nil, fmt.Errorf(orOffline, err)
	}
	unlockFetch, err := a.Store.Lock(storage.Join(a.Dir.Segments(), segdir.FetchLock), storage.Exclusive)
	if errors.Is(err, storage.ErrLocked) {
		err = fmt.Errorf(orOffline, fmt.Errorf("another command is fetching in %s; run this one again when it has ended", a.Dir))
	}
	if err != nil {
		unlockFolder()
		return nil, err
	}
	return func() {
		unlockFetch()
		unlockFolder()
	}, nil
}

func (a *auditor) prepare() (err error) {
	if a.crawlDB, err = a.Dir.Open(a.Store); err != nil {
		return err
	}
	if a.rules, err = a.Rules(stage.RuleFlags{NoFilter: true}); err != nil {
		return err
	}
	if a.reading, err = reading.New(a.Settings, a.rules); err != nil {
		return err
	}
	// Files keep microseconds, and an answer of this audit must not seem older than it.
	a.summary.At = a.Now().UTC().Truncate(time.Microsecond)
	a.summary.Version = a.crawlDB.Version
	a.findings = newFindings(a.scratch)
	a.titles = newTitles(a.scratch)
	a.orphans = newOrphans(a.scratch)
	a.known = newKnowledge(a)
	a.landings = &landings{auditor: a}
	a.asker, err = newAsker(a)
	return err
}

func (a *auditor) examine(ctx context.Context) error {
	if err := a.known.recall(ctx); err != nil {
		return err
	}
	links := newLinks(a.scratch)
	if err := a.readCrawl(ctx, links); err != nil {
		return err
	}
	for links.count > 0 {
		var err error
		if links, err = a.follow(ctx, links); err != nil {
			return err
		}
	}
	if err := a.known.remember(ctx); err != nil {
		return err
	}
	if err := a.asker.rememberHosts(); err != nil {
		return err
	}
	if err := a.orphans.report(ctx, a.findings); err != nil {
		return err
	}
	return a.titles.report(ctx, a.findings)
}

func (a *auditor) progress(format string, args ...any) {
	if a.Progress != nil {
		a.Progress(fmt.Sprintf(format, args...))
	}
}
