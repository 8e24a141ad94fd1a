package inject

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"example.com/trawl/internal/store/extsort"
	"example.com/trawl/internal/store/table"
	"example.com/trawl/internal/text/display"
	"example.com/trawl/internal/url/seeds"
	"example.com/trawl/internal/url/urlkey"
	"example.com/trawl/internal/url/urlrules"
)

// seed is a usable line of a seed file.
type seed struct {
	URL      string
	Score    *float64
	Interval time.Duration
	Fixed    bool
	Metadata map[string]string
}

func seedSchema() table.Schema[seed] {
	return table.Schema[seed]{
		Key: func(s *seed) urlkey.Key { return urlkey.Key{URL: s.URL} },
		Columns: []table.Column[seed]{
			table.RequiredText("url", table.Sorted, func(s *seed) *string { return &s.URL }),
			table.OptionalFloat("score", func(s *seed) **float64 { return &s.Score }),
			table.Duration("interval_s", time.Second, func(s *seed) *time.Duration { return &s.Interval }),
			table.Bool("fixed", func(s *seed) *bool { return &s.Fixed }),
			table.Map("metadata", func(s *seed) *map[string]string { return &s.Metadata }),
		},
	}
}

// source reads the seeds and applies the URL rules to them.
type source struct {
	opts    Options
	rules   *urlrules.Rules
	args    []seeds.Seed
	usable  int
	dropped display.Counts
}

// newSource checks the arguments, so that a mistake in them creates no CrawlDB.
func newSource(opts Options) (*source, error) {
	r, err := opts.Rules(opts.RuleFlags)
	if err != nil {
		return nil, err
	}
	if err := opts.Format.Check(); err != nil {
		return nil, err
	}
	s := &source{opts: opts, rules: r}
	for _, name := range opts.Paths {
		if _, err := os.Stat(name); name == "-" || !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if strings.Contains(name, "://") {
			return nil, errors.New("a URL stands where a seed file is expected; put it in a file, or run: echo URL | trawl inject CRAWLDB -")
		}
		return nil, fmt.Errorf("%s does not exist; give a file of seed URLs, a folder of such files, or - for stdin", name)
	}
	for _, text := range opts.URLs {
		if info, err := os.Stat(text); err == nil && !info.IsDir() {
			return nil, fmt.Errorf("%s is a file; give it as --seeds %s, or start a URL with https://", text, text)
		}
		arg, err := seeds.FromArg(text, r.Schemes...)
		if err != nil {
			return nil, err
		}
		s.args = append(s.args, arg)
	}
	return s, nil
}

// Sorted holds seeds that have been read and sorted, for another machine to inject.
type Sorted struct {
	Runs    []string
	Dropped display.Counts
}

// Sort reads the seeds into a folder.
func Sort(ctx context.Context, opts Options, dir string) (*Sorted, error) {
	s, err := newSource(opts)
	if err != nil {
		return nil, err
	}
	names, err := s.sort(ctx, dir)
	return &Sorted{names, s.dropped}, err
}

// sort writes the usable seeds as sorted runs.
func (s *source) sort(ctx context.Context, scratch string) ([]string, error) {
	if sorted := s.opts.Sorted; sorted != nil {
		s.dropped = sorted.Dropped
		return sorted.Runs, nil
	}
	sorter := extsort.NewBulkSorter(s.opts.Store, scratch, seedSchema())
	defer sorter.Close()
	add := func(line seeds.Seed) error {
		verdict := s.rules.Check(s.rules.WithView(line.URL, line.View))
		if verdict.Rejected != "" {
			s.reject(line, verdict)
			return ctx.Err()
		}
		row := seed{URL: verdict.URL, Interval: line.Interval, Fixed: line.Fixed, Metadata: line.Metadata}
		if line.HasScore {
			row.Score = new(line.Score)
		}
		s.usable++
		if s.usable%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		return sorter.Add(row, metadataSize(row.Metadata))
	}
	for _, arg := range s.args {
		if err := add(arg); err != nil {
			return nil, err
		}
	}
	if len(s.opts.Paths) > 0 {
		reader := seeds.Reader{Format: s.opts.Format, Schemes: s.rules.Schemes, Workbooks: s.opts.Workbooks()}
		if err := reader.Read(s.opts.Paths, &interruptible{ctx: ctx, from: s.opts.Stdin}, add, s.report); err != nil {
			return nil, err
		}
	}
	if s.usable == 0 {
		return nil, fmt.Errorf("no usable seed%s; give one http or https URL a line, and check the filters", s.dropped.Clause("dropped"))
	}
	return sorter.Finish()
}

func metadataSize(metadata map[string]string) int {
	if len(metadata) == 0 {
		return 0
	}
	size := 300 // the map itself
	for key, value := range metadata {
		size += len(key) + len(value) + 32
	}
	return size
}

func (s *source) reject(line seeds.Seed, verdict urlrules.Verdict) {
	s.dropped.Add(verdict.Rejected, 1)
	message := fmt.Sprintf("%.200s is left out by %s", line.URL, verdict.Why)
	if line.Line > 0 {
		message = fmt.Sprintf("%s:%d: %s", line.File, line.Line, message)
	}
	s.opts.Note(message)
}

func (s *source) report(p seeds.Problem) {
	if !p.Kept {
		s.dropped.Add(p.Reason, 1)
	}
	place := p.File
	if p.Line > 0 {
		place = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	s.opts.Note(place + ": " + p.Message)
}

// interruptible lets a signal end a read from a terminal or an idle pipe.
type interruptible struct {
	ctx  context.Context
	from io.Reader
	pipe *io.PipeReader
}

func (r *interruptible) Read(p []byte) (int, error) {
	if r.pipe == nil {
		var w *io.PipeWriter
		r.pipe, w = io.Pipe()
		stop := context.AfterFunc(r.ctx, func() { w.CloseWithError(r.ctx.Err()) })
		go func() {
			defer stop()
			_, err := io.Copy(w, r.from)
			w.CloseWithError(err)
		}()
	}
	return r.pipe.Read(p)
}
