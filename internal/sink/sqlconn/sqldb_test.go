package sqlconn

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/trawl/internal/test/testenv"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"sqlite:a b?.db": "sqlite:a b?.db",
		"postgresql://u:secret@db.test:6543/d?sslmode=disable": "postgres://u@db.test:6543/d",
		"postgres://u@[::1]:1/d?password=secret":               "postgres://u@[::1]:1/d",
		"postgres://u:secret@db.test:port/d":                   "(invalid port)",
		"postgres://u:a@secret@db.test/d":                      "%40 for @",
		"postgres://u:1/secret@db.test/d":                      "%2F for /",
		"postgres://db.test?password=a@secret":                 "%40 for @",
		"postgres://u:secret%zz@db.test/d":                     "%25 for %",
		"mariadb://u:secret@db.test/d":                         "mysql://u@db.test:3306/d",
		"mysql://u:secret@db.test":                             "lacks a user or a database",
		"mysql://u@db.test/d?password=secret":                  "it takes socket=PATH",
		"oracle://u:secret@db.test/d":                          "not the address of a database",
		"sqlite:":                                              "names no file",
		"sqlite:///a.db":                                       "without //",
	} {
		address, err := Parse(text)
		got := fmt.Sprint(err)
		if err == nil {
			got = address.String()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%s: got %q, want %q and no password", text, got, want)
		}
	}
}

func TestNoPartOfAPasswordShows(t *testing.T) {
	parts := rapid.SliceOfN(rapid.SampledFrom([]string{"zq", "1", "@", "/", ":", "?", "#", "%", "&", "=", " ", ",", "[", "'", "`"}), 1, 6)
	rapid.Check(t, func(t *rapid.T) {
		scheme := rapid.SampledFrom([]string{"postgres", "mysql"}).Draw(t, "scheme")
		address, err := Parse(scheme + "://u:" + strings.Join(parts.Draw(t, "password"), "") + "@db.test:1/d")
		if err != nil && strings.Contains(err.Error(), "zq") || err == nil && address.String() != scheme+"://u@db.test:1/d" {
			t.Fatalf("got %v, %v", address, err)
		}
	})
}

const rows = `CREATE TABLE t (n int, word text, day date);
	INSERT INTO t VALUES (1, '书', '2024-03-05'), (2, NULL, NULL), (3, 'c', NULL)`

func TestColumnOfSQLite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	address, _ := Parse("sqlite:" + path)
	if err := address.CheckQuery(t.Context(), "SELECT 1"); err == nil || !strings.Contains(err.Error(), "no such file") {
		t.Errorf("got %v for an absent file", err)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("reading created the file")
	}
	db, err := address.Server.(SQLite).Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(rows); err != nil {
		t.Fatal(err)
	}
	testColumn(t, address)
}

func TestColumnOfPostgres(t *testing.T) {
	address, _ := Parse(testenv.Postgres(t).URL)
	conn, err := address.Server.(Postgres).Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer Disconnect(conn)
	if _, err := conn.Exec(t.Context(), rows); err != nil {
		t.Fatal(err)
	}
	testColumn(t, address)
}

func testColumn(t *testing.T, address Address) {
	for _, c := range [][2]string{
		{"DELETE FROM t RETURNING word", "error"},
		{"SELECT 1; COMMIT; DELETE FROM t", "error"},
		{"SELECT n, word FROM t", "error"},
		{`SELECT "wrod" FROM t`, "error"},
		{"SELECT word FROM t ORDER BY n DESC;\n", "c 书"},
		{"SELECT day FROM t -- dates", "2024-03-05"},
		{"WITH RECURSIVE endless(n) AS (SELECT 1000000 UNION ALL SELECT n + 1 FROM endless) SELECT n FROM endless", "1000000 1000001 1000002"},
	} {
		var got []string
		for value, err := range address.Column(t.Context(), c[0]) {
			if err != nil {
				value = "error"
				if !strings.Contains(err.Error(), "SELECT") {
					t.Errorf("%v has no remedy", err)
				}
			}
			if got = append(got, value); len(got) == 3 {
				break
			}
		}
		if strings.Join(got, " ") != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
}
