package stage

import (
	"context"
	"sync"

	"example.com/trawl/conf"
	"example.com/trawl/internal/content/document/pdffile"
	"example.com/trawl/internal/crawldir/searchindex"
	"example.com/trawl/internal/net/httpclient"
	"example.com/trawl/internal/net/render"
	"example.com/trawl/internal/sink"
	"example.com/trawl/internal/sink/sqldb"
	"example.com/trawl/internal/text/workbook"
	"example.com/trawl/internal/version"
)

// Components are the pieces of Trawl that are slow to compile. A program passes in
// the ones that it links. Reach them through the methods of Env, which give a
// version.SlimError for one that is nil.
type Components struct {
	PDF       func() pdffile.Reader
	Browser   func(*conf.Settings, *httpclient.Client) (render.Browser, error)
	SQL       sqldb.Drivers
	Search    Search
	Workbooks workbook.Library
}

// Search keeps and reads search indexes. indexDir is the value of --index-dir, or empty.
type Search interface {
	// Check refuses a place that cannot hold an index.
	Check(crawlDir, indexDir string) error
	// Update brings an index up to date. progress may be nil.
	Update(ctx context.Context, env Env, crawlDir, indexDir string, progress func(line string)) (searchindex.Report, error)
	Open(crawlDir, indexDir string) searchindex.Reader
}

// NewPDFReader returns a reader that costs nothing until the first PDF. The caller closes it.
func (e Env) NewPDFReader() pdffile.Reader {
	if e.Components.PDF == nil {
		return &noPDFReader{note: e.Note}
	}
	return e.Components.PDF()
}

// noPDFReader fails on each file, and tells the user once: a page that cannot be
// parsed does not end a crawl.
type noPDFReader struct {
	note  func(string)
	noted sync.Once
}

func (r *noPDFReader) Read(context.Context, []byte) (pdffile.Content, error) {
	err := version.SlimError{Component: "a PDF reader"}
	r.noted.Do(func() {
		r.note("PDF files are left unread: " + err.Error() + ". It reads the stored files with trawl parse --force SEGMENT, then trawl resume DIR")
	})
	return pdffile.Content{}, err
}

func (r *noPDFReader) Close() {}

// NewBrowser returns a browser that keeps its cookies in the client. The caller closes it.
func (e Env) NewBrowser(client *httpclient.Client) (render.Browser, error) {
	if e.Components.Browser == nil {
		return nil, version.SlimError{Component: `the browser that render.mode, render.patterns and login = "browser" need`}
	}
	return e.Components.Browser(e.Settings, client)
}

// Sinks returns the sinks of the plugins and the built-in ones.
func (e Env) Sinks() sink.Set {
	return sink.Set{Plugins: e.Plugins.Sinks(), SQL: e.Components.SQL}
}

// Workbooks returns what reads and writes .xlsx files.
func (e Env) Workbooks() workbook.Library {
	if e.Components.Workbooks == nil {
		return workbook.Absent{}
	}
	return e.Components.Workbooks
}

// Search returns the search engine.
func (e Env) Search() (Search, error) {
	if e.Components.Search == nil {
		return nil, version.SlimError{Component: "search"}
	}
	return e.Components.Search, nil
}
