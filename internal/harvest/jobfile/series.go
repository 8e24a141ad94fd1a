package jobfile

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"example.com/trawl/internal/text/tomlfile"
)

// series gives the keywords of a range.
type series iter.Seq[string]

func (s series) each(_ context.Context, yield func(string, place) error) error {
	for keyword := range s {
		if err := yield(keyword, place{}); err != nil {
			return err
		}
	}
	return nil
}

// rangeKeys are kept as written, since from decides how the others are read.
type rangeKeys struct{ from, to, step, format tomlfile.Entry }

func (r *rangeKeys) keys() tomlfile.Keys {
	keep := func(into *tomlfile.Entry) tomlfile.Setter {
		return func(entries []tomlfile.Entry, _ int) error {
			*into = entries[0]
			return nil
		}
	}
	return tomlfile.Keys{"from": keep(&r.from), "to": keep(&r.to), "step": keep(&r.step), "format": keep(&r.format)}
}

func (r *rangeKeys) series() (series, error) {
	var format string
	if r.format.Place != "" {
		if err := tomlfile.String(&format)([]tomlfile.Entry{r.format}, len(r.format.Path)); err != nil {
			return nil, err
		}
	}
	if r.from.Value.Kind == tomlfile.Integer {
		return r.numbers(cmp.Or(format, "%d"))
	}
	return r.dates(cmp.Or(format, "%Y-%m-%d"))
}

var numberFormat = regexp.MustCompile(`^([^%]|%%)*%(0[1-9]\d?)?d([^%]|%%)*$`)

func (r *rangeKeys) numbers(format string) (series, error) {
	from, to, step := int64(0), int64(0), int64(1)
	for _, key := range []struct {
		entry tomlfile.Entry
		into  *int64
	}{{r.from, &from}, {r.to, &to}, {r.step, &step}} {
		if key.entry.Place == "" {
			continue
		}
		if err := tomlfile.Int(key.into)([]tomlfile.Entry{key.entry}, len(key.entry.Path)); err != nil {
			return nil, err
		}
	}
	if step < 1 {
		return nil, r.step.Errorf("expected a number from 1 up; to count down, make from the greater")
	}
	if !numberFormat.MatchString(format) {
		return nil, r.format.Errorf(`expected text with one %%d for the number; write "SKU-%%05d" for SKU-00001`)
	}
	// Unsigned, because the span of two int64s need not fit in one.
	steps := (uint64(max(from, to)) - uint64(min(from, to))) / uint64(step)
	step *= int64(cmp.Compare(to, from))
	return func(yield func(string) bool) {
		for i := uint64(0); yield(fmt.Sprintf(format, from+int64(i)*step)) && i < steps; i++ {
		}
	}, nil
}

var (
	dateFormat = regexp.MustCompile(`^([^%]|%%)*(%(-?[mdj]|[YybBaAGVFs])([^%]|%%)*)+$`)
	dateStep   = regexp.MustCompile(`^([1-9]\d{0,3}) ?(d|days?|w|weeks?|months?|y|years?)$`)
)

func (r *rangeKeys) dates(format string) (series, error) {
	from, err := time.Parse(time.DateOnly, r.from.Value.Text)
	if err != nil {
		return nil, r.from.Errorf(`expected a whole number without quotes, or a date such as 2024-01-31; format says how to write them`)
	}
	to, err := time.Parse(time.DateOnly, r.to.Value.Text)
	if err != nil {
		return nil, r.to.Errorf("expected a date such as 2024-01-31, since from is one")
	}
	days, months, err := r.dateStep()
	if err != nil {
		return nil, err
	}
	if !dateFormat.MatchString(format) {
		return nil, r.format.Errorf(`expected a date written with %%Y, %%m, %%d and the like; write "%%Y%%m%%d" for 20240131`)
	}
	direction := cmp.Or(to.Compare(from), 1)
	return func(yield func(string) bool) {
		for i := 0; ; i += direction {
			// Counted from the start, so that the 31st comes back after a short month.
			month := from.AddDate(0, i*months, 1-from.Day())
			day := month.AddDate(0, 0, min(from.Day(), month.AddDate(0, 1, -1).Day())-1+i*days)
			if day.Compare(to) == direction || !yield(strftime.Format(format, day)) {
				return
			}
		}
	}, nil
}

func (r *rangeKeys) dateStep() (days, months int, err error) {
	if r.step.Place == "" {
		return 1, 0, nil
	}
	text := strings.ToLower(r.step.Value.Text)
	if r.step.Value.Kind == tomlfile.Integer {
		text += "d"
	}
	parts := dateStep.FindStringSubmatch(text)
	if parts == nil {
		return 0, 0, r.step.Errorf(`expected days, weeks, months or years; write "7 days" or "1 month"`)
	}
	n, err := strconv.Atoi(parts[1])
	switch parts[2][0] {
	case 'd':
		return n, 0, err
	case 'w':
		return 7 * n, 0, err
	case 'm':
		return 0, n, err
	}
	return 0, 12 * n, err
}
