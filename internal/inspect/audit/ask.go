package audit

import (
	"context"
	"io"
	"time"

	"example.com/trawl/conf"
	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/polite"
	"example.com/trawl/internal/net/render"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/stage/fetch"
	"example.com/trawl/internal/url/urlrules"
	"example.com/trawl/segments"
)

// asker asks servers for targets, through the fetcher that a crawl uses.
type asker struct {
	*auditor
	*sites
	// session is nil with --offline.
	session *fetch.Session
	// env is the audit's own, with no rendering.
	env stage.Env
	// crawlRules are those of a crawl that takes assets too.
	crawlRules *urlrules.Rules
	deadline   time.Time
}

func newAsker(a *auditor) (_ *asker, err error) {
	k := &asker{auditor: a, env: a.Env}
	if k.sites, err = newSites(a); err != nil || a.Offline {
		return k, err
	}
	if a.TimeLimit > 0 {
		k.deadline = a.summary.At.Add(a.TimeLimit)
	}
	k.env.Settings = new(*a.Settings)
	k.env.Settings.Render = conf.Default().Render
	k.env.Settings.Filter.Assets = true
	if k.session, err = fetch.NewSession(k.env); err != nil {
		return nil, err
	}
	k.crawlRules = k.session.Tools.Rules
	if err := k.session.Logins.Borrow(string(a.Dir)); err != nil {
		k.close()
		return nil, err
	}
	return k, nil
}

func (k *asker) close() {
	k.book.Close()
	if k.session != nil {
		k.session.Close()
	}
}

// whyNotAsk returns "" if a link's target may be asked for.
func (k *asker) whyNotAsk(l *link) string {
	switch {
	case k.Offline:
		return "--offline was given"
	case l.WasAsked, !k.deadline.IsZero() && k.Now().After(k.deadline):
		return "--time-limit ran out"
	case k.mightAct(l):
		return "the crawl leaves this link alone, and under your login it might change something"
	}
	return ""
}

// mightAct reports whether a link could be one such as "delete", which sites mark as nofollow
// and users filter out. What a page loads by itself is safe, as every reader asks for it.
func (k *asker) mightAct(l *link) bool {
	if l.Kind != string(document.UseLink) || !k.session.Logins.Covers(l.At) {
		return false
	}
	return l.NoFollow || k.crawlRules.Check(l.At).Rejected != ""
}

// ask fetches a list, and adds the answers to what is known.
func (k *asker) ask(ctx context.Context, list *wanted) error {
	if list.count == 0 {
		return nil
	}
	if err := k.loadHosts(ctx); err != nil {
		return err
	}
	book := &hosts.Book{}
	defer book.Close()
	if err := k.fillBook(ctx, book, list); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	journal := startJournal(k.auditor, list.count, stop)
	job := k.job(ctx, list)
	job.Hosts = book
	job.Emit = func(v polite.Visit) {
		defer v.Release()
		journal.add(k.answersOf(v), v.Hosts)
	}
	result, err := polite.New(job).Run(ctx)
	journal.add(nil, result.Hosts)
	if failure := journal.end(); failure != nil {
		return failure
	}
	return err
}

func (k *asker) job(ctx context.Context, list *wanted) polite.Job {
	job := k.session.Job(k.env)
	job.Web = glance{job.Web}
	job.Rules = k.rules
	job.Deadline = k.deadline
	job.Resumed = k.known.wasCutShort
	// Redirects are followed by the next pass, which knows what has been asked already.
	job.Claim = func(string) bool { return false }
	job.List = func(yield func(segments.Entry) bool) error {
		for row, err := range inOrder(ctx, list.sorter) {
			if err != nil || !yield(segments.Entry{URL: row.URL}) {
				return err
			}
		}
		return nil
	}
	return job
}

func (k *asker) answersOf(v polite.Visit) (answers []auditstore.Answer) {
	for i := range v.Rows {
		row := &v.Rows[i]
		answer := auditstore.Answer{
			URL: row.URL, At: row.FetchedAt, HTTPStatus: row.HTTPStatus,
			Location: row.Location, Fragment: fragmentSetBy(row), Error: row.Error,
		}
		if row == v.BodyRow() {
			k.readBody(&answer, new(fetch.Content(row, v.Body)))
		}
		answers = append(answers, answer)
	}
	return answers
}

// readBody notes the places of an HTML page. Its links are not followed.
func (k *asker) readBody(answer *auditstore.Answer, c *segments.Content) {
	found, isHTML := document.NewParser(k.reading.Options()).References(k.reading.Input(c))
	if !isHTML {
		return
	}
	describePage(answer, &found, c.Truncated)
	// Of the crawl's own sites the settings say whether they need a browser. Of others, nothing does.
	inside, _ := k.isInside(c.URL) // the pass has met any error before
	if found.HasScripts && (!inside || render.Wanted(k.Settings.Render)) {
		answer.Doubt = "the page's scripts may add it"
	}
}

// glanceBytes is how much is read of anything but an HTML page.
const glanceBytes = 16 << 10

// glance reads no more of an answer than a check needs. It stays with GET, since many
// servers refuse HEAD, or answer it otherwise than they would a reader.
type glance struct {
	web httpclient.Doer
}

func (g glance) Do(ctx context.Context, req httpclient.Request) (httpclient.Response, error) {
	if req.Page {
		whole := req.MaxBytes
		req.MaxBytes = min(glanceBytes, whole)
		req.LargerLimit = func(start io.Reader) int64 {
			if document.IsHTML(start) {
				return whole
			}
			return 0
		}
	}
	return g.web.Do(ctx, req)
}
