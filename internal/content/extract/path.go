package extract

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// jsonPath is the part of JSONPath that picks values out of a reply.
type jsonPath struct{ steps []pathStep }

type pathStep struct {
	text     string // as it is written
	kind     stepKind
	anywhere bool // after "..": it applies at every depth
	name     string
	from, to int // an index is from; a slice may count either from the end
	filter   *pathFilter
}

type stepKind uint8

const (
	byName stepKind = iota
	byIndex
	bySlice
	byFilter // a wildcard is a filter of nil
)

// pathFilter is [?(@.path)], or [?(@.path == value)] with any comparison.
type pathFilter struct {
	steps    []pathStep
	operator string
	value    jsonValue
}

func (p *jsonPath) endsInMany() bool {
	return len(p.steps) > 0 && p.steps[len(p.steps)-1].kind >= bySlice
}

func compilePath(text string) (*jsonPath, error) {
	src := strings.TrimSpace(text)
	if !hasPrefix(src, "$", "[", ".") {
		src = "." + src
	}
	p := pathParser{literalParser{src: strings.TrimPrefix(src, "$")}}
	steps, ok := p.steps()
	if rest := p.src[p.pos:]; !ok || rest != "" {
		where := "it ends too early"
		if rest != "" {
			where = fmt.Sprintf("it goes wrong at %q", rest)
		}
		return nil, fmt.Errorf(`%q is not a JSON path: %s; write one such as "$.data.items[*]" or "$['a name']"`, text, where)
	}
	return &jsonPath{steps}, nil
}

type pathParser struct{ literalParser }

var (
	pathName     = regexp.MustCompile(`^[\pL\pM\pN_$@#:-]+`)
	pathRange    = regexp.MustCompile(`^(-?\d{1,9})?\s*(:)?\s*(-?\d{1,9})?`)
	pathOperator = regexp.MustCompile(`^([=!<>]=|[<>])`)
)

func (p *pathParser) steps() (steps []pathStep, ok bool) {
	for {
		var step pathStep
		start := p.pos
		step.anywhere = p.take("..")
		switch {
		case p.take("["):
			if !p.bracket(&step) || !p.take("]") {
				return nil, false
			}
		case !step.anywhere && !p.take("."):
			return steps, true
		case p.take("*"):
			step.kind = byFilter
		default:
			if step.name = pathName.FindString(p.src[p.pos:]); step.name == "" {
				return nil, false
			}
			p.pos += len(step.name)
		}
		step.text = p.src[start:p.pos]
		steps = append(steps, step)
	}
}

func (p *pathParser) bracket(step *pathStep) bool {
	switch {
	case p.take("*"):
		step.kind = byFilter
		return true
	case p.take("?"):
		step.kind, step.filter = byFilter, new(pathFilter)
		enclosed := p.take("(")
		return p.take("@") && p.filter(step.filter) && (!enclosed || p.take(")"))
	case isQuote(p.peek()):
		name, err := p.quoted()
		step.name = name
		return err == nil
	}
	m := pathRange.FindStringSubmatch(p.src[p.pos:])
	p.pos += len(m[0])
	step.from, _ = strconv.Atoi(m[1])
	step.to, _ = strconv.Atoi(cmp.Or(m[3], "2147483647"))
	step.kind = bySlice
	if m[2] == "" {
		step.kind = byIndex
		return m[1] != "" && m[3] == ""
	}
	return true
}

func (p *pathParser) filter(f *pathFilter) (ok bool) {
	if f.steps, ok = p.steps(); !ok {
		return false
	}
	if f.operator = pathOperator.FindString(p.src[p.pos:]); f.operator == "" {
		return true
	}
	p.pos += len(f.operator)
	start := p.pos
	var err error
	if f.value, err = p.literal(); err != nil || f.value.kind >= jsonArray {
		p.pos = start
		return false
	}
	return true
}

// walkPath visits what steps lead to from v, until visit returns false.
func walkPath(steps []pathStep, v *jsonValue, visit func(*jsonValue) bool) bool {
	if len(steps) == 0 {
		return visit(v)
	}
	step := &steps[0]
	if step.kind == byName {
		if m := v.member(step.name); m != nil && !walkPath(steps[1:], m, visit) {
			return false
		}
	}
	picked := step.span(v)
	for i := range picked {
		if step.filter.admits(&picked[i]) && !walkPath(steps[1:], &picked[i], visit) {
			return false
		}
	}
	for i := 0; step.anywhere && i < len(v.items); i++ {
		if !walkPath(steps, &v.items[i], visit) {
			return false
		}
	}
	return true
}

// span returns the members that a step picks by position.
func (s *pathStep) span(v *jsonValue) []jsonValue {
	n := len(v.items)
	fromEnd := func(i int) int {
		if i < 0 {
			return i + n
		}
		return i
	}
	from, to := fromEnd(s.from), min(n, fromEnd(s.to))
	switch {
	case s.kind == byFilter:
		return v.items
	case v.kind != jsonArray:
	case s.kind == byIndex && 0 <= from && from < n:
		return v.items[from : from+1]
	case s.kind == bySlice && max(0, from) < to:
		return v.items[max(0, from):to]
	}
	return nil
}

func (f *pathFilter) admits(v *jsonValue) bool {
	if f == nil {
		return true
	}
	found := !walkPath(f.steps, v, func(v *jsonValue) bool { return !f.holds(v) })
	return found != (f.operator == "!=")
}

// holds compares v with the filter's value. It treats != as ==, and admits negates
// the result, so that a member which is absent counts as unequal.
func (f *pathFilter) holds(v *jsonValue) bool {
	if f.operator == "" || v.kind != f.value.kind {
		return f.operator == ""
	}
	order := strings.Compare(v.text, f.value.text)
	if v.kind == jsonNumber {
		order = compareNumbers(v.text, f.value.text)
	}
	return strings.Contains(f.operator, [...]string{"<", "=", ">"}[order+1])
}

func compareNumbers(a, b string) int {
	i, errA := strconv.ParseInt(a, 10, 64)
	j, errB := strconv.ParseInt(b, 10, 64)
	if errA == nil && errB == nil {
		return cmp.Compare(i, j)
	}
	x, _ := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	return cmp.Compare(x, y)
}
