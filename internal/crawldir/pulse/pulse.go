package pulse

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"example.com/trawl/internal/crawldir"
	"example.com/trawl/internal/store/storage"
)

// pace says how often a sign is written. It goes by the clock, so a round costs nothing.
type pace struct {
	// least is the time between two writes while the stage keeps changing, and most while it does not.
	least, most time.Duration
	// patience is how long a sign holds. It leaves room for a slow store, and for clocks that differ a little.
	patience time.Duration
}

func paceFor(dir crawldir.Folder) pace {
	if storage.IsS3(string(dir)) {
		return pace{least: 3 * time.Second, most: 10 * time.Second, patience: 30 * time.Second}
	}
	return pace{least: 200 * time.Millisecond, most: 2 * time.Second, patience: 10 * time.Second}
}

// Options says whose sign to keep, and where.
type Options struct {
	Store storage.Store
	Dir   crawldir.Folder
	Now   func() time.Time
	// Command and GoOn are as in Sign.
	Command string
	GoOn    []string
	// Run, if set, names a run that the workers of a cluster hand on to each other.
	// They share one sign, which outlasts a lost worker by Takeover.
	Run      string
	Takeover time.Duration
}

// Pulse keeps the sign of one command. Its methods accept nil, are safe for
// concurrent use, and ignore every failure.
type Pulse struct {
	store storage.Store
	dir   crawldir.Folder
	now   func() time.Time
	file  string
	pace  pace
	// changed wakes the goroutine that writes. quit ends it, and it closes ended.
	changed, quit, ended chan struct{}

	mu    sync.Mutex
	sign  Sign
	begun bool
}

// New returns a Pulse that writes nothing until it has begun. The caller calls End or HandOver.
func New(opts Options) *Pulse {
	p := &Pulse{
		store: opts.Store, dir: opts.Dir, now: opts.Now,
		file: fileName(opts.Command, cmp.Or(opts.Run, storage.Unique())), pace: paceFor(opts.Dir),
		changed: make(chan struct{}, 1), quit: make(chan struct{}), ended: make(chan struct{}),
		sign: Sign{Command: opts.Command, GoOn: opts.GoOn, Process: thisProcess()},
	}
	if opts.Run != "" {
		p.sign.Space = ""
		p.pace.patience += opts.Takeover
	}
	return p
}

// GoOn returns that of the Options.
func (p *Pulse) GoOn() []string {
	if p == nil {
		return nil
	}
	sign, _ := p.state()
	return sign.GoOn
}

// Enter says which stage the command has come to. segment is a name, or empty.
func (p *Pulse) Enter(stage, segment string) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sign.Stage, p.sign.Segment = stage, segment
	if p.begun {
		select {
		case p.changed <- struct{}{}:
		default:
		}
	}
}

// Begin shows the sign, unless it has done so. The store of Watch calls it, so
// only a command that takes none of the crawl's locks has to.
func (p *Pulse) Begin() {
	if p == nil {
		return
	}
	p.mu.Lock()
	begun, sign := p.begun, p.sign
	p.begun = true
	p.mu.Unlock()
	if begun {
		return
	}
	p.store = impatient(p.store)
	p.write(p.pace.patience)
	// If one of these is alive after all, it writes its sign again.
	_ = storage.RemoveWhere(p.store, folderOf(p.dir), func(name string) bool {
		name = storage.Target(name)
		return name != p.file && strings.HasSuffix(name, suffix) && sign.supersedes(commandOf(name))
	})
	go p.beat()
}

// impatient returns a store that tries once, and does not wait for a server that is away.
func impatient(store storage.Store) storage.Store {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	return store.WithContext(ended)
}

func (p *Pulse) state() (sign Sign, begun bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sign, p.begun
}

func (p *Pulse) beat() {
	defer close(p.ended)
	for p.wait(p.pace.least, nil) && p.wait(p.pace.most-p.pace.least, p.changed) {
		p.write(p.pace.patience)
	}
}

// wait lets some time pass, unless it is woken. It reports whether the command still runs.
func (p *Pulse) wait(d time.Duration, wake <-chan struct{}) bool {
	select {
	case <-p.quit:
		return false
	case <-wake:
	case <-time.After(d):
	}
	return true
}

func (p *Pulse) write(holds time.Duration) {
	sign, _ := p.state()
	sign.Updated = p.now().UTC()
	if holds > 0 {
		sign.Expires = sign.Updated.Add(holds)
	}
	_ = storage.WriteJSON(p.store, storage.Join(folderOf(p.dir), p.file), sign)
}

// stop ends the writing, and reports whether there is a sign.
func (p *Pulse) stop() bool {
	if p == nil {
		return false
	}
	_, begun := p.state()
	if begun {
		close(p.quit)
		<-p.ended
	}
	return begun
}

// End takes the context and the result of the command. It removes the sign, unless
// the command was interrupted, or is a driver that failed within a segment.
// The sign then stays, expired, to say how to go on.
func (p *Pulse) End(ctx context.Context, err error) {
	if !p.stop() {
		return
	}
	sign, _ := p.state()
	if err != nil && len(sign.GoOn) > 0 && (ctx.Err() != nil || IsDriver(sign.Command) && sign.Segment != "") {
		p.write(0)
		return
	}
	names := []string{p.file}
	if !storage.IsS3(string(p.dir)) {
		names = append(names, "") // the folder itself, if it is empty
	}
	_ = p.store.RemoveFiles(folderOf(p.dir), names)
}

// HandOver leaves the sign alive, for the worker that takes the run further.
func (p *Pulse) HandOver() { p.stop() }

// Expire makes a run show as stopped at once, when no worker will take it further after HandOver.
// The sign's file is kept, since it tells the user how to go on. Like a Pulse, Expire ignores every failure.
func Expire(store storage.Store, dir crawldir.Folder, run string) {
	store = impatient(store)
	infos, _ := storage.ListIfAny(store, folderOf(dir))
	for _, info := range infos {
		if info.Name != fileName(commandOf(info.Name), run) {
			continue
		}
		file := storage.Join(folderOf(dir), info.Name)
		if sign, err := storage.ReadJSON[Sign](store, file); err == nil {
			sign.Expires = time.Time{}
			_ = storage.WriteJSON(store, file, sign)
		}
	}
}
