package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// cost is what a process took.
type cost struct {
	wall, cpu float64 // seconds
	peakMB    float64
	output    []byte
}

// measure runs a command, which must exit with 0 or one of the other statuses.
func measure(cmd *exec.Cmd, others ...int) (cost, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	syscall.Sync() // what the last process left unwritten is not this one's cost
	start := time.Now()
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !slices.Contains(others, exit.ExitCode())) {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	state := cmd.ProcessState
	return cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakMB(state), stdout.Bytes()}, nil
}

func peakMB(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" { // which counts bytes, where Linux counts KiB
		peak *= 1024
	}
	return peak / 1e6
}

// median takes the median of each figure apart, and the last run's output.
func median(costs []cost) cost {
	of := func(figure func(cost) float64) float64 {
		var all []float64
		for _, c := range costs {
			all = append(all, figure(c))
		}
		slices.Sort(all)
		return all[len(all)/2]
	}
	return cost{
		wall: of(func(c cost) float64 { return c.wall }), cpu: of(func(c cost) float64 { return c.cpu }),
		peakMB: of(func(c cost) float64 { return c.peakMB }), output: costs[len(costs)-1].output,
	}
}

// diskUse returns the bytes under a path, counting a file with several names
// once, and the number of files that match a pattern.
func diskUse(root, pattern string) (size int64, matches int, err error) {
	seen := map[uint64]bool{}
	err = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if inode := info.Sys().(*syscall.Stat_t).Ino; !seen[inode] {
			seen[inode], size = true, size+info.Size()
		}
		if match, _ := filepath.Match(pattern, entry.Name()); match {
			matches++
		}
		return nil
	})
	return size, matches, err
}

// serve starts a server and waits until it listens at an address.
func serve(cmd *exec.Cmd, address string) (stop func(), err error) {
	if conn, err := net.Dial("tcp", address); err == nil {
		conn.Close()
		return nil, fmt.Errorf("something listens at %s already; stop it first", address)
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("%w; install it, or build it with make bench", err)
	}
	stop = func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	}
	for range 200 {
		if conn, err := net.Dial("tcp", address); err == nil {
			return stop, conn.Close()
		}
		time.Sleep(50 * time.Millisecond)
	}
	stop()
	return nil, fmt.Errorf("%s did not come up at %s", cmd, address)
}
