package extract

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The values of Field.Format, besides the orders of day, month and year.
const (
	unixSeconds = "unix"
	unixMillis  = "unix_ms"
)

var dateFormats = []string{"dmy", "mdy", "ymd", unixSeconds, unixMillis}

var (
	errNotDate   = errors.New("not a date; if there is one in it, cut it out with regex")
	errDateOrder = errors.New("the order of day, month and year is in doubt; set format")
	errUnixTime  = errors.New(`not a date; if it is a Unix time, set format = "unix" or "unix_ms"`)
)

const (
	weekday   = `(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?|(?:星期|周|週)[一二三四五六日天]|[月火水木金土日]曜?日?)`
	clock     = `(?:at |上午|下午)? ?\d{1,2}(?::\d\d(?::\d\d(?:[.,]\d+)?)?|[时時点](?:\d\d?分(?:\d\d?秒)?)?) ?(?:[ap]\.?m\.?)?`
	clockZone = ` ?(?:z|utc?|gmt|[a-z]{1,3}t)? ?(?:[+-]\d\d?(?::?\d\d)?)?(?: \([a-z ]+\))?`
	datePart  = `(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?`
)

var (
	// writtenDate has three parts, a number or a month's name each, and then
	// perhaps a weekday and a time.
	writtenDate = regexp.MustCompile(`^(?:` + weekday + `,? )?` + datePart + `( ?[年년] ?|[-/., ]+(?:of )?)` + datePart + `(?: ?[月월] ?|[-/., ]+)` + datePart +
		`(?: ?[日号號일]|\.)?(?: ?\(?` + weekday + `\)?)?(?:(?:t|,? |[日号])` + clock + clockZone + `|z)?$`)
	// writtenMonth has the year first or last, and stands for the month's first day.
	writtenMonth = regexp.MustCompile(`^(?:(\d{4})(?: ?[年년] ?|[-/. ])(\d\d?|[a-z]{3,9})(?: ?[月월]份?)?|(\d\d?|[a-z]{3,9})[-/., ]+(\d{4}))$`)
	compactDate  = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:t\d{4,6}(?:z|[+-]\d{4})?)?$`)
	dotNetDate   = regexp.MustCompile(`^/date\((-?\d+)(?:[+-]\d{4})?\)/$`)
)

// readDate returns days since 1970. A timestamp gives the day that it names,
// whatever its zone; a Unix time, the day that it was in zone.
func readDate(s, format string, zone *time.Location, isNumber bool) (int64, error) {
	if t, err := time.Parse(time.DateOnly, s); err == nil && t.Year() >= 1000 {
		return daysOf(t), nil
	}
	s = strings.ToLower(collapse(plain(s)))
	if count, unit := unixCount(s, format, isNumber); unit != "" {
		t, err := unixTime(count, unit)
		return daysOf(t.In(zone)), err
	}
	switch {
	case isDigits(s) && len(s) > 8:
		return 0, errUnixTime
	case isDigits(s) && len(s) == 8 && format != "" && format != "ymd":
		return dateOf([3]string{s[:2], s[2:4], s[4:]}, format)
	}
	if m := compactDate.FindStringSubmatch(s); m != nil {
		return dateOf([3]string(m[1:]), "ymd")
	}
	if m := writtenMonth.FindStringSubmatch(s); m != nil {
		return dateOf([3]string{m[1] + m[4], m[2] + m[3], "1"}, "ymd")
	}
	m := writtenDate.FindStringSubmatch(s)
	if m == nil {
		return 0, errNotDate
	}
	return orderedDate([3]string{m[1], m[3], m[4]}, format)
}

func orderedDate(parts [3]string, format string) (int64, error) {
	switch {
	case isDigits(parts[0]) && len(parts[0]) == 4:
		return dateOf(parts, "ymd")
	case len(parts[2]) == 4 && !isDigits(parts[0]):
		return dateOf(parts, "mdy")
	case len(parts[2]) == 4 && !isDigits(parts[1]):
		return dateOf(parts, "dmy")
	case format != "":
		return dateOf(parts, format)
	}
	dayFirst, errDay := dateOf(parts, "dmy")
	monthFirst, errMonth := dateOf(parts, "mdy")
	_, errYear := dateOf(parts, "ymd")
	switch {
	case errDay != nil && errMonth != nil && errYear != nil:
		return 0, errNotDate
	case len(parts[2]) != 4 || errDay == nil && errMonth == nil && dayFirst != monthFirst:
		return 0, errDateOrder
	case errDay == nil:
		return dayFirst, nil
	}
	return monthFirst, errMonth
}

// dateOf reads parts in an order such as "dmy".
func dateOf(parts [3]string, order string) (int64, error) {
	part := func(letter byte) string { return parts[strings.IndexByte(order, letter)] }
	year, errYear := strconv.Atoi(part('y'))
	day, errDay := strconv.Atoi(part('d'))
	if len(part('y')) == 2 {
		year += 1900
		if year < 1969 { // as POSIX has it
			year += 100
		}
	}
	month := monthOf(part('m'))
	t := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	if errYear != nil || errDay != nil || year < 1000 || t.Month() != month || t.Day() != day {
		return 0, errNotDate
	}
	return daysOf(t), nil
}

// monthOf returns 0 for no month.
func monthOf(s string) time.Month {
	if n, err := strconv.Atoi(s); err == nil {
		return time.Month(n)
	}
	for m := time.January; m <= time.December; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), s) {
			return m
		}
	}
	return 0
}

// unixCount returns the number and the unit of a Unix time. The unit is "" if s is not meant as one.
func unixCount(s, format string, isNumber bool) (count, unit string) {
	if m := dotNetDate.FindStringSubmatch(s); m != nil {
		return m[1], unixMillis
	}
	switch whole, _, _ := strings.Cut(s, "."); {
	case format == unixSeconds || format == unixMillis:
		return s, format
	case isNumber && (len(whole) == 9 || len(whole) == 10):
		return s, unixSeconds
	case isNumber && len(whole) == 13:
		return s, unixMillis
	}
	return "", ""
}

func unixTime(s, unit string) (time.Time, error) {
	seconds, err := strconv.ParseFloat(s, 64)
	if unit == unixMillis {
		seconds /= 1000
	}
	const year1000, year10000 = -30610224000, 253402300800
	// Programs write 0 for no date.
	if err != nil || seconds == 0 || !(year1000 < seconds && seconds < year10000) {
		return time.Time{}, errNotDate
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6))), nil
}

func daysOf(t time.Time) int64 {
	year, month, day := t.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / (24 * 60 * 60)
}
