package units

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Spoken is the layout of a time in UTC that is written for people.
const Spoken = "2 Jan 2006, 15:04:05 UTC"

// ParseTime reads RFC 3339 and its common shortenings, in UTC unless they name
// a zone; a Spoken time, whole or shortened; and Unix time.
func ParseTime(s string) (time.Time, error) {
	s = strings.TrimSuffix(strings.Join(strings.Fields(s), " "), " UTC")
	for _, layout := range []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05",
		"2006-01-02T15:04", time.DateOnly, "20060102150405",
	} {
		if t, err := time.Parse(layout, strings.Replace(s, " ", "T", 1)); err == nil {
			return t, nil
		}
	}
	for _, layout := range []string{"2 Jan 2006 15:04:05", "2 Jan 2006 15:04", "2 Jan 2006", "2 January 2006"} {
		if t, err := time.Parse(layout, strings.Replace(s, ",", "", 1)); err == nil {
			return t, nil
		}
	}
	if seconds, err := strconv.ParseFloat(strings.TrimPrefix(s, "@"), 64); err == nil && seconds >= 1e8 && seconds < 1e11 {
		return time.UnixMicro(int64(seconds * 1e6)), nil
	}
	return time.Time{}, errors.New("give a time such as 2026-01-31T22:00:00Z, which date -u +%FT%TZ prints")
}
