package storage

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/minio/minio-go/v7"
)

const (
	// maxBuffered is what a file being written keeps in memory. The rest of a
	// part waits in a temporary file, since hundreds may be open at once.
	maxBuffered = 256 << 10
	// partBytes is the size of the first parts of an upload.
	partBytes = 16 << 20
)

// digest lets the server refuse a body that was changed on its way.
func digest(body *io.SectionReader) (string, error) {
	sum := md5.New()
	_, err := io.Copy(sum, fromStart(body))
	return base64.StdEncoding.EncodeToString(sum.Sum(nil)), err
}

func fromStart(body *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(body, 0, body.Size())
}

func bodyOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// put writes a file in one request, and returns its ETag.
func (s s3) put(r request, body *io.SectionReader, opts minio.PutObjectOptions) (etag string, err error) {
	sum, err := digest(body)
	if err != nil {
		return "", err
	}
	r.bytes, opts.DisableContentSha256 = body.Size(), true
	err = s.do(r, func(ctx context.Context, c call) error {
		info, err := c.PutObject(ctx, c.bucket, c.key, fromStart(body), body.Size(), sum, "", opts)
		etag = info.ETag
		return err
	})
	return etag, err
}

// replacing makes a write depend on the file's ETag or, for "", on there being no file.
func replacing(etag string) (opts minio.PutObjectOptions) {
	if etag == "" {
		opts.SetMatchETagExcept("*")
	} else {
		opts.SetMatchETag(etag)
	}
	return opts
}

func (s s3) Publish(name string, data []byte) error {
	_, err := s.put(request{op: "publish", name: name, fenced: true}, bodyOf(data), replacing(""))
	if !errors.Is(err, ErrConflict) {
		return err
	}
	// The file may be ours, from an attempt whose reply was lost.
	there, readErr := ReadFile(s, name)
	if readErr != nil && !errors.Is(readErr, fs.ErrNotExist) {
		return readErr
	} else if readErr == nil && bytes.Equal(there, data) {
		return nil
	}
	return err
}

func (s s3) Create(name string) (Writer, error) {
	return &s3Writer{upload: upload{store: s, name: name}}, nil
}

// s3Writer sends a small file in one request, and a large one part by part.
type s3Writer struct {
	upload
	// What is not sent yet is the first spooled bytes of spool, then buffer.
	spool   *os.File
	spooled int64
	buffer  []byte
	// err, once set, is the answer to everything.
	err error
}

func (w *s3Writer) Write(p []byte) (n int, _ error) {
	for n < len(p) && w.err == nil {
		if len(w.buffer) == maxBuffered {
			// Parts grow, so that the 10,000 which S3 allows hold a terabyte.
			if w.err = w.spill(); w.err == nil && w.spooled >= partBytes*int64(1+len(w.parts)/500) {
				w.err = w.sendPart()
			}
			continue
		}
		step := min(len(p)-n, maxBuffered-len(w.buffer))
		w.buffer = append(w.buffer, p[n:n+step]...)
		n += step
	}
	return n, w.err
}

func (w *s3Writer) spill() (err error) {
	if w.spool == nil {
		if w.spool, err = os.CreateTemp("", "trawl-upload-"); err != nil {
			return err
		}
		if err := os.Remove(w.spool.Name()); err != nil {
			return err
		}
	}
	_, err = w.spool.WriteAt(w.buffer, w.spooled)
	w.spooled, w.buffer = w.spooled+int64(len(w.buffer)), w.buffer[:0]
	return err
}

func (w *s3Writer) sendPart() error {
	body := io.NewSectionReader(w.spool, 0, w.spooled)
	sum, err := digest(body)
	if err != nil {
		return err
	}
	w.spooled = 0
	return w.add(body.Size(), func(ctx context.Context, c call, number int) (minio.CompletePart, error) {
		part, err := c.PutObjectPart(ctx, c.bucket, c.key, w.id, number, fromStart(body), body.Size(),
			minio.PutObjectPartOptions{Md5Base64: sum, DisableContentSha256: true})
		return minio.CompletePart{PartNumber: number, ETag: part.ETag}, err
	})
}

func (w *s3Writer) Commit() error {
	defer w.Abort()
	if w.err != nil {
		return w.err
	}
	body := bodyOf(w.buffer)
	if w.spool != nil {
		if err := w.spill(); err != nil {
			return err
		}
		body = io.NewSectionReader(w.spool, 0, w.spooled)
	}
	if len(w.parts) == 0 {
		_, err := w.store.put(request{op: "write", name: w.name, fenced: true}, body, minio.PutObjectOptions{})
		return err
	}
	if err := w.sendPart(); err != nil {
		return err
	}
	return w.complete()
}

func (w *s3Writer) Abort() {
	if w.spool != nil {
		w.spool.Close()
	}
	w.spool, w.buffer, w.err = nil, nil, fs.ErrClosed
	w.abort()
}

// upload is a file that is sent in parts.
type upload struct {
	store    s3
	name, id string
	parts    []minio.CompletePart
	size     int64
}

func (u *upload) add(bytes int64, send func(ctx context.Context, c call, number int) (minio.CompletePart, error)) error {
	return u.store.do(request{op: "write", name: u.name, bytes: bytes, fenced: true}, func(ctx context.Context, c call) (err error) {
		if u.id == "" {
			if u.id, err = c.NewMultipartUpload(ctx, c.bucket, c.key, minio.PutObjectOptions{}); err != nil {
				return err
			}
		}
		part, err := send(ctx, c, len(u.parts)+1)
		if err == nil {
			u.parts, u.size = append(u.parts, part), u.size+bytes
		}
		return err
	})
}

func (u *upload) complete() error {
	err := u.store.do(request{op: "write", name: u.name, bytes: partBytes, fenced: true}, func(ctx context.Context, c call) error {
		_, err := c.CompleteMultipartUpload(ctx, c.bucket, c.key, u.id, u.parts, minio.PutObjectOptions{})
		return err
	})
	if refused(err, "NoSuchUpload") { // as after an attempt whose reply was lost
		if size, statErr := u.store.size(u.name); statErr == nil && size == u.size {
			err = nil
		}
	}
	if err == nil {
		u.id = ""
	}
	return err
}

// abort tries once. Parts that stay behind cost space, but are in no listing.
func (u *upload) abort() {
	if u.id == "" {
		return
	}
	store := u.store
	ended, end := context.WithCancel(context.Background())
	end()
	store.waiting = ended
	_ = store.do(request{op: "abort", name: u.name}, func(ctx context.Context, c call) error {
		return c.AbortMultipartUpload(ctx, c.bucket, c.key, u.id)
	})
	u.id = ""
}
