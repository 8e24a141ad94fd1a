package sqlconn

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Postgres is a database on a PostgreSQL server.
type Postgres struct{ config *pgx.ConnConfig }

func parsePostgres(text string) (Server, error) {
	remedy := urlRemedy("postgres")
	if hasStrayMark(text, "@/") {
		return nil, errors.New("the PostgreSQL URL has an @ or / out of place; " + remedy)
	}
	config, err := pgx.ParseConfig(text)
	if err != nil {
		return nil, fmt.Errorf("the PostgreSQL URL cannot be used%s; %s", parseFault(err), remedy)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "trawl"
	}
	// Cached statements would outlive the temporary tables they describe.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return Postgres{config}, nil
}

// parseFault keeps the fixed words of the driver's message, such as "invalid
// port", and drops the details, which quote the URL.
func parseFault(err error) string {
	bad, ok := errors.AsType[*pgconn.ParseConfigError](err)
	if !ok {
		return ""
	}
	bad.ConnString = ""
	_, words, _ := strings.Cut(bad.Error(), ": ")
	if end := strings.IndexAny(words, "(:"); end >= 0 {
		words = words[:end]
	}
	return " (" + strings.TrimSpace(words) + ")"
}

func (p Postgres) String() string {
	c := p.config
	return oneLine("postgres://" + c.User + "@" + net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))) + "/" + c.Database)
}

// Connect opens a connection, which Disconnect closes.
func (p Postgres) Connect(ctx context.Context) (*pgx.Conn, error) {
	// The driver's own limit leaves out the lookup of the host's name.
	ctx, cancel := context.WithTimeout(ctx, 3*p.config.ConnectTimeout)
	defer cancel()
	return pgx.ConnectConfig(ctx, p.config)
}

// Disconnect closes a connection without waiting long for a server that hangs.
func Disconnect(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	conn.Close(ctx)
}

func (p Postgres) query(ctx context.Context, query string, each func(string) bool) error {
	conn, err := p.Connect(ctx)
	if err != nil {
		return err
	}
	defer Disconnect(conn)
	if _, err := conn.Exec(ctx, "BEGIN READ ONLY; SET LOCAL DateStyle = ISO"); err != nil {
		return err
	}
	// A prepared statement is a single one, so it cannot end the transaction and go on.
	statement, err := conn.PgConn().Prepare(ctx, "", query, nil)
	if err != nil {
		return err
	}
	if err := checkWidth(len(statement.Fields)); err != nil || each == nil {
		return err
	}
	rows := conn.PgConn().ExecPrepared(ctx, "", nil, nil, nil)
	for rows.NextRow() {
		if value := rows.Values()[0]; value != nil && !each(string(value)) {
			// Hanging up first spares reading the rest.
			conn.PgConn().Conn().Close()
			_, _ = rows.Close()
			return nil
		}
	}
	_, err = rows.Close()
	return err
}

func (Postgres) refusal(err error, otherwise string) (string, bool) {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Message + "; " + postgresRemedy(refusal.Code, otherwise), true
	}
	return noAnswer, pgconn.Timeout(err)
}

// postgresRemedy goes by the SQLSTATE, whose first two characters are its class.
func postgresRemedy(code, otherwise string) string {
	switch class := code[:min(2, len(code))]; {
	case class == "28":
		return "check the user name and the password"
	case class == "3D":
		return "create the database, or correct its name"
	case code == "42501":
		return "grant the user that right, or connect as another"
	case code == "22P05":
		return "use a database whose encoding is UTF8"
	case class == "08", class == "40", class == "53", class == "55", class == "57", class == "58":
		return "try again when the server is ready"
	}
	return otherwise
}
