package sqlsink

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/store/dynrow"
)

const (
	// postgresNameBytes is where PostgreSQL cuts a name short, with no error.
	postgresNameBytes = 63
	// postgresKeyBytes is the text in a key that surely fits an index entry's
	// 2,704 bytes, beside the overhead of a dozen columns.
	postgresKeyBytes = 2600
)

var postgresDialect = dialect{
	types: map[dynrow.Type]string{
		dynrow.Text: "text", dynrow.URL: "text", dynrow.Int: "bigint", dynrow.Float: "double precision",
		dynrow.Bool: "boolean", dynrow.Date: "date", dynrow.Time: "timestamp with time zone", dynrow.List: "text[]",
	},
	keyBytes: postgresKeyBytes,
	fits: func(declared, want string) bool {
		return strings.Replace(declared, "character varying", "text", 1) == want // one with a length still differs
	},
	fold: func(name string) string { return name },
	badName: func(name string, isTable bool) string {
		if len(name) > postgresNameBytes {
			return fmt.Sprintf("has %d bytes, and PostgreSQL keeps only %d", len(name), postgresNameBytes)
		}
		if !isTable && slices.Contains([]string{"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"}, name) {
			return "is that of a system column in PostgreSQL"
		}
		return ""
	},
}

type postgres struct {
	address sqlconn.Postgres
	conn    *pgx.Conn
	// schema goes before every table's name, or else a system or temporary
	// table of that name would be found first.
	schema string
}

func openPostgres(ctx context.Context, address sqlconn.Postgres) (engine, error) {
	conn, err := address.Connect(ctx)
	return &postgres{address: address, conn: conn}, err
}

func (p *postgres) close() { sqlconn.Disconnect(p.conn) }

// transact connects anew, once, if the connection turns out to be lost. A slow
// harvest leaves it idle for long enough that servers and routers drop it.
func (p *postgres) transact(ctx context.Context, work func(pgx.Tx) error) error {
	if !p.conn.IsClosed() {
		if err := pgx.BeginFunc(ctx, p.conn, work); err == nil || !p.conn.IsClosed() || ctx.Err() != nil {
			return err
		}
	}
	conn, err := p.address.Connect(ctx)
	if err != nil {
		return err
	}
	p.conn = conn
	return pgx.BeginFunc(ctx, conn, work)
}

func (p *postgres) name(t dynrow.Table) string {
	return sqlconn.Quote(p.schema) + "." + sqlconn.Quote(t.Name)
}

const postgresLayoutSQL = `SELECT
	(SELECT json_object_agg(attname, format_type(atttypid, atttypmod)) FROM pg_attribute
		WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped),
	(SELECT json_agg(ARRAY(SELECT attname FROM pg_attribute
			WHERE attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]) ORDER BY attnum) ORDER BY NOT indisprimary)
		FROM pg_index WHERE indrelid = to_regclass($1) AND indisunique AND indisvalid AND indimmediate AND indpred IS NULL AND indexprs IS NULL)`

func (p *postgres) prepare(ctx context.Context, t dynrow.Table) (created bool, err error) {
	err = p.transact(ctx, func(tx pgx.Tx) error {
		// The lock keeps two programs from both finding the table absent.
		const start = "SELECT coalesce(current_schema(), '') FROM pg_advisory_xact_lock(hashtext('trawl'), hashtext($1))"
		if err := tx.QueryRow(ctx, start, t.Name).Scan(&p.schema); err != nil {
			return err
		}
		if p.schema == "" {
			return sqlconn.Advice("no schema on the search_path exists and is open to this user; create one, or name one with ?search_path=NAME")
		}
		var have layout
		if err := tx.QueryRow(ctx, postgresLayoutSQL, p.name(t)).Scan(&have.types, &have.keys); err != nil {
			return err
		}
		created = len(have.types) == 0
		statements, err := postgresDialect.changes(p.name(t), have, t)
		if err == nil && len(statements) > 0 {
			_, err = tx.Exec(ctx, strings.Join(statements, "; "))
		}
		return err
	})
	return created, err
}

// upsert goes by way of a temporary table, because COPY cannot update.
func (p *postgres) upsert(ctx context.Context, t dynrow.Table, rows []dynrow.Row) (written int, err error) {
	names := columnNames(t)
	err = p.transact(ctx, func(tx pgx.Tx) error {
		stage := fmt.Sprintf("CREATE TEMPORARY TABLE trawl_batch ON COMMIT DROP AS SELECT %s FROM %s WITH NO DATA", quoteAll(names), p.name(t))
		if _, err := tx.Exec(ctx, stage); err != nil {
			return err
		}
		values := make([]any, len(names))
		source := pgx.CopyFromSlice(len(rows), func(n int) ([]any, error) {
			for i, v := range rows[n] {
				values[i] = driverValue(t.Columns[i].Type, v)
			}
			return values, nil
		})
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{"pg_temp", "trawl_batch"}, names, source); err != nil {
			return err
		}
		// Writers that lock rows in one order cannot deadlock.
		tag, err := tx.Exec(ctx, upsertSQL(p.name(t), t, "SELECT * FROM pg_temp.trawl_batch ORDER BY "+quoteAll(t.Key)))
		written = int(tag.RowsAffected())
		return err
	})
	return written, err
}
