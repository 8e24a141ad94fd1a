package sqlsink

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/store/dynrow"
)

const (
	mysqlTime = "2006-01-02 15:04:05.000000"
	mysqlText = "longtext CHARACTER SET utf8mb4"
	// exactCollations are MariaDB's and MySQL's. The older utf8mb4_bin ignores spaces at the end.
	exactCollations = "('utf8mb4_nopad_bin', 'utf8mb4_0900_bin')"

	// keyHash is the primary key of a table whose key has text, of which an index holds
	// only 768 characters. Its comment lists the key's columns, as JSON.
	keyHash = "_key_hash"
)

// mysqlFits has, for each type of ours, the declared types that are as good.
var mysqlFits = map[string]*regexp.Regexp{
	mysqlText:     regexp.MustCompile(`^(varchar\(\d+\)|(medium|long)?text) utf8mb4$`),
	"json":        regexp.MustCompile(`^(json|longtext utf8mb4)$`), // in MariaDB the two are one
	"bigint":      regexp.MustCompile(`^bigint(\(\d+\))?$`),
	"boolean":     regexp.MustCompile(`^tinyint\(1\)$`),
	"double":      regexp.MustCompile(`^double$`),
	"date":        regexp.MustCompile(`^date$`),
	"datetime(6)": regexp.MustCompile(`^datetime\(6\)$`),
}

var mysqlDialect = dialect{
	types: map[dynrow.Type]string{
		dynrow.Text: mysqlText, dynrow.URL: mysqlText, dynrow.Int: "bigint", dynrow.Float: "double",
		dynrow.Bool: "boolean", dynrow.Date: "date", dynrow.Time: "datetime(6)", dynrow.List: "json",
	},
	fits: func(declared, want string) bool { return mysqlFits[want].MatchString(declared) },
	fold: strings.ToLower,
	badName: func(name string, isTable bool) string {
		switch {
		case utf8.RuneCountInString(name) > 64:
			return "has more than the 64 characters that MySQL allows"
		case strings.HasSuffix(name, " ") || strings.ContainsFunc(name, func(r rune) bool { return r > 0xffff }):
			return "has a character that MySQL does not allow in a name"
		case !isTable && strings.EqualFold(name, keyHash):
			return "is that of a column which Trawl adds in MySQL"
		}
		return ""
	},
}

func (m *mySQL) prepare(ctx context.Context, t dynrow.Table) (created bool, err error) {
	err = m.alone(ctx, t, func(conn *sql.Conn) error {
		have, err := mysqlLayout(ctx, conn, t.Name)
		if err != nil {
			return err
		}
		statements := []string{m.createSQL(t)}
		m.hashed[t.Name] = len(textKeys(t)) > 0
		if created = len(have.types) == 0; !created {
			m.hashed[t.Name] = have.types[keyHash] != ""
			statements, err = mysqlDialect.changes(sqlconn.Quote(t.Name), have, t)
		}
		for i := 0; err == nil && i < len(statements); i++ {
			_, err = conn.ExecContext(ctx, statements[i])
		}
		return err
	})
	return created, err
}

// textKeys returns the columns of the key that hold text.
func textKeys(t dynrow.Table) (names []string) {
	for _, c := range t.Columns {
		if slices.Contains(t.Key, c.Name) && mysqlDialect.types[c.Type] == mysqlText {
			names = append(names, c.Name)
		}
	}
	return names
}

func (m *mySQL) createSQL(t dynrow.Table) string {
	const options = " ENGINE = InnoDB DEFAULT CHARACTER SET = utf8mb4"
	texts := textKeys(t)
	if len(texts) == 0 {
		return mysqlDialect.create(sqlconn.Quote(t.Name), t) + options
	}
	var parts []string
	for _, c := range t.Columns {
		column := sqlconn.Quote(c.Name) + " " + mysqlDialect.types[c.Type]
		if slices.Contains(texts, c.Name) {
			column += " COLLATE " + m.exact
		}
		if slices.Contains(t.Key, c.Name) {
			column += " NOT NULL"
		}
		parts = append(parts, column)
	}
	key, _ := json.Marshal(t.Key) // strings cannot fail
	comment := strings.NewReplacer(`\`, `\\`, "'", "''").Replace(string(key))
	parts = append(parts,
		fmt.Sprintf("%s binary(32) NOT NULL PRIMARY KEY COMMENT '%s'", keyHash, comment),
		fmt.Sprintf("INDEX key_start (%s(191))", sqlconn.Quote(texts[0]))) // for the user's own queries
	return fmt.Sprintf("CREATE TABLE %s (%s)%s", sqlconn.Quote(t.Name), strings.Join(parts, ", "), options)
}

// hashOfKey does not depend on the order of the key's columns, just as a primary key does not.
func hashOfKey(t dynrow.Table, row dynrow.Row) []byte {
	var values []any
	for _, name := range slices.SortedFunc(slices.Values(t.Key), compareFolded) {
		i := slices.IndexFunc(t.Columns, func(c dynrow.Column) bool { return c.Name == name })
		v := row[i]
		if v.Float == 0 {
			v.Float = 0 // not -0
		}
		values = append(values, textValue(t.Columns[i].Type, v, mysqlTime))
	}
	return hashOf(values)
}

func compareFolded(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }

// hashOf is the SHA-256 of the values' text, with a NUL, which no text has, between them.
func hashOf(values []any) []byte {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = fmt.Sprint(v)
	}
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return sum[:]
}

// mysqlColumnsSQL gives each column's name, type and comment, and whether it compares exactly.
const mysqlColumnsSQL = `SELECT column_name, concat_ws(' ', column_type, character_set_name), column_comment,
		collation_name IS NULL OR collation_name IN ` + exactCollations + `
	FROM information_schema.columns WHERE table_schema = database() AND table_name = ?`

// mysqlKeysSQL gives the columns of each unique index that covers whole values, with a tab between them.
const mysqlKeysSQL = `SELECT group_concat(column_name ORDER BY seq_in_index SEPARATOR '\t') FROM information_schema.statistics
	WHERE table_schema = database() AND table_name = ? AND non_unique = 0
	GROUP BY index_name HAVING count(sub_part) = 0 AND count(column_name) = count(*) ORDER BY index_name <> 'PRIMARY'`

func mysqlLayout(ctx context.Context, conn *sql.Conn, table string) (layout, error) {
	have, loose := layout{types: map[string]string{}}, map[string]bool{}
	rows, err := conn.QueryContext(ctx, mysqlColumnsSQL, table)
	if err != nil {
		return have, err
	}
	defer rows.Close()
	for rows.Next() {
		var name, declared, comment string
		var isExact bool
		if err := rows.Scan(&name, &declared, &comment, &isExact); err != nil {
			return have, err
		}
		have.types[strings.ToLower(name)], loose[name] = declared, !isExact
		var key []string
		if name == keyHash && json.Unmarshal([]byte(comment), &key) == nil {
			have.keys = [][]string{key}
		}
	}
	if err := rows.Err(); err != nil || have.types[keyHash] != "" {
		return have, err
	}
	keys, err := selectTexts(ctx, conn, mysqlKeysSQL, table)
	for _, text := range keys {
		// An index that ignores case or accents would merge records.
		if key := strings.Split(text, "\t"); !slices.ContainsFunc(key, func(name string) bool { return loose[name] }) {
			have.keys = append(have.keys, key)
		}
	}
	return have, err
}
