// Package faulty is a storage.Store that fails on purpose, for tests of crash
// safety. A test counts a command's operations with New(store, 0, Error), then
// fails each in turn and runs the command again on the plain store.
package faulty

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"syscall"

	"example.com/trawl/internal/store/storage"
)

// Mode says how the chosen operation fails.
type Mode int

// The modes.
const (
	// Error fails the operation with EIO, and lets later ones work.
	Error Mode = iota
	// ErrorAfter is Error for an operation that took effect all the same.
	ErrorAfter
	// Crash stands for the death of the process: neither the operation nor any
	// later one does anything, and its locks are released. A folder that was
	// being removed is left half removed.
	Crash
	// CrashAfter is Crash just after the operation took effect.
	CrashAfter
	// Full fails with ENOSPC all that needs space, from the operation on.
	Full
)

// Modes returns every mode.
func Modes() []Mode {
	return []Mode{Error, ErrorAfter, Crash, CrashAfter, Full}
}

func (m Mode) String() string {
	return [...]string{"error", "error-after", "crash", "crash-after", "full"}[m]
}

// Op is an operation on a Store, or on one of its files.
type Op struct {
	// Kind is open, read, create, write, commit, list, remove, rename, share,
	// point, resolve or lock.
	Kind, Name string
}

func (o Op) String() string { return fmt.Sprintf("%s %s", o.Kind, o.Name) }

// Changes reports whether the operation changes any file.
func (o Op) Changes() bool {
	return o.needsSpace() || o.Kind == "remove"
}

func (o Op) needsSpace() bool {
	switch o.Kind {
	case "create", "write", "commit", "rename", "share", "point":
		return true
	}
	return false
}

// Store counts the operations on another store, and fails one. It carries them
// out one at a time, so that nothing happens after a crash.
type Store struct {
	inner storage.Store
	at    int
	mode  Mode

	mu      sync.Mutex
	ops     []Op
	dead    bool
	unlocks []func()
}

// New returns a Store that fails its nth operation, counted from 1. With 0 it
// only counts.
func New(inner storage.Store, n int, mode Mode) *Store {
	return &Store{inner: inner, at: n, mode: mode}
}

// Ops returns the operations so far, up to a crash.
func (s *Store) Ops() []Op {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ops[:len(s.ops):len(s.ops)]
}

// Failed returns the chosen operation, if it has been reached.
func (s *Store) Failed() (Op, bool) {
	if ops := s.Ops(); s.at > 0 && len(ops) >= s.at {
		return ops[s.at-1], true
	}
	return Op{}, false
}

// do carries out an operation, or fails it.
func (s *Store) do(op Op, work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	failure := &fs.PathError{Op: op.Kind, Path: op.Name, Err: syscall.EIO}
	if s.dead {
		return failure
	}
	if strings.HasSuffix(op.Name, ".alive") { // a sign of life goes by the clock, which would shift the count
		return work()
	}
	s.ops = append(s.ops, op)
	if s.mode == Full && s.at > 0 && len(s.ops) >= s.at && op.needsSpace() {
		failure.Err = syscall.ENOSPC
		return failure
	}
	if s.mode == Full || len(s.ops) != s.at {
		return work()
	}
	switch {
	case op.Changes() && (s.mode == ErrorAfter || s.mode == CrashAfter):
		_ = work() // the caller hears of the fault either way
	case op.Kind == "remove" && s.mode == Crash:
		s.removeHalf(op.Name)
	}
	if s.dead = s.mode == Crash || s.mode == CrashAfter; s.dead {
		for _, unlock := range s.unlocks {
			unlock()
		}
	}
	return failure
}

func (s *Store) removeHalf(dir string) {
	infos, _ := s.inner.List(dir) // a file has no halves
	for i := 0; i < len(infos); i += 2 {
		_ = s.inner.Remove(dir + "/" + infos[i].Name)
	}
}
