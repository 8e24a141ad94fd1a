// Package serve shows a crawl in a browser, as JSON and as metrics.
//
// Each page is a function from a query to a value, which a template lays out or
// which is sent as JSON. It changes nothing in the crawl and takes no lock.
package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/crawldir/searchindex"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/versioned"
)

// Options says what to serve, and where.
type Options struct {
	stage.Env
	Dir  crawldir.Folder
	Addr string
	// Token, if set, must come with every request.
	Token string
	// IndexDir is empty for the usual place.
	IndexDir string
	// Reload, if set, reads the settings and rules again. It is not called concurrently.
	Reload func() (stage.Env, error)
	// Listening is told the address of the overview, once it can be reached.
	Listening func(Listening) error
}

// Listening is what the command prints.
type Listening struct {
	URL string `json:"url"`
}

func (l Listening) String() string { return l.URL }

// Run serves until ctx ends.
func Run(ctx context.Context, opts Options) error {
	guard, err := newGuard(opts.Addr, opts.Token)
	if err != nil {
		return err
	}
	if err := checkFolder(opts); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", opts.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer listener.Close()
	// localhost is only a name until it has been looked up.
	if _, err := newGuard(listener.Addr().String(), opts.Token); err != nil {
		return err
	}
	var index searchindex.Reader
	if search, err := opts.Search(); err == nil { // or else the search page says why there is none
		index = search.Open(string(opts.Dir), opts.IndexDir)
		defer index.Close()
	}
	server := &http.Server{
		Handler: guard.wrap(newServer(opts, index).routes()), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 256 << 10,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := opts.Listening(Listening{"http://" + listener.Addr().String() + "/"}); err != nil {
		return err
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func checkFolder(opts Options) error {
	if err := opts.Dir.RefusePart(opts.Store); err != nil {
		return err
	}
	begun, err := versioned.Exists(opts.Store, opts.Dir.CrawlDB())
	if err == nil && !begun {
		opts.Note(fmt.Sprintf("%s holds no crawl yet; it will show when one begins", opts.Dir))
	}
	return err
}
