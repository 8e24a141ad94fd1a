package export

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"example.com/trawl/internal/crawldir/pages"
	"example.com/trawl/internal/export/batch"
	"example.com/trawl/internal/export/warc"
)

// format is a way of writing. It has a sink, which takes any table, or it
// writes whole documents, which only pages have.
type format struct {
	name       string
	extensions []string
	binary     bool
	// zips says that the format does its own gzip compression.
	zips      bool
	sink      func(*job, *output, *arrow.Schema) (batch.Sink, error)
	documents func(*job, context.Context, *output) error
}

const (
	jsonLines      = "jsonl"
	jsonArray      = "json"
	markdownFormat = "markdown"
)

func formats() []format {
	return []format{
		{name: jsonLines, extensions: []string{".jsonl", ".ndjson"}, sink: (*job).jsonSink},
		{name: jsonArray, extensions: []string{".json"}, sink: (*job).jsonArraySink},
		{name: "csv", extensions: []string{".csv"}, sink: (*job).csvSink},
		{name: "xlsx", extensions: []string{".xlsx"}, binary: true, sink: (*job).workbookSink},
		{name: "parquet", extensions: []string{".parquet"}, binary: true, sink: (*job).parquetSink},
		{name: "arrow", extensions: []string{".arrow", ".arrows", ".feather"}, binary: true, sink: (*job).arrowSink},
		{name: "warc", extensions: []string{".warc"}, binary: true, zips: true, documents: (*job).warcRecords},
		{name: markdownFormat, extensions: []string{".md"}, documents: (*job).markdownStream},
	}
}

// extension returns a path's extension, and whether .gz follows it.
func extension(name string) (ext string, zipped bool) {
	name, zipped = strings.CutSuffix(strings.ToLower(name), ".gz")
	return path.Ext(name), zipped
}

// chooseFormat goes by name, or else by the extension of a path.
func chooseFormat(name, to string) (format, error) {
	if name == "" && to == "" {
		name = jsonLines
	}
	ext, _ := extension(to)
	var names []string
	for _, f := range formats() {
		if f.name == name || name == "" && slices.Contains(f.extensions, ext) {
			return f, nil
		}
		names = append(names, f.name)
	}
	if name == "" && ext == ".xls" {
		return format{}, fmt.Errorf("the old .xls format is not written; name the file %sx", to)
	}
	if name == "" {
		return format{}, fmt.Errorf("the name %s implies no format; add --format with one of: %s", to, strings.Join(names, ", "))
	}
	return format{}, unknown("format", name, names)
}

func (j *job) jsonSink(out *output, schema *arrow.Schema) (batch.Sink, error) {
	if j.JSON && j.To == "" {
		return batch.NewJSONArray(out, schema), nil
	}
	return batch.NewJSONLines(out, schema), nil
}

func (*job) jsonArraySink(out *output, schema *arrow.Schema) (batch.Sink, error) {
	return batch.NewJSONArray(out, schema), nil
}

// csvSink leaves the byte order mark out of a pipe, where it would be in the way.
func (*job) csvSink(out *output, schema *arrow.Schema) (batch.Sink, error) {
	return batch.NewCSV(out, schema, out.file), nil
}

func (*job) parquetSink(out *output, schema *arrow.Schema) (batch.Sink, error) {
	return batch.NewParquet(out, schema)
}

// arrowSink follows Arrow's conventions for the names of its two formats.
func (j *job) arrowSink(out *output, schema *arrow.Schema) (batch.Sink, error) {
	if ext, _ := extension(j.To); j.To == "" || !out.file || ext == ".arrows" {
		return batch.NewArrowStream(out, schema), nil
	}
	return batch.NewArrowFile(out, schema)
}

func (j *job) warcRecords(ctx context.Context, out *output) error {
	_, zipped := extension(j.To)
	w, err := warc.NewWriter(out, j.Now(), zipped)
	if err != nil {
		return err
	}
	return j.eachPage(ctx, true, func(p *pages.Page) error {
		j.countDocument()
		return w.Write(p)
	})
}
