package sqlsink

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/jackc/pgx/v5"

	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/store/dynrow"
)

// keyed is what an engine does with a table whose key is one column of text.
type keyed interface {
	remove(ctx context.Context, t dynrow.Table, keys []string) error
	count(ctx context.Context, t dynrow.Table) (int, error)
	present(ctx context.Context, t dynrow.Table, keys []string) ([]string, error)
}

func (d sqlDatabase) Delete(ctx context.Context, t dynrow.Table, keys []string) error {
	return d.Explain(d.engine.remove(ctx, t, keys), fmt.Sprintf("change the table %q so that its rows can be deleted", t.Name))
}

func (d sqlDatabase) Count(ctx context.Context, t dynrow.Table) (int, error) {
	rows, err := d.engine.count(ctx, t)
	return rows, d.explain(err, t)
}

func (d sqlDatabase) Present(ctx context.Context, t dynrow.Table, keys []string) ([]string, error) {
	found, err := d.engine.present(ctx, t, keys)
	return found, d.explain(err, t)
}

// sqliteRowsOf gives the rows whose keys are in a JSON array.
func sqliteRowsOf(t dynrow.Table) string {
	return fmt.Sprintf("FROM %s WHERE %s IN (SELECT value FROM json_each(?))", sqlconn.Quote(t.Name), quoteAll(t.Key))
}

func sqliteList(keys []string) any {
	return textValue(dynrow.List, dynrow.Value{Valid: true, List: keys}, sqliteTime)
}

func (s sqlite) remove(ctx context.Context, t dynrow.Table, keys []string) error {
	return transact(ctx, s.db, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "DELETE "+sqliteRowsOf(t), sqliteList(keys))
		return err
	})
}

func (s sqlite) count(ctx context.Context, t dynrow.Table) (int, error) {
	return countRows(ctx, s.db, t)
}

func (s sqlite) present(ctx context.Context, t dynrow.Table, keys []string) ([]string, error) {
	return selectTexts(ctx, s.db, "SELECT "+quoteAll(t.Key)+" "+sqliteRowsOf(t), sqliteList(keys))
}

// rowsOf gives the rows whose keys are in an array.
func (p *postgres) rowsOf(t dynrow.Table) string {
	return fmt.Sprintf("FROM %s WHERE %s = ANY ($1::text[])", p.name(t), quoteAll(t.Key))
}

func (p *postgres) remove(ctx context.Context, t dynrow.Table, keys []string) error {
	return p.transact(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "DELETE "+p.rowsOf(t), keys)
		return err
	})
}

func (p *postgres) count(ctx context.Context, t dynrow.Table) (rows int, err error) {
	err = p.transact(ctx, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, "SELECT count(*) FROM "+p.name(t)).Scan(&rows)
	})
	return rows, err
}

func (p *postgres) present(ctx context.Context, t dynrow.Table, keys []string) (found []string, err error) {
	err = p.transact(ctx, func(tx pgx.Tx) error {
		rows, err := tx.Query(ctx, "SELECT "+quoteAll(t.Key)+" "+p.rowsOf(t), keys)
		if err != nil {
			return err
		}
		found, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	return found, err
}
