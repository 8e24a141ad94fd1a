package sink

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	_ "github.com/jackc/pgx/v5/stdlib"
	"pgregory.net/rapid"

	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/sink/sqlsink"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/test/testenv"
)

var builtIn = Set{SQL: sqlsink.Find}

// target is a sink, and a connection of the test's own to look into it.
type target struct {
	*testing.T
	destination string
	direct      *sql.DB
	server      *testenv.PostgresServer // nil for the others
	maria       *testenv.MariaDBServer  // likewise
}

func TestSQLite(t *testing.T) {
	dir := t.TempDir()
	const name = "书 a?mode=ro#b%41.db"
	address, _ := sqlconn.Parse("sqlite:" + filepath.Join(dir, name))
	direct, err := address.Server.(sqlconn.SQLite).Open(t.Context())
	must(t, err)
	defer direct.Close()
	suite(target{T: t, destination: address.String(), direct: direct})
	if files, _ := os.ReadDir(dir); len(files) != 1 || files[0].Name() != name {
		t.Errorf("the folder holds %v, want only %q", files, name)
	}
}

func TestPostgres(t *testing.T) {
	server := testenv.Postgres(t)
	direct, err := sql.Open("pgx", server.URL+"?timezone=UTC")
	must(t, err)
	defer direct.Close()
	direct.SetMaxIdleConns(0) // the server is restarted
	g := target{T: t, destination: server.URL, direct: direct, server: server}
	suite(g)
	g.run("long keys", longKeys)
	g.run("server restarts", restarts)
	g.run("refusals", refusals)
}

func suite(g target) {
	g.run("types and names", typesAndNames)
	g.run("newest row wins", newestWins)
	g.run("many batches", manyBatches)
	g.run("changed rules", changedRules)
	g.run("tables of others", tablesOfOthers)
	g.run("locked table", locked)
}

func (g target) run(name string, test func(target)) {
	g.Run(name, func(t *testing.T) {
		g.T = t
		test(g)
	})
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (g target) open() *DB {
	db, err := builtIn.Open(g.Context(), g.destination)
	must(g, err)
	g.Cleanup(db.Close)
	return db
}

func (g target) prepare(db *DB, t dynrow.Table) *Writer {
	g.Helper()
	w, _, err := db.Prepare(g.Context(), t)
	must(g, err)
	return w
}

// write returns how many rows were added or changed.
func (g target) write(w *Writer, rows ...dynrow.Row) int {
	g.Helper()
	before := w.Written()
	for _, row := range rows {
		must(g, w.Add(g.Context(), row))
	}
	must(g, w.Flush(g.Context()))
	return w.Written() - before
}

func (g target) exec(statement string) {
	g.Helper()
	_, err := g.direct.Exec(statement)
	must(g, err)
}

// read returns each row as its cells' text, joined by |.
func (g target) read(table string, columns ...string) []string {
	g.Helper()
	asText := "TEXT"
	if g.maria != nil {
		asText = "CHAR"
	}
	for i, c := range columns {
		columns[i] = "coalesce(CAST(" + sqlconn.Quote(c) + " AS " + asText + "), 'NULL')"
	}
	rows, err := g.direct.Query("SELECT " + strings.Join(columns, " || '|' || ") + " FROM " + sqlconn.Quote(table))
	must(g, err)
	defer rows.Close()
	var lines []string
	for rows.Next() {
		var line string
		must(g, rows.Scan(&line))
		lines = append(lines, line)
	}
	must(g, rows.Err())
	slices.Sort(lines)
	return lines
}

func (g target) same(got []string, want ...string) {
	g.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		g.Errorf("rows (-want +got):\n%s", diff)
	}
}

func (g target) fails(err error, want string) {
	g.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") ||
		g.server != nil && strings.Contains(err.Error(), g.server.Password) ||
		g.maria != nil && strings.Contains(err.Error(), g.maria.Password) {
		g.Errorf("got error %v, want one line with %q and no password", err, want)
	}
}

func text(s string) dynrow.Value  { return dynrow.Value{Valid: true, Text: s} }
func number(n int64) dynrow.Value { return dynrow.Value{Valid: true, Int: n} }

