package sink

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/test/testenv"
)

func TestMariaDB(t *testing.T) {
	server := testenv.MariaDB(t)
	address, err := sqlconn.Parse(server.URL)
	must(t, err)
	direct, err := address.Server.(sqlconn.MySQL).Open(t.Context(), map[string]string{"sql_mode": "'ANSI_QUOTES,PIPES_AS_CONCAT'"})
	must(t, err)
	defer direct.Close()
	g := target{T: t, destination: strings.Replace(server.URL, "mysql:", "mariadb:", 1), direct: direct, maria: server}
	suite(g)
	g.run("exact keys of any length", exactKeys)
	g.run("lost connection", lostConnection)
	g.run("keywords", keywordsOfMariaDB)
	g.run("refusals", refusalsOfMariaDB)
}

func exactKeys(g target) {
	long := strings.Repeat("书", 5000)
	keys := []string{"e", "E", "é", "e ", "😀", "😁", long + "1", long + "2"}
	named, err := builtIn.Database(g.destination)
	must(g, err)
	db, err := named.OpenSink(g.Context())
	must(g, err)
	defer db.Close()
	t := table("exact", "k:text", "v:text")
	_, err = db.Prepare(g.Context(), t)
	must(g, err)
	for _, value := range []string{"a", "A"} {
		var rows []dynrow.Row
		for _, key := range keys {
			rows = append(rows, dynrow.Row{text(key), text(value)})
		}
		if n, err := db.Upsert(g.Context(), t, rows); n != len(keys) || err != nil {
			g.Errorf("writing %s changed %d rows: %v", value, n, err)
		}
	}
	must(g, db.Delete(g.Context(), t, []string{"E", long + "2"}))
	found, err := db.Present(g.Context(), t, []string{"E", "e ", long + "1", long + "2"})
	must(g, err)
	g.same(slices.Sorted(slices.Values(found)), "e ", long+"1")
	if n, err := db.Count(g.Context(), t); n != len(keys)-2 || err != nil {
		g.Errorf("%d rows are left: %v", n, err)
	}
	_, err = db.Prepare(g.Context(), table("exact", "v:text", "k:text"))
	g.fails(err, `has the key ("k")`)
	g.same(g.keywords("SELECT k FROM exact WHERE k = 'e'"), "e")
}

func lostConnection(g target) {
	w := g.prepare(g.open(), table("lost", "id:int"))
	g.exec("KILL USER trawl") // it spares the connection that asks
	g.write(w, dynrow.Row{number(1)})
	g.same(g.read("lost", "id"), "1")
}

// keywords returns at most three, and then any error.
func (g target) keywords(query string) (got []string) {
	named, err := builtIn.Database(g.destination)
	must(g, err)
	for keyword, err := range named.Column(g.Context(), query) {
		if err != nil {
			keyword = err.Error()
		}
		if got = append(got, keyword); len(got) == 3 {
			break
		}
	}
	return got
}

func keywordsOfMariaDB(g target) {
	g.exec("CREATE TABLE t (n int, word text CHARACTER SET gbk, day date, price double)")
	g.exec("INSERT INTO t VALUES (1, '书', '2024-03-05', 30005000), (2, NULL, NULL, NULL), (3, 'c', NULL, NULL)")
	for _, query := range []string{"DELETE FROM t RETURNING word", "DROP TABLE t", "SELECT 1; DELETE FROM t", "SELECT n, word FROM t"} {
		g.fails(fmt.Errorf("%s", g.keywords(query)), "SELECT")
	}
	g.same(g.keywords("SELECT word FROM t ORDER BY n DESC;\n"), "c", "书")
	g.same(g.keywords("SELECT day FROM t -- dates"), "2024-03-05")
	g.same(g.keywords("SELECT price FROM t"), "30005000")
	g.destination += "?socket=" + g.maria.Socket
	g.same(g.keywords("SELECT seq FROM seq_1_to_100000000000"), "1", "2", "3")
}

func refusalsOfMariaDB(g target) {
	_, err := builtIn.Open(g.Context(), strings.Replace(g.destination, "@", "x@", 1))
	g.fails(err, "check the user name and the password")
	_, err = builtIn.Open(g.Context(), g.destination+"x")
	g.fails(err, "create the database")
	_, err = builtIn.Open(g.Context(), g.destination+"?tls=true")
	g.fails(err, "TLS")
	g.fails(builtIn.Check(g.destination, table("t", "_key_hash:int")), "Trawl adds")
}
