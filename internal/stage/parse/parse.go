// Package parse is the stage that extracts text, metadata and links from a
// segment's stored pages.
package parse

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"example.com/trawl/internal/crawldir/bundling"
	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/stage"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/store/table"
)

// Options says what to parse.
type Options struct {
	stage.Env
	stage.RuleFlags
	Segment string
	// Force parses a parsed segment again.
	Force bool
	// Job is a job file whose rules replace those of a harvest's segment.
	Job string
}

// RunReport counts what this run parsed.
type RunReport struct {
	Segment string `json:"segment"`
	Report
	AlreadyDone bool `json:"already_done"`
}

func (r RunReport) String() string {
	if r.AlreadyDone {
		return r.Segment + " is parsed already; --force parses it again"
	}
	return r.Report.String()
}

// Run parses what is not parsed yet.
func Run(ctx context.Context, opts Options) (RunReport, error) {
	segs, release, err := open(ctx, opts)
	if err != nil {
		return RunReport{}, err
	}
	defer release()
	tools, err := NewTools(opts.Env, opts.RuleFlags)
	if err != nil {
		return RunReport{}, err
	}
	defer tools.Close()
	report := RunReport{Segment: storage.Clean(opts.Segment), AlreadyDone: true}
	for _, s := range segs {
		opts.Pulse.Enter("parse", s.Name)
		parsed, done, err := parseOne(ctx, opts, tools, s)
		report.Add(parsed)
		report.AlreadyDone = report.AlreadyDone && done
		if err != nil {
			return report, err
		}
	}
	return report, nil
}

// open returns the segment, or those of a bundle. For a new parse it takes them out
// of their bundle, and keeps gc from putting them into one until release is called.
func open(ctx context.Context, opts Options) (segs []*segdir.Segment, release func(), err error) {
	paths, parent := []string{opts.Segment}, storage.Join(opts.Segment, "..")
	if !opts.Force {
		segs, err = segdir.OpenAll(opts.Store, paths)
		return segs, func() {}, err
	}
	if err := segdir.FinishExchange(opts.Store, parent); err != nil {
		return nil, nil, err
	}
	if segs, err = segdir.OpenAll(opts.Store, paths); err != nil {
		return nil, nil, err
	}
	if err := bundling.Unpack(ctx, segs, table.CodecNamed(opts.Settings.Storage.Compression)); err != nil {
		return nil, nil, err
	}
	if release, err = segdir.HoldStill(opts.Store, parent); err != nil {
		return nil, nil, err
	}
	for i, s := range segs {
		if segs[i], err = segdir.Open(opts.Store, s.Dir); err != nil {
			release()
			return nil, nil, err
		}
	}
	return segs, release, nil
}

func parseOne(ctx context.Context, opts Options, tools *Tools, s *segdir.Segment) (_ Report, done bool, err error) {
	if opts.Job != "" && (s.Job == "" || !opts.Force) {
		return Report{}, false, errors.New("--job gives new rules to a harvest's segment, and needs --force; the rules of any other are in trawl.toml")
	}
	if s.Job != "" && opts.Force {
		if tools, err = withNewRules(opts, tools, s); err != nil {
			return Report{}, false, err
		}
	}
	return tools.Segment(ctx, s, opts.Force)
}

// withNewRules returns the tools for a harvest's segment, with the rules that its
// job file has now.
func withNewRules(opts Options, tools *Tools, s *segdir.Segment) (*Tools, error) {
	job, err := ReadJob(s)
	if err != nil {
		return nil, err
	}
	if opts.Job != "" {
		if job.File, err = filepath.Abs(opts.Job); err != nil {
			return nil, err
		}
	}
	if err := job.Reread(); opts.Job == "" && errors.Is(err, fs.ErrNotExist) {
		opts.Note(job.File + " is gone, so the segment keeps its rules; give new ones with --job FILE")
	} else if err != nil {
		return nil, err
	}
	return tools.ForJob(job)
}
