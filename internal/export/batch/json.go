package batch

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
)

// cells gathers cells as text. A sink writes it out a whole batch at a time.
type cells struct {
	bytes.Buffer
	encoder *json.Encoder
}

func (c *cells) quoted(s string) {
	if c.encoder == nil {
		c.encoder = json.NewEncoder(&c.Buffer)
		c.encoder.SetEscapeHTML(false)
	}
	_ = c.encoder.Encode(s) // a string into memory cannot fail
	c.Truncate(c.Len() - len("\n"))
}

// bare adds a number, a boolean, a date or a time.
func (c *cells) bare(column arrow.Array, row int) {
	b := c.AvailableBuffer()
	switch column := column.(type) {
	case *array.Timestamp:
		b = time.UnixMicro(int64(column.Value(row))).UTC().AppendFormat(b, "2006-01-02T15:04:05.000000Z")
	case *array.Float64:
		b = appendFloat(b, column.Value(row))
	default:
		b = append(b, column.ValueStr(row)...)
	}
	c.Write(b)
}

// appendFloat writes 30005000 and 0.00001 in plain digits. It keeps
// an exponent for the sizes at which those would be mostly zeros.
func appendFloat(b []byte, f float64) []byte {
	if size := math.Abs(f); size != 0 && (size < 1e-9 || size >= 1e21) {
		return strconv.AppendFloat(b, f, 'g', -1, 64)
	}
	return strconv.AppendFloat(b, f, 'f', -1, 64)
}

// json adds any cell as JSON.
func (c *cells) json(column arrow.Array, row int) {
	if column.IsNull(row) {
		c.WriteString("null")
		return
	}
	switch column := column.(type) {
	case *array.String:
		c.quoted(column.Value(row))
	case *array.Timestamp, *array.Date32:
		c.WriteByte('"')
		c.bare(column, row)
		c.WriteByte('"')
	case *array.Map:
		c.entries("{}", column, row, func(i int) {
			c.json(column.Keys(), i)
			c.WriteByte(':')
			c.json(column.Items(), i)
		})
	case *array.List:
		c.entries("[]", column, row, func(i int) { c.json(column.ListValues(), i) })
	case *array.Float64:
		if f := column.Value(row); math.IsNaN(f) || math.IsInf(f, 0) {
			c.WriteString("null") // JSON has no such numbers
		} else {
			c.bare(column, row)
		}
	default:
		c.bare(column, row)
	}
}

func (c *cells) entries(brackets string, column array.ListLike, row int, add func(i int)) {
	c.WriteByte(brackets[0])
	start, end := column.ValueOffsets(row)
	for i := start; i < end; i++ {
		if i > start {
			c.WriteByte(',')
		}
		add(int(i))
	}
	c.WriteByte(brackets[1])
}

type jsonSink struct {
	out  io.Writer
	keys []string
	// lead goes before the next row and then becomes between. after follows
	// each row, and end the table.
	lead, between, after, end string
	text                      cells
}

// NewJSONLines returns a Sink that writes an object a line.
func NewJSONLines(out io.Writer, schema *arrow.Schema) Sink {
	return &jsonSink{out: out, keys: jsonKeys(schema), after: "\n"}
}

// NewJSONArray returns a Sink that writes one array of objects.
func NewJSONArray(out io.Writer, schema *arrow.Schema) Sink {
	s := &jsonSink{out: out, keys: jsonKeys(schema), between: ",\n", end: "]\n"}
	s.text.WriteByte('[')
	return s
}

func jsonKeys(schema *arrow.Schema) (keys []string) {
	for _, field := range schema.Fields() {
		var key cells
		key.quoted(field.Name)
		keys = append(keys, key.String()+":")
	}
	return keys
}

func (s *jsonSink) Write(batch arrow.Record) error {
	for row := range int(batch.NumRows()) {
		s.text.WriteString(s.lead)
		s.lead = s.between
		s.text.WriteByte('{')
		for i, column := range batch.Columns() {
			if i > 0 {
				s.text.WriteByte(',')
			}
			s.text.WriteString(s.keys[i])
			s.text.json(column, row)
		}
		s.text.WriteByte('}')
		s.text.WriteString(s.after)
	}
	_, err := s.text.WriteTo(s.out)
	return err
}

func (s *jsonSink) Finish() error {
	s.text.WriteString(s.end)
	_, err := s.text.WriteTo(s.out)
	return err
}
