package audit

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"example.com/trawl/crawldb"
	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/url/urlkey"
)

// target is what is known of a URL that links have reached.
type target struct {
	// Answer is the latest, from the crawl or from an audit. Its time is zero if there is none.
	auditstore.Answer
	// isCrawled says that the answer is the crawl's.
	isCrawled bool
	// isSettled says that the answer is recent enough to be believed.
	isSettled bool
	// places is Answer.Places, once it is needed.
	places *urlkey.Set
}

// targets looks URLs up, in the order of their keys.
type targets struct {
	*knowledge
	records                   *versioned.Index[crawldb.Record]
	stored, answers, suspects *extsort.Merge[auditstore.Answer]
}

// open starts a pass over the targets, which the caller closes.
func (k *knowledge) open(ctx context.Context) (_ *targets, err error) {
	schema := dbtables.URLs().Schema.Only("url", "status", "http_status", "location", "error", "last_try", "not_before")
	t := &targets{knowledge: k, records: versioned.NewIndex(k.Store, schema, k.crawlDB.Tables[versioned.Main])}
	if t.stored, err = k.stored.Sorted(ctx); err == nil {
		if t.answers, err = k.answers.Sorted(ctx); err == nil {
			t.suspects, err = k.suspects.Sorted(ctx)
		}
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *targets) close() {
	for _, rows := range []*extsort.Merge[auditstore.Answer]{t.stored, t.answers, t.suspects} {
		if rows != nil {
			rows.Close()
		}
	}
}

func (t *targets) find(url string) (*target, error) {
	record, err := t.records.Get(urlkey.Key{URL: url})
	if err != nil {
		return nil, err
	}
	found := &target{Answer: auditstore.Answer{URL: url}}
	if record != nil && !record.LastTry.IsZero() {
		found.Answer = crawledAnswer(record, t.latestAt(t.stored, url))
		found.isCrawled = true
	}
	if checked := t.latestAt(t.answers, url); checked != nil && (checked.At.After(found.At) || t.isInFuture(found.At)) {
		found.Answer = *checked
		found.isCrawled = false
	}
	found.isSettled = t.isSettled(found, t.latestAt(t.suspects, url) != nil)
	return found, cmp.Or(t.stored.Err(), t.answers.Err(), t.suspects.Err())
}

// latestAt returns the latest of a URL's rows, or nil, and moves past them.
func (k *knowledge) latestAt(rows *extsort.Merge[auditstore.Answer], url string) (latest *auditstore.Answer) {
	for ; rows.Row() != nil && urlkey.Compare(rows.Row().URL, url) <= 0; rows.Advance() {
		row := rows.Row()
		if row.URL == url && (latest == nil || k.isInFuture(latest.At) || row.At.After(latest.At) && !k.isInFuture(row.At)) {
			latest = new(*row)
		}
	}
	return latest
}

// isInFuture reports whether a time was read from a clock that was ahead.
func (k *knowledge) isInFuture(at time.Time) bool { return at.Sub(k.Now()) > faultyLifetime }

// crawledAnswer returns the latest outcome that the crawl had. page is nil unless it is a stored HTML page.
func crawledAnswer(r *crawldb.Record, page *auditstore.Answer) auditstore.Answer {
	answer := auditstore.Answer{URL: r.URL, At: r.LastTry, HTTPStatus: r.HTTPStatus, Error: r.Error}
	switch {
	case !r.NotBefore.IsZero():
		// It failed or was put off, and the other columns may be those of an earlier answer.
		if statusIn(r.Error) != r.HTTPStatus {
			answer.HTTPStatus = 0
		}
	case r.Status == crawldb.RedirPerm || r.Status == crawldb.RedirTemp:
		answer.Location = r.Location
	case r.Status.Live():
		answer.HTTPStatus = http.StatusOK // even after a 304
		if page != nil {
			answer.IsHTML = page.IsHTML
			answer.Places = page.Places
			answer.Doubt = page.Doubt
		}
	}
	return answer
}

// isSettled decides whether a URL is left alone. A page or a redirect that the crawl has
// fetched is the crawl's to fetch again, unless it had a part in a fault.
func (t *targets) isSettled(found *target, isSuspect bool) bool {
	age := t.summary.At.Sub(found.At)
	isFaulty := isSuspect || found.Location == "" && !works(&found.Answer)
	switch {
	case found.At.IsZero():
		return false
	case found.isCrawled && isRedirectFailure(found.Error) && found.Location == "":
		return false // the record does not say where it leads
	case found.isCrawled && !isFaulty:
		return !t.Recheck || found.Location == ""
	case t.isInFuture(found.At):
		return false
	case t.Recheck:
		return age <= 0 && !found.isCrawled
	case isFaulty && !found.isCrawled && age > 0 && found.At.Before(t.crawlDB.Created):
		return false // whoever has crawled again since may well have mended it
	case isFaulty:
		return age < faultyLifetime
	}
	return age < soundLifetime
}
