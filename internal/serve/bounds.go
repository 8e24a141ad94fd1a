package serve

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"example.com/trawl/internal/text/units"
)

// bounds is a range of numbers, without its lower end and with its upper. The zero value holds all numbers.
type bounds struct {
	isSet       bool
	above, upTo int64
}

func (b bounds) hold(n int64) bool {
	return !b.isSet || b.above < n && n <= b.upTo
}

// bounds reads the parameters NAME_from and NAME_to, and NAME itself for a single value.
func (r request) bounds(name string, parse func(string) (int64, error)) (bounds, error) {
	b := bounds{above: math.MinInt64, upTo: math.MaxInt64}
	for _, suffix := range []string{"_from", "_to", ""} {
		text := strings.TrimSpace(r.Get(name + suffix))
		if text == "" {
			continue
		}
		n, err := parse(text)
		if err != nil {
			return b, badQuery("%s%s: %v", name, suffix, err)
		}
		b.isSet = true
		switch suffix {
		case "_from":
			b.above = n
		case "_to":
			b.upTo = n
		default:
			b.above, b.upTo = max(b.above, n-1), min(b.upTo, n)
		}
	}
	return b, nil
}

func parseCount(text string) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0, errors.New("give a whole number")
	}
	return n, nil
}

func parseSeconds(text string) (int64, error) {
	const most = int64(math.MaxInt64 / time.Second)
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n > most || n < -most {
		return 0, errors.New("give a whole number of seconds")
	}
	return n, nil
}

func parseMoment(text string) (int64, error) {
	t, err := units.ParseTime(text)
	return t.UnixMicro(), err
}
