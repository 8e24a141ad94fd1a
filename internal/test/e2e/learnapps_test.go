package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/test/assert"
	"example.com/trawl/internal/test/testenv"
)

// learnFromApplications is part of another test, since the applications are slow to start. It needs them unedited.
func learnFromApplications(t *testing.T, apps *testenv.Applications) {
	var notices, all, commits []string
	for i := 1; i <= 40; i++ {
		title := fmt.Sprintf("通告 %d", i)
		if i%7 != 0 {
			title = fmt.Sprintf("Notice %d", i)
			notices = append(notices, title)
		}
		all, commits = append(all, title), append(commits, "Add "+title+".html|Editor")
	}
	cgitrc := filepath.Join(apps.Dir, "cgitrc")
	settings, err := os.ReadFile(cgitrc)
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, cgitrc, "max-commit-count=15\n"+string(settings)) // so that the log has three pages
	for _, tc := range []struct {
		args, columns string
		want          []string
	}{
		{apps.Blog, "title", slices.Concat(all, []string{"Hello world!"})},
		{apps.Blog + " --keyword notice", "title", notices},
		{apps.Wiki + " --keyword notice", "title", slices.Concat(notices, []string{"Main Page"})},
		{apps.Wiki + "index.php?title=Special:RecentChanges", "title", slices.Concat(all, []string{"Main Page"})},
		{apps.Code + "notes/log/", "commit_message author", commits},
	} {
		got := learnAndHarvest(t, strings.Fields(tc.args)...)
		assert.Equal(t, tc.args, got.rows(strings.Fields(tc.columns)...), slices.Sorted(slices.Values(tc.want)))
	}
}

func TestLearnAListingOfNginx(t *testing.T) {
	t.Parallel()
	dir, day := t.TempDir(), time.Date(2024, 3, 5, 14, 30, 0, 0, time.UTC)
	if err := os.MkdirAll(filepath.Join(dir, "files", "old"), 0o755); err != nil {
		t.Fatal(err)
	}
	want := []string{"old/|2024-03-05T14:30:00.000000Z|"}
	for i, name := range []string{"old", "a b.txt", "data-2024.csv", "报告.pdf", "z.tar.gz"} {
		path, changed := filepath.Join(dir, "files", name), day.AddDate(0, 0, i)
		if i > 0 {
			writeFile(t, path, strings.Repeat("x", 700*i))
			want = append(want, fmt.Sprintf("%s|%s|%d", name, changed.Format("2006-01-02T15:04:05.000000Z"), 700*i))
		}
		if err := os.Chtimes(path, changed, changed); err != nil {
			t.Fatal(err)
		}
	}
	got := learnAndHarvest(t, startNginx(t, dir)+"/files/")
	assert.Equal(t, "rows", got.rows("title", "date", "size"), slices.Sorted(slices.Values(want)))
}

// startNginx serves a folder with autoindex, and returns the origin.
func startNginx(t *testing.T, dir string) string {
	program := testenv.Program(t, "/usr/sbin/nginx")
	// No other test listens on this address, so the port stays free.
	listener, err := net.Listen("tcp", "127.0.23.9:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()
	settings := fmt.Sprintf("daemon off; master_process off; pid nginx.pid; events {}\nhttp { access_log off; charset utf-8;\n"+
		"client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;\n"+
		"server { listen %s; root %q; autoindex on; } }", address, dir)
	writeFile(t, filepath.Join(dir, "nginx.conf"), settings)
	cmd := exec.CommandContext(t.Context(), program, "-p", dir, "-e", "stderr", "-c", "nginx.conf")
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it
	for range 3000 {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return "http://" + address
}
