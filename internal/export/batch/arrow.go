package batch

import (
	"errors"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
)

type arrowWriter interface {
	Write(arrow.Record) error
	Close() error
}

type arrowSink struct{ arrowWriter }

func (s arrowSink) Finish() error { return s.Close() }

// NewArrowStream returns a Sink that writes Arrow's IPC streaming format.
func NewArrowStream(out io.Writer, schema *arrow.Schema) Sink {
	return arrowSink{ipc.NewWriter(out, ipc.WithSchema(schema))}
}

// NewArrowFile returns a Sink that writes Arrow's IPC file format.
func NewArrowFile(out io.Writer, schema *arrow.Schema) (Sink, error) {
	w, err := ipc.NewFileWriter(&position{out: out}, ipc.WithSchema(schema))
	return arrowSink{w}, err
}

// position serves the file writer, which seeks only to ask where it is.
type position struct {
	out     io.Writer
	written int64
}

func (p *position) Write(b []byte) (int, error) {
	n, err := p.out.Write(b)
	p.written += int64(n)
	return n, err
}

func (p *position) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return p.written, nil
}
