package try

import (
	"errors"
	"fmt"
	"strconv"

	"example.com/trawl/internal/content/extract"
	"example.com/trawl/internal/text/display"
)

// Selection is what --css or --xpath finds on the page.
type Selection struct {
	Matches []extract.Match `json:"matches"`
	// Why says which step failed and what is there instead, if nothing matches.
	Why string `json:"why,omitempty"`
}

// selector returns nil if the options have none.
func (o Options) selector() (*extract.Selector, error) {
	switch {
	case o.CSS != "" && o.XPath != "":
		return nil, errors.New("--css and --xpath do the same job; keep one")
	case o.CSS != "":
		return extract.CompileField(extract.Field{Name: "--css", CSS: o.CSS})
	case o.XPath != "":
		return extract.CompileField(extract.Field{Name: "--xpath", XPath: o.XPath})
	}
	return nil, nil
}

// shownMatches is how many matches are printed without --all.
const shownMatches = 20

func (s *Selection) write(out *display.Sheet, all bool) {
	if len(s.Matches) == 0 {
		out.Field("Matches", "0", s.Why)
		return
	}
	var rows [][]string
	for i, m := range s.Matches {
		if !all && i == shownMatches {
			break
		}
		if !all {
			m.Text = shortened(m.Text)
		}
		rows = append(rows, []string{strconv.Itoa(i + 1), m.Element, m.Text, m.Link})
	}
	rest := fmt.Sprintf(", the first %d shown (--all shows the rest)", len(rows))
	out.Field("Matches", display.Number(len(s.Matches))+display.If(len(rows) < len(s.Matches), rest))
	out.Table("", rows)
}
