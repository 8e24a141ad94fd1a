package audit

import (
	"context"
	"fmt"
	"strings"

	"example.com/trawl/internal/crawldir/auditstore"
	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/store/scratch"
)

// maxRedirects is the limit of the Fetch standard.
const maxRedirects = 20

// pass takes each link one step on.
type pass struct {
	*auditor
	targets *targets
	// next has the links that are not judged yet, and wanted the URLs that some of them wait for.
	next   *links
	wanted *wanted
	// target is that of the latest link.
	target *target
}

// wanted is a list of URLs to ask for, each once.
type wanted struct {
	sorter *scratch.Sorter[auditstore.Answer]
	count  int
	last   string
}

// add takes URLs in the order of their keys.
func (w *wanted) add(url string) error {
	if url == w.last {
		return nil
	}
	w.last = strings.Clone(url)
	w.count++
	return w.sorter.Add(auditstore.Answer{URL: w.last})
}

// follow makes a pass over some links, and returns those that need another.
func (a *auditor) follow(ctx context.Context, current *links) (*links, error) {
	targets, err := a.known.open(ctx)
	if err != nil {
		return nil, err
	}
	defer targets.close()
	p := &pass{
		auditor: a, targets: targets, next: newLinks(a.scratch),
		wanted: &wanted{sorter: scratch.NewSorter(a.scratch, auditstore.AnswerSchema())},
	}
	if err := pages.Drain(ctx, inOrder(ctx, current.sorter), func(l *link) error { return p.take(ctx, *l) }); err != nil {
		return nil, err
	}
	return p.next, a.asker.ask(ctx, p.wanted)
}

func (p *pass) take(ctx context.Context, l link) (err error) {
	if p.target == nil || p.target.URL != l.At {
		if p.target, err = p.targets.find(l.At); err != nil {
			return err
		}
	}
	t := p.target
	if !t.isCrawled && !p.Outside {
		if inside, err := p.asker.isInside(l.At); err != nil {
			return err
		} else if !inside {
			p.summary.Outside++
			return p.judgeRoute(&l, t)
		}
	}
	if !t.isSettled {
		whyNot := p.asker.whyNotAsk(&l)
		if whyNot == "" {
			l.WasAsked = true
			if err := p.wanted.add(l.At); err != nil {
				return err
			}
			return p.next.add(l.clone())
		}
		if t.At.IsZero() { // or else an old answer is better than none
			t = &target{Answer: auditstore.Answer{URL: l.At, Error: "not asked: " + whyNot}}
		}
	}
	if t.Location != "" {
		return p.redirect(ctx, l, t)
	}
	return p.judge(&l, t)
}

// redirect moves a link on to where its target leads.
func (p *pass) redirect(ctx context.Context, l link, t *target) (err error) {
	if l.Fragment != "" && t.isCrawled {
		if t.Fragment, err = p.landings.fragmentOf(ctx, &t.Answer); err != nil {
			return err
		}
	}
	if t.Fragment != "" {
		l.Fragment = "" // a browser takes the redirect's own
	}
	location, _, _ := strings.Cut(t.Location, "#")
	isLoop := l.hasBeenAt(location)
	l.Trail += l.At + " "
	l.At = location
	l.WasAsked = false
	switch {
	case isLoop:
		return p.report(&l, t, auditstore.RedirectLoop, "the redirects never end")
	case l.hops() > maxRedirects:
		return p.report(&l, t, auditstore.RedirectLoop, fmt.Sprintf("more than %d redirects, where browsers give up", maxRedirects))
	}
	return p.next.add(l.clone())
}
