package serve

import (
	"cmp"
	"context"
	"strings"

	"example.com/trawl/internal/crawldir/dbtables"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/store/versioned"
)

type linkList struct {
	paging
	Links  []listedLink  `json:"links"`
	Damage status.Damage `json:"damage,omitempty"`
}

type listedLink struct {
	To     string `json:"to_url"`
	From   string `json:"from_url"`
	Anchor string `json:"anchor,omitempty"`
}

func (s *server) readLinks(ctx context.Context, r request) (list linkList, err error) {
	if list.paging, err = r.paging("page", maxPage); err != nil {
		return list, err
	}
	linkDB, err := list.Damage.LinkDB(s.Store, s.Dir)
	if err != nil {
		return list, err
	}
	parts := linkDB.Tables[versioned.Main]
	list.Total = versioned.Rows(parts)
	list.Links, err = inTurn(ctx, s.lookups, func() ([]listedLink, error) { return s.pageOfLinks(ctx, parts, list.offset()) })
	return list, err
}

// pageOfLinks returns the links that follow some number of them. It opens no part that lies ahead of those.
func (s *server) pageOfLinks(ctx context.Context, parts []versioned.Part, skip int) ([]listedLink, error) {
	for len(parts) > 0 && parts[0].Rows <= skip {
		skip -= parts[0].Rows
		parts = parts[1:]
	}
	found := []listedLink{}
	for link, err := range table.Scan(s.Store, dbtables.Links().Schema, versioned.Paths(parts)...) {
		if err := cmp.Or(err, ctx.Err()); err != nil || len(found) == pageRows {
			return found, err
		}
		if skip--; skip < 0 {
			found = append(found, listedLink{strings.Clone(link.To), strings.Clone(link.From), strings.Clone(link.Anchor)})
		}
	}
	return found, nil
}
