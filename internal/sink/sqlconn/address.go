// Package sqlconn opens the databases that users name as sqlite:FILE, postgres://…
// or mysql://…. Its messages are one line long and never hold a password.
package sqlconn

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.com/trawl/internal/sink/sqldb"
)

// connectTimeout holds unless a URL gives a connect_timeout.
const connectTimeout = 10 * time.Second

// Address says where a database is. Printed, it leaves out any password.
type Address struct{ Server }

// Server is an SQLite, a Postgres or a MySQL. Each has its own way to connect.
type Server interface {
	// String names the database without its password.
	String() string
	// query only checks the query if each is nil. It returns nil once each says stop.
	query(ctx context.Context, query string, each func(string) bool) error
	// refusal words an error of the driver with its remedy, or else with the given one.
	refusal(err error, otherwise string) (message string, ok bool)
}

// parsers has an entry for each of sqldb.Schemes.
var parsers = map[string]func(text string) (Server, error){
	"sqlite":   parseSQLite,
	"postgres": parsePostgres, "postgresql": parsePostgres,
	"mysql": parseMySQL, "mariadb": parseMySQL,
}

// Parse reads an address. Its errors never quote the text: in one that is
// mistyped, any part could be the password.
func Parse(text string) (Address, error) {
	if !sqldb.Is(text) {
		return Address{}, errors.New("not the address of a database; write sqlite:FILE, or postgres:// or mysql:// and USER:PASSWORD@HOST/DATABASE")
	}
	scheme, _, _ := strings.Cut(text, ":")
	server, err := parsers[scheme](text)
	return Address{server}, err
}

// hasStrayMark reports whether one of marks stands in a URL's user or password. That would
// turn the rest of the password into a host or a database, which messages show.
func hasStrayMark(url, marks string) bool {
	_, rest, _ := strings.Cut(url, "://")
	at := strings.LastIndexByte(rest, '@')
	return at >= 0 && (strings.ContainsAny(rest[:at], marks) || strings.Contains(rest[:at], "password="))
}

func urlRemedy(scheme string) string {
	return "write " + scheme + "://USER:PASSWORD@HOST:PORT/DATABASE, with %40 for @, %2F for /, %3F for ?, %23 for # and %25 for % in a name or password"
}

// Quote writes a name so that each database reads it as that name. MySQL needs the mode ANSI_QUOTES.
func Quote(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
