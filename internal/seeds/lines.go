package seeds

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"example.com/trawl/internal/textfile"
)

// maxLine is the most bytes in a line of a seed list.
const maxLine = 256 << 10

// read reads a seed list, which a header above the first seed turns into a table.
func (s source) read(r io.Reader) error {
	in, err := open(r)
	if err != nil {
		return s.unreadable(err)
	}
	for n, seen := 1, false; ; n++ {
		line, tooLong, err := readLine(in)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return s.unreadable(err)
		}
		if !seen && strings.IndexByte(line, 0) >= 0 {
			s.report(n, Problem{Reason: "not text", Message: "the file is not text; save it as plain text or CSV, in UTF-8"})
			return nil
		}
		if tooLong {
			s.report(n, Problem{Reason: "too long", Message: "the line is longer than 256 KiB; put one URL on each line"})
			continue
		}
		// Joining files with cat leaves byte order marks inside.
		line = strings.TrimPrefix(line, "\ufeff")
		text := strings.TrimSpace(line)
		if strings.HasPrefix(text, "#") {
			continue
		}
		if !seen {
			if t, ok := parseHeader(line); ok {
				return s.readTable(in, t, n)
			}
		}
		if isFiller(text) {
			continue
		}
		seed, ok := s.parseLine(text, n)
		if !ok {
			continue
		}
		seen = true
		if err := s.seed(seed); err != nil {
			return err
		}
	}
}

// isFiller finds empty rows, the header of a single column, and the line
// by which Excel names a separator.
func isFiller(line string) bool {
	bare := strings.Trim(line, ",;\" \t")
	return bare == "" || isURLColumn(bare) || bare == "sep="
}

// parseLine reads a URL and its tab-separated name=value fields.
func (s source) parseLine(line string, n int) (Seed, bool) {
	text, fields, _ := strings.Cut(line, "\t")
	seed, ok := s.newSeed(text, n)
	if ok && (strings.HasSuffix(text, ",") || strings.HasSuffix(text, ";")) {
		s.report(n, Problem{Reason: "separator", Kept: true,
			Message: "the separator that ends " + quote(text) + " is read as part of the URL; remove it, or add a header line with a url column"})
	}
	for ok && fields != "" {
		var field string
		field, fields, _ = strings.Cut(fields, "\t")
		if name, value, found := strings.Cut(field, "="); found {
			s.set(&seed, strings.TrimSpace(name), strings.TrimSpace(value))
		} else if strings.TrimSpace(field) != "" {
			s.report(n, Problem{Reason: "bad field", Kept: true,
				Message: "a field after the URL is ignored; write it as name=value, or add a header line with a url column"})
		}
	}
	return seed, ok
}

// open undoes gzip, the text encoding and the kind of line ending.
func open(r io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReaderSize(r, 64<<10)
	r = raw
	magic, err := raw.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(magic) == "\x1f\x8b" {
		if r, err = gzip.NewReader(raw); err != nil {
			return nil, err
		}
	}
	return bufio.NewReaderSize(&lineFeeds{r: textfile.NewReader(r)}, maxLine), nil
}

// readLine returns io.EOF only after the last line. Of a line that is too long
// it returns the start. A line cut short by an error is never returned.
func readLine(in *bufio.Reader) (line string, tooLong bool, err error) {
	raw, err := in.ReadSlice('\n')
	line = string(raw)
	for errors.Is(err, bufio.ErrBufferFull) {
		tooLong = true
		_, err = in.ReadSlice('\n')
	}
	if errors.Is(err, io.EOF) && line != "" {
		err = nil
	}
	return line, tooLong, err
}

// lineFeeds turns CRLF, and the lone CR of a Macintosh CSV, into LF.
type lineFeeds struct {
	r       io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	out := p[:0]
	for _, c := range p[:n] {
		if c == '\r' {
			out = append(out, '\n')
		} else if c != '\n' || !l.afterCR {
			out = append(out, c)
		}
		l.afterCR = c == '\r'
	}
	return len(out), err
}
