package auditstore

import (
	"iter"
	"strings"
	"time"

	"example.com/trawl/internal/crawldir/hosts"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/url/urlkey"
)

// Answer is what came of asking for a URL.
type Answer struct {
	URL string
	At  time.Time
	// HTTPStatus is 0 if no server answered.
	HTTPStatus int
	// Location is a redirect's target, and Fragment the one that it sets, with its "#".
	Location string
	Fragment string
	// Error is as in crawl_fetch.
	Error string

	// IsHTML says that the answer is a page in which a fragment must name a place.
	IsHTML bool
	// Places has the hashes of those names, as urlkey.Set writes them.
	Places string
	// Doubt says why the page may have other places too, if so.
	Doubt string
}

// AnswerSchema returns the schema of remembered answers. Their files are not sorted.
func AnswerSchema() table.Schema[Answer] {
	return table.Schema[Answer]{
		Key: func(a *Answer) urlkey.Key { return urlkey.Key{URL: a.URL} },
		Columns: []table.Column[Answer]{
			table.RequiredText("url", table.Sorted, func(a *Answer) *string { return &a.URL }),
			table.Time("checked_at", func(a *Answer) *time.Time { return &a.At }),
			table.OptionalInt("http_status", func(a *Answer) *int { return &a.HTTPStatus }),
			table.Text("location", table.Free, func(a *Answer) *string { return &a.Location }),
			table.Text("fragment", table.Free, func(a *Answer) *string { return &a.Fragment }),
			table.Text("error", table.Free, func(a *Answer) *string { return &a.Error }),
			table.Bool("is_html", func(a *Answer) *bool { return &a.IsHTML }),
			table.Bytes("places", func(a *Answer) *string { return &a.Places }),
			table.Text("doubt", table.Few, func(a *Answer) *string { return &a.Doubt }),
		},
		Wide: true,
	}
}

// Log is a table that an audit adds files to as it goes, and makes one file of at its
// end. A later row of a URL or an origin takes the place of an earlier one.
type Log[T any] struct {
	folder Folder
	prefix string
	schema table.Schema[T]
}

// Answers returns the answers that audits have had.
func (f Folder) Answers() Log[Answer] { return Log[Answer]{f, "answers-", AnswerSchema()} }

// Hosts returns what audits have learnt of hosts: their robots.txt, and how long to leave them alone.
func (f Folder) Hosts() Log[hosts.State] { return Log[hosts.State]{f, "hosts-", hosts.Schema()} }

// Files returns the log's files, by their paths.
func (l Log[T]) Files() ([]table.File, error) {
	present, err := table.Present(l.folder.store, l.folder.dir)
	var files []table.File
	for _, file := range present {
		if strings.HasPrefix(file.Name, l.prefix) {
			files = append(files, table.File{Name: l.folder.path(file.Name), Bytes: file.Bytes})
		}
	}
	return files, err
}

// Rows yields the rows of one of the Files.
func (l Log[T]) Rows(file table.File) iter.Seq2[*T, error] {
	return table.Scan(l.folder.store, l.schema, file.Name)
}

// Append stores some rows.
func (l Log[T]) Append(rows []T) error {
	if len(rows) == 0 {
		return nil
	}
	return table.WriteAll(l.folder.store, l.folder.path(newName(l.prefix)), l.unsorted(), table.Zstd, rows)
}

// Replace stores some rows in place of all others.
func (l Log[T]) Replace(rows iter.Seq2[*T, error]) error {
	name := newName(l.prefix)
	w, err := table.Create(l.folder.store, l.folder.path(name), l.unsorted(), table.Zstd)
	if err != nil {
		return err
	}
	defer w.Abort()
	for row, err := range rows {
		if err == nil {
			err = w.Add(row)
		}
		if err != nil {
			return err
		}
	}
	if err := w.Commit(); err != nil {
		return err
	}
	return l.folder.sweep(name, l.prefix)
}

func (l Log[T]) unsorted() table.Schema[T] {
	schema := l.schema
	schema.Key = nil
	return schema
}
