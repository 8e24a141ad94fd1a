package recordset

import (
	"fmt"
	"slices"
	"strings"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/shell"
	"example.com/trawl/internal/text/suggest"
)

// Set is the records of one name in the parsed segments of a crawl.
type Set struct {
	// Table is what Each yields: the fields of the newest rules, those of the
	// detail pages, the paths of files, and the columns that Trawl adds.
	Table dynrow.Table
	// Revisions gives the parse revision of each segment that has some.
	Revisions map[string]int

	store                storage.Store
	main, details, files part
	// byKeyword is set for the table of KeywordsSuffix.
	byKeyword bool
}

// part is a stored table, with the layout of its newest file.
type part struct {
	layout Layout
	files  []File
}

// Open finds the records of a name.
func Open(store storage.Store, segmentsDir, name string) (*Set, error) {
	all, err := segdir.List(store, segmentsDir)
	if err != nil {
		return nil, err
	}
	return In(store, all, name)
}

// In finds the records of a name in some segments, oldest first.
func In(store storage.Store, all []*segdir.Segment, name string) (*Set, error) {
	set := &Set{store: store, Revisions: map[string]int{}}
	name, set.byKeyword = strings.CutSuffix(name, KeywordsSuffix)
	var known []string
	for _, s := range all {
		if at, err := s.Stage(); err != nil {
			return nil, err
		} else if at != segdir.Parsed {
			continue
		}
		names, err := s.RecordTables()
		if err != nil {
			return nil, err
		}
		known = append(known, names...)
		for table, into := range map[string]*part{name: &set.main, name + DetailSuffix: &set.details, name + FilesSuffix: &set.files} {
			if slices.Contains(names, table) {
				set.Revisions[s.Name] = s.Revision
				if err := into.add(s, table); err != nil {
					return nil, err
				}
			}
		}
	}
	if len(set.main.files) == 0 {
		return nil, &UnknownError{name, known}
	}
	return set, set.describe(storage.Dir(all[0].Dir))
}

// UnknownError says that no parsed segment has records of a name.
type UnknownError struct {
	name  string
	known []string
}

func (e *UnknownError) Error() string {
	known := slices.Compact(slices.Sorted(slices.Values(e.known)))
	if nearest, ok := suggest.Nearest(e.name, known); ok {
		return fmt.Sprintf("the crawl has no records.%s; did you mean records.%s?", e.name, nearest)
	} else if len(known) > 0 {
		return fmt.Sprintf("the crawl has no records.%s; it has records.%s", e.name, strings.Join(known, ", records."))
	}
	return fmt.Sprintf("the crawl has no records; run trawl harvest, or add [records.%s] to trawl.toml and run trawl parse --force on the segments", e.name)
}

func (p *part) add(s *segdir.Segment, table string) error {
	names, err := s.Files(storage.Join(segdir.Records, table))
	if err != nil {
		return err
	}
	for _, name := range names {
		f, err := OpenFile(s.Store, name)
		if err != nil {
			return err
		}
		f.Segment = s.Name
		f.job = s.JobOwner()
		p.layout = f.Layout
		p.files = append(p.files, f)
	}
	return nil
}

func (s *Set) describe(segmentsDir string) error {
	main := &s.main.layout
	if main.Link == "" || len(s.details.files) == 0 {
		s.details = part{}
	}
	s.Table = s.joinedTable()
	if s.byKeyword {
		s.Table = s.keywordsTable()
	}
	for _, p := range []*part{&s.main, &s.details} {
		for _, f := range p.files {
			clash, newest := f.clash(&p.layout), p.files[len(p.files)-1]
			switch {
			case clash == "" || f.Rows == 0:
			case f.job != newest.job:
				return fmt.Errorf("%s and %s both have records.%s, and disagree on %s; rename one block or make them agree, and run trawl parse --force on its segments",
					f.author(), newest.author(), main.Name, clash)
			default:
				return fmt.Errorf("records.%s was parsed by rules that disagree on %s; apply the same rules throughout with: for s in %s/*; do trawl parse --force \"$s\"; done",
					main.Name, clash, shell.Quote(segmentsDir))
			}
		}
	}
	return nil
}

// joinedTable describes the rows of Each.
func (s *Set) joinedTable() dynrow.Table {
	t := s.main.layout.Table
	end := len(t.Columns) - sourceColumns
	t.Columns = slices.Concat(t.Columns[:end], s.detailColumns(), s.pathColumns(), t.Columns[end:])
	for _, name := range []string{dynrow.FirstSeen, dynrow.LastSeen} {
		if !hasColumn(t, name) {
			t.Columns = append(t.Columns, dynrow.Column{Name: name, Type: dynrow.Time})
		}
	}
	return t
}

// detailColumns leaves out the link by which details are joined, and where they are from.
func (s *Set) detailColumns() []dynrow.Column {
	if columns := s.details.layout.Columns; len(columns) > 0 {
		return columns[1 : len(columns)-sourceColumns]
	}
	return nil
}

// hasColumn ignores case, as databases do.
func hasColumn(t dynrow.Table, name string) bool {
	return slices.ContainsFunc(t.Columns, func(c dynrow.Column) bool { return strings.EqualFold(c.Name, name) })
}

func (f *File) author() string {
	if f.job == "" {
		return "trawl.toml"
	}
	return "the job " + f.job
}

// clash names the difference that keeps a file's rows from being read in another layout.
func (f *File) clash(l *Layout) string {
	if !slices.Equal(f.Key, l.Key) {
		return "the key"
	}
	for _, c := range l.Columns {
		if i := f.Index(c.Name); i >= 0 && f.Columns[i].Type != c.Type {
			return "the type of " + c.Name
		}
	}
	return ""
}

// Jobs names the harvests that have filled the set. "" stands for the rules of a crawl.
func (s *Set) Jobs() (names []string) {
	for _, f := range s.main.files {
		if !slices.Contains(names, f.job) {
			names = append(names, f.job)
		}
	}
	return names
}

// Names returns those of the sets in some segments, in order.
func Names(all []*segdir.Segment) (names []string, _ error) {
	for _, s := range all {
		own, err := s.RecordTables()
		if err != nil {
			return nil, err
		}
		names = append(names, slices.DeleteFunc(own, IsPart)...)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
