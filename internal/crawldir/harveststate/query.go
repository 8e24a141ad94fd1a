package harveststate

import (
	"slices"
	"strings"
)

// Query is what one chain asks a site for: a keyword, and a value for each of the job's variables.
type Query struct {
	Keyword   string
	Variables []Variable
}

// Variable is a further value that a request holds, such as a year.
type Variable struct{ Name, Value string }

// String returns the chain's name, such as "tea [year=2024]".
func (q Query) String() string {
	name := q.Keyword
	for _, v := range q.Variables {
		name += " [" + v.Name + "=" + v.Value + "]"
	}
	return strings.TrimPrefix(name, " ")
}

// ParseQuery undoes String, for a job whose variables have the given names.
func ParseQuery(name string, variables []string) Query {
	q := Query{Keyword: " " + name, Variables: make([]Variable, len(variables))}
	for i, variable := range slices.Backward(variables) {
		q.Variables[i].Name = variable
		opening := " [" + variable + "="
		if at := strings.LastIndex(q.Keyword, opening); at >= 0 {
			q.Variables[i].Value = strings.TrimSuffix(q.Keyword[at+len(opening):], "]")
			q.Keyword = q.Keyword[:at]
		}
	}
	q.Keyword = strings.TrimPrefix(q.Keyword, " ")
	return q
}

// JobName returns the name of a job, whose id is that name, a dash and a hash of its request.
func JobName(id string) string {
	if dash := strings.LastIndex(id, "-"); dash > 0 {
		return id[:dash]
	}
	return id
}

// Values returns the variables by name, or nil if there are none.
func (q Query) Values() (values map[string]string) {
	if len(q.Variables) > 0 {
		values = map[string]string{}
	}
	for _, v := range q.Variables {
		values[v.Name] = v.Value
	}
	return values
}
