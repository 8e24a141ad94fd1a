package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"example.com/trawl/internal/storage"
	"example.com/trawl/internal/testenv"
)

// The crawl that is bound by latency.
const (
	clusterHosts   = 100
	clusterPages   = 50
	clusterThreads = "8"
	clusterLatency = "400ms"
	chainRounds    = 40
)

// servers are those of a cluster.
type servers struct {
	*bench
	temporal *testenv.TemporalServer
	s3       *testenv.S3Server
}

func cluster(b *bench) (err error) {
	c := servers{bench: b}
	if c.temporal, err = testenv.NewTemporal("temporal"); err != nil {
		return err
	}
	defer c.temporal.Close()
	if c.s3, err = testenv.NewS3("weed"); err != nil {
		return err
	}
	defer c.s3.Close()
	if err := c.scaling(); err != nil {
		return err
	}
	return c.overhead()
}

// crawl runs trawl crawl with some workers, or with none on this process alone.
func (c servers) crawl(workers int, dir string, args ...string) (cost, int, error) {
	where := []string{"--temporal", c.temporal.Address, "--task-queue", storage.Unique()}
	env := append(os.Environ(), c.s3.Env()...)
	for range workers {
		worker := exec.Command(c.trawlPath(), append([]string{"worker"}, where...)...)
		worker.Env = env
		if err := worker.Start(); err != nil {
			return cost{}, 0, err
		}
		defer func() {
			_ = worker.Process.Signal(syscall.SIGTERM)
			_ = worker.Wait()
		}()
	}
	if workers > 0 {
		time.Sleep(2 * time.Second) // for them to start
		args = append(args, where...)
	}
	cmd := exec.Command(c.trawlPath(), append([]string{"crawl", "--dir", dir, "--json", "-D", "fetch.delay=0"}, args...)...)
	cmd.Env = env
	took, err := measure(cmd)
	var report struct{ Outcomes struct{ Success int } }
	if err == nil {
		err = json.Unmarshal(took.output, &report)
	}
	return took, report.Outcomes.Success, err
}

func (c servers) scaling() error {
	stop, err := serve(exec.Command(c.program("synth"), "-hosts", strconv.Itoa(clusterHosts), "-pages", strconv.Itoa(clusterPages),
		"-latency", clusterLatency, "-lifetime", "2h"), fmt.Sprintf("127.0.1.%d:8200", clusterHosts))
	if err != nil {
		return err
	}
	defer stop()
	args := []string{"-D", "fetch.threads=" + clusterThreads}
	for i := range clusterHosts {
		args = append(args, fmt.Sprintf("http://127.0.1.%d:8200/", i+1))
	}
	fmt.Println("| Workers | Pages | Wall s | Pages/s | To one worker's |\n|---|---|---|---|---|")
	var one float64
	for _, workers := range []int{1, 4} {
		took, pages, err := c.crawl(workers, c.s3.Dir(), args...)
		if err != nil {
			return err
		} else if pages != clusterHosts*clusterPages {
			return fmt.Errorf("%d workers got %d pages", workers, pages)
		}
		rate := float64(pages) / took.wall
		if workers == 1 {
			one = rate
		}
		fmt.Printf("| %d | %d | %.1f | %.1f | %.2f |\n", workers, pages, took.wall, rate, rate/one)
	}
	return nil
}

// overhead crawls a chain of pages, one to a round, and takes off a crawl of one round.
func (c servers) overhead() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			n, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/"))
			fmt.Fprintf(w, "<!doctype html><a href=/%d>next</a>", n+1)
		}))
	}()
	onDisk := func() string { return c.path(storage.Unique()) }
	fmt.Println("\n| Crawl | Seconds a round |\n|---|---|")
	for _, way := range []struct {
		name    string
		workers int
		dir     func() string
	}{{"One process, disk", 0, onDisk}, {"One process, S3", 0, c.s3.Dir}, {"Four workers, a shared folder", 4, onDisk}, {"Four workers, S3", 4, c.s3.Dir}} {
		var walls []float64
		for _, rounds := range []int{1, 1 + chainRounds} {
			took, pages, err := c.crawl(way.workers, way.dir(), "http://"+listener.Addr().String()+"/0", "--depth", strconv.Itoa(rounds))
			if err != nil {
				return err
			} else if pages != rounds {
				return fmt.Errorf("%s: %d pages in %d rounds", way.name, pages, rounds)
			}
			walls = append(walls, took.wall)
		}
		fmt.Printf("| %s | %.2f |\n", way.name, (walls[1]-walls[0])/chainRounds)
	}
	return nil
}
