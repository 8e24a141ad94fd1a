package testenv

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"
	"time"
)

// MariaDBServer is a MariaDB of one test's own, on loopback.
type MariaDBServer struct {
	// URL names an empty database, whose default encoding is Latin-1. It holds Password, and has no query.
	URL      string
	Password string
	// Socket is the path of its Unix socket.
	Socket string
}

// MariaDB starts a server that ends with the test.
func MariaDB(tb testing.TB) *MariaDBServer {
	tb.Helper()
	must := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
	}
	program := "/usr/sbin/mariadbd" // which is not on every user's PATH
	if _, err := os.Stat(program); err != nil {
		program = Program(tb, "mariadbd")
	}
	dir, err := os.MkdirTemp("", "trawl-mariadb-") // a socket's path must be short
	must(err)
	tb.Cleanup(func() { os.RemoveAll(dir) })
	me, err := user.Current()
	must(err)
	options := []string{
		"--no-defaults", "--user=" + me.Username, "--datadir=" + filepath.Join(dir, "data"),
		"--innodb-log-file-size=8M", "--innodb-flush-method=nosync", "--innodb-flush-log-at-trx-commit=0",
	}
	if out, err := exec.Command(Program(tb, "mariadb-install-db"), append(options, "--skip-test-db")...).CombinedOutput(); err != nil {
		tb.Fatalf("mariadb-install-db: %v\n%s", err, out)
	}

	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	port := free.Addr().(*net.TCPAddr).Port
	must(free.Close())
	s := &MariaDBServer{Password: rand.Text(), Socket: filepath.Join(dir, "socket")}
	s.URL = fmt.Sprintf("mysql://trawl:%s@127.0.0.1:%d/shop", s.Password, port)
	setup := fmt.Sprintf("CREATE DATABASE shop CHARACTER SET latin1;\nGRANT ALL ON *.* TO trawl IDENTIFIED BY '%s';\n", s.Password)
	must(os.WriteFile(filepath.Join(dir, "setup.sql"), []byte(setup), 0o600))

	var log bytes.Buffer
	cmd := exec.Command(program, append(options, "--bind-address=127.0.0.1", fmt.Sprint("--port=", port), "--skip-name-resolve",
		"--socket="+s.Socket, "--init-file="+filepath.Join(dir, "setup.sql"))...)
	cmd.Stdout, cmd.Stderr = &log, &log
	dieWithParent(cmd)
	must(cmd.Start())
	stop := func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()         // the log says more than the status
	}
	tb.Cleanup(stop)
	if !greets(s.Socket) {
		stop()
		tb.Fatalf("mariadbd was not ready within a minute:\n%s", &log)
	}
	return s
}

// greets waits for the server's first byte, which comes once it has run its setup.
func greets(socket string) bool {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("unix", socket); err == nil {
			defer conn.Close()
			_ = conn.SetDeadline(deadline) // it fails only on a closed connection
			_, err := conn.Read(make([]byte, 1))
			return err == nil
		}
	}
	return false
}
