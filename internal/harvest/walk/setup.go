package walk

import (
	"cmp"
	"path/filepath"
	"time"

	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/net/render"
	"example.com/trawl/internal/stage/fetch"
	"example.com/trawl/internal/stage/parse"
)

// setup is what a walker needs of its job, and of the process that fetches.
type setup struct {
	pager   *paging.Pager
	known   harveststate.Known
	session *fetch.Session
	// newTab is nil unless the job uses the browser.
	newTab func() render.Tab
	// folder is where files go, as the job names it, and beside is the folder of the job file.
	folder, beside string
	requiresDetail bool

	maxPages, width int
	backoff         time.Duration
}

// newSetup also gives the fetcher the job's pace.
func newSetup(job parse.Job, session *fetch.Session, fetcher *polite.Job) (setup, error) {
	settings := *fetcher.Settings
	settings.Fetch.Delay = *cmp.Or(job.Request.Pace.Delay, &settings.Fetch.Delay)
	settings.Fetch.PerQueue = cmp.Or(job.Request.Pace.PerQueue, settings.Fetch.PerQueue)
	fetcher.Settings = &settings

	s := setup{known: job.Known, session: session, beside: filepath.Dir(job.File), width: settings.Fetch.Threads, backoff: settings.Fetch.Backoff}
	request, err := job.Request.WithSecrets(job.File, session.Getenv)
	if err != nil {
		return s, err
	}
	if s.pager, err = request.Compile(); err != nil {
		return s, err
	}
	s.maxPages, s.requiresDetail = s.pager.MaxPages(), requiresDetail(job.Rules)
	if s.folder, err = job.Rules.DownloadFolder(); err != nil {
		return s, err
	}
	if s.pager.UsesBrowser() {
		s.width = min(s.width, settings.Render.Tabs)
		s.newTab, err = session.Tabs()
	}
	return s, err
}
