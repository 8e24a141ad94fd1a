package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/trawl/internal/app/full"
	"example.com/trawl/internal/cli"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
)

// asTrawl makes the test binary run what cmd/trawl runs.
const asTrawl = "CLUSTER_TEST_AS_TRAWL"

// patience is for what must happen sooner or later, on however busy a machine.
const patience = 4 * time.Minute

// shared is the server of the tests that leave it running.
var shared struct {
	sync.Mutex
	temporal *testenv.TemporalServer
}

func TestMain(m *testing.M) {
	if os.Getenv(asTrawl) != "" {
		build := full.Build()
		build.Drivers = Commands()
		os.Exit(cli.Main(cli.System(), build.Command))
	}
	m.Run()
	if shared.temporal != nil {
		shared.temporal.Close()
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// rig is a task queue of a test's own, and the surroundings of its processes.
type rig struct {
	t *testing.T
	server
	env []string
}

func rigOn(t *testing.T, temporal *testenv.TemporalServer) *rig {
	home := t.TempDir()
	return &rig{t, server{address: temporal.Address, queue: storage.Unique()},
		[]string{asTrawl + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_CACHE_HOME=" + home, testenv.RaceOptions()}}
}

func newRig(t *testing.T) *rig {
	program := testenv.Program(t, "temporal")
	shared.Lock()
	defer shared.Unlock()
	if shared.temporal == nil {
		var err error
		shared.temporal, err = testenv.NewTemporal(program)
		must(t, err)
	}
	return rigOn(t, shared.temporal)
}

func (r *rig) connect() connection {
	conn, err := r.dial(r.t.Context(), capacity{}, nil)
	must(r.t, err)
	r.t.Cleanup(conn.Close)
	return conn
}

// process is trawl as a process of its own.
type process struct {
	*exec.Cmd
	t     *testing.T
	ended chan struct{}

	mu     sync.Mutex
	output strings.Builder
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

func (p *process) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// local starts a command that knows nothing of the cluster.
func (r *rig) local(args ...string) *process {
	p := &process{Cmd: exec.CommandContext(r.t.Context(), os.Args[0], args...), t: r.t, ended: make(chan struct{})}
	p.Dir, p.Env, p.Stdout, p.Stderr = r.t.TempDir(), r.env, p, p
	must(r.t, p.Start())
	go func() {
		_ = p.Wait() // the status says it all
		close(p.ended)
	}()
	r.t.Cleanup(func() {
		if <-p.ended; r.t.Failed() || testing.Verbose() {
			r.t.Logf("trawl %.80s:\n%s", strings.Join(args, " "), p)
		}
	})
	return p
}

func (r *rig) start(args ...string) *process {
	return r.local(append(args, "--temporal", r.address, "--task-queue", r.queue)...)
}

func (r *rig) workers(n int) (all []*process) {
	for range n {
		all = append(all, r.start("worker"))
	}
	for _, w := range all {
		w.says("waiting for work")
	}
	return all
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

func (p *process) says(text string) {
	p.t.Helper()
	until(p.t, fmt.Sprintf("%s says %q", p.Args[1], text), func() bool { return !p.running() || strings.Contains(p.String(), text) })
	assert.Contains(p.t, p.String(), text)
}

// exits waits for the process, and returns its output.
func (p *process) exits(status int) string {
	p.t.Helper()
	until(p.t, p.Args[1]+" ends", func() bool { return !p.running() })
	if got := p.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("%s: exit %d, want %d", p.Args[1], got, status)
	}
	return p.String()
}
