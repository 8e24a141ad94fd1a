package serve

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"strings"

	"example.com/trawl/internal/crawldir/recordset"
	"example.com/trawl/internal/store/dynrow"
	"example.com/trawl/internal/store/scratch"
)

const (
	maxCell = 8 << 10
	// maxKey is how much of a text decides its order.
	maxKey = 512
	// itemStart goes before a value, and before each item of a list. No record holds it.
	itemStart = "\x00"
)

// cell is a value as it is shown.
type cell struct {
	Type  dynrow.Type
	Valid bool
	Text  string
	List  []string
}

// MarshalJSON gives numbers, truth values and lists their own types.
func (c cell) MarshalJSON() ([]byte, error) {
	switch {
	case !c.Valid:
		return []byte("null"), nil
	case c.Type == dynrow.Int, c.Type == dynrow.Float, c.Type == dynrow.Bool:
		return []byte(c.Text), nil
	case c.Type == dynrow.List:
		return json.Marshal(c.List)
	}
	return json.Marshal(c.Text)
}

// storedCell is a value as a listing keeps it. All of it is empty for NULL.
type storedCell struct {
	// shown is what cellOf reads, searched what a filter does, and key what a sort does.
	shown, searched, key string
}

func storeCell(v dynrow.Value, t dynrow.Type) storedCell {
	if !v.Valid || math.IsNaN(v.Float) || math.IsInf(v.Float, 0) {
		return storedCell{}
	}
	text := recordset.Format(v, t)
	c := storedCell{shown: itemStart + text, searched: strings.ToLower(text)}
	switch t {
	case dynrow.Text, dynrow.URL, dynrow.List:
		c.key = c.searched[:min(len(c.searched), maxKey)]
	case dynrow.Float:
		c.key = floatKey(v.Float)
	default:
		c.key = intKey(v.Int)
	}
	switch t {
	case dynrow.URL:
		c.searched = urlForms(text)
	case dynrow.List:
		c.shown = itemStart + strings.Join(append([]string{""}, v.List...), itemStart)
	}
	if len(c.shown) > maxCell {
		c.shown = strings.ToValidUTF8(c.shown[:maxCell], "") + "…"
	}
	return c
}

// intKey and floatKey return bytes that sort as the numbers do.
func intKey(n int64) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(n)^1<<63))
}

func floatKey(n float64) string {
	if n < 0 {
		return intKey(-int64(math.Float64bits(-n)))
	}
	return intKey(int64(math.Float64bits(math.Abs(n)))) // without the sign of -0
}

func cellOf(shown string, t dynrow.Type) cell {
	text, isValid := strings.CutPrefix(shown, itemStart)
	if t == dynrow.List {
		return cell{Type: t, Valid: isValid, List: strings.Split(text, itemStart)[1:]}
	}
	return cell{Type: t, Valid: isValid, Text: text}
}

// recordEntry returns a record as a listing keeps it, with a key for each column.
func recordEntry(row dynrow.Row, columns []dynrow.Column) scratch.Entry {
	e := scratch.Entry{Values: make([]string, len(row)), Keys: make([]string, len(row))}
	searched := make([]string, len(row))
	for i, v := range row {
		c := storeCell(v, columns[i].Type)
		e.Values[i], e.Keys[i], searched[i] = c.shown, c.key, c.searched
	}
	e.Text = strings.Join(searched, itemStart)
	return e
}
