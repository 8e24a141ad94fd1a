package sqlsink

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/store/dynrow"
)

type mySQL struct {
	db *sql.DB
	// exact is a collation in which texts are equal only if their bytes are.
	exact string
	// hashed has the prepared tables whose rows are found by keyHash.
	hashed map[string]bool
}

func openMySQL(ctx context.Context, server sqlconn.MySQL) (engine, error) {
	// A value that does not fit is an error, and names are quoted as in the other databases.
	db, err := server.Open(ctx, map[string]string{"sql_mode": "'STRICT_ALL_TABLES,ANSI_QUOTES,NO_ENGINE_SUBSTITUTION'"})
	if err != nil {
		return nil, err
	}
	m := &mySQL{db: db, hashed: map[string]bool{}}
	const find = "SELECT coalesce(max(collation_name), 'utf8mb4_bin') FROM information_schema.collations WHERE collation_name IN " +
		exactCollations
	if err := db.QueryRowContext(ctx, find).Scan(&m.exact); err != nil {
		db.Close()
		return nil, err
	}
	return m, nil
}

func (m *mySQL) close() { m.db.Close() }

// alone runs work while no other Trawl writes to the table. The lock ends with its connection.
func (m *mySQL) alone(ctx context.Context, t dynrow.Table, work func(*sql.Conn) error) error {
	conn, err := m.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	const lock = "concat('trawl', crc32(database()), '.', crc32(?))"
	var got sql.NullBool
	if err := conn.QueryRowContext(ctx, "SELECT get_lock("+lock+", 3600)", t.Name).Scan(&got); err != nil {
		return err
	}
	if !got.Bool {
		return context.DeadlineExceeded
	}
	err = work(conn)
	if err != nil && ctx.Err() != nil {
		err = ctx.Err() // rather than "invalid connection"
	}
	// This fails only on a connection that is lost or must be dropped, and the lock with it.
	if _, failed := conn.ExecContext(ctx, "DO release_lock("+lock+")", t.Name); failed != nil {
		discard(conn)
	}
	return err
}

// batchTable has a space, which no name of records has, since it would hide a table of that name.
const batchTable = `"trawl batch"`

// upsert goes by way of a temporary table. ON DUPLICATE KEY UPDATE would act on any
// unique index of the table, and so could overwrite the row of another key.
func (m *mySQL) upsert(ctx context.Context, t dynrow.Table, rows []dynrow.Row) (written int, err error) {
	names := columnNames(t)
	if m.hashed[t.Name] {
		names = append(names, keyHash)
	}
	err = m.alone(ctx, t, func(conn *sql.Conn) error {
		if err := m.stage(ctx, conn, t, names, rows); err != nil {
			return err
		}
		return transact(ctx, conn, func(tx *sql.Tx) error {
			for _, statement := range m.mergeSQL(t, names) {
				result, err := tx.ExecContext(ctx, statement)
				if err != nil {
					return err
				}
				n, _ := result.RowsAffected() // it counts only the rows that differ, and never fails
				written += int(n)
			}
			return nil
		})
	})
	return written, err
}

// stage fills batchTable.
func (m *mySQL) stage(ctx context.Context, conn *sql.Conn, t dynrow.Table, names []string, rows []dynrow.Row) error {
	for _, statement := range []string{
		"DROP TEMPORARY TABLE IF EXISTS " + batchTable,
		fmt.Sprintf("CREATE TEMPORARY TABLE %s AS SELECT %s FROM %s LIMIT 0", batchTable, quoteAll(names), sqlconn.Quote(t.Name)),
	} {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	for len(rows) > 0 {
		values, n := m.someValues(t, rows)
		tuples := strings.Repeat(", "+placeholders(len(names)), n)[len(", "):]
		if _, err := conn.ExecContext(ctx, "INSERT INTO "+batchTable+" VALUES "+tuples, values...); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// A statement stays well under the protocol's 65,535 values, and the smallest max_allowed_packet in use.
const statementValues, statementBytes = 10_000, 512 << 10

// someValues returns the values of the first n rows, which fit one statement.
func (m *mySQL) someValues(t dynrow.Table, rows []dynrow.Row) (values []any, n int) {
	for bytes := 0; n < len(rows) && len(values) < statementValues && bytes < statementBytes; n++ {
		for i, v := range rows[n] {
			value := textValue(t.Columns[i].Type, v, mysqlTime)
			if text, ok := value.(string); ok {
				bytes += len(text)
			}
			values = append(values, value)
		}
		if m.hashed[t.Name] {
			values = append(values, hashOfKey(t, rows[n]))
		}
	}
	return values, n
}

// finders returns the columns by which a row is found.
func (m *mySQL) finders(t dynrow.Table) []string {
	if m.hashed[t.Name] {
		return []string{keyHash}
	}
	return t.Key
}

// mergeSQL updates the rows that the table has, and then adds the others.
func (m *mySQL) mergeSQL(t dynrow.Table, names []string) (statements []string) {
	var sameKey, assignments []string
	for _, name := range names {
		switch pair := fmt.Sprintf("held.%s = batch.%[1]s", sqlconn.Quote(name)); {
		case slices.Contains(m.finders(t), name):
			sameKey = append(sameKey, pair)
		case !slices.Contains(t.Key, name):
			assignments = append(assignments, pair)
		}
	}
	table, on := sqlconn.Quote(t.Name), strings.Join(sameKey, " AND ")
	if len(assignments) > 0 {
		update := fmt.Sprintf("UPDATE %s AS batch STRAIGHT_JOIN %s AS held ON %s SET %s",
			batchTable, table, on, strings.Join(assignments, ", "))
		if slices.Contains(names, dynrow.FetchedAt) {
			update += " WHERE " + notOlder("batch")
		}
		statements = append(statements, update)
	}
	absent := fmt.Sprintf("SELECT batch.* FROM %s AS batch LEFT JOIN %s AS held ON %s WHERE held.%s IS NULL",
		batchTable, table, on, sqlconn.Quote(m.finders(t)[0]))
	return append(statements, fmt.Sprintf("INSERT INTO %s (%s) %s", table, quoteAll(names), absent))
}

// rowsOf gives the rows with some keys, and the values for that SQL.
func (m *mySQL) rowsOf(t dynrow.Table, keys []string) (from string, values []any) {
	for _, key := range keys {
		if m.hashed[t.Name] {
			values = append(values, hashOf([]any{key}))
		} else {
			values = append(values, key)
		}
	}
	return fmt.Sprintf("FROM %s WHERE %s IN %s", sqlconn.Quote(t.Name), quoteAll(m.finders(t)), placeholders(len(keys))), values
}

// keysAtOnce keeps a list of long keys within a statement's size.
const keysAtOnce = 500

func (m *mySQL) remove(ctx context.Context, t dynrow.Table, keys []string) error {
	return transact(ctx, m.db, func(tx *sql.Tx) error {
		for some := range slices.Chunk(keys, keysAtOnce) {
			from, values := m.rowsOf(t, some)
			if _, err := tx.ExecContext(ctx, "DELETE "+from, values...); err != nil {
				return err
			}
		}
		return nil
	})
}

func (m *mySQL) count(ctx context.Context, t dynrow.Table) (int, error) {
	return countRows(ctx, m.db, t)
}

func (m *mySQL) present(ctx context.Context, t dynrow.Table, keys []string) (found []string, _ error) {
	for some := range slices.Chunk(keys, keysAtOnce) {
		from, values := m.rowsOf(t, some)
		more, err := selectTexts(ctx, m.db, "SELECT "+quoteAll(t.Key)+" "+from, values...)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}
