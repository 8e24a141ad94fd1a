package harvest_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/trawl/internal/sink/sqlconn"
	"example.com/trawl/internal/store/storage"
	"example.com/trawl/internal/test/faulty"
	"example.com/trawl/internal/test/testenv"
	"example.com/trawl/internal/test/trawltest"
)

func query(t *testing.T, database, sql string) (lines []string) {
	t.Helper()
	address, err := sqlconn.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	for line, err := range address.Column(t.Context(), sql) {
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
	return lines
}

// largeShop has up to 200 keywords of 0 to 50 pages. One page in fifty fails once, and
// one in five hundred for longer than a round's retries last.
func largeShop(t *testing.T) *shop {
	rng, pages := rand.New(rand.NewPCG(2, 2)), []int{0, 1, 50}
	for len(pages) < testenv.Size(16, 200) {
		pages = append(pages, rng.IntN(51))
	}
	s := newShop(t, pages...)
	s.fails = func(keyword string, page, nth int) bool {
		hash := fnv.New32a()
		fmt.Fprint(hash, page, keyword)
		return hash.Sum32()%50 == 0 && nth == 1 || hash.Sum32()%500 == 1 && nth <= 4
	}
	return s
}

// killAtRandom runs a command in processes of its own, killing each after a
// while, until one ends by itself. It returns how many were killed.
func killAtRandom(t *testing.T, c *trawltest.Crawl, s *shop, args []string) (kills int) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, define := range append(c.Defines, "fetch.checkpoint=50ms") {
		args = append(args, "-D", define)
	}
	for ; ; kills++ {
		cmd := exec.Command(os.Args[0], args...)
		var output strings.Builder
		cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), asTrawl+"=1"), &output, &output
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		// By turns, after some requests and after some time: the second reaches the
		// steps between rounds, and allows longer and longer so that one run ends.
		enough, limit := len(s.Log())+rng.IntN(testenv.Size(120, 1500)), time.After(time.Duration(rng.IntN(100*kills+1))*time.Millisecond)
		if kills%2 == 0 {
			limit = nil
		}
		for running := true; running; {
			select {
			case err := <-ended:
				if running = false; cmd.ProcessState.Exited() {
					if err != nil {
						t.Fatalf("after %d kills: %v\n%s", kills, err, &output)
					}
					return kills
				}
			case <-limit:
				_ = cmd.Process.Kill() // it may have ended just now
			case <-time.After(10 * time.Millisecond):
				if len(s.Log()) > enough {
					_ = cmd.Process.Kill()
				}
			}
		}
	}
}

func askedOnePastTheEndAtMost(t *testing.T, s *shop) {
	for keyword, asked := range s.requests() {
		if last := (len(s.shelves[keyword]) + perPage - 1) / perPage; slices.Max(asked) > last+1 {
			t.Errorf("%s has %d pages, and page %d was asked for", keyword, last, slices.Max(asked))
		}
	}
}

func TestRecordsEqualTheShopsTable(t *testing.T) {
	for name, text := range map[string]string{"number": byNumber, "link": byLink, "cursor": byCursor} {
		for _, killed := range []bool{false, true} {
			t.Run(fmt.Sprintf("by %s, killed %v", name, killed), func(t *testing.T) {
				t.Parallel()
				if killed && name != "link" {
					testenv.SkipUnlessFull(t, "starts many processes")
				}
				s, c, postgres := largeShop(t), newCrawl(t), testenv.Postgres(t)
				// The job fills one database as it goes, and export the other.
				databases := []string{postgres.URL, "sqlite:" + filepath.Join(c.Dir, "..", "books.db")}
				if name == "link" {
					slices.Reverse(databases)
				}
				args := s.job(c, fmt.Sprintf("sink = %q\n%s", databases[0], text))
				if !killed {
					c.Run(args...)
				} else if kills := killAtRandom(t, c, s, args); kills < 3 {
					t.Errorf("only %d kills", kills)
				} else {
					t.Logf("%d kills", kills)
				}
				for range 2 {
					c.Run("export", c.Dir, "records.books", "--to", databases[1])
				}
				want := s.table()
				same(t, "Parquet", stored(c), want)
				for _, database := range databases {
					same(t, database[:6], query(t, database, fmt.Sprintf(asLines, "books")), want)
				}
				askedOnePastTheEndAtMost(t, s)
				c.Run("check", c.Dir)
				if found, err := exec.Command("grep", "-rl", postgres.Password, c.Dir).Output(); err == nil {
					t.Errorf("the sink's password is in %s", found)
				}
			})
		}
	}
}

func TestFaultsInAHarvest(t *testing.T) {
	s, c := newShop(t, 2, 0, 3), newCrawl(t)
	args := s.job(c, byNumber+withDetails)
	times := regexp.MustCompile(`(,[^,]*){3}$`)
	outcome := func() string {
		lines := strings.Split(c.Run("export", c.Dir, "records.books", "--format", "csv"), "\n")
		for i, line := range lines {
			lines[i] = times.ReplaceAllString(line, "")
		}
		return strings.Join(lines, "\n")
	}
	counter := faulty.New(storage.Disk{}, 0, faulty.Error)
	c.World.Store = counter
	c.Run(args...)
	c.World.Store = storage.Disk{}
	want := outcome()
	stride := testenv.Size(47, 5)
	for n := 1; n <= len(counter.Ops()); n += stride {
		if err := os.RemoveAll(c.Dir); err != nil {
			t.Fatal(err)
		}
		store := faulty.New(storage.Disk{}, n, []faulty.Mode{faulty.Error, faulty.Crash}[n%2])
		c.World.Store = store
		c.Try(args...)
		c.World.Store = storage.Disk{}
		report := trawltest.JSON[struct {
			Keywords struct{ Total, Unfinished int }
		}](c, args...)
		if hit, _ := store.Failed(); outcome() != want || report.Keywords.Total != 3 || rowsStored(t, c) != len(s.table()) {
			t.Fatalf("after a fault at operation %d (%s), %d rows are stored:\n%s\nwant:\n%s", n, hit, rowsStored(t, c), outcome(), want)
		}
	}
}
