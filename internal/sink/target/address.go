package target

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/trawl/internal/sink/sqldb"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/text/envvar"
)

// Options is what targets need besides their address.
type Options struct {
	Store  storage.Store
	Stdout io.Writer
	Getenv func(string) string
	Now    func() time.Time
	Wait   func(context.Context, time.Duration) error
	Note   func(message string)
	SQL    sqldb.Drivers

	// Table names a database's table, and is empty for "pages".
	Table string
	// CAFile holds certificates to trust beside the system's.
	CAFile string
	// Authorization is the value of that header, for a search server that takes no password.
	Authorization string
}

// Kind is a kind of target.
type Kind int

// The kinds.
const (
	Folder Kind = iota
	LinesFile
	Stdout
	SearchServer
	Database
)

// Address is a target that has been named but not opened.
type Address struct {
	Kind Kind
	// Path is where a folder, a file or an SQLite database is, and otherwise empty.
	Path string
	// Open connects to the target, and creates its folder, file, index or table if need be.
	Open func(context.Context) (Target, error)

	// prefix and suffix stand around Path in the target's name.
	prefix, suffix string
}

// String names the target, without any password.
func (a Address) String() string { return a.WithPath(a.Path) }

// WithPath is String with another spelling of Path.
func (a Address) WithPath(path string) string { return a.prefix + path + a.suffix }

const kindsOfTarget = "give --to a folder, FILE.jsonl, - for stdout, opensearch+https://HOST/INDEX, solr+https://HOST/solr/CORE, sqlite:FILE, postgres://HOST/DATABASE or mysql://USER@HOST/DATABASE"

var scheme = regexp.MustCompile(`^[A-Za-z][\w+.-]+:`)

// Parse reads the value of --to, without touching the target. Its errors never
// quote an address, in which any part could be a mistyped password.
func Parse(text string, opts Options) (Address, error) {
	text, err := envvar.Expand(text, opts.Getenv)
	if err != nil {
		return Address{}, fmt.Errorf("--to: %w", err)
	}
	address, err := parseKind(text, opts)
	switch {
	case err != nil:
		return Address{}, err
	case opts.Table != "" && address.Kind != Database:
		return Address{}, errors.New("--table is for sqlite:, postgres:// and mysql://; leave it out")
	case opts.CAFile+opts.Authorization != "" && address.Kind != SearchServer:
		return Address{}, errors.New("--ca-file and --authorization are for OpenSearch, Elasticsearch and Solr; leave them out")
	}
	return address, nil
}

// IsStdout reports whether the value of --to stands for stdout.
func IsStdout(text string) bool { return text == "" || text == "-" || text == "/dev/stdout" }

func parseKind(text string, opts Options) (Address, error) {
	product, _, _ := strings.Cut(scheme.FindString(text), "+")
	switch {
	case IsStdout(text):
		open := func(context.Context) (Target, error) { return &lines{out: opts.Stdout}, nil }
		return Address{Kind: Stdout, prefix: "stdout", Open: open}, nil
	case sqldb.Is(text):
		return parseDatabase(text, opts)
	case product == "opensearch" || product == "elasticsearch":
		return parseServer(text, opts, openIndex)
	case product == "solr":
		return parseServer(text, opts, openCore)
	case product != "" && !storage.IsS3(text), IsAddress(text):
		return Address{}, errors.New("--to has an address of no known kind; " + kindsOfTarget + ". Put ./ before a path that has a colon")
	}
	return parsePath(text, opts)
}

// IsAddress reports whether a text is the address of a server, however mistyped, and
// not a path: 10.0.0.5:9200/pages, say, or a connection string with its password.
func IsAddress(text string) bool {
	if _, err := os.Stat(text); err == nil || storage.IsS3(text) || filepath.IsAbs(text) || strings.HasPrefix(text, ".") {
		return false
	}
	return addressPart.MatchString(text)
}

// addressPart matches a part of a scheme, a port after a host, or a password.
var addressPart = regexp.MustCompile(`://|^[^/]*:\d+(/|$)|\+https?/|:.*@|password=`)

func parsePath(path string, opts Options) (Address, error) {
	extension := strings.ToLower(filepath.Ext(path))
	info, err := os.Stat(path)
	exists := err == nil
	otherFormats := []string{".json", ".csv", ".xlsx", ".parquet", ".arrow", ".warc", ".gz", ".md", ".txt", ".db", ".sqlite", ".sqlite3"}
	switch {
	case exists && info.IsDir():
	case extension == ".jsonl" || extension == ".ndjson":
		if storage.IsS3(path) {
			return Address{}, fmt.Errorf("%s cannot be appended to; sync to a file on disk, and upload that", path)
		}
		return Address{Kind: LinesFile, Path: path, Open: func(context.Context) (Target, error) { return openLines(path) }}, nil
	case exists || slices.Contains(otherFormats, extension):
		return Address{}, fmt.Errorf("cannot sync to a file like %s; %s", path, kindsOfTarget)
	}
	return Address{Kind: Folder, Path: path, Open: func(context.Context) (Target, error) { return openFolder(path, opts) }}, nil
}
