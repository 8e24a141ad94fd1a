package status

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"example.com/trawl/internal/crawldir/pulse"
	"example.com/trawl/internal/store/versioned"
	"example.com/trawl/internal/text/display"
)

// The states of a crawl.
const (
	// Running says that a command is writing to the folder.
	Running = "running"
	// Stopped says that a command's work is half done, and nothing is running.
	Stopped = "stopped"
	// StillDue says that every segment is merged, but URLs are due that no run has come to.
	StillDue = "due"
	// Done says that nothing is left but to wait for URLs to fall due again.
	Done = "done"
	// Empty says that the folder holds no crawl yet. Only serve shows it.
	Empty = "empty"
)

// States returns them all.
func States() []string { return []string{Running, Stopped, StillDue, Done, Empty} }

// State says whether a crawl is running and, if not, why.
type State struct {
	Name string `json:"name"`
	// Detail says the rest in words.
	Detail string `json:"detail"`
	// Command is the one that runs or was cut short, at Stage of Segment. Each is empty if unknown.
	Command string `json:"command,omitempty"`
	Stage   string `json:"stage,omitempty"`
	Segment string `json:"segment,omitempty"`
	// Machine and PID say where that command ran, and Heard when it last gave a sign of life.
	Machine string    `json:"machine,omitempty"`
	PID     int       `json:"pid,omitempty"`
	Heard   time.Time `json:"heard,omitzero"`
	// Limit is the flag or setting that stopped the latest crawl with URLs due.
	Limit string `json:"limit,omitempty"`
	// GoOn is the command line that ends the state, for Stopped and StillDue.
	GoOn string `json:"go_on,omitempty"`
}

// ReadState finds the state of a crawl, given the outlook of its CrawlDB. segments lists at least
// those that are not merged, and is called only if nothing runs. Call it under lookup.Steady.
func ReadState(opts Options, crawlDB *versioned.Snapshot, outlook Outlook, segments func() ([]Segment, error)) (State, error) {
	signs, err := pulse.Read(opts.Store, opts.Dir)
	if state, runs := running(signs, opts.Now); runs || err != nil {
		return state, err
	}
	if crawlDB.Version == 0 {
		return State{Name: Empty, Detail: "the folder holds no crawl yet"}, nil
	}
	idle := idleCrawl{Options: opts, Outlook: outlook, crawlDB: crawlDB, signs: signs}
	if err := idle.read(segments); err != nil {
		return State{}, err
	}
	state, err := idle.state()
	if err != nil || state.Name == Done {
		return state, err
	}
	// The work may only look unfinished because a command has ended or begun during the reading.
	if latest, err := opts.Dir.Open(opts.Store); err == nil && latest.Version != crawlDB.Version {
		return state, fmt.Errorf("version %d of the CrawlDB has been replaced: %w", crawlDB.Version, fs.ErrNotExist)
	}
	signs, err = pulse.Read(opts.Store, opts.Dir)
	if begun, runs := running(signs, opts.Now); runs {
		return begun, nil
	}
	return state, err
}

// running describes the command that is alive. Of several it prefers one that changes the crawl.
func running(signs []pulse.Sign, now time.Time) (_ State, runs bool) {
	alive := slices.DeleteFunc(slices.Clone(signs), func(s pulse.Sign) bool { return !s.Alive(now) })
	if len(alive) == 0 {
		return State{}, false
	}
	// The order must not change from one look to the next.
	sign := slices.MinFunc(alive, func(a, b pulse.Sign) int { return cmp.Or(weight(b)-weight(a), a.PID-b.PID) })
	state := stateOf(Running, sign)
	if sign.Stage == "wait" {
		state.Detail = "trawl " + sign.Command + " is waiting for a host's back-off to end"
	} else {
		state.Detail = "trawl " + sign.Command + " is at work" + state.place()
	}
	state.Detail += fmt.Sprintf(" (process %d on %s)", sign.PID, sign.Machine)
	if len(alive) > 1 {
		state.Detail += ", beside " + display.Plural(len(alive)-1, "other command")
	}
	return state, true
}

func weight(s pulse.Sign) int {
	switch {
	case pulse.IsDriver(s.Command):
		return 2
	case len(s.GoOn) > 0:
		return 1
	}
	return 0
}

func stateOf(name string, s pulse.Sign) State {
	return State{
		Name: name, Command: s.Command, Stage: s.Stage, Segment: s.Segment,
		Machine: s.Machine, PID: s.PID, Heard: s.Updated,
	}
}

// place reads " in the fetch stage of segment S", without what is unknown or goes without saying.
func (s State) place() string {
	switch {
	case s.Stage == "" || s.Stage == s.Command:
		return display.If(s.Segment != "", " on segment "+s.Segment)
	case s.Segment == "":
		return " in the " + s.Stage + " stage"
	}
	return " in the " + s.Stage + " stage of segment " + s.Segment
}
