package seeds

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"example.com/trawl/internal/text/textfile"
)

// read reads a seed list, which a header above the first seed turns into a table.
func (s source) read(r io.Reader) error {
	in, isSheet, err := s.open(r)
	if err != nil {
		return err
	}
	if s.Format.Column != "" {
		return s.readColumn(in, isSheet)
	}
	return s.readLines(in, isSheet)
}

func (s source) readLines(in *bufio.Reader, isSheet bool) error {
	for n, seen := 1, false; ; n++ {
		line, tooLong, err := textfile.ReadLine(in)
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
				t.ragged = isSheet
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
