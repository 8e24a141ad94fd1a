package recordset

import (
	"context"
	"slices"
	"strings"

	"example.com/trawl/internal/store/dynrow"
)

// FilesLayout returns the layout of the table that says where the files of some records lie.
func FilesLayout(records string) Layout {
	return NewLayout(dynrow.Table{
		Name: records + FilesSuffix, Key: []string{"url"},
		Columns: []dynrow.Column{{Name: "url", Type: dynrow.URL}, {Name: "path", Type: dynrow.Text}},
	}, nil)
}

// downloads returns the places and the columns of the fields that download, in a row that has its details.
func (s *Set) downloads() (places []int, columns []dynrow.Column) {
	main := &s.main.layout
	for i, c := range slices.Concat(main.Columns[:len(main.Columns)-sourceColumns], s.detailColumns()) {
		if slices.Contains(main.Downloads, c.Name) || slices.Contains(s.details.layout.Downloads, c.Name) {
			places, columns = append(places, i), append(columns, c)
		}
	}
	return places, columns
}

func (s *Set) pathColumns() []dynrow.Column {
	_, columns := s.downloads()
	for i := range columns {
		columns[i].Name += dynrow.PathSuffix
		if columns[i].Type == dynrow.URL {
			columns[i].Type = dynrow.Text
		}
	}
	return columns
}

// paths has the files of a set by their URLs.
type paths struct {
	places []int
	saved  map[string]savedFile
}

type savedFile struct {
	path   string
	wanted bool
}

func (s *Set) readPaths(ctx context.Context, r reading) (paths, error) {
	p := paths{saved: map[string]savedFile{}}
	p.places, _ = s.downloads()
	return p, s.rowsOf(ctx, s.files, r)(func(e entry) error {
		p.saved[strings.Clone(e.row[0].Text)] = savedFile{strings.Clone(e.row[1].Text), e.wanted}
		return nil
	})
}

// addTo gives a row its pathColumns. A file that has not come has no path.
func (p paths) addTo(e *entry) {
	if len(p.places) == 0 {
		return
	}
	values := make(dynrow.Row, len(p.places))
	for i, place := range p.places {
		links, v := e.row[place], &values[i]
		for _, url := range append([]string{links.Text}, links.List...) {
			file, ok := p.saved[url]
			switch {
			case !ok:
				continue
			case links.List != nil:
				v.List = append(v.List, file.path)
			default:
				v.Text = file.path
			}
			v.Valid = true
			e.wanted = e.wanted || file.wanted
		}
	}
	end := len(e.row) - sourceColumns
	e.row = slices.Concat(e.row[:end], values, e.row[end:])
}
