package pulse

import (
	"errors"
	"os"
	"strings"
	"syscall"
)

// Process says where a command runs.
type Process struct {
	Machine string `json:"machine"`
	PID     int    `json:"pid"`
	// Space is the same for processes that know each other by their PIDs. It is
	// empty where another process may take over the work.
	Space string `json:"space,omitempty"`
}

// thisProcess does without whatever the system does not tell.
func thisProcess() Process {
	machine, _ := os.Hostname()
	// On Linux, containers and cloned machines may share a name.
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return Process{Machine: machine, PID: os.Getpid(), Space: strings.TrimSpace(machine + " " + namespace + " " + string(boot))}
}

// hasEnded reports whether the process is known to be gone, which only its own machine can tell.
func (p Process) hasEnded() bool {
	if p.Space == "" || p.Space != thisProcess().Space {
		return false
	}
	process, err := os.FindProcess(p.PID)
	if err != nil {
		return false
	}
	err = process.Signal(syscall.Signal(0))
	_ = process.Release() // it only frees a handle
	return errors.Is(err, os.ErrProcessDone)
}
