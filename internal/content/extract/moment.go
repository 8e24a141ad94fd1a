package extract

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a zone's name must mean the same on a machine that has no table of them
)

// A calendar reads the dates and times of one field on one page.
type calendar struct {
	format string
	// zone is nil if the field names none.
	zone *time.Location
	// fetched is what "yesterday" counts from.
	fetched time.Time
}

var (
	errNotTime   = errors.New("not a date and time; if there is one in it, cut it out with regex")
	errZoneDoubt = errors.New(`the zone's letters are in doubt; set zone, as in zone = "+08:00"`)
)

func (c calendar) location() *time.Location { return cmp.Or(c.zone, time.UTC) }

// day returns days since 1970.
func (c calendar) day(s string, isNumber bool) (int64, error) {
	days, err := readDate(s, c.format, c.location(), isNumber)
	if errors.Is(err, errNotDate) {
		if t, err := c.moment(s, isNumber); err == nil {
			return daysOf(t), nil
		}
	}
	return days, err
}

// compactMoment is 20240305T123000, or the same without the T.
var compactMoment = regexp.MustCompile(`^([12]\d{7})(?:t(\d\d)(\d\d)(\d\d)?|(\d\d)(\d\d)(\d\d))(z|[+-]\d{4})?$`)

// moment reads a date with or without a time of day. The result is in the zone that it was written in.
func (c calendar) moment(s string, isNumber bool) (time.Time, error) {
	s = strings.ToLower(collapse(plain(s)))
	if count, unit := unixCount(s, c.format, isNumber); unit != "" {
		t, err := unixTime(count, unit)
		return t.In(c.location()), err
	}
	if t, ok := c.ago(s); ok {
		return t, nil
	}
	if m := compactMoment.FindStringSubmatch(s); m != nil {
		s = fmt.Sprintf("%st%s:%s:%s%s", m[1], m[2]+m[5], m[3]+m[6], cmp.Or(m[4]+m[7], "00"), m[8])
	}
	date, at, err := c.cutClock(s)
	if err != nil {
		return time.Time{}, err
	}
	days, ok := c.namedDay(date)
	if !ok {
		days, err = readDate(date, c.format, at.zone, false)
	}
	if errors.Is(err, errNotDate) {
		err = errNotTime
	}
	return time.Date(1970, time.January, 1+int(days), at.hour, at.minute, at.second, at.nanosecond, at.zone), err
}

// timeOfDay is what a clock shows in a zone.
type timeOfDay struct {
	hour, minute, second, nanosecond int
	zone                             *time.Location
}

// writtenClock is a time of day, with what parts it from the date before it.
var writtenClock = regexp.MustCompile(`(?:^|(?P<lead>\dt|[ ,:)日号號天]))(?:at )?` +
	`(?P<period>凌晨|早上|上午|中午|下午|傍晚|晚上)? ?(?P<hour>\d\d?)` +
	`(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?(?: ?(?P<half>[ap])\.?m\b\.?)?` +
	`|[时時点](?:(?P<minute>\d\d?)分?(?:(?P<second>\d\d?)秒)?)?` +
	`| ?(?P<half>[ap])\.?m\b\.?)` +
	`(?: ?(?P<letters>z|utc?|gmt|[a-z]{1,2}[sd]t|[cew]et|hkt|sgt)\b)?` +
	`(?P<offset> ?[+-]\d\d?(?::?\d\d)?)?(?: \([a-z ]+\))?`)

// clockParts is a match of writtenClock.
type clockParts []string

// text returns what a group of that name matched, or "".
func (m clockParts) text(name string) string {
	for i, own := range writtenClock.SubexpNames() {
		if own == name && m[i] != "" {
			return m[i]
		}
	}
	return ""
}

func (m clockParts) number(name string) int {
	n, _ := strconv.Atoi(m.text(name)) // the pattern admits digits, or nothing for 0
	return n
}

// cutClock takes the time of day out of s, wherever it stands. Without one it is midnight.
func (c calendar) cutClock(s string) (date string, at timeOfDay, err error) {
	m := clockParts(writtenClock.FindStringSubmatch(s))
	if m == nil {
		return s, timeOfDay{zone: c.location()}, nil
	}
	before, after, _ := strings.Cut(s, m[0])
	before += strings.TrimSuffix(m.text("lead"), "t")
	date = strings.Trim(strings.TrimRight(before, " ,:-")+" "+strings.TrimLeft(after, " ,"), " ")

	at = timeOfDay{hour: m.hour(), minute: m.number("minute"), second: m.number("second")}
	at.nanosecond, _ = strconv.Atoi((m.text("fraction") + "000000000")[:9])
	if at.hour > 24 || at.minute > 59 || at.second > 59 || at.hour == 24 && at.minute+at.second > 0 || m.isRange() {
		return "", at, errNotTime
	}
	at.zone, err = c.zoneOfClock(m.text("letters"), strings.TrimSpace(m.text("offset")))
	return date, at, err
}

// hour counts from midnight.
func (m clockParts) hour() int {
	hour := m.number("hour")
	if hour > 12 {
		return hour
	}
	switch cmp.Or(m.text("half"), m.text("period")) {
	case "a", "凌晨":
		return hour % 12
	case "p", "下午", "傍晚":
		return hour%12 + 12
	case "晚上":
		return hour + 12
	case "中午":
		if hour < 3 {
			return hour + 12
		}
	}
	return hour
}

// isRange is true of 9:00-11:00, whose end looks like an offset.
func (m clockParts) isRange() bool {
	offset := m.text("offset")
	isStamp := strings.HasSuffix(m.text("lead"), "t") || m.text("second") != "" || m.text("letters") != ""
	return !isStamp && strings.Contains(offset, "-") && strings.Contains(offset, ":")
}

// zoneHours has the abbreviations that mean one zone. CST, IST and BST each mean several.
var zoneHours = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3,
	"hkt": 8, "sgt": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11,
	"edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8,
}

func (c calendar) zoneOfClock(letters, offset string) (*time.Location, error) {
	hours, known := zoneHours[letters]
	switch {
	case offset != "":
		return writtenOffset(offset)
	case known:
		return time.FixedZone(letters, hours*60*60), nil
	case letters != "" && c.zone == nil:
		return nil, errZoneDoubt
	}
	return c.location(), nil
}

// writtenOffset reads +8, +08, +0800 and +08:00.
func writtenOffset(offset string) (*time.Location, error) {
	digits := strings.ReplaceAll(offset[1:], ":", "")
	if len(digits) <= 2 {
		digits += "00"
	}
	n, _ := strconv.Atoi(digits)
	hours, minutes := n/100, n%100
	if hours > 14 || minutes > 59 {
		return nil, errNotTime
	}
	seconds := (hours*60 + minutes) * 60
	if offset[0] == '-' {
		seconds = -seconds
	}
	return time.FixedZone(offset, seconds), nil
}

// zoneOf reads the key zone.
func zoneOf(name string) (*time.Location, error) {
	if t, err := time.Parse("Z07:00", name); err == nil {
		_, seconds := t.Zone()
		return time.FixedZone(name, seconds), nil
	}
	if zone, err := time.LoadLocation(name); err == nil && (name == "UTC" || strings.Contains(name, "/")) {
		return zone, nil
	}
	return nil, fmt.Errorf(`%q is not a zone; write its offset from UTC, as in "+08:00", or a name such as "Asia/Shanghai"`, name)
}