// table takes columns as name:type, of which the first is the key.
func table(name string, columns ...string) dynrow.Table {
	t := dynrow.Table{Name: name}
	for _, c := range columns {
		name, kind, _ := strings.Cut(c, ":")
		t.Columns = append(t.Columns, dynrow.Column{Name: name, Type: dynrow.Type(kind)})
	}
	t.Key = []string{t.Columns[0].Name}
	return t
}

func typesAndNames(g target) {
	const odd = `'); DROP TABLE "x"; --\N $1 ?`
	t := table(`订单 "order"; $1`, "select:text", `a"b?:int`, "价格:float", "held:bool", "excluded:date", "Link:url", "tags:list", "fetched_at:time")
	rows := []dynrow.Row{
		{text(odd), number(math.MinInt64), {Valid: true, Float: 1234.5}, number(1), number(-1), text("http://a.test/?a&b"),
			{Valid: true, List: []string{`<"书">`, "NULL", "a,b"}}, number(1_700_000_000_000_001)},
		{text("007"), {}, {}, number(0), {}, text(""), {Valid: true}, {}},
	}
	db := g.open()
	for i, want := range []int{2, 0} {
		w, created, err := db.Prepare(g.Context(), t)
		must(g, err)
		if n := g.write(w, rows...); n != want || created != (i == 0) {
			g.Errorf("export %d: wrote %d rows, created %v", i+1, n, created)
		}
	}
	want := []string{odd + `|-9223372036854775808|1234.5|1|1969-12-31|http://a.test/?a&b|["<\"书\">","NULL","a,b"]|2023-11-14T22:13:20.000001Z`,
		"007|NULL|NULL|0|NULL||[]|NULL"}
	if g.server != nil {
		want = []string{odd + `|-9223372036854775808|1234.5|true|1969-12-31|http://a.test/?a&b|{"<\"书\">","NULL","a,b"}|2023-11-14 22:13:20.000001+00`,
			"007|NULL|NULL|false|NULL||{}|NULL"}
	}
	if g.maria != nil {
		want[0] = strings.Replace(want[0], "T22:13:20.000001Z", " 22:13:20.000001", 1)
	}
	var names []string
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	g.same(g.read(t.Name, names...), want...)
	for _, name := range []string{"excluded", "held", "trawl_batch"} {
		w := g.prepare(db, table(name, "k:float", "v:text"))
		g.write(w, dynrow.Row{{Valid: true, Float: math.Copysign(0, -1)}, text("a")}, dynrow.Row{{Valid: true}, text("b")})
		g.write(w, dynrow.Row{{Valid: true}, text("c")})
		g.same(g.read(name, "v"), "c")
	}
}

func newestWins(g target) {
	t := table("model", "a:text", "b:text", "v:int", "fetched_at:time")
	t.Key = []string{"b", "a"}
	w := g.prepare(g.open(), t)
	part := rapid.SampledFrom([]string{"", "x", "X", "xx"})
	rapid.Check(g.T, func(r *rapid.T) {
		g.exec("DELETE FROM model")
		model := map[string]dynrow.Row{}
		for i := range rapid.IntRange(1, 12).Draw(r, "rows") {
			// Times on either side of a second, whose text would sort wrongly if trimmed.
			row := dynrow.Row{text(part.Draw(r, "a")), text(part.Draw(r, "b")), number(int64(i)), number(500_000 * rapid.Int64Range(0, 3).Draw(r, "time"))}
			if key := row[0].Text + "|" + row[1].Text; model[key] == nil || model[key][3].Int <= row[3].Int {
				model[key] = row
			}
			must(g, w.Add(g.Context(), row))
			if rapid.IntRange(0, 3).Draw(r, "flush") == 3 {
				g.write(w)
			}
		}
		g.write(w)
		var want []string
		for key, row := range model {
			want = append(want, fmt.Sprint(key, "|", row[2].Int))
		}
		slices.Sort(want)
		if diff := cmp.Diff(want, g.read("model", "a", "b", "v")); diff != "" {
			r.Fatal(diff)
		}
	})
}

