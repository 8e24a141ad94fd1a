package recordset

import (
	"strconv"
	"strings"
	"time"

	"example.com/trawl/internal/record"
)

// Format returns a value as a person reads it.
func Format(v record.Value, t record.Type) string {
	if !v.Valid {
		return "NULL"
	}
	switch t {
	case record.Int:
		return strconv.FormatInt(v.Int, 10)
	case record.Float:
		return strconv.FormatFloat(v.Float, 'f', -1, 64)
	case record.Bool:
		return strconv.FormatBool(v.Int != 0)
	case record.Date:
		return time.Unix(v.Int*24*60*60, 0).UTC().Format(time.DateOnly)
	case record.Time:
		return time.UnixMicro(v.Int).UTC().Format(time.RFC3339)
	case record.List:
		return "[" + strings.Join(v.List, ", ") + "]"
	}
	return v.Text
}
