package table

import (
	"time"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
)

// Column binds a Parquet column to a field of T.
type Column[T any] struct {
	name string
	node parquet.Node
	// paths names the column's leaves: one, or two for a map.
	paths [][]string
	// bounded says that minimum and maximum are worth recording.
	bounded bool
	// encode appends the values of one leaf, and returns their size if it may
	// be large.
	encode func(rows []T, leaf int, out []parquet.Value) ([]parquet.Value, int)
	// decode fills zeroed rows. It is nil for a column that is only written.
	decode func(rows []T, leaves []*cursor) error
}

// Layout says how a text column's values tend to look, which picks its encoding.
type Layout int

// The layouts of text.
const (
	Free   Layout = iota // anything
	Sorted               // neighbours share a prefix
	Few                  // few different values
)

func (l Layout) encoding() encoding.Encoding {
	switch l {
	case Sorted:
		return &parquet.DeltaByteArray
	case Few:
		return &parquet.RLEDictionary
	}
	return &parquet.DeltaLengthByteArray
}

func leafColumn[T any](name string, node parquet.Node) Column[T] {
	return Column[T]{name: name, node: node, paths: [][]string{{name}}}
}

func textValue(s string) parquet.Value {
	// The writer copies the bytes and never changes them.
	return parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(s), len(s)))
}

// Text is a string column in which "" is NULL.
func Text[T any, S ~string](name string, layout Layout, at func(*T) *S) Column[T] {
	return text(name, layout, true, at)
}

// RequiredText is a string column that is never NULL.
func RequiredText[T any, S ~string](name string, layout Layout, at func(*T) *S) Column[T] {
	return text(name, layout, false, at)
}

func text[T any, S ~string](name string, layout Layout, optional bool, at func(*T) *S) Column[T] {
	c := leafColumn[T](name, parquet.Encoded(parquet.String(), layout.encoding()))
	present := 0
	if optional {
		c.node, present = parquet.Optional(c.node), 1
	}
	c.encode = func(rows []T, _ int, out []parquet.Value) ([]parquet.Value, int) {
		size := 0
		for i := range rows {
			if s := string(*at(&rows[i])); s != "" || !optional {
				out = append(out, textValue(s).Level(0, present, 0))
				size += len(s)
			} else {
				out = append(out, parquet.Value{})
			}
		}
		return out, size
	}
	c.decode = func(rows []T, leaves []*cursor) error {
		in := leaves[0]
		return in.fill(len(rows), parquet.ByteArray, func(row, value int) { *at(&rows[row]) = S(in.text(value)) })
	}
	return c
}

// Bytes is a column of bytes that need not be UTF-8, in which "" is NULL.
func Bytes[T any](name string, at func(*T) *string) Column[T] {
	c := text(name, Free, true, at)
	c.node = parquet.Optional(parquet.Encoded(parquet.Leaf(parquet.ByteArrayType), Free.encoding()))
	return c
}

// DerivedText is a column of few values that is computed on writing, for the
// sake of other readers.
func DerivedText[T any](name string, of func(*T) string) Column[T] {
	c := leafColumn[T](name, parquet.Encoded(parquet.String(), Few.encoding()))
	c.bounded = true
	c.encode = func(rows []T, _ int, out []parquet.Value) ([]parquet.Value, int) {
		for i := range rows {
			out = append(out, textValue(of(&rows[i])))
		}
		return out, 0
	}
	return c
}

// Blob is a column of bytes. What it reads must not be changed.
func Blob[T any](name string, at func(*T) *[]byte) Column[T] {
	c := leafColumn[T](name, parquet.Encoded(parquet.Leaf(parquet.ByteArrayType), Free.encoding()))
	c.encode = func(rows []T, _ int, out []parquet.Value) ([]parquet.Value, int) {
		size := 0
		for i := range rows {
			b := *at(&rows[i])
			out = append(out, parquet.ByteArrayValue(b))
			size += len(b)
		}
		return out, size
	}
	c.decode = func(rows []T, leaves []*cursor) error {
		in := leaves[0]
		return in.fill(len(rows), parquet.ByteArray, func(row, value int) {
			s := in.text(value)
			*at(&rows[row]) = unsafe.Slice(unsafe.StringData(s), len(s))
		})
	}
	return c
}