func manyBatches(g target) {
	w := g.prepare(g.open(), table("many", "id:int"))
	row := dynrow.Row{{}} // used again, as a reader of Parquet would
	for i := range batchRows + 5 {
		row[0] = number(int64(i))
		must(g, w.Add(g.Context(), row))
	}
	if n := len(g.read("many", "id")); n != batchRows {
		g.Errorf("%d rows before Flush, want one batch", n)
	}
	if n := g.write(w, dynrow.Row{number(0)}); n != 5 {
		g.Errorf("Flush wrote %d rows, want 5", n)
	}
	g.fails(w.Add(g.Context(), dynrow.Row{{}}), "lacks columns or a key")
}

func changedRules(g target) {
	db := g.open()
	g.write(g.prepare(db, table("books", "id:int", "old:text")), dynrow.Row{number(1), text("a")}, dynrow.Row{number(2), text("b")})
	g.write(g.prepare(db, table("books", "id:int", "new:text", "fetched_at:time")), dynrow.Row{number(2), text("c"), number(9)})
	for want, t := range map[string]dynrow.Table{
		`has the key ("id"), but the records have the key ("old")`: table("books", "old:text", "id:int", "extra:int"),
		`the column "old" of the table "books" has the type`:       table("books", "id:int", "extra:int", "old:float"),
	} {
		_, _, err := db.Prepare(g.Context(), t)
		g.fails(err, want)
	}
	g.same(g.read("books", "id", "old", "new"), "1|a|NULL", "2|b|c")
	g.exec("ALTER TABLE books ADD COLUMN extra text") // fails if a refused Prepare added it
}

func tablesOfOthers(g target) {
	db := g.open()
	exactText := "varchar"
	if g.maria != nil {
		exactText = "varchar(9) COLLATE utf8mb4_nopad_bin"
	}
	g.exec("CREATE TABLE theirs (n integer PRIMARY KEY DEFAULT 1, k " + exactText + " UNIQUE, v bigint CHECK (v > 0))")
	w := g.prepare(db, table("theirs", "k:text", "v:int"))
	g.write(w, dynrow.Row{text("a"), number(1)})
	must(g, w.Add(g.Context(), dynrow.Row{text("a"), number(2)}))
	must(g, w.Add(g.Context(), dynrow.Row{text("b"), number(-1)}))
	g.fails(w.Flush(g.Context()), `change the table "theirs"`)
	g.same(g.read("theirs", "k", "v"), "a|1")

	g.exec("CREATE TABLE keyless (k text)")
	if g.maria != nil {
		g.exec("ALTER TABLE keyless MODIFY k varchar(9) CHARACTER SET utf8mb4 UNIQUE") // it ignores case
	} else {
		g.exec("CREATE UNIQUE INDEX partly ON keyless (k) WHERE k > 'a'")
	}
	if g.server == nil && g.maria == nil {
		g.exec("CREATE UNIQUE INDEX caseless ON keyless (k COLLATE NOCASE)")
	}
	_, _, err := db.Prepare(g.Context(), table("keyless", "k:text"))
	g.fails(err, "no key that can be used")
}

func locked(g target) {
	db := g.open()
	w := g.prepare(db, table("locked", "id:int"))
	tx, err := g.direct.Begin()
	must(g, err)
	_, err = tx.Exec("INSERT INTO locked VALUES (1)")
	must(g, err)
	db.patience = 200 * time.Millisecond
	must(g, w.Add(g.Context(), dynrow.Row{number(1)}))
	g.fails(w.Flush(g.Context()), "no answer in time")
	must(g, tx.Rollback())
	db.patience = patience
	g.write(w)
	g.same(g.read("locked", "id"), "1")
}

func longKeys(g target) {
	// Text that does not compress, which PostgreSQL would try.
	long, state := make([]byte, 3000), uint64(1)
	for i := range long {
		state = state*6364136223846793005 + 1442695040888963407
		long[i] = '!' + byte(state>>40%90)
	}
	w := g.prepare(g.open(), table("long", "k:text", "n:int"))
	must(g, w.Add(g.Context(), dynrow.Row{text(string(long)), number(1)}))
	must(g, w.Add(g.Context(), dynrow.Row{text(string(long[:w.db.keyBytes])), number(2)}))
	err := w.Flush(g.Context())
	if g.fails(err, "choose a shorter key"); !errors.Is(err, ErrLongKey) {
		g.Errorf("%v is not ErrLongKey", err)
	}
	g.same(g.read("long", "n"), "2")
}

