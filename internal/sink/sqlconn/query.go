package sqlconn

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"
)

// rowTimeout is the longest wait for a row. It is generous because a query may
// have to sort a large table before its first.
const rowTimeout = 10 * time.Minute

const fixQuery = "correct the query, which must be one SELECT of one column"

// Column streams the one column of a query as the database writes it in text,
// without its NULLs. The query cannot change the database. An error comes last.
func (a Address) Column(ctx context.Context, query string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		watchdog := time.AfterFunc(rowTimeout, func() { cancel(context.DeadlineExceeded) })
		defer watchdog.Stop()
		err := a.query(ctx, query, func(value string) bool {
			watchdog.Stop() // the reader's time is not the database's
			defer watchdog.Reset(rowTimeout)
			return yield(value, nil)
		})
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			yield("", a.Explain(err, fixQuery))
		}
	}
}

// CheckQuery finds the mistakes in a query for Column that show without running it.
func (a Address) CheckQuery(ctx context.Context, query string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return a.Explain(a.query(ctx, query, nil), fixQuery)
}

func checkWidth(columns int) error {
	if columns != 1 {
		return Advice("the query gives %d columns; SELECT exactly one", columns)
	}
	return nil
}

// querier is an *sql.DB or an *sql.Tx.
type querier interface {
	QueryContext(ctx context.Context, query string, values ...any) (*sql.Rows, error)
}

// enclosed puts a query in brackets, where only a SELECT can stand. The line ends close a comment.
func enclosed(query string) string { return "(\n" + strings.TrimRight(query, "; \t\r\n") + "\n)" }

func checkSelect(ctx context.Context, db querier, query string) error {
	rows, err := db.QueryContext(ctx, "SELECT * FROM "+enclosed(query)+" AS trawl_query LIMIT 0")
	if err != nil {
		return err
	}
	names, err := rows.Columns()
	if err := errors.Join(err, rows.Close()); err != nil {
		return err
	}
	return checkWidth(len(names))
}

// eachText passes on the values that are not NULL, until each says stop.
func eachText(rows *sql.Rows, each func(string) bool) error {
	for rows.Next() {
		var value any
		if err := rows.Scan(&value); err != nil {
			return err
		}
		if value != nil && !each(asText(value)) {
			return nil
		}
	}
	return rows.Err()
}

// asText undoes a driver's reading of a number.
func asText(value any) string {
	switch v := value.(type) {
	case []byte:
		return string(v)
	case float32:
		return strconv.FormatFloat(float64(v), 'f', -1, 32)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
