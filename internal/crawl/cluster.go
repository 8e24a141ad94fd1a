package crawl

import (
	"context"

	"example.com/trawl/internal/crawldir/segdir"
	"example.com/trawl/internal/stage/inject"
	"example.com/trawl/internal/store/storage"
)

// State is a run on a cluster, as it is stored between steps. Prepare, Step until it
// is done, and Conclude together do what Run does.
type State struct {
	Limits
	Memory
	Seeds *inject.Sorted
	// Latest is the newest segment that a step has accounted for.
	Latest string
}

// Prepare reads the seeds, which are on the user's machine, into a folder.
func Prepare(ctx context.Context, opts Options, dir string) (s *State, err error) {
	if err := opts.checkIndex(); err != nil {
		return nil, err
	}
	s = &State{Limits: opts.Limits}
	if len(opts.URLs)+len(opts.Seeds) == 0 {
		_, err = opts.Dir.Open(opts.Store)
	} else if err = opts.Dir.RefusePart(opts.Store); err == nil {
		given := inject.Options{Env: opts.Env, Paths: opts.Seeds, Format: opts.SeedFormat, URLs: opts.URLs, Stdin: opts.Stdin}
		s.Seeds, err = inject.Sort(ctx, given, dir)
	}
	return s, err
}

// Step moves s on by at most one segment. After an error, it can be called again
// with s as it was before.
func Step(ctx context.Context, opts Options, s *State) (done bool, err error) {
	opts.Limits = s.Limits
	d, err := begin(opts, &s.Memory)
	if err != nil {
		return false, err
	}
	defer d.close()
	d.sorted = s.Seeds
	latest := s.Latest
	if !s.Run.Started.IsZero() { // else inject takes the lock
		if err := d.lock(); err != nil {
			return false, err
		}
		if latest, err = d.latestSegment(); err != nil {
			return false, err
		}
	}
	if latest > s.Latest { // an earlier try generated it
		err = d.completeRound(ctx, storage.Join(d.Dir.Segments(), latest))
	} else {
		done, err = d.step(ctx)
	}
	if err == nil {
		s.Latest, err = d.latestSegment()
	}
	return done, err
}

// latestSegment returns the name of the newest whole segment. It ignores what an
// interrupted generate has left.
func (d *driver) latestSegment() (string, error) {
	names, err := segdir.Names(d.Store, d.Dir.Segments())
	for i := len(names) - 1; i >= 0 && err == nil; i-- {
		var whole bool
		if whole, err = storage.Exists(d.Store, storage.Join(d.Dir.Segments(), names[i], segdir.InfoName)); whole {
			return names[i], nil
		}
	}
	return "", err
}

// Conclude ends, on the user's machine, a run whose steps are done.
func Conclude(ctx context.Context, opts Options, s *State) (Report, error) {
	s.Report.Dir = string(opts.Dir)
	return (&driver{Options: opts, Memory: &s.Memory}).conclude(ctx)
}
