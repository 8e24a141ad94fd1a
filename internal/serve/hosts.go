package serve

import (
	"context"
	"slices"
	"strings"

	"example.com/trawl/internal/inspect/status"
)

// maxHostPage bounds memory, since all hosts ahead of a page are kept during the sort.
const maxHostPage = 2000

type hostList struct {
	paging
	sorting
	Hosts []status.Host `json:"hosts"`
}

type hostsKey struct {
	version
	sorting
	// A host is listed if it holds either: the filter as a host's name is stored, or as it was typed.
	name  string
	typed needle
	start int
}

func (s *server) readHosts(ctx context.Context, r request) (list hostList, err error) {
	if list.paging, err = r.paging("page", maxHostPage); err != nil {
		return list, err
	}
	order, compare, err := orders[status.Host]{
		"host":      by(func(h status.Host) string { return h.Host }),
		"urls":      by(func(h status.Host) int { return h.URLs }),
		"pages":     by(func(h status.Host) int { return h.Pages }),
		"unfetched": by(func(h status.Host) int { return h.Unfetched }),
		"problems":  by(func(h status.Host) int { return h.Problems }),
	}.choose(r, "urls", "host")
	if err != nil {
		return list, err
	}
	key := hostsKey{r.version, order, parseSite(r.Get("filter")).host, newNeedle(r.Get("filter")), list.blockStart()}
	found, err := s.hosts.get(ctx, s, key, untilReplaced, func() (block[status.Host], error) {
		b, keep := block[status.Host]{start: key.start}, key.start+blockRows
		trim := func() {
			slices.SortFunc(b.rows, compare)
			b.rows = b.rows[:min(keep, len(b.rows))]
		}
		err := status.EachHost(ctx, s.Store, r.crawlDB, func(h status.Host) {
			if !strings.Contains(h.Host, key.name) && !key.typed.inHost(h.Host) {
				return
			}
			b.total++
			b.rows = append(b.rows, h)
			if len(b.rows) == 2*keep {
				trim()
			}
		})
		trim()
		b.rows = slices.Clone(b.rows[min(b.start, len(b.rows)):])
		return b, err
	})
	list.sorting, list.Hosts = order, found.page(&list.paging)
	return list, err
}
