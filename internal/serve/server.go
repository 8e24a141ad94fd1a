package serve

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"example.com/trawl/internal/crawldir/lookup"
	"example.com/trawl/internal/crawldir/searchindex"
	"example.com/trawl/internal/inspect/explain"
	"example.com/trawl/internal/inspect/status"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

//go:embed assets templates
var files embed.FS

const (
	// maxLookups bounds the requests that read files for one URL, or for one query.
	maxLookups = 2
	writeTime  = time.Minute
)

type server struct {
	Options
	// index is nil in the slim build.
	index searchindex.Reader
	// scans lets one request at a time read a whole table.
	scans, lookups turns
	// reloading is held while the settings are read again.
	reloading sync.Mutex

	survey   surveyor
	censuses cache[surveyKey, survey]
	unmerged cache[segmentsKey, []status.Segment]
	patterns patternCache
	hosts    cache[hostsKey, block[status.Host]]
	urls     urlCaches
	segments cache[segmentsKey, []status.Segment]
	changes  changeCaches
	records  recordCaches
	keywords cache[version, *listing[display.Counts]]
	audits   auditCaches
	stories  cache[storyKey, explain.Story]
	indexLag cache[lagKey, int]
}

func newServer(opts Options, index searchindex.Reader) *server {
	s := &server{Options: opts, index: index, scans: make(turns, 1), lookups: make(turns, maxLookups)}
	s.patterns.judging = make(turns, 1)
	return s
}

// version identifies a version of the CrawlDB. Its number alone may come again,
// when a folder is started afresh.
type version struct {
	number  int
	created int64
}

// request is a query, and the version of the CrawlDB to answer it from.
type request struct {
	url.Values
	// crawlDB is empty, with version 0, until the crawl has begun.
	crawlDB *versioned.Snapshot
	version version
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	route(s, mux, page{"overview", "Overview", true}, s.readOverview)
	route(s, mux, page{"queues", "Queues", true}, s.readQueues)
	route(s, mux, page{"hosts", "Hosts", false}, s.readHosts)
	route(s, mux, page{"urls", "URLs", false}, s.readURLs)
	route(s, mux, page{"links", "Links", false}, s.readLinks)
	route(s, mux, page{"patterns", "Patterns", false}, s.readPatterns)
	route(s, mux, page{"sync", "Sync", true}, s.readSync)
	route(s, mux, page{"segments", "Segments", true}, s.readSegments)
	route(s, mux, page{"changes", "Changes", false}, s.readChanges)
	route(s, mux, page{"audit", "Audit", false}, s.readAudit)
	route(s, mux, page{"records", "Records", false}, s.readRecords)
	route(s, mux, page{"keywords", "Keywords", false}, s.readKeywords)
	route(s, mux, page{"search", "Search", false}, s.readSearch)
	route(s, mux, page{"url", "URL", false}, s.readURL)
	mux.HandleFunc("/metrics", s.metrics)
	mux.HandleFunc("/assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, &requestError{http.StatusNotFound, "there is no such page"})
	})
	return mux
}

// page describes a page. Name is that of its route and of its template.
type page struct {
	Name, Title string
	// Live pages update themselves.
	Live bool
}

// Path returns where the page is served.
func (p page) Path() string {
	return "/" + strings.TrimPrefix(p.Name, "overview")
}

func parse(name string) *template.Template {
	return template.Must(template.New("layout.html").Funcs(functions()).ParseFS(files,
		"templates/layout.html", "templates/parts.html", "templates/standing.html", "templates/"+name+".html"))
}

// route serves what read returns, as a page and as JSON.
func route[T any](s *server, mux *http.ServeMux, p page, read func(context.Context, request) (T, error)) {
	layout, pattern := parse(p.Name), p.Path()
	if pattern == "/" {
		pattern = "/{$}"
	}
	handler := func(w http.ResponseWriter, r *http.Request) {
		if _, err := url.ParseQuery(r.URL.RawQuery); err != nil { // or the parameter would be taken for absent
			s.fail(w, r, badQuery("the query cannot be read (%v); write %% as %%25, and ; as %%3B", err))
		} else if data, err := answer(s, r, read); showsOwnMistake(r, data) {
			respond(s, w, r, http.StatusBadRequest, p, layout, data)
		} else if err != nil {
			s.fail(w, r, err)
		} else {
			respond(s, w, r, http.StatusOK, p, layout, data)
		}
	}
	mux.HandleFunc(pattern, handler)
	mux.HandleFunc("/api/"+p.Name, handler)
}

// answer starts again from the current version when files vanish under read.
func answer[T any](s *server, r *http.Request, read func(context.Context, request) (T, error)) (T, error) {
	return lookup.Steady(r.Context(), func() (result T, err error) {
		crawlDB, err := versioned.Open(s.Store, s.Dir.CrawlDB(), versioned.CrawlDB)
		if versioned.IsMissing(err) {
			crawlDB = &versioned.Snapshot{}
		} else if err != nil {
			return result, err
		}
		result, err = read(r.Context(), request{r.URL.Query(), crawlDB, version{crawlDB.Version, crawlDB.Created.UnixNano()}})
		if err != nil && crawlDB.Version > 0 {
			// Some readers report a vanished file in their own words, which Steady would not
			// recognise. So check whether the version itself is gone.
			if _, gone := versioned.OpenVersion(s.Store, s.Dir.CrawlDB(), versioned.CrawlDB, crawlDB.Version); gone != nil {
				return result, gone
			}
		}
		return result, err
	})
}

func respond[T any](s *server, w http.ResponseWriter, r *http.Request, code int, p page, layout *template.Template, data T) {
	var body bytes.Buffer
	var err error
	kind := "text/html; charset=utf-8"
	if strings.HasPrefix(r.URL.Path, "/api/") {
		kind, err = "application/json", json.NewEncoder(&body).Encode(data)
	} else {
		err = layout.Execute(&body, view[T]{frame{p, string(s.Dir), path.Base(string(s.Dir)), s.Now(), r.URL.Query()}, data})
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	send(w, code, kind, body.Bytes())
}

func send(w http.ResponseWriter, code int, kind string, body []byte) {
	// The deadline is set only now, since a scan may take long. Errors are ignored, as
	// they only mean that the client has gone.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTime))
	w.Header().Set("Content-Type", kind)
	w.WriteHeader(code)
	_, _ = w.Write(body)
}

// requestError is a mistake in the request, and not a failure of the server.
type requestError struct {
	code    int
	message string
}

func (e *requestError) Error() string { return e.message }

func badQuery(format string, args ...any) error {
	return &requestError{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

type failure struct {
	Error string `json:"error"`
}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	code := http.StatusInternalServerError
	if e, ok := errors.AsType[*requestError](err); ok {
		code = e.code
	}
	respond(s, w, r, code, page{Name: "error", Title: http.StatusText(code)}, parse("error"), failure{err.Error()})
}
