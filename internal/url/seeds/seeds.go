// Package seeds reads the URLs that a crawl starts from: Nutch's seed lists,
// and tables with a url column.
package seeds

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/trawl/internal/text/workbook"
)

// Seed is one usable line.
type Seed struct {
	URL      string // in normal form
	View     string // a fragment such as "#/neaps", which counts if the URL is rendered
	Score    float64
	HasScore bool
	Interval time.Duration // 0 if the line gives none
	Fixed    bool          // Interval is exempt from adaptation
	Metadata map[string]string
	File     string
	Line     int
}

// Problem is a line that was dropped, or used only in part.
type Problem struct {
	File    string
	Line    int    // 0 for a file as a whole
	Reason  string // short, and the same for all problems of a kind
	Message string // what is wrong and what to do; safe to print
	Kept    bool   // the seed still went in
}

// Reader reads seed files.
type Reader struct {
	Format Format
	// Schemes are allowed besides http and https.
	Schemes []string
	// Workbooks may be nil.
	Workbooks workbook.Library
}

// Read streams the seeds of files, of folders at any depth in name order, and
// of stdin for "-". It stops at a file that it cannot read, and at the first
// error from seed, which it returns as it is.
func (r Reader) Read(paths []string, stdin io.Reader, seed func(Seed) error, problem func(Problem)) error {
	for _, path := range paths {
		s := source{Reader: r, name: path, seed: seed, problem: problem}
		var err error
		if path == "-" {
			s.name = "stdin"
			err = s.read(stdin)
		} else {
			err = s.readPath()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// FromArg reads a URL typed on the command line.
func FromArg(text string, schemes ...string) (Seed, error) {
	url, problem := parseURL(strings.TrimSpace(text), schemes)
	if url == "" {
		return Seed{}, errors.New(problem.Message)
	}
	return Seed{URL: url, View: viewOf(text)}, nil
}

// source is one file or folder, and where its lines go.
type source struct {
	Reader
	name    string
	seed    func(Seed) error
	problem func(Problem)
}

func (s source) report(line int, p Problem) {
	p.File, p.Line = s.name, line
	s.problem(p)
}

func (s source) readPath() error {
	f, err := os.Open(s.name)
	if err != nil {
		return s.unreadable(err)
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return s.readFolder()
	}
	return s.read(f)
}

func (s source) readFolder() error {
	entries, err := os.ReadDir(s.name)
	if err != nil {
		return s.unreadable(err)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$") { // Excel's mark of an open file
			continue
		}
		child := s
		child.name = filepath.Join(s.name, entry.Name())
		// A link to a folder could loop, and a pipe could block for ever.
		if info, err := os.Stat(child.name); !entry.IsDir() && (err != nil || !info.Mode().IsRegular()) {
			child.report(0, Problem{Reason: "not a file", Message: "not a regular file or folder; name it on the command line to read it"})
			continue
		}
		if err := child.readPath(); err != nil {
			return err
		}
	}
	return nil
}

func (s source) unreadable(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	name := strconv.Quote(s.name)
	if strings.Contains(s.name, ":") {
		name = quote(s.name) // perhaps a URL, given where a file belongs
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("seeds %s: %w; name a file or folder of URLs, or - for standard input", name, err)
	}
	return fmt.Errorf("seeds %s: %w; check that the file is whole and readable", name, err)
}