func restarts(g target) {
	w := g.prepare(g.open(), table("restarts", "id:int"))
	g.server.Stop()
	must(g, w.Add(g.Context(), dynrow.Row{number(1)}))
	g.fails(w.Flush(g.Context()), "check that the server is running")
	_, err := builtIn.Open(g.Context(), g.destination)
	g.fails(err, "connection refused")
	g.server.Start()
	g.write(w)
	// A connection lost while idle costs no error.
	g.server.Stop()
	g.server.Start()
	g.write(w, dynrow.Row{number(2)})
	g.same(g.read("restarts", "id"), "1", "2")
}

func refusals(g target) {
	_, err := builtIn.Open(g.Context(), strings.Replace(g.destination, "@", "x@", 1))
	g.fails(err, "check the user name and the password")
	_, err = builtIn.Open(g.Context(), g.destination+"x")
	g.fails(err, "create the database")
	g.destination += "?search_path=absent"
	_, _, err = g.open().Prepare(g.Context(), table("t", "id:int"))
	g.fails(err, "no schema")
}

func TestSilentServer(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	_, err = builtIn.Open(t.Context(), "postgres://u:secret@"+silent.Addr().String()+"/d?connect_timeout=1")
	target{T: t, server: &testenv.PostgresServer{Password: "secret"}}.fails(err, "no answer in time")
}

func TestBadFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes")
	notes := strings.Repeat("not a database\n", 50)
	must(t, os.WriteFile(path, []byte(notes), 0o644))
	for path, want := range map[string]string{path: "name a sound SQLite file", path + "x/a.db": "create the folder", filepath.Dir(path): "check the path"} {
		_, err := builtIn.Open(t.Context(), "sqlite:"+path)
		target{T: t}.fails(err, want)
	}
	if after, _ := os.ReadFile(path); string(after) != notes {
		t.Error("the file was changed")
	}
}

func TestCheck(t *testing.T) {
	const lite, postgres = "sqlite:a.db", "postgres://u@127.0.0.1/d"
	g := target{T: t}
	must(t, builtIn.Check(postgres, table(strings.Repeat("书", 21), "a:int", "A:int")))
	g.fails(builtIn.Check(postgres, table("t", strings.Repeat("书", 22)+":int")), "has 66 bytes")
	g.fails(builtIn.Check(postgres, table("t", "xmin:float")), "system column")
	g.fails(builtIn.Check(lite, table("t", "a:int", "A:int")), "one name to the database")
	g.fails(builtIn.Check(lite, table("SQLite_t", "a:int")), "keeps for itself")
}

// BenchmarkUpsert writes new rows of seven columns, in the order of their keys
// as an export does. -benchtime=10000000x writes ten million.
func BenchmarkUpsert(b *testing.B) {
	for _, name := range []string{"sqlite", "postgres"} {
		b.Run(name, func(b *testing.B) {
			ctx, destination := context.Background(), "sqlite:"+filepath.Join(b.TempDir(), "a.db")
			if name == "postgres" {
				destination = testenv.Postgres(b).URL
			}
			db, err := builtIn.Open(ctx, destination)
			must(b, err)
			defer db.Close()
			w, _, err := db.Prepare(ctx, table("books", "isbn:text", "title:text", "price:float", "source_url:url", "keyword:text", "page:int", "fetched_at:time"))
			must(b, err)
			b.ResetTimer()
			for i := range int64(b.N) {
				must(b, w.Add(ctx, dynrow.Row{text(fmt.Sprintf("978%010d", i)), text("The Go Programming Language"), {Valid: true, Float: 39.5},
					text("http://shop.test/search?q=go&page=1"), text("go"), number(i % 50), number(i)}))
			}
			must(b, w.Flush(ctx))
			b.ReportMetric(float64(w.Written())/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
