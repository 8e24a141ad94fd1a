package document

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

// maxGzipLayers is there for a file that unpacks to itself.
const maxGzipLayers = 32

var errTooLarge = errors.New("too large")

func isGzip(b []byte) bool { return bytes.HasPrefix(b, []byte("\x1f\x8b\x08")) }

// parseGzip reads a packed sitemap or feed. Any other archive is left packed
// as soon as its start shows what it is.
func (j *job) parseGzip() {
	budget := j.opts.MaxSitemapBytes
	r := bufio.NewReaderSize(bytes.NewReader(j.in.Body), headBytes)
	head := j.in.Body
	for layers := 0; isGzip(head); layers++ {
		inner, err := gzip.NewReader(r)
		if err != nil || layers == maxGzipLayers {
			j.warn("the gzip file is damaged or has too many layers")
			return
		}
		r = bufio.NewReaderSize(&budgetReader{r: inner, left: &budget}, headBytes)
		head, _ = r.Peek(headBytes) // an error comes again when the rest is read
	}
	f := kindOf(octetStream, Input{Body: head})
	if f.kind != KindSitemap && f.kind != KindFeed {
		return
	}
	body, err := io.ReadAll(r)
	j.in.Body, j.in.ContentType = body, ""
	switch {
	case errors.Is(err, errTooLarge):
		j.sitemapTooLarge()
	case err != nil && !errors.Is(err, gzip.ErrHeader): // that is junk after a whole stream
		j.in.Truncated = true
		j.warn("the gzip stream is cut or damaged; the entries before that are kept")
	}
	j.parseAs(f)
}

// budgetReader charges what it reads to a budget that all layers share, so
// that a bomb in an outer layer is stopped too.
type budgetReader struct {
	r    io.Reader
	left *int64
	err  error
}

func (b *budgetReader) Read(p []byte) (n int, err error) {
	if b.err == nil {
		n, b.err = b.r.Read(p)
		if *b.left -= int64(n); *b.left < 0 {
			b.err = errTooLarge
		}
	}
	return n, b.err
}
