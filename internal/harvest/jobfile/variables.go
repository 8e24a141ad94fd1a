package jobfile

import (
	"context"
	"slices"

	"example.com/trawl/internal/content/paging"
	"example.com/trawl/internal/crawldir/harveststate"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/text/tomlfile"
)

// maxValues bounds the values of one variable, which are held in memory.
const maxValues = 100_000

// variable is a key of the [variables] table.
type variable struct {
	name   string
	at     tomlfile.Entry
	values []string
}

// readVariables reads that table ahead of the others, whose placeholders it defines.
func (l *loader) readVariables(entries []tomlfile.Entry) error {
	own := slices.DeleteFunc(slices.Clone(entries), func(e tomlfile.Entry) bool { return e.Path[0] != "variables" })
	taken := dynrow.Names{}
	return tomlfile.Each(own, 1, func(name string, entries []tomlfile.Entry) error {
		v := variable{name: name, at: tomlfile.Entry{Place: entries[0].Place, Path: entries[0].Path[:2]}}
		if paging.IsPlaceholder(name) {
			return v.at.Errorf("{%s} has a meaning already; give the variable another name", name)
		}
		if err := taken.AddField(name); err != nil {
			return v.at.Errorf("%w", err)
		}
		from, err := l.readValues(v.at, entries, 2)
		if err == nil {
			err = v.take(from)
		}
		l.job.Keywords.variables = append(l.job.Keywords.variables, v)
		l.job.Request.Variables = append(l.job.Request.Variables, name)
		return err
	})
}

func (v *variable) take(from source) error {
	err := from.each(context.Background(), func(value string, _ place) error {
		if value = trim(value); value != "" {
			v.values = append(v.values, value)
		}
		if len(v.values) > maxValues {
			return v.at.Errorf("there are more than %s values; make these the keywords", display.Number(maxValues))
		}
		return nil
	})
	if err == nil && len(v.values) == 0 {
		return v.at.Errorf("there are no values; write at least one")
	}
	return err
}

// checkVariables finds a variable that no request holds, and a value that none can.
func (k *Keywords) checkVariables() error {
	for i, v := range k.variables {
		if k.pager.Holder(v.name) == "" {
			return v.at.Errorf("the request has no {%s}; put it in url or post, or remove the variable", v.name)
		}
		query := k.pager.Query(k.firstName("1"))
		for _, query.Variables[i].Value = range v.values {
			if _, err := k.pager.Call(query.String(), 1, ""); err != nil {
				return v.at.Errorf("%w", err)
			}
		}
	}
	return nil
}

// firstName returns the first name that Cross gives a keyword.
func (k Keywords) firstName(keyword string) string {
	query := harveststate.Query{Keyword: keyword}
	for _, v := range k.variables {
		query.Variables = append(query.Variables, harveststate.Variable{Name: v.name, Value: v.values[0]})
	}
	return query.String()
}

// Cross visits the name of a keyword's chain for each choice of the variables' values.
func (k Keywords) Cross(keyword string, visit func(name string) error) error {
	return cross(harveststate.Query{Keyword: keyword}, k.variables, visit)
}

func cross(query harveststate.Query, rest []variable, visit func(name string) error) error {
	if len(rest) == 0 {
		return visit(query.String())
	}
	for _, value := range rest[0].values {
		longer := query
		longer.Variables = append(slices.Clip(query.Variables), harveststate.Variable{Name: rest[0].name, Value: value})
		if err := cross(longer, rest[1:], visit); err != nil {
			return err
		}
	}
	return nil
}
