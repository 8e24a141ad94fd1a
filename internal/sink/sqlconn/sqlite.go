package sqlconn

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// lockTimeout is the wait for another program to let go of an SQLite file.
const lockTimeout = 30 * time.Second

// SQLite is a database in a file.
type SQLite struct{ file string }

func parseSQLite(text string) (Server, error) {
	file := strings.TrimPrefix(text, "sqlite:")
	switch {
	case file == "" || file == ":memory:" || strings.ContainsRune(file, 0):
		return nil, errors.New("sqlite: names no file; write one after it, as in sqlite:books.db")
	case strings.HasPrefix(file, "//"):
		// Programs disagree on whether sqlite:///a.db is /a.db or ./a.db.
		return nil, errors.New("sqlite: takes a plain path, without //; write sqlite:books.db or sqlite:/data/books.db")
	}
	return SQLite{file}, nil
}

func (s SQLite) String() string { return oneLine("sqlite:" + s.file) }

// Open opens the file for writing, and creates it if need be.
func (s SQLite) Open(ctx context.Context) (*sql.DB, error) {
	// A transaction that takes its lock at the start can wait for it.
	return s.open(ctx, "mode=rwc&_txlock=immediate&_pragma=cache_size(-65536)")
}

func (s SQLite) open(ctx context.Context, options string) (*sql.DB, error) {
	path, err := filepath.Abs(s.file)
	if err != nil {
		return nil, err
	}
	// SQLite says only "unable to open".
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, advice("its folder cannot be found; create the folder or correct the path")
	}
	// As a URI, so that ? and # in the name are not taken for options.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: fmt.Sprintf("%s&_busy_timeout=%d", options, lockTimeout.Milliseconds())}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	// Only reading shows whether the file is a database.
	if _, err := db.ExecContext(ctx, "SELECT count(*) FROM sqlite_schema"); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (s SQLite) query(ctx context.Context, query string, each func(string) bool) error {
	if _, err := os.Stat(s.file); errors.Is(err, fs.ErrNotExist) {
		return advice("there is no such file; correct the path")
	}
	db, err := s.open(ctx, "mode=ro&_query_only=1&_dqs=0")
	if err != nil {
		return err
	}
	defer db.Close()
	if err := checkSelect(ctx, db, query); err != nil || each == nil {
		return err
	}
	// Without the cast, the driver rewrites what a column declared as a date holds.
	rows, err := db.QueryContext(ctx, "WITH trawl_query(v) AS "+enclosed(query)+" SELECT CAST(v AS TEXT) FROM trawl_query")
	if err != nil {
		return err
	}
	defer rows.Close()
	return eachText(rows, each)
}

func (SQLite) refusal(err error, otherwise string) (string, bool) {
	refusal, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return "", false
	}
	return refusal.Error() + "; " + sqliteRemedy(refusal.Code(), otherwise), true
}

func sqliteRemedy(code int, otherwise string) string {
	switch code & 0xff {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
		return "close the program that is using the file, then try again"
	case sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT:
		return "name a sound SQLite file"
	case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM:
		return "check the path, and the permissions of the file and its folder"
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		return "check that the disk has room, then try again"
	}
	return otherwise
}
