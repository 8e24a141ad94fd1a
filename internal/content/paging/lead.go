package paging

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"example.com/trawl/internal/content/document"
	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/net/render"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlnorm"
)

// Reply is what a request brought.
type Reply struct {
	Page *extract.Page
	// Header has its names in lower case.
	Header map[string]string
	// Cookies are those that the page's scripts could read.
	Cookies []http.Cookie
}

// Lead is what a page says of the one after it.
type Lead struct {
	// More says that there may be one. Promised says that the site itself has said so:
	// by a link, a cursor or a flag, and not just by being numbered.
	More, Promised bool
	// Next is the link or the cursor, or harveststate.Replay.
	Next string
	// End is the reason if there is no more, for harveststate.State.
	End string

	// postback is set if the way on is to send the page's form.
	postback *Call
}

// Lead reads the way on from a page that has passed Check.
func (p *Pager) Lead(reply Reply) (Lead, error) {
	lead, err := p.lead(reply)
	if err != nil {
		return lead, fmt.Errorf("next page: %w", err)
	}
	if !lead.More {
		return Lead{End: cmp.Or(lead.End, harveststate.NoNext)}, nil
	}
	url := lead.Next
	if lead.postback != nil {
		url = lead.postback.URL
	}
	if p.followsLinks() && url != harveststate.Replay && urlkey.Host(url) != p.host {
		return lead, fmt.Errorf("next page: %s is on another host; check paging.next", url)
	}
	return lead, nil
}

func (p *Pager) lead(reply Reply) (Lead, error) {
	flag := first(p.more, reply.Page)
	switch {
	case flag.Valid && flag.Int == 0:
		return Lead{}, nil
	case p.Clicks():
		more := reply.Header[render.MoreHeader] != ""
		return Lead{More: more, Promised: more, Next: harveststate.Replay}, nil
	case p.paging.LinkHeader:
		return leadInHeader(reply)
	case p.next != nil:
		if control := p.next.Control(reply.Page); control != nil {
			if lead, decided, err := p.leadOfControl(reply.Page, control); decided {
				return lead, err
			}
		}
	case p.cursor == nil:
		return Lead{More: p.Holder(pageName) != "", Promised: flag.Valid}, nil
	}
	v := first(cmp.Or(p.next, p.cursor), reply.Page)
	// Some sites say "no more" by handing back the cursor that starts a search.
	if start := p.paging.FirstCursor; !v.Valid || start != nil && v.Text == *start {
		return Lead{}, nil
	}
	return Lead{More: true, Promised: true, Next: v.Text}, nil
}

func leadInHeader(reply Reply) (Lead, error) {
	href := document.NextInLinkHeader(reply.Header["link"])
	if href == "" {
		return Lead{}, nil
	}
	base, err := urlnorm.NewBase(reply.Page.Address(), nil)
	if err != nil {
		return Lead{}, err
	}
	next, err := base.Resolve(href)
	if err != nil {
		return Lead{}, fmt.Errorf("the Link header's URL is %w", err)
	}
	return Lead{More: true, Promised: true, Next: next}, nil
}

// Check returns an error if a page is not a page of results. Such a page must not be
// taken for the end of the results either.
func (p *Pager) Check(page *extract.Page) error {
	if p.expect != nil {
		if _, ok := p.expect.First(page); !ok {
			return cmp.Or(page.Err(), errors.New("the page lacks what paging.expect names, so it is no page of results"))
		}
	}
	lead := cmp.Or(p.next, p.cursor)
	flag, v := first(p.more, page), first(lead, page)
	if err := page.Err(); err != nil {
		return err
	}
	if lead != nil && flag.Int == 1 && !v.Valid {
		return errors.New("paging.more says that there is another page, but the page has no link or cursor to it")
	}
	return nil
}

// SaysMore reports whether paging.more is true on a page.
func (p *Pager) SaysMore(page *extract.Page) bool { return first(p.more, page).Int == 1 }

func first(s *extract.Selector, page *extract.Page) dynrow.Value {
	if s == nil {
		return dynrow.Value{}
	}
	v, _ := s.First(page)
	return v
}