// scalar builds a column of fixed-size values. get returns the zero Value for NULL.
func scalar[T any](name string, node parquet.Node, get func(*T) parquet.Value, set func(*T, *cursor, int)) Column[T] {
	c := leafColumn[T](name, node)
	c.bounded = true
	kind := node.Type().Kind()
	c.encode = func(rows []T, _ int, out []parquet.Value) ([]parquet.Value, int) {
		for i := range rows {
			out = append(out, get(&rows[i]))
		}
		return out, 0
	}
	c.decode = func(rows []T, leaves []*cursor) error {
		in := leaves[0]
		return in.fill(len(rows), kind, func(row, value int) { set(&rows[row], in, value) })
	}
	return c
}

func packed(node parquet.Node) parquet.Node {
	return parquet.Encoded(node, &parquet.DeltaBinaryPacked)
}

// Int is a 32-bit integer column.
func Int[T any](name string, at func(*T) *int) Column[T] {
	return scalar(name, packed(parquet.Int(32)),
		func(r *T) parquet.Value { return parquet.Int32Value(int32(*at(r))) },
		func(r *T, in *cursor, i int) { *at(r) = int(in.int32s[i]) })
}

// OptionalInt is a 32-bit integer column in which 0 is NULL.
func OptionalInt[T any](name string, at func(*T) *int) Column[T] {
	return scalar(name, parquet.Optional(packed(parquet.Int(32))),
		func(r *T) parquet.Value {
			if n := *at(r); n != 0 {
				return parquet.Int32Value(int32(n)).Level(0, 1, 0)
			}
			return parquet.Value{}
		},
		func(r *T, in *cursor, i int) { *at(r) = int(in.int32s[i]) })
}

// Limit is a 32-bit integer column for a field that is nil when there is no limit.
func Limit[T any](name string, at func(*T) **int) Column[T] {
	return scalar(name, parquet.Optional(packed(parquet.Int(32))),
		func(r *T) parquet.Value {
			if n := *at(r); n != nil {
				return parquet.Int32Value(int32(*n)).Level(0, 1, 0)
			}
			return parquet.Value{}
		},
		func(r *T, in *cursor, i int) { *at(r) = new(int(in.int32s[i])) })
}

// Duration is a 64-bit count of units, to the nearest, in which a zero duration is NULL.
func Duration[T any](name string, unit time.Duration, at func(*T) *time.Duration) Column[T] {
	return scalar(name, parquet.Optional(packed(parquet.Int(64))),
		func(r *T) parquet.Value {
			if d := *at(r); d != 0 {
				return parquet.Int64Value(int64((d+unit/2)/unit)).Level(0, 1, 0)
			}
			return parquet.Value{}
		},
		func(r *T, in *cursor, i int) { *at(r) = time.Duration(in.int64s[i]) * unit })
}

// Time is a UTC timestamp column, in microseconds, in which the zero time is NULL.
func Time[T any](name string, at func(*T) *time.Time) Column[T] {
	return scalar(name, parquet.Optional(packed(parquet.Timestamp(parquet.Microsecond))),
		func(r *T) parquet.Value {
			if t := at(r); !t.IsZero() {
				return parquet.Int64Value(t.UnixMicro()).Level(0, 1, 0)
			}
			return parquet.Value{}
		},
		func(r *T, in *cursor, i int) { *at(r) = time.UnixMicro(in.int64s[i]).UTC() })
}

// Float is a column of doubles.
func Float[T any](name string, at func(*T) *float64) Column[T] {
	return scalar(name, parquet.Leaf(parquet.DoubleType),
		func(r *T) parquet.Value { return parquet.DoubleValue(*at(r)) },
		func(r *T, in *cursor, i int) { *at(r) = in.doubles[i] })
}

// OptionalFloat is a column of doubles in which nil is NULL.
func OptionalFloat[T any](name string, at func(*T) **float64) Column[T] {
	return scalar(name, parquet.Optional(parquet.Leaf(parquet.DoubleType)),
		func(r *T) parquet.Value {
			if f := *at(r); f != nil {
				return parquet.DoubleValue(*f).Level(0, 1, 0)
			}
			return parquet.Value{}
		},
		func(r *T, in *cursor, i int) { *at(r) = new(in.doubles[i]) })
}

// Bool is a boolean column.
func Bool[T any](name string, at func(*T) *bool) Column[T] {
	c := scalar(name, parquet.Leaf(parquet.BooleanType),
		func(r *T) parquet.Value { return parquet.BooleanValue(*at(r)) },
		func(r *T, in *cursor, i int) { *at(r) = in.bits[i/8]>>(i%8)&1 == 1 })
	c.bounded = false
	return c
}
