package sqlsink

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"

	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/store/dynrow"
)

// sqliteTime has a fixed width, so that times sort as their text does.
const sqliteTime = "2006-01-02T15:04:05.000000Z"

var sqliteDialect = dialect{
	types: map[dynrow.Type]string{
		dynrow.Text: "TEXT", dynrow.URL: "TEXT", dynrow.Int: "INTEGER", dynrow.Float: "REAL",
		dynrow.Bool: "BOOLEAN", dynrow.Date: "DATE", dynrow.Time: "TIMESTAMP", dynrow.List: "JSON",
	},
	fits: func(declared, want string) bool {
		declared = strings.ToUpper(declared)
		// In the order of SQLite's own rules for a column's affinity.
		for _, rule := range [][2]string{
			{"INT", "INTEGER"}, {"CHAR", "TEXT"}, {"CLOB", "TEXT"}, {"TEXT", "TEXT"},
			{"FLOA", "REAL"}, {"DOUB", "REAL"}, {"BOOL", "BOOLEAN"}, {"DATETIME", "TIMESTAMP"},
		} {
			if strings.Contains(declared, rule[0]) {
				return rule[1] == want
			}
		}
		return declared == want
	},
	fold: lowerASCII,
	badName: func(name string, isTable bool) string {
		if isTable && strings.HasPrefix(lowerASCII(name), "sqlite_") {
			return "starts with sqlite_, which SQLite keeps for itself"
		}
		return ""
	},
}

func lowerASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r | 0x20
		}
		return r
	}, name)
}

type sqlite struct{ db *sql.DB }

func openSQLite(ctx context.Context, file sqlconn.SQLite) (engine, error) {
	db, err := file.Open(ctx)
	return sqlite{db}, err
}

func (s sqlite) close() { s.db.Close() }

func (s sqlite) prepare(ctx context.Context, t dynrow.Table) (created bool, err error) {
	err = transact(ctx, s.db, func(tx *sql.Tx) error {
		have, err := sqliteLayout(ctx, tx, t.Name)
		if err != nil {
			return err
		}
		created = len(have.types) == 0
		statements, err := sqliteDialect.changes(sqlconn.Quote(t.Name), have, t)
		for i := 0; err == nil && i < len(statements); i++ {
			_, err = tx.ExecContext(ctx, statements[i])
		}
		return err
	})
	return created, err
}

// sqliteLayoutSQL gives the column types and the keys as JSON. An INTEGER
// PRIMARY KEY has no index. An index that ignores case would merge records.
const sqliteLayoutSQL = `SELECT
	(SELECT json_group_object(lower(name), type) FROM pragma_table_info(?1)),
	(SELECT json_group_array(json(names)) FROM (
		SELECT json_group_array(name) AS names FROM pragma_table_info(?1)
		WHERE pk > 0 AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk') HAVING count(*) > 0
		UNION ALL
		SELECT json_group_array(c.name) FROM pragma_index_list(?1) AS i, pragma_index_xinfo(i.name) AS c
		WHERE i."unique" AND NOT i.partial AND c.key GROUP BY i.name HAVING min(upper(c.coll) = 'BINARY' AND c.cid >= 0)))`

func sqliteLayout(ctx context.Context, tx *sql.Tx, name string) (layout, error) {
	var have layout
	var types, keys []byte
	if err := tx.QueryRowContext(ctx, sqliteLayoutSQL, name).Scan(&types, &keys); err != nil {
		return have, err
	}
	if err := json.Unmarshal(types, &have.types); err != nil {
		return have, err
	}
	err := json.Unmarshal(keys, &have.keys)
	return have, err
}

func (s sqlite) upsert(ctx context.Context, t dynrow.Table, rows []dynrow.Row) (written int, err error) {
	err = transact(ctx, s.db, func(tx *sql.Tx) error {
		values := "VALUES " + placeholders(len(t.Columns))
		statement, err := tx.PrepareContext(ctx, upsertSQL(sqlconn.Quote(t.Name), t, values))
		if err != nil {
			return err
		}
		defer statement.Close()
		args := make([]any, len(t.Columns))
		for _, row := range rows {
			for i, v := range row {
				args[i] = textValue(t.Columns[i].Type, v, sqliteTime)
			}
			// The transaction watches ctx. Given it here too, the driver
			// would start a goroutine for each row.
			result, err := statement.Exec(args...)
			if err != nil {
				return err
			}
			n, err := result.RowsAffected()
			if err != nil {
				return err
			}
			written += int(n)
		}
		return nil
	})
	return written, err
}
