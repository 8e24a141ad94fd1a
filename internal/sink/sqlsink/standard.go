package sqlsink

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"strings"
	"time"

	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/store/dynrow"
)

// session is an *sql.DB or an *sql.Conn, through which SQLite and MySQL are reached.
type session interface {
	BeginTx(ctx context.Context, options *sql.TxOptions) (*sql.Tx, error)
	QueryContext(ctx context.Context, query string, values ...any) (*sql.Rows, error)
}

func transact(ctx context.Context, s session, work func(*sql.Tx) error) error {
	tx, err := s.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err = work(tx); err == nil {
		err = tx.Commit()
	} else {
		_ = tx.Rollback() // the first error is the one to tell
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err() // rather than "transaction has already been rolled back"
	}
	return err
}

// discard closes a connection, rather than let it go back to its pool.
func discard(conn *sql.Conn) {
	_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // that error is how to ask for it
}

func countRows(ctx context.Context, db *sql.DB, t dynrow.Table) (rows int, err error) {
	err = db.QueryRowContext(ctx, "SELECT count(*) FROM "+sqlconn.Quote(t.Name)).Scan(&rows)
	return rows, err
}

func selectTexts(ctx context.Context, s session, query string, values ...any) ([]string, error) {
	rows, err := s.QueryContext(ctx, query, values...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var texts []string
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, rows.Err()
}

// textValue is driverValue for a database that takes dates, times and lists as text.
func textValue(t dynrow.Type, v dynrow.Value, timeLayout string) any {
	switch value := driverValue(t, v).(type) {
	case time.Time:
		if t == dynrow.Date {
			return value.Format(time.DateOnly)
		}
		return value.Format(timeLayout)
	case []string:
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // strings into memory cannot fail
		return strings.TrimSuffix(text.String(), "\n")
	default:
		return value
	}
}

// driverValue returns the Go value that database drivers take for v.
func driverValue(t dynrow.Type, v dynrow.Value) any {
	if !v.Valid {
		return nil
	}
	switch t {
	case dynrow.Int:
		return v.Int
	case dynrow.Float:
		return v.Float
	case dynrow.Bool:
		return v.Int != 0
	case dynrow.Date:
		return time.Unix(v.Int*24*60*60, 0).UTC()
	case dynrow.Time:
		return time.UnixMicro(v.Int).UTC()
	case dynrow.List:
		if v.List == nil {
			return []string{} // nil would be NULL
		}
		return v.List
	default:
		return v.Text
	}
}

func placeholders(n int) string { return "(?" + strings.Repeat(", ?", n-1) + ")" }
