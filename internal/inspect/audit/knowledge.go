package audit

import (
	"context"
	"iter"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/store/scratch"
	"example.com/trawl/internal/store/storage"
)

// How long an answer is believed. One that shows a fault is soon asked for again, since
// the reader of the report is out to mend it. Both end before a daily audit comes round.
const (
	soundLifetime  = 12 * time.Hour
	faultyLifetime = 10 * time.Minute
)

// knowledge is what is known of targets besides their CrawlDB records, each kind sorted by URL.
type knowledge struct {
	*auditor
	// stored has the places of the crawl's pages.
	stored *scratch.Sorter[auditstore.Answer]
	// answers has those of this audit and of earlier ones.
	answers *scratch.Sorter[auditstore.Answer]
	// suspects has the URLs that had a part in a fault of the last report, and nothing more of them.
	suspects *scratch.Sorter[auditstore.Answer]
	// wasCutShort says that the last audit may have died in mid-request.
	wasCutShort bool
}

func newKnowledge(a *auditor) *knowledge {
	sorter := func() *scratch.Sorter[auditstore.Answer] {
		return scratch.NewSorter(a.scratch, auditstore.AnswerSchema())
	}
	return &knowledge{auditor: a, stored: sorter(), answers: sorter(), suspects: sorter()}
}

// answerBytes is about what an answer holds in memory besides its places.
const answerBytes = 500

func (k *knowledge) addStored(a auditstore.Answer) error {
	return k.stored.AddSized(a, answerBytes+len(a.Places))
}

func (k *knowledge) addAnswer(a *auditstore.Answer) error {
	return k.answers.AddSized(*a, answerBytes+len(a.Places))
}

// recall reads what earlier audits have left.
func (k *knowledge) recall(ctx context.Context) error {
	log := k.folder.Answers()
	files, err := log.Files()
	if err != nil {
		return err
	}
	k.wasCutShort = len(files) > 1
	for _, file := range files {
		if err := k.unlessDamaged(pages.Drain(ctx, log.Rows(file), k.addAnswer)); err != nil {
			return err
		}
	}
	return k.unlessDamaged(k.recallSuspects(ctx))
}

// unlessDamaged lets an audit go on without a damaged file of an earlier one, which it replaces.
func (a *auditor) unlessDamaged(err error) error {
	if !storage.IsDamaged(err) {
		return err
	}
	a.Note("a file in " + a.Dir.Audit() + " is damaged, so what it held is found out again")
	return nil
}

func (k *knowledge) recallSuspects(ctx context.Context) error {
	report, err := k.folder.Latest()
	if report == nil || err != nil {
		return err
	}
	var last auditstore.Fault
	findings := k.folder.Findings(report, "problem", "url", "checked_at", "redirects")
	return pages.Drain(ctx, findings, func(f *auditstore.Finding) error {
		if last.Same(&f.Fault) || f.CheckedAt.IsZero() { // no answer led to it
			return nil
		}
		last = f.Fault
		linked, _, _ := strings.Cut(f.URL, "#")
		for _, url := range append([]string{linked}, f.Redirects...) {
			if err := k.suspects.Add(auditstore.Answer{URL: url}); err != nil {
				return err
			}
		}
		return nil
	})
}

// remember stores the answers that are still of use, in place of all that were stored.
func (k *knowledge) remember(ctx context.Context) error {
	return k.folder.Answers().Replace(k.worthKeeping(ctx))
}

// worthKeeping yields the latest answer of each URL. One that is too old to be believed may
// still be the latest word for an audit that asks nobody, so it is kept for longer.
func (k *knowledge) worthKeeping(ctx context.Context) iter.Seq2[*auditstore.Answer, error] {
	const keepFor = 30 * 24 * time.Hour
	return func(yield func(*auditstore.Answer, error) bool) {
		rows, err := k.answers.Sorted(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		for rows.Row() != nil {
			latest := k.latestAt(rows, rows.Row().URL)
			if latest != nil && k.summary.At.Sub(latest.At) < keepFor && !yield(latest, nil) {
				return
			}
		}
		if rows.Err() != nil {
			yield(nil, rows.Err())
		}
	}
}
