package sqlsink

import (
	"fmt"
	"slices"
	"strings"

	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/store/dynrow"
)

// dialect is how a database spells and compares things.
type dialect struct {
	types map[dynrow.Type]string
	// fits reports whether a declared type is as good as one of types.
	fits func(declared, want string) bool
	// keyBytes is the size of the longest key that it takes, or 0 for any.
	keyBytes int
	// fold maps the names that the database treats as the same to one spelling.
	fold func(name string) string
	// badName says why a table or a column cannot have a name, or "".
	badName func(name string, isTable bool) string
}

// layout is a table as the database has it. One that is absent has no columns.
type layout struct {
	types map[string]string // declared type by folded column name
	keys  [][]string        // the columns of each constraint that an upsert can use
}

func (d dialect) checkNames(t dynrow.Table) error {
	if why := d.badName(t.Name, true); why != "" {
		return fmt.Errorf("the name %q %s; give the records another", t.Name, why)
	}
	seen := map[string]string{}
	for _, c := range t.Columns {
		if why := d.badName(c.Name, false); why != "" {
			return fmt.Errorf("the name %q in the records %q %s; rename the field", c.Name, t.Name, why)
		}
		if other, ok := seen[d.fold(c.Name)]; ok {
			return fmt.Errorf("%q and %q in the records %q are one name to the database; rename one", other, c.Name, t.Name)
		}
		seen[d.fold(c.Name)] = c.Name
	}
	return nil
}

// changes returns the statements that make a table, called name in SQL, fit t.
func (d dialect) changes(name string, have layout, t dynrow.Table) ([]string, error) {
	if len(have.types) == 0 {
		return []string{d.create(name, t)}, nil
	}
	const remedy = "rename or drop that table, or give the records another name"
	if !slices.ContainsFunc(have.keys, func(key []string) bool { return d.sameNames(key, t.Key) }) {
		held := "no key that can be used"
		if len(have.keys) > 0 {
			held = "the key (" + quoteAll(have.keys[0]) + ")"
		}
		return nil, sqlconn.Advice("the table %q has %s, but the records have the key (%s); %s", t.Name, held, quoteAll(t.Key), remedy)
	}
	var statements []string
	for _, c := range t.Columns {
		want := d.types[c.Type]
		if declared, ok := have.types[d.fold(c.Name)]; !ok {
			statements = append(statements, "ALTER TABLE "+name+" ADD COLUMN "+sqlconn.Quote(c.Name)+" "+want)
		} else if !d.fits(declared, want) {
			return nil, sqlconn.Advice("the column %q of the table %q has the type %q, but the records' %s needs %s; rename the field, %s",
				c.Name, t.Name, declared, c.Type, want, remedy)
		}
	}
	return statements, nil
}

func (d dialect) create(name string, t dynrow.Table) string {
	var columns []string
	for _, c := range t.Columns {
		column := sqlconn.Quote(c.Name) + " " + d.types[c.Type]
		if slices.Contains(t.Key, c.Name) {
			column += " NOT NULL"
		}
		columns = append(columns, column)
	}
	return fmt.Sprintf("CREATE TABLE %s (%s, PRIMARY KEY (%s))", name, strings.Join(columns, ", "), quoteAll(t.Key))
}

func (d dialect) sameNames(a, b []string) bool {
	set := func(names []string) []string {
		folded := make([]string, len(names))
		for i, name := range names {
			folded[i] = d.fold(name)
		}
		slices.Sort(folded)
		return folded
	}
	return slices.Equal(set(a), set(b))
}

// upsertSQL reads the same in SQLite and PostgreSQL. source gives the rows.
func upsertSQL(name string, t dynrow.Table, source string) string {
	var assignments, differences []string
	for _, c := range t.Columns {
		if column := sqlconn.Quote(c.Name); !slices.Contains(t.Key, c.Name) {
			assignments = append(assignments, column+" = excluded."+column)
			differences = append(differences, "held."+column+" IS DISTINCT FROM excluded."+column)
		}
	}
	names := columnNames(t)
	insert := fmt.Sprintf("INSERT INTO %s AS held (%s) %s ON CONFLICT (%s) DO ", name, quoteAll(names), source, quoteAll(t.Key))
	if len(assignments) == 0 {
		return insert + "NOTHING"
	}
	update := "UPDATE SET " + strings.Join(assignments, ", ") + " WHERE (" + strings.Join(differences, " OR ") + ")"
	if slices.Contains(names, dynrow.FetchedAt) {
		update += " AND " + notOlder("excluded")
	}
	return insert + update
}

// notOlder is the condition under which a row of source replaces the one that is held.
// An equal time counts, since new rules may read other values from the same fetch.
func notOlder(source string) string {
	return fmt.Sprintf("(held.%[1]s IS NULL OR %[2]s.%[1]s >= held.%[1]s)", dynrow.FetchedAt, source)
}

func columnNames(t dynrow.Table) []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = sqlconn.Quote(name)
	}
	return strings.Join(quoted, ", ")
}
